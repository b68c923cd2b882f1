"""Where the panels of a grid go, with their titles, axes and labels."""

import math
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from assaystat.core.result import Axis, Panel, Tiles
from assaystat.render.characters import printable
from assaystat.render.charts.drawing import LINE, Box, Item, Paths, Text
from assaystat.render.charts.frame import PanelFrame, Span
from assaystat.render.charts.limits import spans
from assaystat.render.charts.ticks import choose_ticks, text_width

WIDTH = 576
MARGIN = 8
_GAP = 14
_TICK, _TICK_ROOM = 2.5, 8
_FAINT, _GRID = "#9aa4ad", "#e8ebee"


class Grid:
    """The panels' frames, below a header of the given height."""

    def __init__(self, panels: Sequence[Panel], header: float) -> None:
        self.columns = 2 if len(panels) == 4 else min(len(panels), 3 if len(panels) <= 12 else 4)
        rows = math.ceil(len(panels) / self.columns)
        height = max(
            {1: 240, 2: 160}.get(self.columns, 130 if rows == 1 else 84),
            *(_height_for_ticks(panel) for panel in panels if rows == 1),
            0,
        )
        across, upwards = spans(panels)
        self._y = y = _Side([panel.y for panel in panels], upwards, height, across=False)
        left, column_gap = MARGIN + y.room(outer=True), _GAP + y.room(outer=False)
        width = (WIDTH - left - 2 * MARGIN - (self.columns - 1) * column_gap) / self.columns
        width = max(width, 30)
        self._x = x = _Side([panel.x for panel in panels], across, width, across=True)
        self._titles = [_lines(panel.title, width * 0.9) for panel in panels]
        title_room = max(map(len, self._titles)) * LINE + 4
        row_gap = _GAP + x.room(outer=False) + title_room

        self.frames = []
        for index, own in enumerate(zip(across, upwards, strict=True)):
            row, column = divmod(index, self.columns)
            start = left + column * (width + column_gap)
            top = header + title_room + row * (height + row_gap)
            self.frames.append(PanelFrame(Box(start, top, start + width, top + height), *own))
        self.height = self.frames[-1].box.bottom + x.room(outer=True) + MARGIN

    def behind(self) -> Iterator[Item]:
        """All that surrounds the marks."""
        for index, frame in enumerate(self.frames):
            left, top, right, bottom = frame.box
            yield from self._y_axis(frame, index)
            yield from self._x_axis(frame, index)
            yield Paths([np.array([(left, top), (left, bottom), (right, bottom)])], _FAINT, 0.6)
            for above, line in enumerate(reversed(self._titles[index])):
                yield Text(left, top - 1 - (above + 0.5) * LINE, line, "start", bold=True)
        first, last = self.frames[0].box, self.frames[-1].box
        if self._x.common_label:
            centre = (first.left + WIDTH - 2 * MARGIN) / 2
            yield Text(centre, self.height - MARGIN - LINE / 2, self._x.labels[0])
        if self._y.common_label:
            middle = (first.top + last.bottom) / 2
            yield Text(MARGIN + LINE / 2, middle, self._y.labels[0], upright=True)

    def _x_axis(self, frame: PanelFrame, index: int) -> Iterator[Item]:
        side, (left, _, right, bottom) = self._x, frame.box
        ticks = side.ticks[index]
        places = frame.across(np.array(list(ticks.labels), dtype=float)).tolist()
        yield Paths([np.array([(x, bottom), (x, bottom + _TICK)]) for x in places], _FAINT, 0.6)
        labelled = index + self.columns >= len(self.frames) or not side.common_ticks
        for x, label in zip(places, ticks.labels.values(), strict=True) if labelled else ():
            if ticks.upright:
                yield Text(x, bottom + 2 * _TICK, label, "end", upright=True)
            else:
                yield Text(x, bottom + 2 * _TICK + LINE / 2, label)
        if not side.common_label:
            below = bottom + side.tick_room * labelled + LINE / 2 + 2
            yield Text((left + right) / 2, below, side.labels[index])

    def _y_axis(self, frame: PanelFrame, index: int) -> Iterator[Item]:
        side, (left, top, right, bottom) = self._y, frame.box
        ticks = side.ticks[index]
        places = frame.down(np.array(list(ticks.labels), dtype=float)).tolist()
        yield Paths([np.array([(left, y), (right, y)]) for y in places], _GRID, 0.6)
        yield Paths([np.array([(left - _TICK, y), (left, y)]) for y in places], _FAINT, 0.6)
        labelled = index % self.columns == 0 or not side.common_ticks
        for y, (at, label) in zip(places, ticks.labels.items(), strict=True) if labelled else ():
            yield Text(left - 2 * _TICK, y, label, "end", link=side.links[index].get(at, ""))
        if not side.common_label:
            beside = left - side.tick_room * labelled - LINE / 2 - 2
            yield Text(beside, (top + bottom) / 2, side.labels[index], upright=True)


class _Side:
    """The x or the y axes of all panels. What they have in common is written only once."""

    def __init__(self, axes: list[Axis], spans: list[Span], length: float, *, across: bool) -> None:
        self.labels = [printable(axis.label) for axis in axes]
        self.links = [axis.links for axis in axes]
        self.ticks = [
            choose_ticks(axis, span[:2], length, across=across)
            for axis, span in zip(axes, spans, strict=True)
        ]
        self.common_label = len(set(self.labels)) == 1
        self.common_ticks = len(set(spans)) == 1 and all(t == self.ticks[0] for t in self.ticks)
        self.tick_room = _TICK_ROOM + max(
            text_width(each.labels.values()) if each.upright or not across else LINE
            for each in self.ticks
        )

    def room(self, *, outer: bool) -> float:
        """The space that ticks and label take at the grid's edge, or else between panels."""
        ticks = self.tick_room * (outer or not self.common_ticks)
        return ticks + (LINE + 4) * any(self.labels) * (outer or not self.common_label)


def _height_for_ticks(panel: Panel) -> float:
    """A row of tiles holds two lines of small type."""
    lines = 1.45 if any(isinstance(mark, Tiles) for mark in panel.marks) else 0.95
    return lines * LINE * min(len(panel.y.ticks or ()), 60)


def _lines(text: str, width: float) -> list[str]:
    return textwrap.wrap(
        printable(text), int(width / text_width("x")), max_lines=3, placeholder="…"
    )
