"""The central idea: an assay gives no number, but a count in an interval."""

from dataclasses import dataclass

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.scale import MICS, Scale


@dataclass(frozen=True)
class Counts:
    """`count` results in each interval (low, high] of a scale. A censored end is infinite."""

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
