"""How each kind of response scatters about its mean m, for y summed over n organisms or replicates.

    family     log-likelihood                 variance of one
    binomial   y log m + (n - y) log(1 - m)   m (1 - m)
    poisson    y log m - n m                  m
    gaussian   -(y - n m)^2 / 2n              1

Terms that lack the mean are left out, and the dispersion is applied afterwards.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats

Family = Literal["binomial", "poisson", "gaussian"]

_LEAST_CHANCE = 1e-300  # has a logarithm, so that no organisms times it is 0
_LEAST_DIVISOR = 1e-100  # can be divided by twice without overflow


@dataclass(frozen=True)
class ResponseFamily:
    """`loglik` and `derivatives` take the mean, the response y and the total n."""

    endpoint: str  # what the user calls the response
    loglik: Callable[[Floats, Floats, Floats], Floats]
    derivatives: Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]  # two, by the mean
    variance: Callable[[Floats], Floats]
    quantal: bool = False  # survivors out of a total: the mean is at most 1, and falls to 0
    continuous: bool = False  # in any unit, so the variance is a parameter and not set by the mean

    @property
    def has_floor(self) -> bool:
        """Whether a curve may level off at a response other than 0."""
        return not self.quantal


def _binomial_loglik(mean: Floats, response: Floats, total: Floats) -> Floats:
    alive = response * np.log(np.maximum(mean, _LEAST_CHANCE))
    return alive + (total - response) * np.log(np.maximum(1 - mean, _LEAST_CHANCE))


def _binomial_derivatives(mean: Floats, response: Floats, total: Floats) -> tuple[Floats, Floats]:
    survival, mortality = np.maximum(mean, _LEAST_DIVISOR), np.maximum(1 - mean, _LEAST_DIVISOR)
    alive, dead = response / survival, (total - response) / mortality
    return alive - dead, -alive / survival - dead / mortality


def _poisson_loglik(mean: Floats, response: Floats, total: Floats) -> Floats:
    return response * np.log(np.maximum(mean, _LEAST_CHANCE)) - total * mean


def _poisson_derivatives(mean: Floats, response: Floats, total: Floats) -> tuple[Floats, Floats]:
    mean = np.maximum(mean, _LEAST_DIVISOR)
    return response / mean - total, -response / mean / mean


def _gaussian_loglik(mean: Floats, response: Floats, total: Floats) -> Floats:
    return -0.5 * (response - total * mean) ** 2 / np.maximum(total, 1)


def _gaussian_derivatives(mean: Floats, response: Floats, total: Floats) -> tuple[Floats, Floats]:
    return response - total * mean, -total


FAMILIES: dict[Family, ResponseFamily] = {
    "binomial": ResponseFamily(
        "survival", _binomial_loglik, _binomial_derivatives, lambda m: m * (1 - m), quantal=True
    ),
    "poisson": ResponseFamily("count", _poisson_loglik, _poisson_derivatives, lambda m: m),
    "gaussian": ResponseFamily(
        "measurement", _gaussian_loglik, _gaussian_derivatives, np.ones_like, continuous=True
    ),
}
