"""Sampling weights, as counts that carry no more information than the weighted sample does.

    effective count = count x w x sum(w) / sum(w^2)

The counts then add up to Kish's effective sample size. That is too large for a share whose rarer
side lies among the heavy weights, so `excess_variance` compares it with the sandwich variance.
"""

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers


def effective_weights(
    count: Floats | Integers, weight: Floats, strata: Integers | None = None
) -> Floats:
    """What each of a row's isolates counts for, so that each stratum has its effective size."""
    strata = np.zeros(len(count), np.intp) if strata is None else strata
    total, squares = (np.bincount(strata, count * weight**power)[strata] for power in (1, 2))
    return weight * total / squares


def weights_for_share(
    count: Floats, weight: Floats, event: Flags, strata: Integers | None = None
) -> Floats:
    """As `effective_weights`, and less where the share of an `event` is less sure than that."""
    strata = np.zeros(len(count), np.intp) if strata is None else strata
    each = effective_weights(count, weight, strata)
    return each / excess_variance(count * each, each, event, strata)


def excess_variance(count: Floats, weight: Floats, event: Flags, strata: Integers) -> float:
    """How many times the variance of a share exceeds that of its effective `count`, at least 1."""
    share = np.bincount(strata, count * event)[strata] / np.bincount(strata, count)[strata]
    squares = count * (event - share) ** 2
    return max(float(squares @ weight / squares.sum()), 1.0) if squares.any() else 1.0
