"""Where the panels of a grid go, with their titles, axes and labels."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from assaystat.core.result import Axis, Panel, Tiles
from assaystat.render.charts.blocks import in_blocks
from assaystat.render.charts.drawing import LINE, Box, Item, Paths, Text
from assaystat.render.charts.frame import PanelFrame, Span
from assaystat.render.charts.limits import spans
from assaystat.render.charts.ticks import (
    LEADING,
    LONGEST_LINE,
    Ticks,
    choose_ticks,
    text_lines,
    text_width,
    wrapped,
)
from assaystat.render.charts.traces import TracedPanel

WIDTH = 576
PHONE_WIDTH = 270  # 360 pixels, so type keeps its size
_PHONE_LINE = 18  # characters of a tick's label
MARGIN = 8
_GAP = 14
_TICK, _TICK_ROOM = 2.5, 8
_FAINT, _GRID = "#9aa4ad", "#e8ebee"


class Grid:
    """The panels' frames, below a header of the given height."""

    def __init__(self, traced: Sequence[TracedPanel], header: float, full_width: float) -> None:
        phone = full_width < WIDTH
        longest = _PHONE_LINE if phone else LONGEST_LINE
        if phone:
            names = text_width(_tick_labels(traced[0].panel.y, longest))
            room = full_width - 3 * MARGIN - _TICK_ROOM - names
            traced = [*in_blocks(each, room) for each in traced]
        panels = [each.panel for each in traced]
        self.panels, self._right = traced, full_width - 2 * MARGIN
        self.columns = _columns(panels, phone)
        rows = math.ceil(len(panels) / self.columns)
        height: float = {1: 240, 2: 160}.get(self.columns, 130 if rows == 1 else 84)
        if phone:
            height = 170 if len(panels) <= 4 else 84
        if rows == 1 or self.columns == 1:
            height = max(height, *(_height_for_ticks(panel, longest) for panel in panels))
        across, upwards = spans(traced)
        self._y = y = _Side([p.y for p in panels], upwards, height, rows, longest, across=False)
        left, column_gap = MARGIN + y.room(outer=True), _GAP + y.room(outer=False)
        width = max((self._right - left - (self.columns - 1) * column_gap) / self.columns, 30)
        self._x = x = _Side(
            [p.x for p in panels], across, width, self.columns, LONGEST_LINE, across=True
        )
        longest_title = width / text_width("x")
        self._titles = [wrapped(panel.title, longest_title).splitlines() for panel in panels]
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
            yield Paths(np.array([[(left, top), (left, bottom), (right, bottom)]]), _FAINT, 0.6)
            for above, line in enumerate(reversed(self._titles[index])):
                yield Text(left, top - 1 - (above + 0.5) * LINE, line, "start", bold=True)
        first, last = self.frames[0].box, self.frames[-1].box
        if self._x.common_label:
            below = self.height - MARGIN - self._x.label_room / 2
            yield from _stacked(Text((first.left + self._right) / 2, below, self._x.labels[0]))
        if self._y.common_label:
            beside, middle = MARGIN + self._y.label_room / 2, (first.top + last.bottom) / 2
            yield from _stacked(Text(beside, middle, self._y.labels[0], upright=True))

    def _x_axis(self, frame: PanelFrame, index: int) -> Iterator[Item]:
        side, (left, _, right, bottom) = self._x, frame.box
        ticks = side.ticks[index]
        places = list(map(frame.across, ticks.labels))
        yield _strokes([(x, bottom, x, bottom + _TICK) for x in places], _FAINT)
        labelled = index + self.columns >= len(self.frames) or not side.common_ticks
        for x, label in zip(places, ticks.labels.values(), strict=True) if labelled else ():
            if ticks.upright:
                yield from _stacked(Text(x, bottom + 2 * _TICK, label, "end", upright=True))
            else:
                yield from _stacked(Text(x, bottom + 2 * _TICK + _depth([label]) / 2, label))
        if not side.common_label:
            below = bottom + side.tick_room * labelled + side.label_room / 2 + 2
            yield from _stacked(Text((left + right) / 2, below, side.labels[index]))

    def _y_axis(self, frame: PanelFrame, index: int) -> Iterator[Item]:
        side, (left, top, right, bottom) = self._y, frame.box
        ticks = side.ticks[index]
        places = list(map(frame.down, ticks.labels))
        yield _strokes([(left, y, right, y) for y in places], _GRID)
        yield _strokes([(left - _TICK, y, left, y) for y in places], _FAINT)
        labelled = index % self.columns == 0 or not side.common_ticks
        for y, (at, label) in zip(places, ticks.labels.items(), strict=True) if labelled else ():
            link = side.links[index].get(at, "")
            yield from _stacked(Text(left - 2 * _TICK, y, label, "end", link=link))
        if not side.common_label:
            beside = left - side.tick_room * labelled - side.label_room / 2 - 2
            yield from _stacked(Text(beside, (top + bottom) / 2, side.labels[index], upright=True))


class _Side:
    """The x or the y axes of all panels. What they have in common is written only once."""

    def __init__(
        self,
        axes: list[Axis],
        spans: list[Span],
        length: float,
        abreast: int,
        longest: int,
        *,
        across: bool,
    ) -> None:
        self.common_label = len({axis.label for axis in axes}) == 1
        reach = length * (abreast if self.common_label else 1) + 2 * _GAP
        self.labels = [wrapped(axis.label, reach / text_width("x")) for axis in axes]
        self.label_room = _depth(self.labels)
        self.links = [axis.links for axis in axes]
        self.ticks: list[Ticks] = []
        for (axis, span), alike in groupby(zip(axes, spans, strict=True)):
            ticks = choose_ticks(axis, span[:2], length, across=across, longest=longest)
            self.ticks += [ticks for _ in alike]
        self.common_ticks = len(set(spans)) == 1 and all(t == self.ticks[0] for t in self.ticks)
        self.tick_room = _TICK_ROOM + max(
            text_width(each.labels.values())
            if each.upright or not across
            else _depth(each.labels.values())
            for each in self.ticks
        )

    def room(self, *, outer: bool) -> float:
        """The space that ticks and label take at the grid's edge, or else between panels."""
        ticks = self.tick_room * (outer or not self.common_ticks)
        return ticks + (self.label_room + 4) * any(self.labels) * (outer or not self.common_label)


def _columns(panels: Sequence[Panel], phone: bool) -> int:
    if any(isinstance(mark, Tiles) for mark in panels[0].marks):
        return 1
    if phone:
        named = any(len(label) > 8 for p in panels for label in (p.y.ticks or {}).values())
        return 1 if len(panels) <= 4 or named else 2
    return 2 if len(panels) == 4 else min(len(panels), 3 if len(panels) <= 12 else 4)


def _tick_labels(axis: Axis, longest: int) -> list[str]:
    return [wrapped(label, longest) for label in (axis.ticks or {}).values()]


def _height_for_ticks(panel: Panel, longest: int) -> float:
    """A row of tiles holds two lines of small type."""
    labels = _tick_labels(panel.y, longest)
    tiled = any(isinstance(mark, Tiles) for mark in panel.marks)
    return max(_depth(labels), 1.45 * LINE * tiled) * min(len(labels), 60)


def _strokes(ends: Sequence[tuple[float, float, float, float]], colour: str) -> Paths:
    return Paths(np.array(ends).reshape(-1, 2, 2), colour, 0.6)


def _depth(labels: Iterable[str]) -> float:
    return LINE + LEADING * (text_lines(labels) - 1)


def _stacked(label: Text) -> Iterator[Text]:
    """Each line of a label, with their middle at its place."""
    lines = label.text.split("\n")
    for row, line in enumerate(lines):
        shift = LEADING * (row - (len(lines) - 1) / 2)
        x, y = (label.x + shift, label.y) if label.upright else (label.x, label.y + shift)
        yield label._replace(x=x, y=y, text=line) if len(lines) > 1 else label
