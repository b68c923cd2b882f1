"""The answer of a censored regression in plain words, and the methods paragraph."""

import math
from collections.abc import Iterator

import numpy as np

from assaystat.core.arrays import Flags
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import counted, listed, number, p_equals, percent
from assaystat.models.design import Coding
from assaystat.models.regression.study import MISFIT, RegressionStudy
from assaystat.numerics.inference import leans_on
from assaystat.numerics.tails import LEVEL

_MOST_EFFECTS = 8
_MOST_NAMES = 8


def notes(study: RegressionStudy) -> Iterator[Note]:
    yield from (Note("answer", text) for text in _answer(study))
    yield from (Note("warning", text) for text in _warnings(study))
    if references := [
        each.name(each.reference) for each in study.design.codings.values() if each.labels
    ]:
        yield Note("info", f"Reference levels: {listed(references)}.")


def _answer(study: RegressionStudy) -> Iterator[str]:
    fit, kind = study.fit, study.scale.kind
    results = fit.sample.results
    censored = results.count @ np.isinf(results.high - results.low)
    sample = f"{counted(fit.n, 'result')}, {percent(float(censored) / fit.n)} censored"
    if fit.scale_unknown:
        yield f"No effect's size can be estimated ({sample}): {_why_no_scale(study)}."
        yield from _directions(study)
        return
    relations, intervals = study.effects
    terms = study.design.terms
    # One of many levels stands out by chance too often, so the factor has to matter as a whole.
    doubtful = {
        factor
        for factor in study.design.factors
        if fit.wald(np.array([term.factor == factor for term in terms])).p_value >= LEVEL
    }
    clear = [
        at
        for at in range(1, len(terms))
        if (intervals.lower[at] > 0 or intervals.upper[at] < 0) and terms[at].factor not in doubtful
    ]
    if not clear:
        yield f"No factor clearly shifts the {kind} ({sample})."
    else:
        factors = dict.fromkeys(":".join(terms[at].factor) for at in clear)
        yield (
            f"The {kind} varies with {listed(factors)} ({sample}). With the other factors "
            "held fixed:"
        )
        strongest = sorted(clear, key=lambda at: np.nan_to_num(intervals.p_value[at]))[
            :_MOST_EFFECTS
        ]
        yield from (_effect(study, at, relations[at]) for at in sorted(strongest))
        if len(clear) > len(strongest):
            yield f"The table has {counted(len(clear) - len(strongest), 'further clear effect')}."
    if study.narrowed:
        yield _narrowing(study)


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


def _effect(study: RegressionStudy, at: int, relation: str) -> str:
    term, intervals, scale = study.design.terms[at], study.effects[1], study.scale
    codings = study.design.codings
    if len(term.factor) > 1:
        subject = f"{term.name}, beyond the separate effects"
    elif codings[term.factor[0]].labels:
        subject = f"{term.name} against {_held_at(codings[term.factor[0]])}"
    else:
        subject = f"Each unit of {term.name}"
    # Within an interaction, an effect holds only at the other columns' reference.
    partners = {c for f in study.design.factors if set(f) > set(term.factor) for c in f}
    if others := sorted(partners - set(term.factor)):
        subject += f", where {listed(f'{c} is {_held_at(codings[c])}' for c in others)}"
    values = np.array([intervals.estimate[at], intervals.lower[at], intervals.upper[at]])
    if scale.base:
        digits = 3 + max(0, min(5, -1 - math.floor(math.log10(abs(values[0])))))
        estimate, lower, upper = (number(scale.base ** min(v, 99), digits) for v in values)
        size = f"{estimate} times the {scale.kind}"
    else:
        estimate, lower, upper = (number(value, 3) for value in values)
        size = f"{'+' * bool(values[0] > 0)}{estimate}{' mm' * scale.zones}"
    if relation != "=":
        return f"{subject}: {'more' if relation == '>' else 'less'} than {size}."
    return f"{subject}: {size} (95% interval {lower} to {upper})."


def _held_at(coding: Coding) -> str:
    return coding.labels[coding.reference] if coding.labels else f"{coding.centre:.5g}"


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
    if lost.any():
        yield (
            f"A group is wholly censored, so there is no finite estimate for {names(lost)}. Where "
            "the data set a one-sided 95% bound, that is given."
        )
    if study.borrowed_scale:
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
    tests = "Wald" if cluster else "likelihood-ratio"
    return text + f"Factors were tested by {tests} tests at the {LEVEL:.0%} level."
