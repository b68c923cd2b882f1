"""The notes of a censored regression, with its warnings, and the methods paragraph."""

from collections.abc import Iterator

from assaystat.analyses.regress.answer import answer
from assaystat.analyses.regress.odds import cutoff_notes, odds_method
from assaystat.core.arrays import Flags
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import listed, some_listed
from assaystat.models.regression.findings import ClearEffects
from assaystat.models.regression.study import RegressionStudy
from assaystat.numerics.inference import leans_on
from assaystat.numerics.tails import LEVEL

_MOST_NAMES = 8


def notes(study: RegressionStudy, found: ClearEffects) -> Iterator[Note]:
    yield from (Note("answer", text) for text in answer(study, found))
    if study.needs_odds:
        yield from cutoff_notes(study)
    yield from (Note("warning", text) for text in _warnings(study))
    if references := [
        each.name(each.reference) for each in study.design.codings.values() if each.labels
    ]:
        yield Note("info", f"Reference levels: {listed(references)}.")


def _warnings(study: RegressionStudy) -> Iterator[str]:
    fit, terms = study.fit, study.design.terms
    if fit.scale_unknown:
        return
    weights = fit.coefficients.weights(study.design.in_users_units)
    aliased = leans_on(weights, fit.aliased)
    lost = leans_on(weights, fit.estimate.flat) & ~aliased

    def names(chosen: Flags) -> str:
        found = [term.name for term, flag in zip(terms, chosen, strict=True) if flag]
        return some_listed(found, _MOST_NAMES)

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
    if study.on_shared_range:
        yield (
            "The panels differ and the shape is wrong: the tables' effects may be artefacts. "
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
    if study.fit.estimate.widening > 1:
        text += "With few results for each term, limits use t and tests F. "
    tests = "likelihood-ratio" if study.sample.independent else "Wald"
    return (
        text
        + f"Factors were tested by {tests} tests at the {LEVEL:.0%} level."
        + odds_method(study)
    )
