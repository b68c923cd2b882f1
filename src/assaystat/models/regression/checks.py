"""Residuals and a test of shape for censored data."""

from dataclasses import replace

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.distributions import NORMAL
from assaystat.models.regression.censored import Censored
from assaystat.numerics.inference import Test, invert
from assaystat.numerics.tails import chi_squared_tail

_DEGREES = 4  # shift, spread, skew and tails
_GRID = 100  # rows and edges, at most, over which an expectation is summed
_IMPOSSIBLE = 1e-12


def shape_test(model: Censored, parameters: Floats) -> Test:
    """Neyman's smooth test: under the right errors, F(residual) is uniform.

    Each row gives the mean of the first Legendre polynomials over its own interval of F, so the
    test needs no knowledge of the panels. Their variance is the mean of the observed one, which a
    rare class that stays empty makes too small, and the expected one, which one stray overwhelms.
    """
    both = (model, _expected(model, parameters))
    means = np.vstack([_legendre_means(each, parameters) for each in both])
    nuisance = np.vstack([each.gradients(parameters) for each in both])
    weights = np.concatenate([each.counts[0] for each in both]) / 2
    weighted = nuisance.T * weights
    means -= nuisance @ (invert(weighted @ nuisance)[0] @ (weighted @ means))
    inverse, unseen = invert((means.T * weights) @ means)
    score = model.counts[0] @ means[: len(model.design)]
    statistic, df = float(score @ inverse @ score), _DEGREES - unseen.shape[1]
    return Test(statistic, df, chi_squared_tail(statistic, df)) if df else Test()


def _legendre_means(model: Censored, parameters: Floats) -> Floats:
    low, high = 2 * _probability_range(model, parameters) - 1
    points, weights = np.polynomial.legendre.leggauss(_DEGREES // 2 + 1)
    inside = (low + high) / 2 + np.outer(points, high - low) / 2
    polynomials = np.polynomial.legendre.legvander(inside, _DEGREES)[..., 1:]
    return np.tensordot(weights / 2, polynomials, 1)


def _expected(model: Censored, parameters: Floats) -> Censored:
    """The counts that the fit expects of typical rows, on a panel with every edge that was seen."""
    cuts = np.unique(model.edges[np.isfinite(model.edges)])
    if len(cuts) > _GRID or (model.edges[0] == model.edges[1]).any():
        cuts = np.linspace(cuts[0], cuts[-1], _GRID)
    classes = np.array([np.append(-np.inf, cuts), np.append(cuts, np.inf)])
    order = np.argsort(model.design @ parameters[:-1])
    running = model.counts[0, order].cumsum()
    typical = order[np.searchsorted(running, (np.arange(_GRID) + 0.5) / _GRID * running[-1])]
    design, edges = model.design[typical.repeat(len(cuts) + 1)], np.tile(classes, _GRID)
    grid = replace(model, design=design, edges=edges)
    chances = np.diff(_probability_range(grid, parameters), axis=0)
    return replace(grid, counts=chances * running[-1] / _GRID).take(chances[0] > _IMPOSSIBLE)


def quantile_residuals(model: Censored, parameters: Floats, random: np.random.Generator) -> Floats:
    """Dunn and Smyth's: drawn within each row's interval, and standard normal if it fits."""
    low, high = _probability_range(model, parameters)
    return NORMAL.quantile(np.clip(low + random.random(len(low)) * (high - low), 1e-12, 1 - 1e-12))


def _probability_range(model: Censored, parameters: Floats) -> Floats:
    return model.errors.cdf((model.edges - model.design @ parameters[:-1]) / np.exp(parameters[-1]))
