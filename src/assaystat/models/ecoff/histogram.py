"""Counts on a grid of unit bins (k - 1, k], from results that may be censored."""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, ratio
from assaystat.core.counts import Counts
from assaystat.models.categories import Categories

_EM_STEPS = 200


@dataclass(frozen=True)
class Histogram:
    """A batch of histograms. Open ends are kept apart from the bins."""

    bins: Floats  # each bin's upper edge
    counts: Floats  # [batch, bins]
    below: Floats  # [batch], at or below `lowest`
    above: Floats  # [batch], above `highest`
    lowest: float
    highest: float

    @classmethod
    def of(cls, results: Counts, margin: int = 0, resamples: Floats | None = None) -> Histogram:
        """Of distinct results, or of `resamples` [batch, results] of their counts.

        Results from a narrow panel are divided as the wider panels suggest (Turnbull's EM).
        """
        batch = results.count[None] if resamples is None else resamples
        categories = Categories.of(results.low, results.high)
        covers = categories.covered_by(results.low, results.high)
        counts = batch @ (covers / covers.sum(axis=1, keepdims=True))
        for _ in range(_EM_STEPS if covers.sum(axis=1).max() > 1 else 0):
            counts, before = counts * (ratio(batch, counts @ covers.T) @ covers), counts
            if np.abs(counts - before).max() < 1e-9:
                break
        low, high, position = categories.low, categories.high, categories.position
        # An end is open only if results are censored right there.
        if not (np.isinf(results.low) & (results.high == high[0])).any():
            low = np.append(position[0] - 1, low[1:])
        if not (np.isinf(results.high) & (results.low == low[-1])).any():
            high = np.append(high[:-1], position[-1])
        bins = np.arange(position[0] - margin, position[-1] + margin + 1)
        spread = ((bins > low[:, None]) & (bins <= high[:, None])) / (high - low)[:, None]
        below, above = np.isinf(low[0]), np.isinf(high[-1])
        return cls(
            bins,
            counts @ spread,
            counts[:, 0] * below,
            counts[:, -1] * above,
            high[0] if below else -np.inf,
            low[-1] if above else np.inf,
        )
