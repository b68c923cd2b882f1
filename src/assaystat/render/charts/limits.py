"""The range that each axis shows."""

import math
from collections.abc import Sequence

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.result import Axis, Bars, Panel
from assaystat.render.charts.drawing import Corners
from assaystat.render.charts.frame import Span
from assaystat.render.charts.traces import TracedPanel


def spans(panels: Sequence[TracedPanel]) -> tuple[list[Span], list[Span]]:
    """Panels with the same x axis share its range. Each scales its own y, unless given limits."""
    corners = [each.corners for each in panels]
    axes = [each.panel.x for each in panels]
    firsts = list(map(axes.index, axes))
    shared = {}
    for first in set(firsts):
        alike = [own[:, 0] for own, other in zip(corners, firsts, strict=True) if other == first]
        shared[first] = _span(axes[first], np.concatenate(alike))
    return [shared[first] for first in firsts], [_upwards(p.panel, p.corners) for p in panels]


def _upwards(panel: Panel, corners: Corners) -> Span:
    span = _span(panel.y, corners[:, 1])
    on_floor = any(isinstance(mark, Bars) for mark in panel.marks) and not (corners[:, 1] < 0).any()
    unset = panel.y.limits[0] is None and not span.log
    return span._replace(start=0) if on_floor and unset and span.end > 0 else span


def _span(axis: Axis, values: Floats) -> Span:
    """The given limits, and otherwise the data's with a margin. Never of length zero."""
    log = axis.scale == "log"
    place, value = (math.log, math.exp) if log else (float, float)
    start, end = (None if at is None or (log and at <= 0) else at for at in axis.limits)
    if start == end:
        start = end = None
    values = np.append(values, np.array(axis.limits, dtype=float))
    values = values[values > (0 if log else -np.inf)]
    low, high = (place(values.min()), place(values.max())) if len(values) else (0.0, 1.0)
    flat = math.isclose(low, high, abs_tol=1e-12)
    margin = (0.05 if axis.scale == "percent" else 1) if flat else (high - low) * 0.06
    if axis.ticks:  # a few named rows should not lie on the panel's edges
        margin = max(margin, (high - low) / (2 * max(len(axis.ticks), 2)))
    margin = max(margin, 1e-9 * abs(high))
    return Span(
        value(low - margin) if start is None else start,
        value(high + margin) if end is None else end,
        log,
    )
