"""Confidence limits from tail areas of the likelihood, averaged over the distributions.

    T(t) = sum over distributions of  weight * (integral of L where figure < t) / (integral of L)

The limits are where T is 2.5% and 97.5%. The integrals run over location and log spread. For a
location and a scale that is the exact pivotal interval, with however few species: for the
log-normal it is the noncentral t interval. They are sums over fixed, evenly spread draws.
"""

from functools import cache

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.ssd.families import SpeciesFamily, typical
from assaystat.numerics.newton import Optimum
from assaystat.numerics.quadrature import weighted_quantiles
from assaystat.numerics.tails import LEVEL

DRAWS = 2_048
"""Enough to give the log-normal's exact limits to about a hundredth of the interval's width."""

_CAPPED = 45  # the root of the number of draws
_TAILS = np.array([LEVEL / 2, 1 - LEVEL / 2])
_FARTHEST = 12  # a log spread further than this from its estimate has no weight, and overflows


def weighted_draws(family: SpeciesFamily, best: Optimum, edges: Floats) -> tuple[Floats, Floats]:
    """Parameters [chemical, draw, parameter] around the maximum, and weights that sum to 1."""
    # On a bound the likelihood may curve upwards, and along an empty group it is flat.
    curvature, axes = np.linalg.eigh(best.information)
    flattest = 1 / np.maximum(np.ptp(typical(edges), axis=1), 1)[:, None] ** 2
    covariance = axes / np.maximum(np.abs(curvature), flattest)[:, None] @ axes.mT
    draws, logs = _drawn(family, best.parameters, covariance, edges)
    for _ in range(family.adaptations):
        # Capped, the few heaviest draws cannot pull the next ones onto themselves.
        cap = np.sort(logs, axis=1)[:, -_CAPPED, None]
        weights = _normalised(np.minimum(logs, np.where(np.isfinite(cap), cap, np.inf)))[:, None]
        centre = weights @ draws
        scatter = (draws - centre).mT * weights @ (draws - centre)
        covariance = 0.7 * scatter + 0.05 * covariance  # narrower, since the draws have long tails
        draws, logs = _drawn(family, centre[:, 0], covariance, edges)
    return draws, _normalised(logs)


def _drawn(
    family: SpeciesFamily, centre: Floats, covariance: Floats, edges: Floats
) -> tuple[Floats, Floats]:
    offsets, log_density = _evenly_spread(family.size)
    steps = offsets @ np.linalg.cholesky(covariance).mT
    locations = family.size // 2  # the log spread comes next
    near = np.abs(steps[..., locations:]).max(axis=2) < _FARTHEST
    steps *= near[..., None]
    if locations == 1:  # the wider the spread, the less is known of the location
        steps[..., 0] *= np.exp(steps[..., 1])
        log_density = log_density - steps[..., 1]
    draws = centre[:, None] + steps
    with np.errstate(over="ignore"):
        logs = family.log_terms(draws, edges).sum(axis=2) + family.log_prior(draws, edges)
    return draws, np.where(near, logs - log_density, -np.inf)


def _normalised(logs: Floats) -> Floats:
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def tail_limits(figures: Floats, weights: Floats) -> Floats:
    """The lower and the upper limit [2, ...] from the draws on the last axis."""
    return np.moveaxis(weighted_quantiles(figures, weights, _TAILS), -1, 0)


@cache
def _evenly_spread(size: int) -> tuple[Floats, Floats]:
    """A Kronecker sequence as Student's t with 2 degrees of freedom, and its log density.

    Those tails are heavier than the likelihood's, so that no one draw gets much weight.
    """
    root = np.roots([1, *[0] * (size - 1), -1, -1]).real.max()  # the golden ratio, generalised
    uniform = (0.5 + np.arange(DRAWS)[:, None] / root ** np.arange(1, size + 1)) % 1
    offsets = (2 * uniform - 1) / np.sqrt(2 * uniform * (1 - uniform))
    return offsets, -1.5 * np.log(2 + offsets**2).sum(axis=1)
