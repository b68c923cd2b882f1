"""The rectangle of one panel, and where data fall in it."""

import math
from typing import NamedTuple

import numpy as np

from assaystat.render.charts.drawing import Box, Corners

_FAR = 1e6  # points; viewers fail on vast coordinates
_TINY = 1e-300


class Span(NamedTuple):
    """What an axis shows, from the left or the bottom."""

    start: float
    end: float
    log: bool = False

    def linear(self, value: float) -> float:
        return math.log(max(value, _TINY)) if self.log else value


class PanelFrame:
    def __init__(self, box: Box, x: Span, y: Span) -> None:
        self.box, self.x, self.y = box, x, y
        self._start = x.linear(x.start), y.linear(y.start)
        self._scale = (
            (box.right - box.left) / (x.linear(x.end) - self._start[0]),
            (box.top - box.bottom) / (y.linear(y.end) - self._start[1]),
        )

    def across(self, x: float) -> float:
        return self.box.left + self._scale[0] * (self.x.linear(x) - self._start[0])

    def down(self, y: float) -> float:
        return self.box.bottom + self._scale[1] * (self.y.linear(y) - self._start[1])

    def place(self, data: Corners) -> Corners:
        """`across` and `down` for arrays whose last axis is (x, y)."""
        if self.x.log or self.y.log:
            logs = np.log(np.maximum(data, _TINY))
            data = np.where((self.x.log, self.y.log), logs, data)
        placed = (data - self._start) * self._scale + (self.box.left, self.box.bottom)
        return placed.clip(-_FAR, _FAR)
