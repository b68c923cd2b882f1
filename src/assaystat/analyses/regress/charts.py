"""The charts of a censored regression."""

import math
from functools import partial

import numpy as np

from assaystat.analyses.regress.odds import above
from assaystat.core.result import Axis, Bars, Chart, Line, Mark, Panel, Points, Rule, Segments
from assaystat.core.wording import only_shown, plain_number
from assaystat.models.categories import position
from assaystat.models.regression.checks import quantile_residuals
from assaystat.models.regression.panel_counts import panel_counts
from assaystat.models.regression.study import RegressionStudy
from assaystat.numerics.inference import Intervals

_MOST_TERMS = 30
_MOST_POINTS = 1_500


def charts_of(study: RegressionStudy) -> tuple[Chart, ...]:
    forests = []
    if study.shows_odds:
        caption = f"For a result {above(study)}, with 95% intervals."
        forests.append(Chart("odds", "Odds ratios", partial(_odds, study), caption))
    if len(study.design.terms) > 1 and not study.unplaced:
        caption = "With 95% intervals; a bound is open."
        effects = Chart("forest", "Effects", partial(_effects, study), caption)
        forests.insert(len(forests) and study.has_gap, effects)
    if study.fit.scale_unknown:
        return tuple(forests)
    found = [
        Chart(
            "residuals",
            "Residuals",
            partial(_residuals, study),
            "Each is drawn at random within its result's interval, so that censoring leaves no "
            "pattern. A good fit follows the line, and scatters evenly.",
            detail=True,
        ),
    ]
    if study.scale.kind != "value":
        caption = "From the fit on the tested range."
        counts = partial(_counts, study)
        found.insert(0, Chart("counts", "Results on each panel", counts, caption, detail=True))
    return (*forests, *found)


def _effects(study: RegressionStudy) -> list[Panel]:
    scale = study.scale
    label = f"Fold change in {scale.kind}" if scale.base else "Difference" + ", in mm" * scale.zones
    return _forest(study, study.effects[1], scale.base, label)


def _odds(study: RegressionStudy) -> list[Panel]:
    return _forest(study, study.log_odds_ratios, math.e, "Odds ratio")


def _forest(
    study: RegressionStudy, intervals: Intervals, base: float | None, label: str
) -> list[Panel]:
    shown = slice(1, _MOST_TERMS + 1)
    spans = study.design.spans[shown]
    # With one factor, its name would only crowd out those of its levels or markers.
    prefix = f"{study.design.factors[0][0]}=" * (len(study.design.factors) == 1 and len(spans) > 1)
    names = [
        term.name.removeprefix(prefix) + f", per {plain_number(span)}" * (span != 1)
        for term, span in zip(study.design.terms[shown], spans.tolist(), strict=True)
    ]
    y = -np.arange(float(len(names)))
    values = np.array([intervals.estimate[shown], intervals.lower[shown], intervals.upper[shown]])
    values *= spans
    reach = 1.15 * np.abs(values[np.isfinite(values)]).max(initial=0) or 1.0
    bound = np.isnan(values[1]) != np.isnan(values[2])
    values[1:] = np.where(bound & np.isnan(values[1:]), [[-reach], [reach]], values[1:])
    estimate, lower, upper = base ** values.clip(-reach, reach).clip(-30, 30) if base else values
    marks: list[Mark] = [
        Rule("x", 1 if base else 0, colour="muted"),
        Segments(lower, y, upper, y),
        Points(estimate[~bound], y[~bound]),
    ]
    if bound.any():
        marks.append(
            Segments(lower[bound], y[bound], upper[bound], y[bound], label="bound", colour="fit")
        )
    x_axis = Axis(label, "log") if base else Axis(label)
    y_axis = Axis(ticks=dict(zip(y.tolist(), names, strict=True)), limits=(y[-1] - 0.6, 0.6))
    return [Panel(x_axis, y_axis, marks, only_shown(len(names), study.design.width - 1, "terms"))]


def _counts(study: RegressionStudy) -> list[Panel]:
    found, zones = panel_counts(study), study.scale.zones
    places = np.unique(np.concatenate([position(each.low, each.high) for each in found]))
    axis, panels = study.scale.axis(places), []
    for each in found:
        at_place = position(each.low, each.high)[:, None] == places
        x, tested = places - 0.5 * zones, at_place.any(axis=0)
        marks = [
            Bars(x, each.observed @ at_place, label="censored", colour="muted"),
            Bars(x, (each.observed * np.isfinite(each.high - each.low)) @ at_place, label="exact"),
            Points(x[tested], (each.expected @ at_place)[tested], label="expected", colour="fit"),
        ]
        panels.append(Panel(axis, Axis("Isolates", limits=(0, None)), marks, each.name))
    return panels


def _residuals(study: RegressionStudy) -> list[Panel]:
    random = np.random.default_rng(study.settings.seed)
    fitted, residuals, expected = quantile_residuals(study.marginal, _MOST_POINTS, random)
    y_axis, ends = Axis("Quantile residual"), [-math.ceil(expected[-1]), math.ceil(expected[-1])]
    return [
        Panel(
            Axis("Normal quantile"),
            y_axis,
            [Points(expected, np.sort(residuals)), Line(ends, ends, colour="fit")],
        ),
        Panel(
            Axis(f"Fitted, in {study.scale.read_unit}"),
            y_axis,
            [Points(fitted, residuals), Rule("y", 0, colour="muted")],
        ),
    ]
