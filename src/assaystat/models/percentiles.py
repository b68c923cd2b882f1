"""Percentiles of censored results, such as the MIC50 and MIC90."""

from collections.abc import Sequence

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.models.ecoff.histogram import Histogram


def percentile_intervals(results: Counts, shares: Sequence[float]) -> tuple[Floats, Floats]:
    """The first interval (low, high] at which each share is reached. It may lie off the panel."""
    histogram = Histogram.of(results)
    running = np.append(histogram.below, histogram.below + histogram.counts[0].cumsum())
    low = np.concatenate([[-np.inf], histogram.bins - 1, [histogram.highest]])
    high = np.concatenate([[histogram.lowest], histogram.bins, [np.inf]])
    places = np.searchsorted(running, np.array(shares) * results.total * (1 - 1e-9))
    return low[places], high[places]
