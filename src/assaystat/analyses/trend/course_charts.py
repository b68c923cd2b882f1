"""The charts of the share and the wild type, which draw the fits that the answer describes."""

import math

import numpy as np

from assaystat.analyses.trend import quotes
from assaystat.analyses.trend.events import next_time
from assaystat.analyses.trend.verdict import claimed
from assaystat.core.arrays import Floats, ratio
from assaystat.core.result import Axis, Band, Line, Mark, Panel, Points, Segments
from assaystat.models.trend import fitted
from assaystat.models.trend.parts import Part
from assaystat.models.trend.study import TrendStudy


def time_axis(study: TrendStudy) -> tuple[Floats, Axis]:
    timeline = study.timeline
    x = timeline.values[timeline.shown]
    named = timeline.kind == "levels" or quotes.period_noun(study) == "year"
    ticks = dict(zip(x.tolist(), timeline.labels, strict=True)) if named else None
    return x, Axis(timeline.column, ticks=ticks)


def result_axis(study: TrendStudy, places: Floats) -> Axis:
    span = range(math.floor(places.min()), math.ceil(places.max()) + 1)
    scale = study.scale
    return Axis(f"{scale.name} ({scale.unit})", ticks={at: scale.label(at) for at in span})


def fit_mark(study: TrendStudy, x: Floats, y: Floats) -> Mark:
    if _apart(study):
        return Segments(x - 0.2, y, x + 0.2, y, label="fitted", colour="fit")
    return Line(x, y, label="fitted", colour="fit")


def share_panels(study: TrendStudy) -> list[Panel]:
    x, n = time_axis(study)[0], study.sample.per_period()
    undetermined = study.sample.undetermined(study.cutoff)
    least = study.sample.resistant(study.cutoff) / n
    band = np.array(fitted.resistant_share(study))
    axis, marks = _course(study, study.parts.share, least, n, band)
    if undetermined.any():
        most = least + undetermined / n
        marks.append(Segments(x, least, x, most, label="undetermined", colour="muted"))
    label = f"Isolates {study.scale.beyond(study.cutoff)}"
    return [Panel(axis, Axis(label, "percent", limits=(0, None)), marks)]


def second_peak_panels(study: TrendStudy, peak: Part) -> list[Panel]:
    assert peak.band is not None
    sample = quotes.among(study, peak)
    n = sample.per_period()
    shown = np.isin(np.arange(len(n)), peak.periods)
    observed = np.where(shown, ratio(sample.resistant(peak.cutoff), n), np.nan)
    axis, marks = _course(study, peak, observed, n, peak.band)
    label = f"Isolates {study.scale.beyond(peak.cutoff)}"
    return [Panel(axis, Axis(label, "percent", limits=(0, None)), marks)]


def wild_type_panels(study: TrendStudy) -> list[Panel]:
    part = study.parts.wild_type
    assert part.course
    course, periods = part.course, np.arange(len(study.timeline.labels))
    means = course.tilts.mean(course.tilts.own) + course.origin
    means = np.where(np.isin(periods, part.periods), means, np.nan)
    within = (periods >= part.periods[0]) & (periods <= part.periods[-1])
    band = np.where(within, course.band, np.nan)
    axis, marks = _course(study, part, means, course.tilts.logit.sample.per_period(), band)
    ahead = course.next_period
    heights = np.array([*means[part.periods], *band[:, within].ravel(), ahead.lower, ahead.upper])
    # Whole dilutions at both ends, so that a trivial shift does not fill the chart.
    y_axis = result_axis(study, heights)
    limits = math.floor(heights.min()) - 0.05, math.ceil(heights.max()) + 0.05
    label = f"Mean {y_axis.label}"
    return [Panel(axis, Axis(label, ticks=y_axis.ticks, limits=limits), marks)]


def _course(
    study: TrendStudy, part: Part, observed: Floats, n: Floats, band: Floats
) -> tuple[Axis, list[Mark]]:
    x, axis = time_axis(study)
    unusual = np.isin(np.arange(len(x)), [each.period for each in part.unusual])
    marks: list[Mark] = [Points(x[~unusual], observed[~unusual], n[~unusual], label="observed")]
    if unusual.any():
        odd = x[unusual], observed[unusual], n[unusual]
        marks.append(Points(*odd, label="unusual period", colour=3))
    if np.isfinite(band[0]).any():
        marks += _fit_with_band(study, x, band, part)
    ticks = axis.ticks
    if (ahead := part.next_period) and part.periods[-1] == len(x) - 1:
        at = next_time(study)
        cap = np.ptp(x) / 100
        ends = [ahead.lower, ahead.lower, ahead.upper], [ahead.upper, ahead.lower, ahead.upper]
        left, right = at - cap * np.array([0, 1, 1]), at + cap * np.array([0, 1, 1])
        marks.append(Segments(left, ends[0], right, ends[1], label="next period", colour=2))
        ticks = ticks and {**ticks, at: f"{at:.0f}"}
    return Axis(axis.label, ticks=ticks), marks


def _fit_with_band(study: TrendStudy, x: Floats, band: Floats, part: Part) -> list[Mark]:
    if _apart(study):
        return [Segments(x, band[1], x, band[2], colour="fit"), fit_mark(study, x, band[0])]
    if (step_at := part.step_at) is not None:
        sides = [step_at - 1, step_at]
        band = np.insert(band, [step_at, step_at], band[:, sides], axis=1)
        x = np.insert(x, [step_at, step_at], x[sides].mean())
    unclear = not claimed(study, part)
    label = "fitted (no clear trend)" if unclear else "fitted"
    line = Line(x, band[0], dashed=unclear, label=label, colour="fit")
    return [Band(x, band[1], band[2], colour="fit"), line]


def _apart(study: TrendStudy) -> bool:
    """Whether no line may join the periods."""
    return study.timeline.kind == "levels" or len(study.timeline.labels) == 1
