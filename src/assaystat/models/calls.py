"""Susceptible, intermediate or resistant, for results that are intervals.

On the working scale a result (low, high] is susceptible if high <= S, resistant if low >= R, and
intermediate if it lies between them. Any other is undetermined. A cut-off is S = R.
"""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Integers
from assaystat.core.calls import CALLS as CALLS
from assaystat.core.calls import INTERMEDIATE as INTERMEDIATE
from assaystat.core.calls import RESISTANT as RESISTANT
from assaystat.core.calls import SUSCEPTIBLE as SUSCEPTIBLE
from assaystat.core.calls import UNDETERMINED as UNDETERMINED
from assaystat.core.counts import Counts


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
