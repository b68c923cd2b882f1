"""The ordered categories that a set of censored MICs can tell apart."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats


@dataclass(frozen=True)
class Categories:
    """Intervals (low, high] in log2 mg/L, and the dilutions among them that hold nothing."""

    low: Floats
    high: Floats
    empty: list[tuple[float, float]]

    @classmethod
    def of(
        cls, low: Floats, high: Floats, lowest: float = np.inf, highest: float = -np.inf
    ) -> Categories:
        """Turnbull's innermost intervals of the results: the likelihood puts no mass elsewhere.

        An end category stays open when censored results reach into it, unless the widest panel
        (`lowest`, `highest`) tested beyond it and found nothing.
        """
        starts, ends = sorted({*low.tolist()}), sorted({*high.tolist()})
        # Of the starts that share their next end, the last one stays.
        innermost = {ends[bisect_right(ends, start)]: start for start in starts}
        left, right = [*innermost.values()], [*innermost]
        empty = [
            (float(start), start + 1.0)
            for end, following in zip(right[:-1], left[1:], strict=True)
            for start in range(int(end), int(following))
        ]
        if starts[0] < left[0] and starts[0] == -np.inf:
            if lowest <= left[0]:
                empty.insert(0, (-np.inf, left[0]))
            elif math.isfinite(right[0]):
                left[0] = -np.inf
        if ends[-1] > right[-1] and ends[-1] == np.inf:
            if highest >= right[-1]:
                empty.append((right[-1], np.inf))
            elif math.isfinite(left[-1]):
                right[-1] = np.inf
        return cls(np.array(left, dtype=float), np.array(right, dtype=float), empty)

    def __len__(self) -> int:
        return len(self.low)

    @cached_property
    def position(self) -> Floats:
        return position(self.low, self.high)

    def covered_by(self, low: Floats, high: Floats) -> Floats:
        """1 where a result [rows] includes a category [columns]."""
        return ((low[:, None] < self.high) & (high[:, None] > self.low)).astype(float)

    def above(self, cutoff: float) -> Floats:
        """1 for each category above the cut-off, or NaN throughout if one hides the cut-off."""
        return np.where(straddles(self.low, self.high, cutoff).any(), np.nan, self.low >= cutoff)

    def baseline(self, cutoff: float) -> float:
        """The cut-off's position, or that of the category which hides it."""
        hiding = straddles(self.low, self.high, cutoff)
        return float(self.position[hiding][0]) if hiding.any() else cutoff


def position(low: Floats, high: Floats) -> Floats:
    """The dilution that a result is recorded at: `<=2` at 2, and `>8` at 16."""
    return np.where(np.isinf(high), low + 1, high)


def straddles(low: Floats, high: Floats, cutoff: float) -> Flags:
    """Results that may lie on either side of the cut-off."""
    return (low < cutoff) & (high > cutoff)
