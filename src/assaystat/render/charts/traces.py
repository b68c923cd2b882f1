"""Where marks lie among the data. That is the same at any width, so it is worked out once."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from assaystat.core.arrays import Flags, Floats
from assaystat.core.result import (
    Axis,
    Band,
    Bars,
    Line,
    Mark,
    Panel,
    PointNames,
    Points,
    Rule,
    Segments,
    Tiles,
)
from assaystat.render.charts.drawing import Corners, Outlines


class Trace(NamedTuple):
    """A mark's lines or shapes, in the data's units. A rule is NaN along its length."""

    mark: Mark
    outlines: list[Outlines]
    weights: Floats = np.zeros(0)  # of points


class TracedPanel:
    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        # Areas go first, so that they hide no line or point.
        marks = sorted(panel.marks, key=lambda mark: not isinstance(mark, Band | Bars | Tiles))
        self.traces = [
            _points(mark, panel) if isinstance(mark, Points) else Trace(mark, _outlines(mark))
            for mark in marks
        ]
        corners = (each.reshape(-1, 2) for trace in self.traces for each in trace.outlines)
        self.corners: Corners = np.concatenate([np.zeros((0, 2)), *corners])


def _points(mark: Points, panel: Panel) -> Trace:
    """Points on a limit stay whole, so those beyond it are left out."""
    x, y, weight = values = numbers(mark.x, mark.y, 1 if mark.weight is None else mark.weight)
    shown = values.T[within(x, panel.x) & within(y, panel.y) & (weight > 0)]
    return Trace(mark, [shown[None, :, :2]], shown[:, 2])


def _outlines(mark: Mark) -> list[Outlines]:
    match mark:
        case Line():
            return [run[None] for run in _unbroken(mark.x, mark.y)]
        case Band():
            runs = _unbroken(mark.x, mark.lower, mark.upper)
            return [np.concatenate([run[:, :2], run[::-1, ::2]])[None] for run in runs]
        case PointNames():
            return []
        case Bars():
            x, height, width, base = numbers(mark.x, mark.height, mark.width, mark.base)
            return [rectangles(x - width / 2, x + width / 2, base, base + height)]
        case Segments():
            x0, y0, x1, y1 = numbers(mark.x0, mark.y0, mark.x1, mark.y1)
            return [_shapes((x0, y0), (x1, y1))]
        case Tiles():
            x, y = numbers(mark.x, mark.y)
            return [rectangles(x - 0.5, x + 0.5, y - 0.5, y + 0.5)]
        case Rule():
            ends = np.full((1, 2, 2), np.nan)
            ends[..., "xy".index(mark.axis)] = numbers(mark.at)[0]
            return [] if np.isnan(ends).all() else [ends]
    raise TypeError(f"no way to draw {type(mark).__name__}")


def within(values: Floats, axis: Axis) -> Flags:
    low, high = axis.limits
    if low is not None and high is not None:
        low, high = sorted((low, high))
    inside = (values >= (-np.inf if low is None else low)) & (
        values <= (np.inf if high is None else high)
    )
    return inside & (values > 0) if axis.scale == "log" else inside


def numbers(*values: ArrayLike) -> Floats:
    """A row for each of the values, with NaN for whatever has no place on a chart."""
    arrays = [np.asarray(each, dtype=float) for each in values]
    rows = np.empty((len(arrays), np.broadcast(*arrays).size))
    for row, array in enumerate(arrays):
        rows[row] = array
    rows[np.isinf(rows)] = np.nan
    return rows


def _unbroken(*values: ArrayLike) -> list[Floats]:
    """The runs of rows in which every value is known."""
    rows = numbers(*values).T
    gaps = [-1, *np.isnan(rows).any(axis=1).nonzero()[0], len(rows)]
    return [rows[before + 1 : after] for before, after in pairwise(gaps) if after > before + 1]


def rectangles(left: Floats, right: Floats, low: Floats, high: Floats) -> Outlines:
    return _shapes((left, low), (left, high), (right, high), (right, low))


def _shapes(*corners: tuple[Floats, Floats]) -> Outlines:
    """Each shape's corners, without the shapes that have an unknown one."""
    shapes = np.array(corners).transpose(2, 0, 1)
    return shapes[~np.isnan(shapes).any(axis=(1, 2))]
