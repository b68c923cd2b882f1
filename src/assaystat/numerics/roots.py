"""Roots of many problems at once, and so the limits of any profile that can be evaluated.

A profile limit is the zero of `overshoot`: `crossing` finds it between two points, and
`outward_crossing` where only a point inside the interval is known.
"""

from collections.abc import Callable

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, ratio

type Evaluate = Callable[[Integers, Floats], Floats]
"""A function's value for some rows, each at its own point. A row may come several times."""

_CLOSE = 0.005  # of the interval's arm: a straight line's error, which a parabola then reduces
_NARROWEST = 1e-7  # a bracket of this relative width holds a jump, not a smooth crossing
_GRID, _ZOOMS = 13, 6  # each zoom is up to six times finer


def bisect(short: Callable[[Floats], Flags], start: Floats, end: Floats, halvings: int) -> Floats:
    """The point between `start` and `end` up to which `short` holds. Either may be the larger."""
    for _ in range(halvings):
        middle = (start + end) / 2
        holds = short(middle)
        start, end = np.where(holds, middle, start), np.where(holds, end, middle)
    return (start + end) / 2


def overshoot(loglik: Floats, best: Floats | float, fall: Floats | float) -> Floats:
    """sqrt((best - loglik) / fall) - 1: nearly linear in the parameter, and 0 at a limit."""
    return np.sqrt(np.maximum(best - loglik, 0) / fall) - 1


def outward_crossing(
    evaluate: Evaluate,
    start: Floats,
    stride: Floats | float,
    far: Floats | float,
    close: float = _CLOSE,
) -> Floats:
    """Where an overshoot turns positive, in doubling strides from `start` as far as `far`.

    That is `start` if it is already outside, and infinite if `far` is still inside.
    """
    rows, way = np.arange(len(start)), np.broadcast_to(np.sign(stride), start.shape)
    ends, at_ends = np.column_stack([start] * 2), np.column_stack([evaluate(rows, start)] * 2)
    root, going = np.where(at_ends[:, 0] > 0, start, way * np.inf), rows[at_ends[:, 0] <= 0]
    while len(going):
        outer = way * np.minimum(way * (ends[:, 1] + stride), way * far)
        ends[going] = np.column_stack([ends[going, 1], outer[going]])
        at_ends[going] = np.column_stack([at_ends[going, 1], evaluate(going, outer[going])])
        going, stride = going[((at_ends[:, 1] <= 0) & (outer != far))[going]], 2 * stride
    rows = rows[(at_ends[:, 0] <= 0) & (at_ends[:, 1] > 0)]
    root[rows] = crossing(
        lambda own, at: evaluate(rows[own], at), ends[rows], at_ends[rows], close=close
    )
    return root


def crossing(
    evaluate: Evaluate, ends: Floats, at_ends: Floats, probes: int = 3, close: float = _CLOSE
) -> Floats:
    """The outermost zero of an overshoot between `ends` [rows, 2], the first being inside.

    Each round tries several points at once, as a call costs more than its size in a small batch.
    It stops where the overshoot is within `close` of a straight line.
    """
    root, least = ends[:, 1].copy(), _NARROWEST * np.abs(ends).max(axis=1)
    rows, going = np.arange(len(ends)), np.abs(ends[:, 1] - ends[:, 0]) > least
    shares = np.arange(probes + 2) / (probes + 1)
    while going.any():
        rows, ends, at_ends = rows[going], ends[going], at_ends[going]
        points = ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * shares
        values = evaluate(rows.repeat(probes), points[:, 1:-1].ravel()).reshape(-1, probes)
        values = np.concatenate([at_ends[:, :1], values, at_ends[:, 1:]], axis=1)
        each = np.arange(len(rows))[:, None]
        last_inside = probes - (values[:, -2::-1] <= 0).argmax(axis=1)[:, None]
        pair = last_inside + np.arange(2)
        ends, at_ends = points[each, pair], values[each, pair]
        curvature = np.diff(values, 2)[each, np.minimum(np.maximum(pair - 1, 0), probes - 1)]
        rise, width = at_ends[:, 1] - at_ends[:, 0], ends[:, 1] - ends[:, 0]
        share = -at_ends[:, 0] / rise
        # A parabola lies curvature * share * (1 - share) / 2 below its chord: at most an eighth.
        below_chord = curvature.sum(axis=1) * share * (1 - share) / 4
        root[rows] = ends[:, 0] + np.clip(share + below_chord / rise, 0, 1) * width
        rough = (np.abs(curvature).max(axis=1) / 8 > close) | (rise > 1)
        going = rough & (np.abs(width) > least[rows])
    return root


def range_above(
    evaluate: Evaluate, level: Floats, low: Floats, high: Floats, summit: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """Roughly where a log-likelihood first and last passes `level`, and its greatest value.

    A grid from `low` to `high` closes in on the points above the level, or else on the highest.
    That can miss a narrow peak beside a plateau, so a known `summit` is kept among the points.
    """
    ends, peak = np.array([low, high]), np.empty(len(low))
    found, rows = ends.copy(), np.arange(len(low))
    for _ in range(_ZOOMS):
        points, each = np.linspace(ends[0], ends[1], _GRID), np.arange(len(rows))
        if summit is not None:
            within = np.flatnonzero((ends[0] < summit[rows]) & (summit[rows] < ends[1]))
            known = summit[rows[within]]
            points[1 + np.abs(points[1:-1, within] - known).argmin(axis=0), within] = known
        values = evaluate(np.tile(rows, _GRID), points.ravel()).reshape(_GRID, -1)
        peak[rows] = best = values.max(axis=0)
        inside = values >= np.minimum(level[rows], best)
        inner = np.array([inside.argmax(axis=0), _GRID - 1 - inside[::-1].argmax(axis=0)])
        outer = np.clip(inner + np.array([[-1], [1]]), 0, _GRID - 1)
        near, far = np.sqrt(best - values[[inner, outer], each])
        share = np.clip(ratio(np.sqrt(np.maximum(best - level[rows], 0)) - near, far - near), 0, 1)
        found[:, rows] = points[inner, each] + share * (points[outer, each] - points[inner, each])
        # A concave peak rises above the best point by less than the fall to a neighbour.
        going = (inner[1] - inner[0] < _GRID // 3) & (best + far.max(axis=0) ** 2 > level[rows])
        rows, ends = rows[going], points[outer, each][:, going]
        if not len(rows):
            break
    return found[0], found[1], peak
