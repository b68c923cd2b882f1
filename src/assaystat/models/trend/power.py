"""The power of the overall trend test under a surveillance plan, beside two usual tests."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.special import chdtri, chndtrinc, expit, logit, ndtr

from assaystat.core.arrays import Floats, ratio
from assaystat.core.counts import Counts
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.study import TrendStudy
from assaystat.models.trend.timeline import Timeline
from assaystat.numerics.inference import Test
from assaystat.numerics.tails import LEVEL, critical_value

POWER = 0.8  # the usual aim


@dataclass(frozen=True)
class Population:
    """Two bell curves in log2 mg/L, and what changes each year."""

    wild_type: float
    sd: float
    resistant: float
    resistant_mic: float
    resistant_sd: float
    drift: float
    tail_drift: float
    odds_ratio: float

    def below(self, year: int, edges: Floats) -> Floats:
        share = expit(logit(self.resistant) + year * math.log(self.odds_ratio))
        wild = ndtr((edges - self.wild_type - year * self.drift) / self.sd)
        tail = ndtr((edges - self.resistant_mic - year * self.tail_drift) / self.resistant_sd)
        return (1 - share) * wild + share * tail


@dataclass(frozen=True)
class SurveillancePlan:
    population: Population
    panels: tuple[tuple[int, int], ...]  # one for each year
    cutoff: int
    isolates: int

    def simulate(self, random: np.random.Generator, size: int) -> tuple[Floats, int]:
        """Which of three tests find a change [runs, tests], and the overall tests' summed df."""
        year, low, high, chance = self._results
        years = range(len(self.panels))
        counts = 1.0 * np.hstack(
            [random.multinomial(self.isolates, chance[year == at], size) for at in years]
        )
        tests = list(map(self._overall, counts))
        found = [
            np.array([test.p_value for test in tests]) < LEVEL,
            _correlated(year, 1.0 * (low >= self.cutoff), counts),
            _correlated(year, np.where(np.isinf(high), low, high), counts),
        ]
        return np.column_stack(found) * 1.0, sum(test.df for test in tests)

    def isolates_for_power(self, df: float) -> float:
        """The test's noncentrality is its statistic on the expected counts, and grows with them."""
        chance = self._results[3]
        statistic = self._overall(np.where(chance > 1e-6, chance, 0) * 1e4).statistic
        needed = chndtrinc(chdtri(df, LEVEL), df, 1 - POWER)
        return math.ceil(1e4 * needed / statistic) if statistic > 1e-6 and df else math.inf

    @cached_property
    def _results(self) -> tuple[Any, ...]:
        """The year, interval and chance of every result that the panels can give."""
        parts = []
        for year, (lowest, highest) in enumerate(self.panels):
            edges = np.array([-np.inf, *range(lowest, highest + 1), np.inf])
            chance = np.maximum(np.diff(self.population.below(year, edges)), 0)
            parts.append((np.full(len(chance), year), edges[:-1], edges[1:], chance / chance.sum()))
        return tuple(map(np.concatenate, zip(*parts, strict=True)))

    def _overall(self, counts: Floats) -> Test:
        year, low, high, _ = (each[counts > 0] for each in self._results)
        years = range(len(self.panels))
        timeline = Timeline.of_dates("year", np.array(years, float), list(map(str, years)))
        sample = TrendSample.of(Counts(low, high, counts[counts > 0]), timeline, year)
        return TrendStudy(sample, self.cutoff, scatter=None).overall


def _correlated(year: Floats, value: Floats, counts: Floats) -> Floats:
    """The test of a linear trend in the mean, which for a share is Cochran and Armitage's."""
    n = counts.sum(axis=1)
    time = year - year.max() / 2
    variance = counts @ value**2 / n - (counts @ value / n) ** 2
    spread = np.where(variance > 1e-12, variance * (counts @ time**2), 0)
    return ratio((counts @ (time * value)) ** 2, spread) > critical_value() ** 2
