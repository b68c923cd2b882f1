"""Whether a laboratory's calls of the same result changed at some time.

A call holds for every bin that its result covers, so `<=32` S contradicts `32` R. For each bin and
each split of the periods, the results that cover the bin make a 2 x 2 table of side and call, which
is judged by G = 2 sum(observed log(observed / expected)).
"""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.core.calls import INTERMEDIATE, RESISTANT, SUSCEPTIBLE
from assaystat.core.counts import Counts

_AGREEING = 0.8  # on each side of the split; expert rules override some calls at all times
_FEWEST = 2  # on each side; one could be a slip
_LEAST_G = 10.83  # p = 0.001 on one degree of freedom, since many bins and splits are tried


@dataclass(frozen=True)
class Revision:
    """The results in `bin` went into or out of the `call`, between two periods."""

    bin: float
    call: int
    into: bool
    last_before: int
    first_after: int


def find_revision(results: Counts, calls: Integers, period: Integers) -> Revision | None:
    """A change of the resistant breakpoint, or else of the susceptible one."""
    periods, called = int(period.max(initial=0)) + 1, np.isin(calls, range(RESISTANT + 1))
    for call, last_mild in ((RESISTANT, INTERMEDIATE), (SUSCEPTIBLE, SUSCEPTIBLE)):
        # A call against a result's open end comes from a rule, and not from a breakpoint.
        mild = called & (calls <= last_mild) & np.isfinite(results.high)
        severe = called & (calls > last_mild) & np.isfinite(results.low)
        found = []
        for at in np.unique(results.high[mild]).tolist():
            covering = (results.low < at) & (at <= results.high)
            called_there = (mild & covering, severe & covering)
            table = np.array(
                [np.bincount(period, results.count * each, periods) for each in called_there]
            )
            if split := _best_split(table):
                strength, stricter, *sides = split
                found.append(
                    (strength, Revision(at, call, stricter == (call == RESISTANT), *sides))
                )
        if found:
            return max(found, key=lambda pair: pair[0])[1]
    return None


def _best_split(table: Floats) -> tuple[float, bool, int, int] | None:
    """Its G, whether the calls became stricter, and the periods on either side."""
    held = np.flatnonzero(table.any(axis=0))
    if len(held) < 2 or not table.any(axis=1).all():
        return None
    before = table[:, held].cumsum(axis=1)[:, :-1]
    observed = np.array([before, table.sum(axis=1)[:, None] - before])  # side, call, split
    sizes = observed.sum(axis=1)
    expected = sizes[:, None] * table.sum(axis=1)[:, None] / table.sum()
    g = 2 * (observed * np.log(np.where(observed > 0, observed / expected, 1))).sum(axis=(0, 1))
    severe = observed[:, 1] / sizes
    flipped = (severe.max(axis=0) >= _AGREEING) & (1 - severe.min(axis=0) >= _AGREEING)
    at = int(np.argmax(g := g * (flipped & (sizes.min(axis=0) >= _FEWEST))))
    if g[at] < _LEAST_G:
        return None
    return float(g[at]), bool(severe[1, at] > severe[0, at]), int(held[at]), int(held[at + 1])
