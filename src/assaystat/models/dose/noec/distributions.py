"""Upper tails of Dunnett's and Williams' statistics, by quadrature.

Given the control's mean and the estimated standard deviation, the treated doses are independent,
so each tail is a double integral. Both integrands are smooth and vanish fast, which suits the
trapezoid rule.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaincinv, log_ndtr, ndtr

from assaystat.core.arrays import Floats
from assaystat.numerics.tails import LEVEL

_CONTROL = np.linspace(-8, 8, 129)
_CONTROL_WEIGHTS = np.exp(-(_CONTROL**2) / 2) / np.exp(-(_CONTROL**2) / 2).sum()
_MOST_SHARED = 0.99  # beyond this the integrand is a step that falls between the nodes
_MEANS = np.linspace(-9, 9, 3601)

Tail = Callable[[float], float]


def dunnett(shared: Floats, df: float) -> Tail:
    """The tail of the largest t statistic. `shared` is the control's part of each variance."""
    shares, counts = np.unique(np.minimum(shared, _MOST_SHARED), return_counts=True)
    scale, weights = _standard_deviations(df)

    def tail(statistic: float) -> float:
        log_below = sum(
            count * log_ndtr((statistic * scale - np.sqrt(share) * _CONTROL) / np.sqrt(1 - share))
            for share, count in zip(shares, counts, strict=True)
        )
        return float(weights @ -np.expm1(log_below) @ _CONTROL_WEIGHTS)

    return tail


def williams(shared: Floats, df: float) -> list[Tail]:
    """The tail for each dose, when it is the highest left.

    Its smoothed mean is the extreme of the running means from that dose down, whose distribution
    follows from Sparre Andersen's recursion for random walks. As in Williams' tables, the lower
    doses are taken to have as many replicates as it has.
    """
    scale, weights = _standard_deviations(df)
    running = ndtr(np.sqrt(np.arange(1, len(shared) + 1))[:, None] * _MEANS)
    below = np.ones((len(shared) + 1, len(_MEANS)))
    for doses in range(1, len(below)):
        below[doses] = (running[:doses] * below[doses - 1 :: -1]).mean(axis=0)

    def tail_of(above: Floats, share: float) -> Tail:
        def tail(statistic: float) -> float:
            mean = (statistic * scale - np.sqrt(share) * _CONTROL) / np.sqrt(1 - share)
            return float(weights @ np.interp(mean, _MEANS, above) @ _CONTROL_WEIGHTS)

        return tail

    return list(map(tail_of, 1 - below[1:], np.minimum(shared, _MOST_SHARED), strict=True))


def critical(tail: Tail) -> float:
    """The statistic that is just significant."""
    from scipy.optimize import brentq

    return float(brentq(lambda statistic: tail(statistic) - LEVEL, 1, 100, xtol=1e-6))


def _standard_deviations(df: float) -> tuple[Floats, Floats]:
    """Nodes (a column) and weights for the estimated standard deviation over the true one."""
    if np.isinf(df):
        return np.ones((1, 1)), np.ones(1)
    ends = gammaincinv(df / 2, [1e-12, 1 - 1e-12]) / (df / 2)
    variance = np.geomspace(ends[0], ends[1], 40 + int(120 / df))
    weights = np.exp(df / 2 * (np.log(variance) - variance + 1))
    return np.sqrt(variance)[:, None], weights / weights.sum()
