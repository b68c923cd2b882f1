"""How each kind of mark is drawn."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.result import Band, Line, Mark, Panel, PointNames, Points, Rule, Segments, Tiles
from assaystat.core.wording import shortened
from assaystat.render.characters import printable
from assaystat.render.charts.drawing import (
    FONT_SIZE,
    INK,
    Box,
    Corners,
    Dots,
    Item,
    Outlines,
    Paths,
    Text,
)
from assaystat.render.charts.frame import PanelFrame
from assaystat.render.charts.ticks import text_width
from assaystat.render.charts.traces import Trace, TracedPanel, numbers, rectangles, within

# The palette of Okabe and Ito, without its faint yellow, then three from Paul Tol's muted one.
_SERIES = "#0072B2 #E69F00 #009E73 #CC79A7 #56B4E9 #D55E00 #222222 #332288 #999933 #882255".split()  # noqa: SIM905
_ROLES = {"data": "#0072B2", "fit": "#D55E00", "cutoff": "#333333", "muted": "#A9B2BA"}
_SHADES = np.array([(240, 246, 253), (107, 174, 214), (8, 48, 107)])
_SMALLEST_TYPE = 3  # points
_NAME_TYPE = 6.5
_LOWEST_TILE = 18  # taller ones have larger type
_TRIANGLE = np.array([(0, -1), (-1, 1), (1, 1)])


def heaviest(panels: Iterable[TracedPanel]) -> float:
    """The largest weight of any bubble, which sets the scale for them all."""
    weights = [
        trace.weights
        for panel in panels
        for trace in panel.traces
        if isinstance(trace.mark, Points) and trace.mark.weight is not None
    ]
    return float(np.concatenate([[0.0], *weights]).max()) or 1.0


def drawn(
    trace: Trace, panel: Panel, frame: PanelFrame, zoom: float, top_weight: float
) -> Iterable[Item]:
    """`zoom` scales the areas of points."""
    mark = trace.mark
    if isinstance(mark, Tiles):
        return _tiles(mark, panel, frame)
    if isinstance(mark, PointNames):
        return _names(mark, frame)
    placed = [frame.place(outlines) for outlines in trace.outlines if outlines.size]
    if isinstance(mark, Points):
        scale = 24 * zoom**0.5 if mark.weight is None else 360 * zoom / top_weight
        radii = np.sqrt(np.maximum(scale * trace.weights, 3)) / 2
        return [_points(mark, centres, radii) for (centres,) in placed]
    if isinstance(mark, Rule):
        placed = [np.where(np.isnan(ends), np.reshape(frame.box, (2, 2)), ends) for ends in placed]
    return [_paths(mark, paths, frame.box) for paths in placed]


def swatch(mark: Mark, box: Box) -> Item:
    """What stands for the mark in a legend."""
    left, top, right, bottom = box
    middle = (top + bottom) / 2
    if isinstance(mark, Points):
        return _points(mark, np.array([[(left + right) / 2, middle]]), np.array([2.7]))
    if isinstance(mark, Line | Segments | Rule):
        return _paths(mark, np.array([[(left, middle), (right, middle)]]))
    return _paths(mark, rectangles(*numbers(left, right, top, bottom)))


def _colour(mark: Mark) -> str:
    role = mark.colour
    return _ROLES[role] if isinstance(role, str) else _SERIES[role % len(_SERIES)]


def _paths(mark: Mark, paths: Outlines, clip: Box | None = None) -> Paths:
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
    return Paths(centres[:, None] + corners, _colour(mark), opacity=opacity)


def _tiles(mark: Tiles, panel: Panel, frame: PanelFrame) -> Iterator[Item]:
    known = numbers(mark.x, mark.y, mark.n, mark.share).T
    placed = np.flatnonzero(~np.isnan(known[:, :3]).any(axis=1) & within(known[:, 0], panel.x))
    x, y, counts, shares = known[placed].T
    tiles = frame.place(rectangles(x - 0.48, x + 0.48, y - 0.47, y + 0.47))
    # The square root keeps small shares, where resistance begins, apart from none.
    depth = np.sqrt(np.nan_to_num(shares))
    shades = np.column_stack([np.interp(depth, (0, 0.5, 1), channel) for channel in _SHADES.T])
    sizes = np.column_stack([tiles.mean(axis=1), np.ptp(tiles, axis=1), counts, shares]).tolist()
    each = zip(placed, tiles, shades.astype(np.uint8), sizes, strict=True)
    for at, tile, shade, (across, down, width, height, n, share) in each:
        lines = [(f"{n:.0f}", 4.2, 5.8)]  # each with its drop from the middle, and its size
        if not math.isnan(share):
            yield Paths(tile[None], f"#{shade.tobytes().hex()}", clip=frame.box)
            lines.append((mark.texts[int(at)] if mark.texts else f"{100 * share:.0f}", -3.2, 7.5))
        zoom = min(max(height / _LOWEST_TILE, 1), 1.3)
        ink = "#ffffff" if share > 0.36 else INK
        for text, drop, size in lines:
            fitting = min(zoom * size, FONT_SIZE * width / text_width([text]))
            if fitting >= _SMALLEST_TYPE:
                yield Text(across, down + zoom * drop, text, size=round(fitting, 1), colour=ink)


def _names(mark: PointNames, frame: PanelFrame) -> Iterator[Item]:
    places, last = frame.place(numbers(mark.x, mark.y).T).tolist(), np.inf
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
