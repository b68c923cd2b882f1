"""Risk ratios, odds ratios and tests for fourfold tables of exposure and illness.

A table is (a, b, c, d): the exposed who were ill and well, then the unexposed who were ill and
well. A ratio can be 0 or infinite, and is NaN where the table says nothing about it.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.numerics.tails import LEVEL, chi_squared_tail, critical_value


class Ratio(NamedTuple):
    estimate: float = math.nan
    lower: float = math.nan
    upper: float = math.nan


class Pooled(NamedTuple):
    risk_ratio: Ratio
    odds_ratio: Ratio
    p_value: float


def fourfold(exposed: Floats, ill: Floats, count: Floats) -> Floats:
    """The table of those for whom both are known: 1 or 0, not NaN."""
    return np.array([count[(exposed == e) & (ill == i)].sum() for e in (1, 0) for i in (1, 0)])


def risk_ratio(table: Floats) -> Ratio:
    """With Katz's limits on the log scale, or Koopman's score limits if a cell is empty."""
    a, b, c, d = table.tolist()
    if not (a + b and c + d and a + c):
        return Ratio()
    estimate = _quotient(a * (c + d), c * (a + b))
    if table.all():
        return _log_limits(estimate, b / (a * (a + b)) + d / (c * (c + d)))

    def score(log_ratio: float) -> float:
        """Pearson's statistic at the best risks that have this ratio, with its sign."""
        ratio = math.exp(log_ratio)
        linear = ratio * (a + b + c) + a + c + d
        root = math.sqrt(max(linear**2 - 4 * ratio * (a + b + c + d) * (a + c), 0))
        risk = 2 * (a + c) / (linear + root)
        statistic = sum(
            (ill - size * p) ** 2 / (size * p * max(1 - p, 1e-15))
            for ill, size, p in ((a, a + b, ratio * risk), (c, c + d, risk))
        )
        return math.copysign(math.sqrt(statistic), ratio - estimate)

    z = critical_value()
    return Ratio(estimate, _solve(score, -z) if a else 0.0, _solve(score, z) if c else math.inf)


def odds_ratio(table: Floats) -> Ratio:
    """With Woolf's limits on the log scale, or the exact conditional limit if a cell is empty."""
    a, b, c, d = table.tolist()
    if table.all():
        return _log_limits(a * d / (b * c), float((1 / table).sum()))
    if not (a * d or b * c):
        return Ratio()
    logs, seen = _hypergeometric(table)
    steps = np.arange(len(logs)) - seen

    def log_chance(log_ratio: float) -> float:
        return float(logs[seen] - np.logaddexp.reduce(logs + steps * log_ratio))

    # The table is at an end of what its margins allow, so its own chance is the whole tail.
    tail = math.log(LEVEL / 2)
    if a * d:
        return Ratio(math.inf, _solve(log_chance, tail), math.inf)
    return Ratio(0.0, 0.0, _solve(lambda log_ratio: -log_chance(log_ratio), -tail))


def log_fisher(table: Floats) -> float:
    """The log of Fisher's two-sided p-value, which still orders tables where p underflows."""
    logs, seen = _hypergeometric(table)
    if len(logs) == 1:
        return math.nan
    as_rare = logs[logs <= logs[seen] + 1e-7]
    return min(float(np.logaddexp.reduce(as_rare) - np.logaddexp.reduce(logs)), 0.0)


def mantel_haenszel(tables: Floats) -> Pooled:
    """Common ratios over strata, one a row, and the test with its continuity correction.

    The variances are those of Greenland and Robins (risk) and Robins, Breslow and Greenland (odds).
    """
    a, b, c, d = tables[tables.sum(axis=1) > 1].T
    exposed, unexposed, ill, n = a + b, c + d, a + c, a + b + c + d

    above, below = float((a * unexposed / n).sum()), float((c * exposed / n).sum())
    spread = float(((exposed * unexposed * ill - a * c * n) / n**2).sum())
    risk = _log_limits(_quotient(above, below), _quotient(spread, above * below))

    odds = Ratio(_quotient(float((a * d / n).sum()), float((b * c / n).sum())))
    if 0 < odds.estimate < math.inf:
        shares = a * d / n / (a * d / n).sum() + b * c / n / (b * c / n).sum()
        weights = (a + d) / (a * d / n).sum() + (b + c) / (b * c / n).sum()
        odds = _log_limits(odds.estimate, float((shares * weights / n).sum() / 2))

    excess = max(abs(float((a - exposed * ill / n).sum())) - 0.5, 0)
    variance = float((exposed * unexposed * ill * (n - ill) / (n**2 * (n - 1))).sum())
    return Pooled(risk, odds, chi_squared_tail(_quotient(excess**2, variance), 1))


def _quotient(above: float, below: float) -> float:
    return above / below if below else math.inf if above else math.nan


def _log_limits(estimate: float, variance: float) -> Ratio:
    if not (0 < estimate < math.inf and variance > 0):
        return Ratio(estimate)
    factor = math.exp(critical_value() * math.sqrt(variance))
    return Ratio(estimate, estimate / factor, estimate * factor)


def _hypergeometric(table: Floats) -> tuple[Floats, int]:
    """Log weights of all the tables with these margins, by rising `a`, and this table's place."""
    a, b, c, d = table.tolist()
    shift = np.arange(-min(a, d), min(b, c))
    steps = np.log((b - shift) * (c - shift) / ((a + shift + 1) * (d + shift + 1)))
    return np.concatenate([[0.0], steps.cumsum()]), int(min(a, d))


def _solve(rising: Callable[[float], float], target: float) -> float:
    """The ratio at whose log a rising function meets the target, by bisection."""
    low, high = -40.0, 40.0
    while high - low > 1e-10:
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < target else (low, middle)
    return math.exp(low)
