"""Intervals and tests from a maximised likelihood, with or without clusters."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.relation import relations_of
from assaystat.numerics.tails import critical_value, two_sided

# With parameters on the solver's scale, less information than this is a standard error over 300.
_FLAT = 1e-5
# The solver only gets this far along a flat direction by following it to infinity.
_FAR = 4.0
# A cluster with a smaller share of the observations has no leverage worth computing.
_LARGE_CLUSTER = 0.005
# Weights with a smaller part of their length along a direction owe that part to rounding.
_LEANING = 1e-3


@dataclass(frozen=True)
class Intervals:
    """Estimates with 95% limits. NaN is not estimable, and an infinite estimate has no limits."""

    estimate: Floats
    se: Floats
    lower: Floats
    upper: Floats
    p_value: Floats

    def as_shares(self) -> tuple[Floats, ...]:
        """The estimates and their limits, if these are log odds."""
        return tuple(
            (1 + np.tanh(odds / 2)) / 2 for odds in (self.estimate, self.lower, self.upper)
        )

    @property
    def relation(self) -> list[str]:
        return list(relations_of(self.estimate))


@dataclass(frozen=True)
class Clusters:
    """Each cluster's gradient, and the information of those large enough to have leverage."""

    gradients: Floats
    large: Integers
    information: Floats
    blocks: tuple[int, int] = (0, 0)  # the number and size of those that lead the information

    @classmethod
    def of(
        cls,
        gradients: Floats,
        sizes: Floats,
        information_of: Callable[[int], Floats],
        blocks: tuple[int, int] = (0, 0),
    ) -> Clusters:
        large = np.flatnonzero(sizes >= _LARGE_CLUSTER * sizes.sum())
        width = gradients.shape[1]
        each = map(information_of, large.tolist())
        return cls(gradients, large, np.fromiter(each, (float, (width, width)), len(large)), blocks)


@dataclass(frozen=True)
class Jackknife:
    """The CR3 covariance, which unlike the plain sandwich holds up with few clusters.

    It comes from how far the estimate moves, by one Newton step, when each cluster is left out.
    """

    covariance: Floats
    uncorrected: Floats  # the plain sandwich
    lone: Floats  # columns: directions that one cluster informs alone, so their error is unknown
    clusters: int
    large: Floats  # each large cluster's information
    without: Floats  # and the inverse of all the others'
    rest: Floats  # the small clusters' expected part of the covariance

    @classmethod
    def of(cls, clusters: Clusters, information: Floats) -> Jackknife:
        inverse = invert(information)[0]
        shifts = clusters.gradients @ inverse
        uncorrected = shifts.T @ shifts
        lone: list[Floats] = [np.zeros((len(inverse), 0))]
        large, without = clusters.information, np.empty_like(clusters.information)
        for index, cluster in enumerate(clusters.large):
            without[index], flat = _invert_by_blocks(information - large[index], *clusters.blocks)
            shifts[cluster] = without[index] @ clusters.gradients[cluster]
            lone.append(flat)
        rest = inverse @ (information - large.sum(axis=0)) @ inverse
        covariance = shifts.T @ shifts * (1 - 1 / len(shifts))
        return cls(covariance, uncorrected, np.hstack(lone), len(shifts), large, without, rest)

    def df(self, weights: Floats) -> Floats:
        """Satterthwaite's degrees of freedom for each row: a few clusters may carry it."""
        parts = np.empty((len(self.large), len(weights)))
        for part, own, without in zip(parts, self.large, self.without, strict=True):
            moved = weights @ without
            part[:] = np.maximum(np.vecdot(moved @ own, moved), 0)
        total = parts.sum(axis=0) + ((weights @ self.rest) * weights).sum(axis=1)
        effective = total**2 / np.maximum((parts**2).sum(axis=0), 1e-300 + total**2 / 1e9)
        return np.clip(effective, 1, self.clusters - 1)


@dataclass(frozen=True)
class Estimate:
    """Parameters and their covariance, which is silent on the `flat` directions."""

    parameters: Floats
    covariance: Floats
    flat: Floats
    jackknife: Jackknife | None = None
    df: float | None = None  # for t limits without clusters
    widening: float = 1.0  # of those limits, where maximum likelihood understates a scale

    @classmethod
    def at(
        cls, parameters: Floats, information: Floats, clusters: Clusters | None = None
    ) -> Estimate:
        covariance, flat = invert(information)
        if clusters is None:
            return cls(parameters, covariance, flat)
        jackknife = Jackknife.of(clusters, information)
        return cls(parameters, jackknife.covariance, flat, jackknife)

    def no_surer_than(self, other: Estimate) -> Estimate:
        """With a covariance as large as either's in every direction, and the other's clusters."""
        excess, axes = np.linalg.eigh(other.covariance - self.covariance)
        covariance = self.covariance + (axes * np.maximum(excess, 0)) @ axes.T
        return replace(self, covariance=covariance, jackknife=other.jackknife)

    def combine(self, weights: Floats) -> Intervals:
        """Intervals for `weights @ parameters`, one for each row."""
        return self.delta(self.values(weights), weights)

    def values(self, weights: Floats) -> Floats:
        """`weights @ parameters`: infinite or NaN for a row that leans on a flat direction."""
        along_flat = weights @ self.flat
        size = np.linalg.norm(weights, axis=1)
        unknown = leans_on(weights, self.flat)
        drift = along_flat @ (self.parameters @ self.flat)
        limit = np.where(np.abs(drift) > _FAR * size, np.copysign(np.inf, drift), np.nan)
        return np.where(unknown, limit, weights @ self.parameters)

    def delta(self, values: Floats, gradients: Floats) -> Intervals:
        """Intervals for smooth functions of the parameters, given their values and gradients."""
        variance = ((gradients @ self.covariance) * gradients).sum(axis=1)
        known = np.isfinite(values) & (variance > 0)
        df: Floats | float | None = self.df
        if self.jackknife:
            known &= ~leans_on(gradients, self.jackknife.lone)
            df = self.jackknife.df(gradients)
        se = np.sqrt(np.where(known, variance, np.nan))
        margin = critical_value(df) * se * self.widening
        p_value = two_sided(values / se / self.widening, df)
        return Intervals(values, se, values - margin, values + margin, p_value)


@dataclass(frozen=True)
class Test:
    statistic: float = math.nan
    df: int = 0
    p_value: float = math.nan


def invert(information: Floats) -> tuple[Floats, Floats]:
    """The inverse within the directions that hold information, and a basis of the others."""
    curvature, axes = np.linalg.eigh(information)
    known = holds_information(curvature)
    return (axes[:, known] / curvature[known]) @ axes[:, known].T, axes[:, ~known]


def _invert_by_blocks(information: Floats, blocks: int, size: int) -> tuple[Floats, Floats]:
    """As `invert`, where independent blocks come first, at the square of the size, not its cube.

    inverse = A^-1 + U (C - B' A^-1 B)^-1 U', with U = (-A^-1 B, I), for information (A, B; B', C)
    """
    if not blocks:
        return invert(information)
    inner, width = blocks * size, len(information)
    rows = np.arange(inner).reshape(blocks, size, 1)
    curvature, axes = np.linalg.eigh(information[rows, rows.mT])
    known = holds_information(curvature)
    within = axes / np.where(known, curvature, np.inf)[:, None] @ axes.mT
    cross = information[:inner, inner:]
    explained = (within @ cross.reshape(blocks, size, -1)).reshape(inner, -1)
    corner, flat = invert(information[inner:, inner:] - cross.T @ explained)
    lift = np.vstack([-explained, np.eye(width - inner)])
    inverse = lift @ corner @ lift.T
    inverse[rows, rows.mT] += within
    block, axis = np.nonzero(~known)
    own = np.zeros((len(block), width))
    np.put_along_axis(own, rows[block, :, 0], axes[block, :, axis], axis=1)
    flat = np.linalg.qr(np.hstack([own.T, lift @ flat])).Q
    inverse -= inverse @ flat @ flat.T
    return inverse - flat @ (flat.T @ inverse), flat


def standard_errors(information: Floats) -> Floats:
    """For a batch of fits; NaN throughout for one that is flat in any direction."""
    ridge = 1e-14 * (1 + np.linalg.trace(information))[:, None]  # lets a flat one be inverted
    inverse = np.linalg.inv(information + ridge[..., None] * np.eye(information.shape[1]))
    variances = np.linalg.diagonal(inverse)
    known = (variances > 0) & (variances * (_FLAT + 100 * ridge) < 1)
    return np.sqrt(np.where(known.all(axis=1, keepdims=True), variances, np.nan))


def leans_on(weights: Floats, directions: Floats) -> Flags:
    if not directions.size:
        return np.zeros((*directions.shape[:-2], len(weights)), dtype=bool)
    along = np.linalg.norm(weights @ directions, axis=-1)
    return along > _LEANING * np.linalg.norm(weights, axis=1)


def holds_information(curvature: Floats) -> Flags:
    return curvature > _FLAT + 1e-12 * curvature.max(axis=-1, keepdims=True, initial=0)


def log_odds(estimate: Estimate, share: Floats, gradients: Floats) -> Intervals:
    """Intervals for the log odds of shares. One that the fit drove to 0 or 1 is infinite."""
    inside = np.clip(share, 1e-9, 1 - 1e-9)
    at_limit = np.abs(share - inside) > 0  # not so for NaN, which stays NaN
    values = np.where(at_limit, np.copysign(np.inf, share - 0.5), np.log(inside / (1 - inside)))
    return estimate.delta(values, gradients / (inside * (1 - inside))[:, None])
