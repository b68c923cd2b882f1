"""Standard distributions (location 0, scale 1), each a small table of functions."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
lazy from scipy.special import ndtr, poch, stdtr, stdtrit

from assaystat.core.arrays import Floats


@dataclass(frozen=True)
class Distribution:
    """`tail(z)` is the area on the side of z away from zero, which unlike 1 - cdf keeps its digits.

    The slope and the curvature are the first and second derivatives of the log density.
    """

    tail: Callable[[Floats], Floats]
    log_density: Callable[[Floats], Floats]
    log_density_slope: Callable[[Floats], Floats]
    log_density_curvature: Callable[[Floats], Floats]
    quantile: Callable[[Floats], Floats]

    def density(self, z: Floats) -> Floats:
        return np.exp(self.log_density(z))

    def cdf(self, z: Floats) -> Floats:
        tail = self.tail(z)
        return np.where(z > 0, 1 - tail, tail)


def _normal_tail(z: Floats) -> Floats:
    if z.size <= 1_000:  # a table of counts this small need not wait for SciPy's import
        tails = map(math.erfc, (np.abs(z) * math.sqrt(0.5)).ravel().tolist())
        return np.fromiter(tails, float, z.size).reshape(z.shape) / 2
    return ndtr(-np.abs(z))


def _hazard(z: Floats) -> Floats:
    return np.exp(np.minimum(z, 300))  # so that even its square does not overflow


NORMAL = Distribution(
    tail=_normal_tail,
    log_density=lambda z: -0.5 * (z * z + math.log(2 * math.pi)),
    log_density_slope=np.negative,
    log_density_curvature=lambda z: np.full_like(z, -1),
    quantile=np.vectorize(NormalDist().inv_cdf, otypes=[float]),
)
LOGISTIC = Distribution(
    tail=lambda z: 1 / (1 + _hazard(np.abs(z))),
    log_density=lambda z: -np.abs(z) - 2 * np.log1p(np.exp(-np.abs(z))),
    log_density_slope=lambda z: -np.tanh(z / 2),
    log_density_curvature=lambda z: (np.tanh(z / 2) ** 2 - 1) / 2,
    quantile=lambda p: np.log(p / (1 - p)),
)
SMALLEST_EXTREME = Distribution(
    tail=lambda z: np.where(z > 0, np.exp(-_hazard(z)), -np.expm1(-_hazard(z))),
    log_density=lambda z: z - _hazard(z),
    log_density_slope=lambda z: 1 - _hazard(z),
    log_density_curvature=lambda z: -_hazard(z),
    quantile=lambda p: np.log(-np.log1p(-p)),
)
LARGEST_EXTREME = Distribution(
    tail=lambda z: np.where(z > 0, -np.expm1(-_hazard(-z)), np.exp(-_hazard(-z))),
    log_density=lambda z: -z - _hazard(-z),
    log_density_slope=lambda z: _hazard(-z) - 1,
    log_density_curvature=lambda z: -_hazard(-z),
    quantile=lambda p: -np.log(-np.log(p)),
)


def student_t(df: Floats | float) -> Distribution:
    """Student's t. An array of degrees of freedom broadcasts against the functions' argument."""
    # A difference of log gammas would lose its digits at many degrees of freedom.
    peak = np.log(poch(df / 2, 0.5) / np.sqrt(np.pi * df))
    return Distribution(
        tail=lambda z: stdtr(df, -np.abs(z)),
        log_density=lambda z: peak - (df + 1) / 2 * np.log1p(z * z / df),
        log_density_slope=lambda z: -(df + 1) * z / (df + z * z),
        log_density_curvature=lambda z: (df + 1) * (z * z - df) / (df + z * z) ** 2,
        quantile=lambda p: stdtrit(df, p),
    )
