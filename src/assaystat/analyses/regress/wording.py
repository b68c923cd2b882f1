"""The answer of a censored regression in plain words, and the methods paragraph."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from assaystat.analyses.regress.odds import above, cutoff_notes, odds_method, share_above
from assaystat.analyses.regress.terms import other_factors, subject_of
from assaystat.core.arrays import Flags, Floats
from assaystat.core.options import named
from assaystat.core.result import Conclusion, Note
from assaystat.core.wording import counted, listed, number, p_equals, percent, with_limits
from assaystat.models.regression.genotypes import MarkerCoding
from assaystat.models.regression.study import MISFIT, RegressionStudy
from assaystat.numerics.inference import Intervals, leans_on
from assaystat.numerics.tails import LEVEL, false_discovery_adjusted

_MOST_EFFECTS = 8
_MOST_NAMES = 8
_NO_SIZE = Conclusion(2, "No effect's size can be estimated")


def notes(study: RegressionStudy) -> Iterator[Note]:
    yield from (Note("answer", text) for text in _answer(study))
    if study.needs_odds:
        yield from cutoff_notes(study)
    yield from (Note("warning", text) for text in _warnings(study))
    if references := [
        each.name(each.reference) for each in study.design.codings.values() if each.labels
    ]:
        yield Note("info", f"Reference levels: {listed(references)}.")


def conclusions(study: RegressionStudy) -> tuple[Conclusion, ...]:
    """The factors with which the answer opens."""
    if not study.design.factors:
        return (Conclusion(0, "The mean and spread were fitted without factors"),)
    if _odds_lead(study):
        clear, subject = _clear_odds(study), f"share {above(study)}"
        if not clear and np.isnan(study.log_odds_ratios.lower[1:]).all():
            return (_NO_SIZE,)
    elif study.unplaced:
        return (_NO_SIZE,)
    else:
        clear, subject = _clear(study), study.scale.kind
    factors = dict.fromkeys(_factors(study, [at]) for at in clear)
    varies = tuple(Conclusion(0, f"The {subject} varies with {each}") for each in factors)
    return varies or (Conclusion(1, f"No factor clearly shifts the {subject}"),)


def _odds_lead(study: RegressionStudy) -> bool:
    has_odds = study.needs_odds and study.odds is not None
    return has_odds and (study.unplaced or study.two_peaks or (study.has_gap and study.bounded))


def _answer(study: RegressionStudy) -> Iterator[str]:
    fit, kind = study.fit, study.scale.kind
    results = fit.sample.results
    censored = results.count @ np.isinf(results.high - results.low)
    sample = f"{counted(fit.n, 'result')}, {percent(float(censored) / fit.n)} censored"
    has_odds = study.needs_odds and study.odds is not None
    if has_odds and (study.unplaced or study.two_peaks):
        yield from _odds(study)
        yield from _wild_type(study)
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
    clear = _clear(study)
    if odds_lead := _odds_lead(study):
        yield from _odds(study)
        # A marker that only travels with the true cause can seem to shift the MIC too.
        clear = sorted({*clear} & {*_clear_odds(study)})
    if not study.design.factors:
        yield _mean_and_spread(study, sample)
    elif clear:
        yield f"The {kind} varies with {_factors(study, clear)} ({sample}).{_held(study)}"
        yield from _strongest(clear, study.effects[1], partial(_effect, study))
    elif not odds_lead:
        yield f"No factor clearly shifts the {kind} ({sample})."
    if not odds_lead:
        yield from _others(study, clear, study.effects[1])
    if study.narrowed:
        yield _narrowing(study)
    if has_odds and not odds_lead:
        yield from _odds(study)


def _clear(study: RegressionStudy) -> list[int]:
    """One of many levels stands out by chance too often, so the factor has to matter as a whole."""
    fit, intervals, terms = study.fit, study.effects[1], study.design.terms
    own = {f: np.array([term.factor == f for term in terms]) for f in study.design.factors}
    doubtful = {f for f, its in own.items() if its.sum() > 1 and fit.wald(its).p_value >= LEVEL}
    # One marker that acts makes its whole column matter, so each must also survive their number.
    chance = np.zeros(len(terms), dtype=bool)
    for factor, its in own.items():
        if any(isinstance(study.design.codings[column], MarkerCoding) for column in factor):
            adjusted = false_discovery_adjusted(intervals.p_value[its])
            chance[its] = adjusted >= LEVEL
            if study.needs_odds:  # a bound has no p-value, so its odds have to bear it out
                chance[its] |= np.isnan(adjusted) & (study.log_odds_ratios.p_value[its] >= LEVEL)
    return [
        at
        for at in range(1, len(terms))
        if not chance[at]
        and (intervals.lower[at] > 0 or intervals.upper[at] < 0)
        and terms[at].factor not in doubtful
    ]


def _factors(study: RegressionStudy, chosen: list[int]) -> str:
    return listed(dict.fromkeys(":".join(study.design.terms[at].factor) for at in chosen))


def _held(study: RegressionStudy) -> str:
    if len(study.design.factors) > 1:
        return " Each effect is with the other factors held fixed."
    markers = any(isinstance(each, MarkerCoding) for each in study.design.codings.values())
    return " Each effect is with the other markers held fixed." * markers


def _strongest(clear: list[int], intervals: Intervals, say: Callable[[int], str]) -> Iterator[str]:
    strongest = sorted(clear, key=lambda at: np.nan_to_num(intervals.p_value[at]))[:_MOST_EFFECTS]
    yield from map(say, sorted(strongest))
    if len(clear) > len(strongest):
        yield f"The table has {counted(len(clear) - len(strongest), 'further clear effect')}."


def _odds(study: RegressionStudy) -> Iterator[str]:
    assert study.odds
    odds, logs = f"odds of a result {above(study)}", study.log_odds_ratios
    if clear := _clear_odds(study):
        yield f"The {odds} vary with {_factors(study, clear)} ({share_above(study)}).{_held(study)}"
        yield from _strongest(
            clear, logs, lambda at: f"{subject_of(study.design, at)}: {_odds_ratio(study, at)}."
        )
    elif np.isnan(logs.lower[1:]).all():
        yield f"No effect on the {odds} can be estimated ({share_above(study)})."
    else:
        yield f"No factor clearly changes the {odds} ({share_above(study)})."
    yield from _others(study, clear, study.log_odds_ratios)


def _clear_odds(study: RegressionStudy) -> list[int]:
    """Wald's test of a whole factor fails under separation, so levels are paid for one by one."""
    adjusted = study.shared_p_values[0]
    return [at for at in range(1, len(adjusted)) if adjusted[at] < LEVEL]


def _odds_ratio(study: RegressionStudy, at: int) -> str:
    logs = study.log_odds_ratios
    values = np.array([logs.estimate[at], logs.lower[at], logs.upper[at]])
    estimate, lower, upper = _ratios(math.e, values * study.design.spans[at])
    return f"{estimate} times the odds (95% interval {lower} to {upper})"


def _wild_type(study: RegressionStudy) -> Iterator[str]:
    """What moves the susceptible peak, and where the share beyond it goes the other way."""
    wild, logs = study.wild_type, study.log_odds_ratios
    chance = study.shared_p_values[1] >= LEVEL
    if wild is None or not (clear := [at for at in _clear(wild) if not chance[at]]):
        return

    def say(at: int) -> str:
        shift, text = wild.effects[1].estimate[at], _effect(wild, at)
        if not shift * logs.estimate[at] < 0:
            return text
        moves, share = ("falls", "rises") if shift < 0 else ("rises", "falls")
        if logs.lower[at] > 0 or logs.upper[at] < 0:
            return (
                f"{text} The two move in opposite ways: the wild type's {study.scale.kind} {moves} "
                f"while the share {above(study)} {share}."
            )
        unclear = f"The share {above(study)} leans the opposite way, but not clearly"
        return f"{text} {unclear}: {_odds_ratio(study, at)}."

    yield f"Within the wild type, which is the susceptible peak ({counted(wild.fit.n, 'result')}):"
    yield from _strongest(clear, wild.effects[1], say)


def _directions(study: RegressionStudy) -> Iterator[str]:
    """Without a scale, the likelihood ratio still shows whether a factor matters."""
    terms = study.design.terms
    for factor, test in study.tests.items():
        if test.p_value < LEVEL:
            own = [at for at, term in enumerate(terms) if term.factor == factor]
            way = "higher" if study.fit.parameters[own[0]] > 0 else "lower"
            how = (
                f"is {way} with {terms[own[0]].name}"
                if len(own) == 1
                else f"varies with {':'.join(factor)}"
            )
            yield f"The {study.scale.kind} {how} all the same ({p_equals(test.p_value)})."


def _ratios(base: float, logs: Floats) -> list[str]:
    """With enough digits to tell the first from 1."""
    digits = 3 + max(0, min(5, -1 - math.floor(math.log10(abs(logs[0]) or 1))))
    texts = with_limits(base ** np.minimum(logs, 99), digits)
    return [
        "beyond the panel" if math.isinf(log) else text
        for log, text in zip(logs, texts, strict=True)
    ]


def _effect(study: RegressionStudy, at: int) -> str:
    (relations, intervals), scale = study.effects, study.scale
    subject, relation = subject_of(study.design, at), relations[at]
    values = np.array([intervals.estimate[at], intervals.lower[at], intervals.upper[at]])
    values *= study.design.spans[at]
    if scale.base:
        estimate, lower, upper = _ratios(scale.base, values)
        size = f"{estimate} times the {scale.kind}"
    else:
        estimate, lower, upper = with_limits(values, 3)
        size = f"{'+' * bool(values[0] > 0)}{estimate}{' mm' * scale.zones}"
    if relation != "=":
        return f"{subject}: {'more' if relation == '>' else 'less'} than {size}."
    return f"{subject}: {size} (95% interval {lower} to {upper})."


def _mean_and_spread(study: RegressionStudy, sample: str) -> str:
    intervals, scale, errors = study.effects[1], study.scale, study.settings.errors
    values = np.array([intervals.estimate[0], intervals.lower[0], intervals.upper[0]])
    mean, lower, upper = with_limits(scale.base**values if scale.base else values, 3)
    centre = "modal" if errors == "extreme" else "geometric mean" if scale.base else "mean"
    unit = "" if scale.kind == "value" else f" {scale.unit}"
    spread = "standard deviation" if errors == "normal" else "errors' scale"
    blend = " The results have two peaks, which these blend." * study.two_peaks
    return (
        f"The {centre} {scale.kind} is {mean}{unit} (95% interval {lower} to {upper}; {sample}). "
        f"The {spread} is {number(study.fit.scale, 3)}, in {scale.read_unit}.{blend}"
    )


def _others(study: RegressionStudy, clear: list[int], intervals: Intervals) -> Iterator[str]:
    terms = study.design.terms
    judged = ~(np.isnan(intervals.lower) & np.isnan(intervals.upper) & np.isnan(intervals.p_value))
    return other_factors(
        study.design,
        {terms[at].factor for at in clear},
        {terms[at].factor for at in np.flatnonzero(judged)},
    )


def _narrowing(study: RegressionStudy) -> str:
    ends = ((study.lowest, False), (study.highest, True))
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
    results = study.fit.sample.results
    if np.isinf(results.high - results.low).all():
        return "every result is censored, so the spread is unknown"
    if not study.fit.scale_unknown:
        return "most results lie off the panel, so the distance between them is unknown"
    columns = listed(study.design.codings or ["the intercept"])
    return f"the scale goes to zero, because {columns} fit the results with no scatter left over"


def _warnings(study: RegressionStudy) -> Iterator[str]:
    fit, terms = study.fit, study.design.terms
    if fit.scale_unknown:
        return
    weights = fit.coefficients.weights(study.design.in_users_units())
    aliased = leans_on(weights, fit.aliased)
    lost = leans_on(weights, fit.estimate.flat) & ~aliased

    def names(chosen: Flags) -> str:
        found = [term.name for term, flag in zip(terms, chosen, strict=True) if flag]
        return listed(found[:_MOST_NAMES] + ["others"] * (len(found) > _MOST_NAMES))

    if aliased.any():
        yield (
            "These terms are collinear or have no results, and cannot be told apart: "
            f"{names(aliased)}."
        )
    if lost.any() and not study.unplaced:
        yield (
            f"A group is wholly censored, so there is no finite estimate for {names(lost)}. Where "
            "the data set a one-sided 95% bound, that is given."
        )
    if study.borrowed_scale and not study.unplaced:
        yield (
            "The shared range has too few classes to show the spread, so that was taken from the "
            "tested range. Directions and p-values hold, but the effects' sizes are rough."
        )
    if study.panels_differ and not study.narrowed and study.shape.p_value < MISFIT:
        yield (
            "The panels differ and the shape is wrong: effects may be artefacts. "
            f"Use {named('range', 'auto')}."
        )
    if not fit.optimum.converged:
        yield "The fit did not converge, so its estimates are unreliable."


def methods(study: RegressionStudy, cluster: str | None) -> str:
    scale = study.scale
    text = (
        f"Each {scale.kind} was taken as an interval in {scale.read_unit}, open where "
        "censored, and "
        f"regressed by maximum likelihood with {study.settings.errors} errors. "
    )
    if study.narrowed:
        text += "Results were first censored to the range that the panels share. "
    if study.sample.random:
        text += f"A normal random intercept for {cluster} was integrated by adaptive quadrature. "
    if cluster:
        text += f"Standard errors are from the one-step jackknife over {cluster}, with t limits. "
    if study.sample.years is not None:
        text += "The covariance allows for scatter between years, so time has a Wald test. "
    tests = "Wald" if cluster else "likelihood-ratio"
    return (
        text
        + f"Factors were tested by {tests} tests at the {LEVEL:.0%} level."
        + odds_method(study)
    )
