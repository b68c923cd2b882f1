"""Counts on a grid of unit bins (k - 1, k], from results that may be censored."""

from dataclasses import dataclass, replace

import numpy as np

from assaystat.core.arrays import Floats, distinct_rows, ratio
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


@dataclass(frozen=True)
class Distribution:
    """Distinct results (low, high], with a batch of counts [batch, results]."""

    low: Floats
    high: Floats
    counts: Floats

    @classmethod
    def of(cls, low: Floats, high: Floats, count: Floats) -> Distribution:
        first, result = distinct_rows(low, high)
        return cls(low[first], high[first], np.bincount(result, count)[None].astype(float))

    def resampled(self, draws: int, random: np.random.Generator) -> Distribution:
        n = self.counts[0].sum()
        return replace(self, counts=random.multinomial(int(n), self.counts[0] / n, draws) * 1.0)

    def histogram(self, margin: int = 0) -> Histogram:
        """Results from a narrow panel are divided as the wider panels suggest (Turnbull's EM)."""
        categories = Categories.of(self.low, self.high)
        covers = categories.covered_by(self.low, self.high)
        counts = self.counts @ (covers / covers.sum(axis=1, keepdims=True))
        for _ in range(_EM_STEPS if covers.sum(axis=1).max() > 1 else 0):
            counts, before = counts * (ratio(self.counts, counts @ covers.T) @ covers), counts
            if np.abs(counts - before).max() < 1e-9:
                break
        low, high, position = categories.low, categories.high, categories.position
        # An end is open only if results are censored right there.
        if not (np.isinf(self.low) & (self.high == high[0])).any():
            low = np.append(position[0] - 1, low[1:])
        if not (np.isinf(self.high) & (self.low == low[-1])).any():
            high = np.append(high[:-1], position[-1])
        bins = np.arange(position[0] - margin, position[-1] + margin + 1)
        spread = ((bins > low[:, None]) & (bins <= high[:, None])) / (high - low)[:, None]
        below, above = np.isinf(low[0]), np.isinf(high[-1])
        return Histogram(
            bins,
            counts @ spread,
            counts[:, 0] * below,
            counts[:, -1] * above,
            high[0] if below else -np.inf,
            low[-1] if above else np.inf,
        )
