"""Susceptible, intermediate or resistant, for results that are intervals.

On the working scale a result (low, high] is susceptible if high <= S, resistant if low >= R, and
intermediate if it lies between them. Any other is undetermined. A cut-off is S = R.
"""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.calls import CALLS, INTERMEDIATE, RESISTANT, SUSCEPTIBLE, UNDETERMINED
from assaystat.core.counts import Counts
from assaystat.models.shares import wilson_limits


@dataclass(frozen=True)
class Breakpoint:
    """The last bin that is susceptible, and the last that is not resistant."""

    susceptible: float
    resistant: float

    def calls(self, results: Counts) -> Integers:
        low, high = results.low, results.high
        between = (low >= self.susceptible) & (high <= self.resistant)
        decided = [high <= self.susceptible, between, low >= self.resistant]
        return np.select(decided, [SUSCEPTIBLE, INTERMEDIATE, RESISTANT], UNDETERMINED)

    def allows(self, results: Counts) -> Flags:
        """Whether each result could be susceptible, intermediate and resistant: a row for each."""
        # Each test is negated, so that a missing result or breakpoint rules nothing out.
        above, within = ~(results.high <= self.susceptible), results.high <= self.resistant
        between = above & ~(results.low >= self.resistant) & (self.susceptible != self.resistant)
        return np.array([~(results.low >= self.susceptible), between, above & ~within])


@dataclass(frozen=True)
class CallShares:
    """Of `n` results, how many have each call, and how many could have each of the first three."""

    counts: Floats
    possible: Floats

    @property
    def n(self) -> float:
        return float(self.counts.sum())

    def span(self, call: int) -> tuple[float, float]:
        """The least and the most that the share can be."""
        return self.counts[call] / self.n, self.possible[call] / self.n

    def interval(self, call: int) -> tuple[float, float]:
        """From the lower limit of the least to the upper limit of the most."""
        ends = np.array([self.counts[call], self.possible[call]])
        lower, upper = wilson_limits(ends, np.array(self.n))
        return float(lower[0]), float(upper[1])


def call_shares(calls: Integers, allowed: Flags, count: Floats) -> CallShares:
    return CallShares(np.bincount(calls, count, len(CALLS)), allowed @ count)
