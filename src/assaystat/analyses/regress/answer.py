"""The answer of a censored regression in plain words."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from assaystat.analyses.regress.effects import mean_and_spread, odds_ratio, shift, strongest
from assaystat.analyses.regress.odds import above, share_above
from assaystat.analyses.regress.terms import other_factors, some, subject_of
from assaystat.core.result import Conclusion
from assaystat.core.wording import counted, listed, p_equals, percent
from assaystat.models.design import Interaction
from assaystat.models.regression.findings import ClearEffects
from assaystat.models.regression.genotypes import MarkerCoding
from assaystat.models.regression.study import RegressionStudy
from assaystat.numerics.inference import Intervals
from assaystat.numerics.tails import LEVEL

_NO_SIZE = Conclusion(2, "No effect's size can be estimated")


def conclusions(study: RegressionStudy, found: ClearEffects) -> tuple[Conclusion, ...]:
    """The factors with which the answer opens."""
    if not study.design.factors:
        return (Conclusion(0, "The mean and spread were fitted without factors"),)
    if _odds_lead(study):
        clear, subject = found.changing_odds, f"share {above(study)}"
        if not clear and np.isnan(study.log_odds_ratios.lower[1:]).all():
            return (_NO_SIZE,)
    elif study.unplaced:
        return (_NO_SIZE,)
    else:
        clear, subject = found.shifting, study.scale.kind
    varies = tuple(Conclusion(0, f"The {subject} varies with {':'.join(each)}") for each in clear)
    return varies or (Conclusion(1, f"No factor clearly shifts the {subject}"),)


def answer(study: RegressionStudy, found: ClearEffects) -> Iterator[str]:
    fit, kind = study.fit, study.scale.kind
    results = fit.sample.results
    censored = results.count @ results.censored
    sample = f"{counted(fit.n, 'result')}, {percent(float(censored) / fit.n)} censored"
    if study.shows_odds and (study.unplaced or study.two_peaks):
        yield from _odds(study, found)
        yield from _wild_type(study, found)
        if study.unplaced:
            yield f"No effect on the {kind} itself has a size ({sample}): {_why_no_scale(study)}."
        else:
            yield (
                f"The results have two peaks ({sample}), so no one shift of the {kind} describes "
                "them. The table of effects blends the two."
            )
        if study.narrowed:
            yield _narrowing(study)
        return
    if study.unplaced:
        what = "No effect's size can" if study.design.factors else "The mean and spread cannot"
        yield f"{what} be estimated ({sample}): {_why_no_scale(study)}."
        yield from _directions(study)
        return
    clear, factors = found.shifts, found.shifting
    if odds_lead := _odds_lead(study):
        yield from _odds(study, found)
        # A marker that only travels with the true cause can seem to shift the MIC too.
        clear = sorted({*clear} & {*found.odds})
        factors = [*dict.fromkeys(study.design.terms[at].factor for at in clear)]
    if not study.design.factors:
        yield mean_and_spread(study, sample)
    elif factors:
        yield f"The {kind} varies with {_names(factors)} ({sample}).{_held(study)}"
        yield from strongest(clear, study.effects[1], partial(shift, study))
    elif not odds_lead:
        yield f"No factor clearly shifts the {kind} ({sample})."
    if not odds_lead:
        yield from _others(study, factors, clear, study.effects[1])
    yield from _unconfirmed(study, found.unconfirmed_shifts, f"the {kind}")
    if study.narrowed:
        yield _narrowing(study)
    if study.shows_odds and not odds_lead:
        yield from _odds(study, found)


def _odds_lead(study: RegressionStudy) -> bool:
    return study.shows_odds and (
        study.unplaced or study.two_peaks or (study.has_gap and study.bounded)
    )


def _names(factors: list[Interaction]) -> str:
    return listed(map(":".join, factors))


def _held(study: RegressionStudy) -> str:
    if len(study.design.factors) > 1:
        return " Each effect is with the other factors held fixed."
    markers = any(isinstance(each, MarkerCoding) for each in study.design.codings.values())
    return " Each effect is with the other markers held fixed." * markers


def _odds(study: RegressionStudy, found: ClearEffects) -> Iterator[str]:
    assert study.odds
    odds, logs = f"odds of a result {above(study)}", study.log_odds_ratios
    clear, factors = found.odds, found.changing_odds
    if factors:
        yield f"The {odds} vary with {_names(factors)} ({share_above(study)}).{_held(study)}"
        yield from strongest(
            clear, logs, lambda at: f"{subject_of(study.design, at)}: {odds_ratio(study, at)}."
        )
    elif np.isnan(logs.lower[1:]).all():
        yield f"No effect on the {odds} can be estimated ({share_above(study)})."
    else:
        yield f"No factor clearly changes the {odds} ({share_above(study)})."
    yield from _others(study, factors, clear, logs)
    yield from _unconfirmed(study, found.unconfirmed_odds, "these odds")


def _unconfirmed(study: RegressionStudy, chosen: list[int], subject: str) -> Iterator[str]:
    if chosen:
        terms = some([study.design.terms[at].name for at in chosen])
        yield (
            f"The table shows an effect of {terms} on {subject}, which a change of panel alone may "
            "explain: it is not clear within the range that the panels share."
        )


def _wild_type(study: RegressionStudy, found: ClearEffects) -> Iterator[str]:
    """What moves the susceptible peak, and where the share beyond it goes the other way."""
    wild, logs = study.wild_type, study.log_odds_ratios
    if wild is None or not (clear := found.wild_type):
        return

    def say(at: int) -> str:
        size, text = wild.effects[1].estimate[at], shift(wild, at)
        if not size * logs.estimate[at] < 0:
            return text
        moves, share = ("falls", "rises") if size < 0 else ("rises", "falls")
        if logs.lower[at] > 0 or logs.upper[at] < 0:
            return (
                f"{text} The two move in opposite ways: the wild type's {study.scale.kind} {moves} "
                f"while the share {above(study)} {share}."
            )
        unclear = f"The share {above(study)} leans the opposite way, but not clearly"
        return f"{text} {unclear}: {odds_ratio(study, at)}."

    yield f"Within the wild type, which is the susceptible peak ({counted(wild.fit.n, 'result')}):"
    yield from strongest(clear, wild.effects[1], say)


def _directions(study: RegressionStudy) -> Iterator[str]:
    """Without a scale, the likelihood ratio still shows whether a factor matters."""
    terms = study.design.terms
    study = study.on_shared_range or study
    for factor, test in study.tests.items():
        if test.p_value < LEVEL:
            own = [at for at, term in enumerate(terms) if term.factor == factor]
            way = "higher" if study.fit.parameters[own[0]] > 0 else "lower"
            how = (
                f"is {way} with {terms[own[0]].name}"
                if len(own) == 1 and len(factor) == 1 and not study.design.around(factor)
                else f"varies with {':'.join(factor)}"
            )
            yield f"The {study.scale.kind} {how} all the same ({p_equals(test.p_value)})."


def _others(
    study: RegressionStudy, factors: list[Interaction], clear: list[int], intervals: Intervals
) -> Iterator[str]:
    terms = study.design.terms
    judged = ~(np.isnan(intervals.lower) & np.isnan(intervals.upper) & np.isnan(intervals.p_value))
    return other_factors(
        study.design,
        factors,
        {terms[at].factor for at in clear},
        {terms[at].factor for at in np.flatnonzero(judged)},
    )


def _narrowing(study: RegressionStudy) -> str:
    ends = zip(study.shared_range, (False, True), strict=True)
    limits = listed(study.scale.limit(*end) for end in ends if math.isfinite(end[0]))
    cause = "As asked,"
    if study.settings.range == "auto":
        cause = (
            "The panels differ and the results are not one bell curve "
            f"({p_equals(study.shape.p_value)}), which would invent effects. So"
        )
    return (
        f"{cause} every result was censored to the range that the panels share, at {limits}. For "
        "changes over time, `assaystat trend` uses the whole range without assuming a shape."
    )


def _why_no_scale(study: RegressionStudy) -> str:
    if study.borrowed_scale and study.misfit:
        return "the range that the panels share is too narrow to show the spread"
    if study.fit.sample.results.censored.all():
        return "every result is censored, so the spread is unknown"
    if not study.fit.scale_unknown:
        return "most results lie off the panel, so the distance between them is unknown"
    columns = listed(study.design.codings or ["the intercept"])
    return f"the scale goes to zero, because {columns} fit the results with no scatter left over"
