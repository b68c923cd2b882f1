"""A mixture of Student's t distributions, and its wild type."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.models.distributions import student_t
from assaystat.numerics.roots import bisect


@dataclass(frozen=True, eq=False, init=False)
class TMixture:
    """With probability `weights[k]`, a value is `locations[k] + scales[k] * t(dfs[k])`.

    Give one number for each component. Weights are rescaled to add up to 1, and the components are
    sorted by location.
    """

    weights: Floats
    locations: Floats
    scales: Floats
    dfs: Floats

    def __init__(
        self, weights: ArrayLike, locations: ArrayLike, scales: ArrayLike, dfs: ArrayLike
    ) -> None:
        columns = [np.array(each, float, ndmin=1) for each in (weights, locations, scales, dfs)]
        weights, locations, scales, dfs = columns
        if any(column.shape != (len(weights),) for column in columns):
            raise InputError("Give one weight, location, scale and df for each component.")
        if not np.isfinite(np.array(columns)).all():
            raise InputError("Weights, locations, scales and dfs must be finite numbers.")
        if (weights < 0).any() or not weights.any():
            raise InputError(f"Weights must be 0 or more, and not all 0; got {weights.tolist()}.")
        if not ((scales > 0) & (dfs > 0)).all():
            raise InputError("Scales and degrees of freedom must be above 0.")
        weights /= weights.sum()
        order = locations.argsort(kind="stable")
        for field, column in zip(fields(self), columns, strict=True):
            object.__setattr__(self, field.name, column[order])

    def density(self, x: ArrayLike) -> Floats:
        """The probability density at each `x`."""
        return student_t(self.dfs).density(self._standardise(x)) @ (self.weights / self.scales)

    def cdf(self, x: ArrayLike) -> Floats:
        """The probability of a value at or below each `x`."""
        return student_t(self.dfs).cdf(self._standardise(x)) @ self.weights

    def quantile(self, p: ArrayLike) -> Floats:
        """The value with probability `p` at or below it, for each `p` from 0 to 1."""
        levels = np.asarray(p, dtype=float)
        if not ((levels >= 0) & (levels <= 1)).all():
            raise InputError(f"A probability must be from 0 to 1; got {levels.tolist()}.")
        return mixture_quantile(levels, self.weights, self.locations, self.scales, self.dfs)

    def sample(self, n: int, seed: int = 0) -> Floats:
        """`n` random values, unrounded."""
        rng = np.random.default_rng(seed)
        drawn = rng.choice(len(self.weights), n, p=self.weights)
        return self.locations[drawn] + self.scales[drawn] * rng.standard_t(self.dfs[drawn])

    def wild_type(self, weight: float = 0.2) -> TMixture:
        """The components of largest location, taken until their weight reaches `weight`.

        Larger zones are more susceptible. For MICs, use `mirrored().wild_type().mirrored()`.
        """
        weights = wild_type_weights(self.weights, self.locations, weight)
        kept = weights > 0
        return TMixture(weights[kept], self.locations[kept], self.scales[kept], self.dfs[kept])

    def mirrored(self) -> TMixture:
        """The distribution of minus the value."""
        return TMixture(self.weights, -self.locations, self.scales, self.dfs)

    def _standardise(self, x: ArrayLike) -> Floats:
        return (np.asarray(x, dtype=float)[..., None] - self.locations) / self.scales


def wild_type_weights(weights: Floats, locations: Floats, weight: float) -> Floats:
    """Each component's weight within the wild type. Components are on the last axis."""
    if not 0 < weight <= 1:
        raise InputError(f"The wild type's weight must be above 0 and at most 1; got {weight}.")
    above = (weights[..., None, :] * (locations[..., None, :] > locations[..., None])).sum(axis=-1)
    kept = weights * (above < weight * (1 - 1e-12))  # rounding must not add a component
    return kept / kept.sum(axis=-1, keepdims=True)


def mixture_quantile(
    levels: Floats, weights: Floats, locations: Floats, scales: Floats, dfs: Floats
) -> Floats:
    """By bisection. Components are on the last axis, and `levels` broadcasts against the others."""
    # An upper quantile is a lower one of the mirror image, where the cdf keeps its digits.
    side = np.where(levels > 0.5, -1, 1)
    tail = np.minimum(levels, 1 - levels)
    t, locations = student_t(dfs), side[..., None] * locations
    # It lies among the components' own quantiles, which heavy tails can put at 1e100: hence asinh.
    own = np.arcsinh(locations + scales * t.quantile(np.where(tail > 0, tail, 0.5)[..., None]))
    kept = weights > 0
    start, end = np.where(kept, own, np.inf).min(axis=-1), np.where(kept, own, -np.inf).max(axis=-1)
    kept = kept & (start < end)[..., None]  # the rest are put at 0, where the cdf is quick

    def short(point: Floats) -> Flags:
        z = (np.sinh(point)[..., None] - locations) / scales
        return (weights * t.cdf(np.where(kept, z, 0))).sum(axis=-1) < tail

    point = bisect(short, start, end, 60 if kept.any() else 0)
    return side * np.where(tail > 0, np.sinh(point), -np.inf)
