"""The nuisance parameters of a baseline logit: a shift of each category for each fixed column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats, Integers

_FEWEST_BLOCKS = 4  # fewer levels cost more to eliminate than to solve for


@dataclass(frozen=True)
class Intercepts:
    """The first of the `columns` is the constant, and the `reference` category has no shifts.

    `levels` are the indicator columns of the largest factor. No isolate has two of them, so their
    parameters are independent blocks, which come first for the solver to eliminate.
    """

    columns: int
    categories: int
    reference: int
    levels: range = range(0)

    @classmethod
    def of(cls, patterns: Floats, categories: int, reference: int) -> Intercepts:
        levels = _largest_factor(patterns)
        worthwhile = len(levels) >= _FEWEST_BLOCKS and categories > 1
        return cls(patterns.shape[1], categories, reference, levels if worthwhile else range(0))

    def __len__(self) -> int:
        return self.columns * (self.categories - 1)

    @property
    def block(self) -> int:
        """The number of parameters in each block, or 0 if there are none."""
        return self.categories - 1 if self.levels else 0

    @cached_property
    def shifted(self) -> list[int]:
        return [at for at in range(self.categories) if at != self.reference]

    @cached_property
    def places(self) -> Integers:
        """Of each parameter among the flattened coefficients [columns, categories]."""
        order = [*self.levels, *(at for at in range(self.columns) if at not in self.levels)]
        places = [column * self.categories + at for column in order for at in self.shifted]
        return np.array(places, dtype=np.intp)

    def bases(self, slopes: Floats) -> Floats:
        """[models, features, categories, parameters] for [models, slopes, effects, categories]."""
        models, size, effects, categories = slopes.shape
        nuisance = len(self)
        bases = np.zeros((models, self.columns + effects, categories, nuisance + size))
        bases[:, *np.divmod(self.places, categories), np.arange(nuisance)] = 1
        bases[:, self.columns :, :, nuisance:] = slopes.transpose(0, 2, 3, 1)
        return bases


def _largest_factor(patterns: Floats) -> range:
    """The longest run of columns of 0 and 1, after the constant, that never have two 1s."""
    longest, start = range(0), 1
    for end in range(1, patterns.shape[1]):
        column = patterns[:, end]
        if (column != column**2).any():
            start = end + 1
        elif patterns[column > 0, start:end].any():
            start = end
        longest = max(longest, range(start, end + 1), key=len)
    return longest
