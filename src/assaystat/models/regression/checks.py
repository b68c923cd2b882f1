"""Residuals and a test of shape for censored data, and the range that all panels share."""

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.models.distributions import NORMAL
from assaystat.models.regression.censored import Censored
from assaystat.numerics.inference import Test, invert
from assaystat.numerics.tails import chi_squared_tail

_DEGREES = 4  # shift, spread, skew and tails
_STRAY_SHARE, _STRAY_COUNT = 0.02, 3


def shape_test(model: Censored, parameters: Floats) -> Test:
    """Neyman's smooth test: under the right errors, F(residual) is uniform.

    Each row gives the mean of the first Legendre polynomials over its own interval of F, so the
    test needs no knowledge of the panels.
    """
    low, high = 2 * _probability_range(model, parameters) - 1
    points, weights = np.polynomial.legendre.leggauss(_DEGREES // 2 + 1)
    inside = (low + high) / 2 + np.outer(points, high - low) / 2
    means = np.tensordot(
        weights / 2, np.polynomial.legendre.legvander(inside, _DEGREES)[..., 1:], 1
    )
    nuisance, counts = model.gradients(parameters), model.counts[0]
    weighted = nuisance.T * counts
    means -= nuisance @ (invert(weighted @ nuisance)[0] @ (weighted @ means))
    inverse, unseen = invert((means.T * counts) @ means)
    statistic, df = float(counts @ means @ inverse @ (counts @ means)), _DEGREES - unseen.shape[1]
    return Test(statistic, df, chi_squared_tail(statistic, df)) if df else Test()


def quantile_residuals(model: Censored, parameters: Floats, random: np.random.Generator) -> Floats:
    """Dunn and Smyth's: drawn within each row's interval, and standard normal if it fits."""
    low, high = _probability_range(model, parameters)
    return NORMAL.quantile(np.clip(low + random.random(len(low)) * (high - low), 1e-12, 1 - 1e-12))


def common_limit(low: Floats, high: Floats, count: Floats) -> float:
    """The highest lower limit of the panels, if that hides results of others; otherwise -inf.

    A few strays, such as one `<=128`, are no panel.
    """
    least = max(_STRAY_COUNT, _STRAY_SHARE * count.sum())
    censored = np.isinf(low)
    limits, code = np.unique(high[censored], return_inverse=True)
    at_or_above = np.bincount(code, count[censored], len(limits))[::-1].cumsum()[::-1]
    limit = limits[at_or_above >= least].max(initial=-np.inf)
    finer = (high < limit) | ((high == limit) & ~censored)
    return float(limit) if count @ finer >= least else -np.inf


def censored_to(results: Counts, lowest: float, highest: float) -> Counts:
    below, above = results.high <= lowest, (results.low >= highest) & (results.high > lowest)
    low = np.select([below, above], [-np.inf, highest], results.low)
    high = np.select([below, above], [lowest, np.inf], results.high)
    return Counts(low, high, results.count, results.scale)


def _probability_range(model: Censored, parameters: Floats) -> Floats:
    return model.errors.cdf((model.edges - model.design @ parameters[:-1]) / np.exp(parameters[-1]))
