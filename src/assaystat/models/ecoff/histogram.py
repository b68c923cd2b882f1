"""Counts on a grid of unit bins (k - 1, k], from results that may be censored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.models.categories import Categories
from assaystat.models.shared_range import censored_to

FEWEST_ISOLATES = 30
_OUTNUMBERED = 3  # censored isolates to each resolved one, past which the resolved are a minority
# Outnumbered this far, the resolved need as many isolates as an ECOFF does.
_SWAMPED, _FEWEST_SWAMPED = 10, 100
_EM_STEPS = 200
_EM_ROUND = 10  # steps between tests of convergence, since a test costs as much as a step


@dataclass(frozen=True)
class Histogram:
    """A batch of histograms, each from its own first bin. Open ends are kept apart from the bins.

    A bin stands at its upper edge. All but `counts` have one number for each member.
    """

    counts: Floats  # [batch, bins]
    first: Floats
    last: Floats  # any bins after it are there only to fill the row
    below: Floats  # isolates at or below `lowest`
    above: Floats  # isolates above `highest`
    lowest: Floats
    highest: Floats

    @classmethod
    def of(cls, results: Counts, resamples: Floats | None = None) -> Histogram:
        """Of distinct results, or of `resamples` [batch, results] of their counts."""
        batch = results.count[None] if resamples is None else resamples
        categories = Categories.of(results.low, results.high)
        counts = _shared_out(batch, categories.covered_by(results.low, results.high))
        low, high, position = categories.low, categories.high, categories.position
        # An end is open only if results are censored right there.
        if not (np.isinf(results.low) & (results.high == high[0])).any():
            low = np.append(position[0] - 1, low[1:])
        if not (np.isinf(results.high) & (results.low == low[-1])).any():
            high = np.append(high[:-1], position[-1])
        bins = np.arange(position[0], position[-1] + 1)
        spread = ((bins > low[:, None]) & (bins <= high[:, None])) / (high - low)[:, None]
        below, above = np.isinf(low[0]), np.isinf(high[-1])
        ends = bins[0], bins[-1], high[0] if below else -np.inf, low[-1] if above else np.inf
        first, last, lowest, highest = np.outer(ends, np.ones(len(batch)))
        open_ends = counts[:, 0] * below, counts[:, -1] * above
        return cls(counts @ spread, first, last, *open_ends, lowest, highest)

    @classmethod
    def stacked(cls, histograms: Sequence[Histogram], margin: int) -> Histogram:
        """Their members as one batch, each with `margin` empty bins at either end."""
        heights, widths = np.array([each.counts.shape for each in histograms]).T
        counts = np.zeros((heights.sum(), widths.max() + 2 * margin))
        for each, (start, end) in zip(histograms, pairwise([0, *heights.cumsum()]), strict=True):
            counts[start:end, margin : margin + each.counts.shape[1]] = each.counts
        ends = [(h.first, h.last, h.below, h.above, h.lowest, h.highest) for h in histograms]
        first, last, *open_ends = np.concatenate(ends, axis=1)
        return cls(counts, first - margin, last + margin, *open_ends)

    @cached_property
    def bins(self) -> Floats:
        return self.first[:, None] + np.arange(self.counts.shape[1])

    @cached_property
    def recorded(self) -> Floats:
        """The counts with each open end as one bin: `<=2` at 2, and `>8` at 16."""
        below = self.below[:, None] * (self.bins == self.lowest[:, None])
        return self.counts + below + self.above[:, None] * (self.bins == self.highest[:, None] + 1)


def as_resolved(results: Counts) -> Counts:
    """Censored at the highest `<=x` under which only a few isolates are resolved.

    Otherwise those few would give their shape to all the censored ones.
    """
    censored = np.isinf(results.low)
    if not censored.any():
        return results
    limits = np.unique(results.high[censored])[:, None]
    hidden = (censored & (results.high == limits)) @ results.count
    finer = (results.high <= limits) @ results.count - hidden
    few = (finer < FEWEST_ISOLATES) & (_OUTNUMBERED * finer < hidden)
    few |= (finer < _FEWEST_SWAMPED) & (_SWAMPED * finer < hidden)
    return censored_to(results, limits[few].max(), np.inf) if few.any() else results


def _shared_out(batch: Floats, covers: Floats) -> Floats:
    """Results from a narrow panel are divided as the wider panels suggest (Turnbull's EM)."""
    covered = covers.sum(axis=1, keepdims=True)
    counts = batch @ (covers / covered)
    for _ in range(_EM_STEPS // _EM_ROUND if covered.max() > 1 else 0):
        before = counts
        for _ in range(_EM_ROUND):
            # A result that a resample lacks may cover nothing, and 0 / 0 must be 0.
            counts = counts * (batch / (counts.dot(covers.T) + 1e-300)).dot(covers)
        if np.abs(counts - before).max() < 1e-9:
            break
    return counts
