"""The charts of a trend analysis."""

from functools import partial

import numpy as np

from assaystat.analyses.trend.course_charts import (
    fit_mark,
    result_axis,
    second_peak_panels,
    share_panels,
    time_axis,
    wild_type_panels,
)
from assaystat.core.arrays import Floats, ratio
from assaystat.core.result import Axis, Bars, Chart, Mark, Panel, Points, Rule, Segments
from assaystat.models.categories import position
from assaystat.models.trend import fitted
from assaystat.models.trend.study import TrendStudy

_MOST_PANELS = 30


def charts_of(study: TrendStudy) -> tuple[Chart, ...]:
    ahead = " The bar is the 95% range to expect in the next period." * study.scatters
    periods = len(study.timeline.labels)
    some = f"{_MOST_PANELS} of the {periods:,} periods"
    courses = [
        Chart(
            "share",
            "Resistant share",
            partial(share_panels, study),
            "The area of a bubble follows its number of isolates. The fit is the one that the "
            f"answer describes, with its 95% limits.{ahead}",
        )
    ]
    if study.scale.calls:
        return tuple(courses)
    if (peak := study.parts.second_peak) and (peak.course or peak.band is not None):
        caption = f"Its share of the isolates that are not resistant, with 95% limits.{ahead}"
        panels = partial(second_peak_panels, study, peak)
        courses.append(Chart("second_peak", "Second peak under the cut-off", panels, caption))
    if study.parts.wild_type.course:
        isolates = "first peak" if peak else "isolates that are not resistant"
        caption = (
            f"The mean of the {isolates}, allowing for each period's panels, "
            "with its fit and 95% limits. A result at the panel's end counts as recorded, so a "
            f"shift that runs off the panel looks smaller here than it is.{ahead}"
        )
        courses.append(Chart("wild_type", "Wild type", partial(wild_type_panels, study), caption))
    return (
        Chart(
            "panels",
            "Results and the range tested",
            partial(_ranges, study),
            "The area of a mark follows its number of isolates. A triangle stands for every result "
            "beyond it, so marks that follow the panel's limit are no trend.",
        ),
        *courses,
        Chart(
            "distributions",
            f"Distribution in {some if periods > _MOST_PANELS else 'each period'}",
            partial(_distributions, study),
            "The chosen model is censored again by each period's panels, as the results were.",
        ),
        Chart(
            "categories",
            f"Trend of each {study.scale.name}",
            partial(_categories, study),
            "Observed shares are shown where the panels single the value out. The lines are the "
            "chosen model's, so they smooth over any step or unusual period.",
        ),
    )


def _ranges(study: TrendStudy) -> list[Panel]:
    likelihood, cutoff = study.likelihood, study.cutoff
    x, x_axis = time_axis(study)
    half = np.diff(x).min() / 2 if len(x) > 1 else 0.5
    place = position(likelihood.low, likelihood.high)
    marks: list[Mark] = [Rule("y", cutoff + 0.5, label="cut-off", colour="cutoff")]
    heights = [place, np.array([cutoff, cutoff + 1.0])]
    for limits, margin in zip(likelihood.limits, (-0.4, 0.4), strict=True):
        period, limit = np.nonzero(limits.shares)
        at, y = x[period], limits.values[limit] + margin
        marks.append(Segments(at - half, y, at + half, y, label="end of a panel", colour="muted"))
        heights.append(limits.values)
    below, above = np.isinf(likelihood.low), np.isinf(likelihood.high)

    def points(results: Floats) -> tuple[Floats, Floats, Floats]:
        period, result = np.nonzero(likelihood.by_period * results)
        return x[period], place[result], likelihood.by_period[period, result]

    marks += [
        Points(*points(1.0 * ~(below | above)), label="exact"),
        Points(*points(1.0 * below), shape="down", label="this or more susceptible", colour="fit"),
        Points(*points(1.0 * above), shape="up", label="this or more resistant", colour="fit"),
    ]
    drawn = [mark for mark in marks if np.size(getattr(mark, "x", getattr(mark, "x0", 1)))]
    return [Panel(x_axis, result_axis(study, np.concatenate(heights)), drawn)]


def _distributions(study: TrendStudy) -> list[Panel]:
    counts = fitted.reported(study)
    place = position(counts.low, counts.high)
    shown = (counts.observed + counts.expected).sum(axis=0) > 1e-6
    places = np.unique(place[shown])
    at_place = place[:, None] == places
    censored = np.isinf(counts.low) | np.isinf(counts.high)
    axis = result_axis(study, places)
    periods = len(study.timeline.labels)
    sizes = counts.observed.sum(axis=1, keepdims=True)
    tallest = (np.array([counts.observed, counts.expected]) / sizes @ at_place).max()
    y_axis = Axis("Isolates", "percent", limits=(0, 1.05 * tallest))
    panels = []
    for period in np.linspace(0, periods - 1, min(periods, _MOST_PANELS)).round().astype(int):
        n = counts.observed[period].sum()
        observed, expected = counts.observed[period] / n, counts.expected[period] / n
        tested = expected @ at_place > 0
        marks = [
            Bars(places, observed @ at_place, label="censored", colour="muted"),
            Bars(places, (observed * ~censored) @ at_place, label="exact"),
            Points(places[tested], (expected @ at_place)[tested], label="fitted", colour="fit"),
            Rule("x", study.cutoff + 0.5, label="cut-off", colour="cutoff"),
        ]
        title = f"{study.timeline.labels[period]} (n = {n:,.0f})"
        panels.append(Panel(axis, y_axis, marks, title))
    return panels


def _categories(study: TrendStudy) -> list[Panel]:
    x, x_axis = time_axis(study)
    likelihood = study.likelihood
    n = study.sample.per_period()
    expected = likelihood.expected(study.chosen.fit) / n[:, None]
    # The share of each period's tests that would report the category on its own.
    visible = likelihood.reports.chance @ _alone(likelihood.report_covers)
    observed = ratio(likelihood.by_period @ _alone(likelihood.model.covers), visible * n[:, None])
    panels = []
    for at, label in enumerate(study.labels):
        seen = visible[:, at] >= 0.5
        marks = [
            Points(x[seen], np.minimum(observed[seen, at], 1), label="observed"),
            fit_mark(study, x, expected[:, at]),
        ]
        y_axis = Axis("Isolates", "percent", limits=(0, None))
        panels.append(Panel(x_axis, y_axis, marks, f"{label} {study.scale.unit}"))
    return panels


def _alone(covers: Floats) -> Floats:
    return covers * (covers.sum(axis=1, keepdims=True) == 1)
