"""Percentiles of censored results, such as the MIC50 and MIC90.

The k-th smallest value lies above the k-th smallest lower end, and at or below the k-th smallest
upper end. That is all the results show: dividing the censored ones as the others suggest would let
two stray results speak for hundreds.
"""

from collections.abc import Sequence

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts


def percentile_intervals(results: Counts, shares: Sequence[float]) -> tuple[Floats, Floats]:
    """The narrowest interval (low, high] that must hold each percentile. It may be open."""
    ranks = np.array(shares) * results.total * (1 - 1e-9)

    def ranked(ends: Floats) -> Floats:
        order = np.argsort(ends)
        return ends[order][np.searchsorted(results.count[order].cumsum(), ranks)]

    return ranked(results.low), ranked(results.high)
