"""The two-parameter distributions of y, a species' log concentration:

    F(y) = G((y - location) / scale)            with G normal, logistic or of an extreme value
    F(y) = P(k, k exp(y - location))            the gamma, with P the incomplete gamma function

The parameters are the location and a log spread: log(scale), or for the gamma -log(k) / 2.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
lazy from scipy.special import gammainc, gammaincc, gammaincinv, gammaln

from assaystat.core.arrays import Floats, Integers
from assaystat.models.distributions import SMALLEST_EXTREME, Distribution
from assaystat.models.interval import log_likelihood
from assaystat.numerics.newton import Derivatives, Optimum, maximise

_STEP = 1e-4  # of a central second difference: about the fourth root of the rounding error


class SpeciesFamily(Protocol):
    """`edges` [2, chemical, species] bound each centred log value, and meet where it is exact.

    `parameters` are [chemical, draw, parameter], and the results begin with the same two axes.
    """

    @property
    def size(self) -> int: ...
    @property
    def adaptations(self) -> int:
        """How often the draws are moved to fit a likelihood that is far from normal."""

    def fit(self, edges: Floats) -> Optimum: ...
    def log_terms(self, parameters: Floats, edges: Floats) -> Floats: ...
    def log_prior(self, parameters: Floats, edges: Floats) -> Floats | float: ...
    def cdf(self, parameters: Floats, at: Floats) -> Floats: ...
    def quantile(self, parameters: Floats, share: float) -> Floats: ...


def typical(edges: Floats) -> Floats:
    """One value for each interval: its middle, or its finite end."""
    ends = np.where(np.isfinite(edges), edges, edges[::-1])
    return (ends[0] + ends[1]) / 2


@dataclass(frozen=True)
class LocationScale:
    standard: Distribution
    size: int = 2
    adaptations: int = 0

    def fit(self, edges: Floats) -> Optimum:
        """The log densities are concave, so there is only one maximum."""

        def objective(parameters: Floats, members: Integers) -> Derivatives:
            location, scale = parameters[:, :1], np.exp(parameters[:, 1:])
            terms = log_likelihood(self.standard, edges[:, members], location, scale)
            sums = np.sum(terms, axis=2).T
            return sums[:, 0], sums[:, 1:3], -sums[:, [[3, 4], [4, 5]]]

        values = typical(edges)
        # So wide that no outlier starts far out in a doubly exponential tail.
        scale = np.maximum(values.std(axis=1), np.ptp(values, axis=1) / 5)
        return maximise(objective, np.column_stack([values.mean(axis=1), np.log(scale)]))

    def _parts(self, parameters: Floats) -> tuple[Distribution, Floats, Floats]:
        return self.standard, parameters[..., :1], np.exp(parameters[..., 1:])

    def log_terms(self, parameters: Floats, edges: Floats) -> Floats:
        """The values of `log_likelihood`, without the derivatives that are most of its cost."""
        standard, location, scale = self._parts(parameters)
        terms = standard.log_density((edges[0, :, None] - location) / scale) - np.log(scale)
        if (bounded := (edges[0] < edges[1]).any(axis=0)).any():
            low, high = edges[:, :, None, bounded]
            z = (np.array([low, high]) - location) / scale
            tails = np.where(z > 0, -1, 1) * standard.tail(z)
            inside = ((z[0] <= 0) & (z[1] > 0)) + (tails[1] - tails[0])
            logs = np.log(np.maximum(inside, 1e-300))
            terms[..., bounded] = np.where(low < high, logs, terms[..., bounded])
        return terms

    def log_prior(self, parameters: Floats, edges: Floats) -> float:
        return 0.0

    def cdf(self, parameters: Floats, at: Floats) -> Floats:
        standard, location, scale = self._parts(parameters)
        return standard.cdf((at[..., None] - location) / scale)[..., 0]

    def quantile(self, parameters: Floats, share: float) -> Floats:
        standard, location, scale = self._parts(parameters)
        return (location + scale * standard.quantile(np.array(share)))[..., 0]


@dataclass(frozen=True)
class GammaFamily(LocationScale):
    """`standard` is the distribution at a shape of 1."""

    standard: Distribution = SMALLEST_EXTREME

    def fit(self, edges: Floats) -> Optimum:
        """By central differences, as a bound's slope in the shape has no closed form."""
        stencil = _STEP * np.array([(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1)])
        weights = np.array([(0, 1, 0), (-0.5, 0, 0.5), (1, -2, 1)]) / _STEP ** np.c_[:3]

        def objective(parameters: Floats, members: Integers) -> Derivatives:
            near = self.log_terms(parameters[:, None] + stencil, edges[:, members]).sum(axis=2)
            by_order = weights @ near.reshape(-1, 3, 3) @ weights.T
            hessian = by_order[:, [[2, 1], [1, 0]], [[0, 1], [1, 2]]]
            return by_order[:, 0, 0], by_order[:, [1, 0], [0, 1]], -hessian

        values = typical(edges)
        log_mean = np.log(np.exp(values).mean(axis=1))
        return maximise(objective, np.column_stack([log_mean, np.log(values.std(axis=1)) / 2]))

    def _parts(self, parameters: Floats) -> tuple[Distribution, Floats, Floats]:
        return _log_gamma(np.exp(-2 * parameters[..., 1:])), parameters[..., :1], np.ones(1)


def _log_gamma(shape: Floats) -> Distribution:
    """The log of a gamma variable with a mean of 1."""

    def tail(z: Floats) -> Floats:
        shapes, x = np.broadcast_arrays(shape, shape * np.exp(z))
        areas, upper = np.empty(x.shape), np.broadcast_to(z > 0, x.shape)
        areas[upper] = gammaincc(shapes[upper], x[upper])
        areas[~upper] = gammainc(shapes[~upper], x[~upper])
        return areas

    def quantile(share: Floats) -> Floats:
        x = gammaincinv(shape, share)
        near_zero = (np.log(share) + gammaln(shape + 1)) / shape  # where x underflows
        return np.where(x > 1e-300, np.log(np.maximum(x, 1e-300)), near_zero) - np.log(shape)

    return Distribution(
        tail=tail,
        log_density=lambda z: shape * (z - np.exp(z)) + (shape * np.log(shape) - gammaln(shape)),
        log_density_slope=lambda z: -shape * np.expm1(z),
        log_density_curvature=lambda z: -shape * np.exp(z),
        quantile=quantile,
    )
