"""Replicates that stand in for a mean and a standard deviation.

Under a normal error the likelihood, and Dunnett's and Williams' tests, depend on the replicates
only through n, mean and sd. So any n values that have that mean and sd give the exact answer.
"""

import numpy as np
lazy from scipy.special import ndtri

from assaystat.core.arrays import Floats, Integers, ratio


def standard_scores(sizes: Integers) -> Floats:
    """For each group in turn, its normal scores, with a mean of 0 and an sd of exactly 1."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    rank = np.arange(len(group)) - (sizes.cumsum() - sizes)[group]
    scores = ndtri((rank + 0.5) / sizes[group])
    return scores * np.sqrt(ratio(sizes - 1.0, np.bincount(group, scores**2, len(sizes))))[group]
