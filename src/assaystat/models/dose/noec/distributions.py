"""Upper tails of Dunnett's and Williams' statistics, by quadrature.

A dose's t is (sqrt(shared) C + sqrt(1 - shared) Z) / s, for the control's deviate C, its own Z and
the estimated standard deviation s. Given C and s the doses are independent, so each tail is a
double integral. Both integrands are smooth and vanish fast, which suits the trapezoid rule.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
lazy from scipy.special import gammaincinv, log_ndtr, ndtr, ndtri

from assaystat.core.arrays import Floats
from assaystat.numerics.tails import LEVEL

_CONTROL = np.linspace(-8, 8, 129)
_CONTROL_WEIGHTS = np.exp(-(_CONTROL**2) / 2) / np.exp(-(_CONTROL**2) / 2).sum()
_MOST_SHARED = 0.99  # beyond this the integrand is a step that falls between the nodes
_MEANS = np.linspace(-9, 9, 3601)

type Tail = Callable[[float], float]


def dunnett(shared: Floats, df: float) -> Tail:
    """The tail of the largest t statistic. `shared` is the control's part of each variance."""
    shares, counts = np.unique(shared, return_counts=True)

    def exceeds(bounds: Floats) -> Floats:
        return -np.expm1(np.tensordot(counts, log_ndtr(bounds), 1))

    return _tail(exceeds, shares[:, None, None], df)


def williams(shared: Floats, df: float) -> list[Tail]:
    """The tail for each dose, when it is the highest left.

    Its smoothed mean is the extreme of the running means from that dose down, whose distribution
    follows from Sparre Andersen's recursion for random walks. As in Williams' tables, the lower
    doses are taken to have as many replicates as it has.
    """
    running = ndtr(np.sqrt(np.arange(1, len(shared) + 1))[:, None] * _MEANS)
    below = np.ones((len(shared) + 1, len(_MEANS)))
    for doses in range(1, len(below)):
        below[doses] = (running[:doses] * below[doses - 1 :: -1]).mean(axis=0)

    def tail_of(above: Floats, share: Floats) -> Tail:
        return _tail(lambda bounds: np.interp(bounds, _MEANS, above), share, df)

    return list(map(tail_of, 1 - below[1:], shared, strict=True))


def critical(tail: Tail) -> float:
    """The statistic that is just significant.

    The tail's normal score is concave in it, so secants from below close in without a bracket.
    """
    last, at = 1.0, 1.5
    was = ndtri(LEVEL) - ndtri(tail(last))
    while abs(at - last) > 1e-5:
        miss = ndtri(LEVEL) - ndtri(tail(at))
        last, at, was = at, at - miss * (at - last) / (miss - was), miss
    return float(at)


def _tail(exceeds: Callable[[Floats], Floats], shared: Floats, df: float) -> Tail:
    """The mean over C and s of the chance that Z `exceeds` the bound that a statistic sets it."""
    scale, weights = _standard_deviations(df)
    shared = np.minimum(shared, _MOST_SHARED)
    control, own = np.sqrt(shared) * _CONTROL, np.sqrt(1 - shared)
    return lambda t: float(weights @ exceeds((t * scale - control) / own) @ _CONTROL_WEIGHTS)


@lru_cache
def _standard_deviations(df: float) -> tuple[Floats, Floats]:
    """Nodes (a column) and weights for the estimated standard deviation over the true one."""
    if np.isinf(df):
        return np.ones((1, 1)), np.ones(1)
    ends = gammaincinv(df / 2, [1e-12, 1 - 1e-12]) / (df / 2)
    variance = np.geomspace(ends[0], ends[1], 40 + int(120 / df))
    weights = np.exp(df / 2 * (np.log(variance) - variance + 1))
    return np.sqrt(variance)[:, None], weights / weights.sum()
