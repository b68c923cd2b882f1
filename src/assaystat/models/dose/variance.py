"""Weights for replicates whose scatter grows with their mean.

With m a dose's mean as a share of the test's largest, the variance of one replicate is

    measurements   s (c + (1 - c) m^2)      from constant (c = 1) to a constant CV
    counts         s (c + (1 - c) m) m      from quasi-Poisson (c = 1) to a constant CV

The share c maximises the likelihood of the variances within the doses, so no curve has a part in
it. A replicate's weight is the reciprocal of the bracket.
"""

import numpy as np

from assaystat.core.arrays import Floats, ratio
from assaystat.models.dose.assays import Spread
from assaystat.models.dose.family import ResponseFamily

# The least keeps a dose whose mean is nearly 0 from outweighing all the others.
_CONSTANT_SHARES = np.logspace(0, -3, 19)
# Chi-squared's 90% point on 1 df: a test at 5%, as c = 1 lies on the edge of its range.
_EVIDENCE = 2.71
_FEWEST_DF = 2  # on fewer, t is so wide that no limit would be left


def dose_weights(
    mean: Floats, squares: Floats, replicates: Floats, family: ResponseFamily
) -> Floats:
    """All are [tests, doses]; `squares` are summed about the means. 1 unless the data say so."""
    size = ratio(np.abs(mean), np.abs(mean).max(axis=1, keepdims=True))
    growing = size**2 if family.continuous else size
    # Replicates that are all alike were rounded or cut off, and would pass for no variance at all.
    df = np.where(squares > 1e-20 * mean**2, replicates - 1, 0)
    scaled = ratio(squares, family.variance(mean)) * (df > 0)

    def variance(constant: Floats | float) -> Floats:
        return growing + constant * (1 - growing)

    def deviance(constant: float) -> Floats:
        scale = ratio((scaled / variance(constant)).sum(axis=1), df.sum(axis=1))
        fitted = np.where(scale > 0, scale, 1)[:, None] * variance(constant)
        return (df * np.log(fitted)).sum(axis=1)

    deviances = np.array([deviance(share) for share in _CONSTANT_SHARES.tolist()])
    follows = deviances[0] - deviances.min(axis=0) > _EVIDENCE
    best = _CONSTANT_SHARES[deviances.argmin(axis=0)]
    return np.where(follows[:, None], 1 / variance(best[:, None]), 1)


def count_spread(usual: Spread, mean: Floats, squares: Floats, replicates: Floats) -> Spread:
    """Pearson's dispersion s again, with each dose counted by how much it can say of it.

    A small count is mostly far less scattered than s, and now and then far more. Its squared
    residual has the variance s^2 (2 + k), with k = (6 s^2 - 6 s + 1) / (s mean) the negative
    binomial's excess kurtosis, so it is worth 2 / (2 + k) of a normal one. The arrays are
    [tests, doses], and `squares` are summed about the fitted `mean`.
    """
    s = np.maximum(usual.dispersion, 1)[:, None]
    worth = 2 * s * mean / (2 * s * mean + 6 * s**2 - 6 * s + 1)
    df = usual.df * (worth * replicates).sum(axis=1) / replicates.sum(axis=1)
    usable = np.isfinite(df) & (df >= _FEWEST_DF)
    dispersion = np.maximum(ratio((worth * squares).sum(axis=1), df), 1e-10)
    return Spread(
        np.where(usable, dispersion, usual.dispersion),
        np.where(usable, df, np.where(np.isinf(usual.df), np.inf, usual.df.clip(max=_FEWEST_DF))),
    )
