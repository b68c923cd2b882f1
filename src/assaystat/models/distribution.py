"""Where results stand in a distribution table, and what they show of the tested range.

As in the yearly reports, `<=2` is counted at 2, and `>8` at 16, just beyond the panel. A result
that covers several dilutions is counted at the highest. None is divided among those it covers.
"""

from dataclasses import dataclass

import numpy as np

from assaystat.core.counts import Counts
from assaystat.models.categories import position


@dataclass(frozen=True)
class PlacedResults:
    """In bins of the working scale."""

    shares: dict[int, float]
    or_lower: set[int]  # the bins with results that may lie lower
    or_higher: set[int]
    lowest_tested: float  # infinite where no result fell off that end of the widest panel
    highest_tested: float

    def untested(self, bin_: int) -> bool:
        return not self.lowest_tested <= bin_ <= self.highest_tested


def distribution_of(results: Counts) -> PlacedResults:
    low, high = results.low, results.high
    at = position(low, high).astype(int)
    bins, place = np.unique(at, return_inverse=True)
    shares = np.bincount(place, results.count) / results.total
    below, above = np.isinf(low), np.isinf(high)
    first, last = bins[[0, -1]].tolist()
    # Of several panels the widest counts, and a result at a dilution shows that it was tested.
    highest = last if last in high else last - 1
    return PlacedResults(
        dict(zip(bins.tolist(), shares.tolist(), strict=True)),
        set(at[low < at - 1].tolist()),
        set(at[above].tolist()),
        first if first in at[below] else -np.inf,
        highest if last in at[above] else np.inf,
    )
