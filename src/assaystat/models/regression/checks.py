"""Residuals and a test of shape for censored data."""

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.distributions import NORMAL
from assaystat.models.regression.censored import Censored
from assaystat.numerics.inference import Test, invert
from assaystat.numerics.tails import chi_squared_tail

_DEGREES = 4  # shift, spread, skew and tails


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


def _probability_range(model: Censored, parameters: Floats) -> Floats:
    return model.errors.cdf((model.edges - model.design @ parameters[:-1]) / np.exp(parameters[-1]))
