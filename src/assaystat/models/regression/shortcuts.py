"""The three ways of forcing censored results into ordinary least squares (for comparison only)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.models.regression.censored import least_squares
from assaystat.numerics.inference import Estimate, Intervals, leans_on

SHORTCUTS = ("exclude", "ignore the sign", "adjust by one")


def shortcuts(
    design: Floats, recorded: Floats, side: Floats, counts: Floats
) -> Iterator[tuple[Floats, Floats, Floats]]:
    """`least_squares` under each shortcut. `side` is -1 for `<=`, 1 for `>` and otherwise 0."""
    yield least_squares(design, recorded, counts * (side == 0))
    yield least_squares(design, recorded, counts)
    yield least_squares(design, recorded + side, counts)


def shortcut_intervals(design: Floats, results: Counts, weights: Floats) -> Iterator[Intervals]:
    """Of `weights @ coefficients` under each shortcut, from the numbers without their signs."""
    above = np.isinf(results.high)
    recorded = np.where(above, results.low, results.high) + results.scale.zones * (above - 0.5)
    side = 1.0 * above - np.isinf(results.low)
    for coefficients, products, variance in shortcuts(design, recorded, side, results.count[None]):
        plain = Estimate.at(coefficients[0], products[0])
        values = np.where(leans_on(weights, plain.flat), np.nan, weights @ coefficients[0])
        yield replace(plain, covariance=plain.covariance * variance[0]).delta(values, weights)
