"""The three ways of forcing censored results into ordinary least squares (for comparison only)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.models.regression.censored import least_squares
from assaystat.numerics.inference import Estimate, Intervals, leans_on

SHORTCUTS = ("exclude", "ignore the sign", "adjust by one")


def shortcuts(recorded: Floats, side: Floats) -> list[tuple[Floats, Floats]]:
    """Each one's weights and values. `side` is -1 for `<=`, 1 for `>` and otherwise 0."""
    every = np.ones(len(side))
    return [(1.0 * (side == 0), recorded), (every, recorded), (every, recorded + side)]


def shortcut_intervals(design: Floats, results: Counts, weights: Floats) -> Iterator[Intervals]:
    """Of `weights @ coefficients` under each shortcut, from the numbers without their signs."""
    above = np.isinf(results.high)
    recorded = np.where(above, results.low, results.high) + results.scale.zones * (above - 0.5)
    side = 1.0 * above - np.isinf(results.low)
    for kept, values in shortcuts(recorded, side):
        coefficients, products, variance = least_squares(design, values, kept * results.count[None])
        plain = Estimate.at(coefficients[0], products[0])
        values = np.where(leans_on(weights, plain.flat), np.nan, weights @ coefficients[0])
        yield replace(plain, covariance=plain.covariance * variance[0]).delta(values, weights)
