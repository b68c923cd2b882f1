"""The central idea: an assay gives no number, but a count in an interval."""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.scale import MICS, MILLIMETRES, ZONES, Scale


@dataclass(frozen=True)
class Counts:
    """`count` results in each interval (low, high] of a scale. A censored end is infinite.

    Where the ends meet, the result is a measured value or, in mm, a disk without a zone.
    """

    low: Floats
    high: Floats
    count: Floats
    scale: Scale = MICS

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, chosen: Flags | Integers | slice) -> Counts:
        return Counts(self.low[chosen], self.high[chosen], self.count[chosen], self.scale)

    @property
    def total(self) -> float:
        return float(self.count.sum())

    @property
    def censored(self) -> Flags:
        return np.isinf(self.high - self.low)

    def working(self) -> Counts:
        """On the working scale, which has the wild type on the left."""
        if self.scale != MILLIMETRES:
            return self
        return Counts(*self.scale.working(self.low, self.high), self.count, ZONES)

    def distinct(self) -> Counts:
        """Each interval once, in order."""
        first, place = distinct_rows(self.low, self.high)
        count = np.bincount(place, self.count).astype(float)
        return Counts(self.low[first], self.high[first], count, self.scale)
