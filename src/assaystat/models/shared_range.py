"""The range that all panels share, and results censored to it."""

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts

_STRAY_SHARE, _STRAY_COUNT = 0.02, 3


def common_limit(low: Floats, high: Floats, count: Floats) -> float:
    """The highest lower limit of the panels, if that hides results of others; otherwise -inf.

    A few strays, such as one `<=128`, are no panel.
    """
    least = max(_STRAY_COUNT, _STRAY_SHARE * count.sum())
    censored = np.isinf(low)
    limits, code = np.unique(high[censored], return_inverse=True)
    at_or_above = np.bincount(code, count[censored], len(limits))[::-1].cumsum()[::-1]
    limit = limits[at_or_above >= least].max(initial=-np.inf)
    finer = (high < limit) | ((high == limit) & ~censored)
    return float(limit) if count @ finer >= least else -np.inf


def censored_to(results: Counts, lowest: float, highest: float) -> Counts:
    below, above = results.high <= lowest, (results.low >= highest) & (results.high > lowest)
    low = np.where(below, -np.inf, np.where(above, highest, results.low))
    high = np.where(below, lowest, np.where(above, np.inf, results.high))
    return Counts(low, high, results.count, results.scale)
