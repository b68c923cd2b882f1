"""One interval of log concentration for each species, from those of its tests."""

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.ssd.families import typical

FEWEST_VALUES = 3
"""One more than a distribution's parameters. With fewer, the limits have next to no end."""

_SAME = 0.01  # in log concentration: no toxicity test is good to 1%


def combine(edges: Floats, count: Integers, species: Integers, endpoint: Integers) -> Floats:
    """The geometric mean for each of a species' endpoints, and then the lowest of those.

    Both are taken of each end, so 10 and "> 1000" give "> 100".
    """
    means = [np.bincount(endpoint, count * edge) / np.bincount(endpoint, count) for edge in edges]
    lowest = np.full((species.max() + 1, 2), np.inf)
    np.minimum.at(lowest, species, np.transpose(means)[endpoint])
    return lowest.T


def ranked(edges: Floats) -> Integers:
    """From the most sensitive up, without the species that are open at both ends."""
    known = np.flatnonzero(np.isfinite(edges).any(axis=0))
    return known[np.lexsort((edges[1, known], typical(edges[:, known])))]


def shows_spread(edges: Floats) -> bool:
    """Whether there are enough closed intervals, and no one value would do for all species."""
    closed = np.sort(typical(edges)[np.isfinite(edges).all(axis=0)])
    different = 1 + (np.diff(closed) > 1e-9).sum()
    return bool(different >= FEWEST_VALUES and edges[0].max() > edges[1].min() + _SAME)
