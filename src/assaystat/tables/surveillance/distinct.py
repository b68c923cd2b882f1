"""An export's rows counted first, with the way back to each single row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Integers
from assaystat.tables.rows.rows import Rows
from assaystat.tables.surveillance.isolates import Labels


@dataclass(frozen=True)
class DistinctRows:
    """The export's distinct rows, as far as a layout goes. `place` is that of each original."""

    rows: Rows
    species: Labels
    period: Integers
    bare: Flags  # a call with no result beside it
    place: Integers

    @cached_property
    def repeats(self) -> Integers:
        return np.bincount(self.place)

    def originals(self, chosen: Integers) -> Integers:
        """The export's rows that the chosen ones stand for, those of each one together."""
        repeats = self.repeats[chosen]
        skipped = self.repeats.cumsum()[chosen] - repeats.cumsum()
        return self._in_order[np.repeat(skipped, repeats) + np.arange(repeats.sum())]

    @cached_property
    def _in_order(self) -> Integers:
        return np.argsort(self.place, kind="stable")
