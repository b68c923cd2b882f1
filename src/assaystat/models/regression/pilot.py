"""A short table that stands for a long one, so that the long one's fit starts at its end.

Rows that are nearly alike are merged at their mean. The error of that is of second order in the
cells' width, so the solver usually has only to confirm the optimum on the long table.
"""

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.numerics.chunks import IN_CACHE, chunks

LONG = 60_000  # rows, beyond which a fit starts from a pilot
_CELLS = 128  # to each standard deviation of a column or of the results
_FAR = 1e4  # stands for an open end
_SHRINK = 6  # times, or else random rows are the cheaper start
_DRAWN = 20_000  # such random rows


def pilot_rows(design: Floats, edges: Floats, count: Floats) -> tuple[Floats, Floats, Floats]:
    """The design, edges and counts of the short table."""
    random, keys = np.random.default_rng(0), np.empty(len(count))
    mix = random.random(design.shape[1] + 2)
    for rows in chunks(len(count), len(mix), 4 * IN_CACHE):
        values = np.vstack([design[rows].T, edges[:, rows].clip(-_FAR, _FAR)])
        keys[rows] = mix @ np.rint(values * _CELLS)
    order = keys.argsort()
    starts = np.diff(keys[order], prepend=-np.inf) > 0
    if starts.sum() * _SHRINK > len(count):
        drawn = random.integers(len(count), size=_DRAWN)
        return design[drawn], edges[:, drawn], count[drawn]
    cell = np.empty_like(order)
    cell[order] = starts.cumsum() - 1
    total = np.bincount(cell, count)
    means = np.array([np.bincount(cell, column * count) / total for column in design.T])
    return means.T, edges[:, order[starts]], total
