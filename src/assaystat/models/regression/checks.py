"""Residuals and a test of shape for censored data."""

from dataclasses import replace

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.distributions import NORMAL
from assaystat.models.regression.censored import Censored
from assaystat.models.regression.fit import CensoredFit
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
    weights = np.concatenate([each.count for each in both]) / 2
    weighted = nuisance.T * weights
    means -= nuisance @ (invert(weighted @ nuisance)[0] @ (weighted @ means))
    inverse, unseen = invert((means.T * weights) @ means)
    score = model.count @ means[: len(model.design)]
    statistic, df = float(score @ inverse @ score), _DEGREES - unseen.shape[1]
    return Test(statistic, df, chi_squared_tail(statistic, df)) if df else Test()


def _legendre_means(model: Censored, parameters: Floats) -> Floats:
    low, high = 2 * _probability_range(model, parameters) - 1
    # Three Gauss-Legendre points integrate these polynomials exactly.
    points, weights = np.sqrt(0.6) * np.array([-1, 0, 1]), np.array([5, 8, 5]) / 18
    inside = (low + high) / 2 + np.outer(points, high - low) / 2
    polynomials = np.polynomial.legendre.legvander(inside, _DEGREES)[..., 1:]
    return np.tensordot(weights, polynomials, 1)


def _expected(model: Censored, parameters: Floats) -> Censored:
    """The counts that the fit expects of typical rows, on a panel with every edge that was seen."""
    cuts = np.unique(model.edges[np.isfinite(model.edges)])
    if len(cuts) > _GRID or (model.edges[0] == model.edges[1]).any():
        cuts = np.linspace(cuts[0], cuts[-1], _GRID)
    classes = np.array([np.append(-np.inf, cuts), np.append(cuts, np.inf)])
    fitted = model.design @ parameters[:-1]
    order = np.argsort(fitted)
    running = model.count[order].cumsum()
    ranks = np.searchsorted(running, (np.arange(_GRID) + 0.5) / _GRID * running[-1])
    typical = order[np.searchsorted(fitted[order], fitted[order[ranks]])]  # the first of its equals
    typical, times = np.unique_counts(typical)
    design, edges = model.design[typical.repeat(len(cuts) + 1)], np.tile(classes, len(typical))
    grid = replace(model, design=design, edges=edges)
    chances = np.diff(_probability_range(grid, parameters), axis=0)[0]
    count = chances * times.repeat(len(cuts) + 1) * running[-1] / _GRID
    return replace(grid, count=count).take(chances > _IMPOSSIBLE)


def quantile_residuals(
    fit: CensoredFit, most: int, random: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """The fitted values and residuals of up to `most` results, and sorted normal quantiles.

    They are Dunn and Smyth's: drawn within each result's interval, and standard normal if it fits.
    """
    size = min(int(fit.n), most)
    chosen = random.choice(int(fit.n), size, replace=False)
    model = fit.fixed.take(np.searchsorted(fit.fixed.count.cumsum(), chosen, side="right"))
    low, high = _probability_range(model, fit.parameters)
    drawn = np.clip(low + random.random(size) * (high - low), _IMPOSSIBLE, 1 - _IMPOSSIBLE)
    fitted = fit.centre + fit.unit * model.design @ fit.parameters[:-1]
    return fitted, NORMAL.quantile(drawn), NORMAL.quantile((np.arange(size) + 0.5) / size)


def _probability_range(model: Censored, parameters: Floats) -> Floats:
    return model.errors.cdf((model.edges - model.design @ parameters[:-1]) / np.exp(parameters[-1]))
