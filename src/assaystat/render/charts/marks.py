"""Each kind of mark: where it lies among the data, and how it is drawn."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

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
from assaystat.core.wording import shortened
from assaystat.render.characters import printable
from assaystat.render.charts.drawing import FONT_SIZE, INK, Box, Corners, Dots, Item, Paths, Text
from assaystat.render.charts.frame import PanelFrame
from assaystat.render.charts.ticks import text_width

# The palette of Okabe and Ito, without its faint yellow, then three from Paul Tol's muted one.
_SERIES = "#0072B2 #E69F00 #009E73 #CC79A7 #56B4E9 #D55E00 #222222 #332288 #999933 #882255".split()  # noqa: SIM905
_ROLES = {"data": "#0072B2", "fit": "#D55E00", "cutoff": "#333333", "muted": "#A9B2BA"}
_SHADES = np.array([(240, 246, 253), (107, 174, 214), (8, 48, 107)])
_SMALLEST_TYPE = 3  # points
_NAME_TYPE = 6.5
_LOWEST_TILE = 18  # taller ones have larger type
_TRIANGLE = np.array([(0, -1), (-1, 1), (1, 1)])


def heaviest(panels: Iterable[Panel]) -> float:
    """The largest weight of any bubble, which sets the scale for them all."""
    weights = [
        _numbers(mark.weight)[0]
        for panel in panels
        for mark in panel.marks
        if isinstance(mark, Points) and mark.weight is not None
    ]
    return float(np.nanmax(np.concatenate([[0.0], *weights]))) or 1.0


def outlines(mark: Mark, panel: Panel) -> list[Corners]:
    """The mark's lines or shapes, in the data's units. A rule is NaN along its length."""
    match mark:
        case Line():
            return _unbroken(mark.x, mark.y)
        case Band():
            runs = _unbroken(mark.x, mark.lower, mark.upper)
            return [np.vstack([run[:, [0, 1]], run[::-1, [0, 2]]]) for run in runs]
        case Points():
            return [_shown(mark, panel)[:, :2]]
        case PointNames():
            return []
        case Bars():
            x, height, width, base = _numbers(mark.x, mark.height, mark.width, mark.base)
            return _rectangles(x - width / 2, x + width / 2, base, base + height)
        case Segments():
            x0, y0, x1, y1 = _numbers(mark.x0, mark.y0, mark.x1, mark.y1)
            return _shapes((x0, y0), (x1, y1))
        case Tiles():
            x, y = _numbers(mark.x, mark.y)
            return _rectangles(x - 0.5, x + 0.5, y - 0.5, y + 0.5)
        case Rule():
            ends = np.full((2, 2), np.nan)
            ends[:, "xy".index(mark.axis)] = _numbers(mark.at)[0]
            return [] if np.isnan(ends).all() else [ends]
    raise TypeError(f"no way to draw {type(mark).__name__}")


def drawn(
    mark: Mark, panel: Panel, frame: PanelFrame, zoom: float, top_weight: float
) -> list[Item]:
    """`zoom` scales the areas of points."""
    if isinstance(mark, Points):
        shown = _shown(mark, panel)
        area = 24 * zoom**0.5 * shown[:, 2]
        if mark.weight is not None:
            area = 360 * zoom * shown[:, 2] / top_weight
        return [_points(mark, frame.place(shown[:, :2]), np.sqrt(np.maximum(area, 3)) / 2)]
    if isinstance(mark, Tiles):
        return list(_tiles(mark, panel, frame))
    if isinstance(mark, PointNames):
        return list(_names(mark, frame))
    paths = frame.place_each(outlines(mark, panel))
    if isinstance(mark, Rule):
        paths = [np.where(np.isnan(ends), np.reshape(frame.box, (2, 2)), ends) for ends in paths]
    return [_paths(mark, paths, frame.box)] if paths else []


def swatch(mark: Mark, box: Box) -> Item:
    """What stands for the mark in a legend."""
    left, top, right, bottom = box
    middle = (top + bottom) / 2
    if isinstance(mark, Points):
        return _points(mark, np.array([[(left + right) / 2, middle]]), np.array([2.7]))
    if isinstance(mark, Line | Segments | Rule):
        return _paths(mark, [np.array([(left, middle), (right, middle)])])
    return _paths(mark, _rectangles(*_numbers(left, right, top, bottom)))


def _colour(mark: Mark) -> str:
    role = mark.colour
    return _ROLES[role] if isinstance(role, str) else _SERIES[role % len(_SERIES)]


def _paths(mark: Mark, paths: list[Corners], clip: Box | None = None) -> Paths:
    if isinstance(mark, Rule):
        return Paths(paths, _colour(mark), 0.9, dashed=True, clip=clip)
    if isinstance(mark, Line | Segments):
        return Paths(paths, _colour(mark), 1.5, 1, isinstance(mark, Line) and mark.dashed, clip)
    return Paths(paths, _colour(mark), opacity=0.18 if isinstance(mark, Band) else 0.75, clip=clip)


def _points(mark: Points, centres: Corners, radii: Floats) -> Item:
    opacity = 0.9 if mark.weight is None else 0.6
    if mark.shape == "circle":
        return Dots(centres, radii, _colour(mark), opacity)
    corners = _TRIANGLE * (1 if mark.shape == "up" else -1) * radii[:, None, None]
    return Paths(list(centres[:, None] + corners), _colour(mark), opacity=opacity)


def _shown(mark: Points, panel: Panel) -> Floats:
    """Rows of (x, y, weight). Points on a limit stay whole, so those beyond it are left out."""
    x, y, weight = _numbers(mark.x, mark.y, 1 if mark.weight is None else mark.weight)
    return np.column_stack([x, y, weight])[_within(x, panel.x) & _within(y, panel.y) & (weight > 0)]


def _tiles(mark: Tiles, panel: Panel, frame: PanelFrame) -> Iterator[Item]:
    known = np.column_stack(_numbers(mark.x, mark.y, mark.n, mark.share))
    placed = np.flatnonzero(~np.isnan(known[:, :3]).any(axis=1) & _within(known[:, 0], panel.x))
    x, y, counts, shares = known[placed].T
    tiles = frame.place_each(_rectangles(x - 0.48, x + 0.48, y - 0.47, y + 0.47))
    # The square root keeps small shares, where resistance begins, apart from none.
    depth = np.sqrt(np.nan_to_num(shares))
    shades = np.column_stack([np.interp(depth, (0, 0.5, 1), channel) for channel in _SHADES.T])
    each = zip(placed, tiles, counts, shares, shades.astype(np.uint8), strict=True)
    for at, tile, n, share, shade in each:
        lines = [(f"{n:.0f}", 4.2, 5.8)]  # each with its drop from the middle, and its size
        if not np.isnan(share):
            yield Paths([tile], f"#{shade.tobytes().hex()}", clip=frame.box)
            lines.append((mark.texts[int(at)] if mark.texts else f"{100 * share:.0f}", -3.2, 7.5))
        (across, down), (width, height) = tile.mean(axis=0), np.ptp(tile, axis=0)
        zoom = min(max(height / _LOWEST_TILE, 1), 1.3)
        ink = "#ffffff" if share > 0.36 else INK
        for text, drop, size in lines:
            fitting = min(zoom * size, FONT_SIZE * width / text_width([text]))
            if fitting >= _SMALLEST_TYPE:
                yield Text(across, down + zoom * drop, text, size=round(fitting, 1), colour=ink)


def _names(mark: PointNames, frame: PanelFrame) -> Iterator[Item]:
    places, last = frame.place(np.column_stack(_numbers(mark.x, mark.y))).tolist(), np.inf
    for (across, down), name, before in zip(places, mark.texts, mark.before, strict=True):
        if abs(down - last) >= 0.95 * _NAME_TYPE:
            text, last = shortened(printable(name), 40), down
            length = 6 + text_width([text]) * _NAME_TYPE / FONT_SIZE
            left, right = across - frame.box.left, frame.box.right - across
            if (left if before else right) < length:
                before = left > right
            if before:
                yield Text(across - 6, down, text, "end", size=_NAME_TYPE)
            else:
                yield Text(across + 6, down, text, "start", size=_NAME_TYPE)


def _within(values: Floats, axis: Axis) -> Flags:
    low, high = axis.limits
    if low is not None and high is not None:
        low, high = sorted((low, high))
    inside = (values >= (-np.inf if low is None else low)) & (
        values <= (np.inf if high is None else high)
    )
    return inside & (values > 0) if axis.scale == "log" else inside


def _numbers(*values: ArrayLike) -> list[Floats]:
    """Arrays of one length, with NaN for whatever has no place on a chart."""
    arrays = np.broadcast_arrays(*(np.atleast_1d(np.asarray(v, dtype=float)) for v in values))
    return [np.where(np.isfinite(array), array, np.nan) for array in arrays]


def _unbroken(*values: ArrayLike) -> list[Floats]:
    """The runs of rows in which every value is known."""
    rows = np.column_stack(_numbers(*values))
    gaps = [-1, *np.flatnonzero(np.isnan(rows).any(axis=1)), len(rows)]
    return [rows[before + 1 : after] for before, after in pairwise(gaps) if after > before + 1]


def _rectangles(left: Floats, right: Floats, low: Floats, high: Floats) -> list[Corners]:
    return _shapes((left, low), (left, high), (right, high), (right, low))


def _shapes(*corners: tuple[Floats, Floats]) -> list[Corners]:
    """Each shape's corners, without the shapes that have an unknown one."""
    shapes = np.array(corners).transpose(2, 0, 1)
    return list(shapes[~np.isnan(shapes).any(axis=(1, 2))])
