"""The rectangle of one panel, and where data fall in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.render.charts.drawing import Box, Corners

_FAR = 1000  # in lengths of the axis; viewers fail on vast coordinates


class Span(NamedTuple):
    """What an axis shows, from the left or the bottom."""

    start: float
    end: float
    log: bool = False

    def fraction(self, values: Floats) -> Floats:
        start, end = self.start, self.end
        if self.log:
            start, end, values = np.log(start), np.log(end), np.log(np.maximum(values, 1e-300))
        return np.clip((values - start) / (end - start), -_FAR, _FAR)


@dataclass(frozen=True)
class PanelFrame:
    box: Box
    x: Span
    y: Span

    def across(self, x: Floats) -> Floats:
        return self.box.left + (self.box.right - self.box.left) * self.x.fraction(x)

    def down(self, y: Floats) -> Floats:
        return self.box.bottom + (self.box.top - self.box.bottom) * self.y.fraction(y)

    def place(self, data: Corners) -> Corners:
        return np.column_stack([self.across(data[:, 0]), self.down(data[:, 1])])

    def place_each(self, outlines: Sequence[Corners]) -> list[Corners]:
        placed = self.place(np.concatenate([np.zeros((0, 2)), *outlines]))
        return [placed[a:b] for a, b in pairwise(accumulate(map(len, outlines), initial=0))]
