"""The three ways of forcing censored results into ordinary least squares (for comparison only)."""

from collections.abc import Iterator

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.regression.censored import least_squares

SHORTCUTS = ("exclude", "ignore the sign", "adjust by one")


def shortcuts(
    design: Floats, recorded: Floats, side: Floats, counts: Floats
) -> Iterator[tuple[Floats, Floats, Floats]]:
    """`least_squares` under each shortcut. `side` is -1 for `<=`, 1 for `>` and otherwise 0."""
    yield least_squares(design, recorded, counts * (side == 0))
    yield least_squares(design, recorded, counts)
    yield least_squares(design, recorded + side, counts)


def censoring_side(low: Floats, high: Floats) -> Floats:
    return 1.0 * np.isinf(high) - np.isinf(low)
