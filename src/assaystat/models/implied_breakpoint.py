"""The breakpoints that a laboratory's own calls show."""

import math

import numpy as np

from assaystat.core.arrays import Flags, Integers
from assaystat.core.calls import RESISTANT, SUSCEPTIBLE, UNDETERMINED
from assaystat.core.counts import Counts
from assaystat.models.calls import Breakpoint

# Of the rarer side. Expert rules overrule a few MICs; more than that is not one breakpoint.
_MOST_OVERRULED = 0.05


def implied_breakpoint(results: Counts, calls: Integers) -> Breakpoint:
    """An edge is NaN unless the calls put it at one place."""
    results, calls = results[calls != UNDETERMINED], calls[calls != UNDETERMINED]
    return Breakpoint(_edge(results, calls != SUSCEPTIBLE), _edge(results, calls == RESISTANT))


def _edge(results: Counts, beyond: Flags) -> float:
    within, above = results[~beyond].distinct(), results[beyond].distinct()
    ends = np.concatenate([within.high, above.low])
    edges = np.unique(ends[np.isfinite(ends)])
    if not (len(within) and len(above) and len(edges)):
        return math.nan
    overruled = (within.high > edges[:, None]) @ within.count
    overruled += (above.low < edges[:, None]) @ above.count
    best = edges[overruled == overruled.min()]
    few = overruled.min() <= _MOST_OVERRULED * min(within.total, above.total)
    return float(best[0]) if few and len(best) == 1 else math.nan
