"""Risk ratios, odds ratios and tests for fourfold tables of exposure and illness.

A table is (a, b, c, d): the exposed who were ill and well, then the unexposed who were ill and
well. A ratio can be 0 or infinite, and is NaN where the table says nothing about it.

    risk ratio = (a / (a + b)) / (c / (c + d))        odds ratio = a d / (b c)
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from assaystat.core.arrays import Floats, Integers, cross_tabulate
from assaystat.numerics.roots import bisect
from assaystat.numerics.tails import LEVEL, chi_squared_tail, critical_value

# No ratio of whole people lies beyond exp(40). The halvings find its log to 1e-10.
_LOG_REACH, _HALVINGS = 40.0, 40
# Tables that are equally rare but for rounding count as ties.
_TIE = 1e-7
# A comparison with fewer unexposed than this, and than one to so many exposed, shows nothing.
_FEWEST_UNEXPOSED, _EXPOSED_TO_ONE = 3, 10


class Ratio(NamedTuple):
    estimate: float = math.nan
    lower: float = math.nan
    upper: float = math.nan


class Pooled(NamedTuple):
    risk_ratio: Ratio
    odds_ratio: Ratio
    p_value: float


@dataclass(frozen=True)
class Exposure:
    """One food against illness."""

    name: str
    table: Floats

    @cached_property
    def risk_ratio(self) -> Ratio:
        return risk_ratio(self.table)

    @cached_property
    def odds_ratio(self) -> Ratio:
        return odds_ratio(self.table)

    @cached_property
    def log_p(self) -> float:
        return log_fisher(self.table)

    @property
    def p_value(self) -> float:
        return math.exp(self.log_p)

    @property
    def harmful(self) -> bool:
        return self.odds_ratio.estimate > 1

    @property
    def nearly_universal(self) -> bool:
        a, b, c, d = self.table.tolist()
        return bool(a and b and c + d < min(_FEWEST_UNEXPOSED, (a + b) / _EXPOSED_TO_ONE))

    @property
    def rank(self) -> tuple[bool, bool, float, float]:
        """The best evidence of harm first. A ratio alone would favour foods that few ate."""
        if math.isnan(self.log_p):
            return True, True, 0, 0
        evidence = self.log_p if self.harmful else -self.log_p
        return False, not self.harmful, round(evidence, 9), -self.odds_ratio.estimate


def fourfolds(
    exposed: Floats, ill: Floats, count: Floats, stratum: Integers, strata: int
) -> Floats:
    """Each stratum's table of those for whom all is known: not NaN, and not stratum -1."""
    cell = 2 * (1 - exposed) + (1 - ill)
    known = ~np.isnan(cell) & (stratum >= 0)
    return cross_tabulate(stratum[known], cell[known].astype(np.intp), count[known], (strata, 4))


def fourfold(exposed: Floats, ill: Floats, count: Floats) -> Floats:
    return fourfolds(exposed, ill, count, np.zeros(len(ill), dtype=np.intp), 1).ravel()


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
    as_rare = logs[logs <= logs[seen] + _TIE]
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

    concordant, discordant = a * d / n, b * c / n
    odds = Ratio(_quotient(float(concordant.sum()), float(discordant.sum())))
    if 0 < odds.estimate < math.inf:
        shares = concordant / concordant.sum() + discordant / discordant.sum()
        weights = (a + d) / concordant.sum() + (b + c) / discordant.sum()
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
    ends = np.array(-_LOG_REACH), np.array(_LOG_REACH)
    return math.exp(bisect(lambda at: np.array(rising(float(at)) < target), *ends, _HALVINGS))
