"""The power of the trend analysis under a surveillance plan, beside two usual tests.

In year t, a log2 MIC is resistant with probability expit(logit(resistant) + t log(odds_ratio) + v)
and then normal about resistant_mic + t tail_drift. Otherwise it is normal about
wild_type + t drift + u. Each year draws its own u ~ N(0, scatter) and v ~ N(0, share_scatter).
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from typing import Any

import numpy as np
lazy from scipy.special import expit, logit, ndtr

from assaystat.core.arrays import Floats, ratio
from assaystat.core.counts import Counts
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.study import MOST_COMPANIONS, TrendStudy, fit_together
from assaystat.models.trend.timeline import Timeline
from assaystat.numerics.tails import LEVEL, critical_value

POWER = 0.8  # the usual aim


@dataclass(frozen=True)
class Population:
    """Two bell curves in log2 mg/L, what changes each year, and how the years scatter."""

    wild_type: float
    sd: float
    resistant: float
    resistant_mic: float
    resistant_sd: float
    drift: float
    tail_drift: float
    odds_ratio: float
    scatter: float
    share_scatter: float

    def chances(self, random: np.random.Generator, year: int, edges: Floats, runs: int) -> Floats:
        """The chance of a result between each two edges [runs, results]."""
        shift, odds = random.standard_normal((2, runs, 1))
        log_odds = logit(self.resistant) + year * math.log(self.odds_ratio)
        share = expit(log_odds + self.share_scatter * odds)
        wild = ndtr((edges - self.wild_type - year * self.drift - self.scatter * shift) / self.sd)
        tail = ndtr((edges - self.resistant_mic - year * self.tail_drift) / self.resistant_sd)
        chance = np.maximum(np.diff((1 - share) * wild + share * tail), 0)
        return chance / chance.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class SurveillancePlan:
    population: Population
    panels: tuple[tuple[int, int], ...]  # one for each year
    cutoff: int
    isolates: int

    def simulate(self, random: np.random.Generator, size: int) -> Floats:
        """Which of three tests find a change [runs, tests]."""
        year, low, high = self._results
        chances = [
            self.population.chances(random, at, edges, size) for at, edges in enumerate(self._edges)
        ]
        counts = 1.0 * np.hstack([random.multinomial(self.isolates, each) for each in chances])
        found = [
            np.array([*self._p_values(counts)]) < LEVEL,
            _correlated(year, 1.0 * (low >= self.cutoff), counts),
            _correlated(year, np.where(np.isinf(high), low, high), counts),
        ]
        return np.column_stack(found) * 1.0

    @cached_property
    def _edges(self) -> list[Floats]:
        return [np.array([-np.inf, *range(low, high + 1), np.inf]) for low, high in self.panels]

    @cached_property
    def _results(self) -> tuple[Any, ...]:
        """The year and interval of every result that the panels can give."""
        parts = [(np.full(len(e) - 1, year), e[:-1], e[1:]) for year, e in enumerate(self._edges)]
        return tuple(map(np.concatenate, zip(*parts, strict=True)))

    def _p_values(self, runs: Floats) -> Iterator[float]:
        for some in batched(runs, MOST_COMPANIONS, strict=False):
            studies = list(map(self._study, some))
            fit_together(studies)
            yield from (study.p_value for study in studies)

    def _study(self, counts: Floats) -> TrendStudy:
        year, low, high = (each[counts > 0] for each in self._results)
        years = range(len(self.panels))
        timeline = Timeline.of_dates("year", np.array(years, float), list(map(str, years)))
        sample = TrendSample.of(Counts(low, high, counts[counts > 0]), timeline, year)
        return TrendStudy(sample, self.cutoff)


def isolates_for_power(power_at: Callable[[int], float], start: int, most: int) -> int | None:
    """The size at which the power reaches its aim, or None if even `most` falls short.

    Scatter between years puts a ceiling on the power, so no formula in the size holds. The size is
    doubled or halved until two sizes bracket the aim, and then interpolated in its logarithm.
    """
    low = high = start
    if power_at(start) < POWER and power_at(most) < POWER:
        return None
    while power_at(high) < POWER:
        low, high = high, min(2 * high, most)
    while power_at(low) >= POWER:
        if low == 1:
            return 1
        low, high = low // 2, low
    fraction = (POWER - power_at(low)) / (power_at(high) - power_at(low))
    return math.ceil(low * (high / low) ** fraction)


def _correlated(year: Floats, value: Floats, counts: Floats) -> Floats:
    """The test of a linear trend in the mean, which for a share is Cochran and Armitage's."""
    n = counts.sum(axis=1)
    time = year - year.max() / 2
    variance = counts @ value**2 / n - (counts @ value / n) ** 2
    spread = np.where(variance > 1e-12, variance * (counts @ time**2), 0)
    return ratio((counts @ (time * value)) ** 2, spread) > critical_value() ** 2
