"""The cases' times in hours, known exactly or to an interval, and which are too far from the rest.

Incubation times are taken as lognormal. The cases of an interval are shared among its points t by

    weight(t) ~ exp(-(log t - mu)^2 / 2 sigma^2) / t

and mu and sigma are refitted to all the log times, until they settle (the EM algorithm).

robust sd = 1.4826 x median |log hours - median log hours|
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats

_SD_PER_MAD = 1.4826  # of a normal distribution
OUTLIER_SDS = 3.5
# Rounded times can have no spread at all, so an outlier must also be this many times longer or
# shorter than the median. Short ones move a mean less than long ones.
LONGER, SHORTER = 4, 10
# A wrong month or year moves an onset by over three weeks, and by many typical distances.
_STRAY_HOURS, _STRAY_DISTANCES = 3 * 168, 20
_POINTS = (np.arange(96) + 0.5) / 96  # every quarter of an hour in a day
# The sd of log incubation between patients. Read as 95% ranges, the CDC's 1 to 6 hours and 6 to 24
# hours for the two forms of Bacillus cereus give 0.46 and 0.35.
BETWEEN_PATIENTS = 0.4
# Two days' counts cannot fix both mu and sigma. So sigma leans to that, weighed as two cases.
_USUAL_CASES = 2
_SETTLED, _MOST_ROUNDS = 1e-5, 300


@dataclass(frozen=True)
class CaseTimes:
    """`count` people, or shares of a person, at each of the `hours`. Those are NaN if unknown."""

    hours: Floats
    count: Floats

    @cached_property
    def known(self) -> Flags:
        return ~np.isnan(self.hours)

    @cached_property
    def number(self) -> int:
        return round(self.count[self.known].sum())

    @property
    def mean(self) -> float:
        return float(np.average(self.hours[self.known], weights=self.count[self.known]))

    @property
    def sd(self) -> float:
        return float(np.sqrt(CaseTimes((self.hours - self.mean) ** 2, self.count).mean))

    def quantile(self, share: float) -> float:
        hours, count = self.hours[self.known], self.count[self.known]
        if (count % 1).any():
            return float(np.quantile(hours, share, weights=count, method="inverted_cdf"))
        return float(np.quantile(np.repeat(hours, count.astype(np.intp)), share))

    def without(self, left_out: Flags) -> CaseTimes:
        return CaseTimes(np.where(left_out, np.nan, self.hours), self.count)

    def median_and_mad(self) -> tuple[float, float]:
        median = self.quantile(0.5)
        return median, CaseTimes(np.abs(self.hours - median), self.count).quantile(0.5)


@dataclass(frozen=True)
class CaseIntervals:
    """`count` people between each `low` and `high`: equal for an exact time, NaN for none."""

    low: Floats
    high: Floats
    count: Floats

    @cached_property
    def middle(self) -> CaseTimes:
        return CaseTimes((self.low + self.high) / 2, self.count)

    @property
    def number(self) -> int:
        return self.middle.number

    @property
    def inexact(self) -> Flags:
        return self.high > self.low

    @property
    def number_inexact(self) -> int:
        return int(self.count @ self.inexact)

    @property
    def span(self) -> tuple[float, float]:
        return float(np.nanmin(self.low)), float(np.nanmax(self.high))

    def without(self, left_out: Flags) -> CaseIntervals:
        low, high = np.where(left_out, np.nan, [self.low, self.high])
        return CaseIntervals(low, high, self.count)

    def distinct_intervals(self) -> CaseIntervals:
        """The inexact times, each once."""
        ends, which = np.unique((self.low + 1j * self.high)[self.inexact], return_inverse=True)
        return CaseIntervals(ends.real, ends.imag, np.bincount(which, self.count[self.inexact]))

    @cached_property
    def estimated(self) -> CaseTimes:
        """Incubation times, with each interval's cases spread over it by the fitted lognormal."""
        exact, rough = self.middle.without(self.inexact), self.distinct_intervals()
        if not rough.number:
            return exact
        hours, count = exact.hours[exact.known], exact.count[exact.known]
        points = rough.low[:, None] + (rough.high - rough.low)[:, None] * _POINTS
        logs = np.log(points)
        exact_sum, exact_squares = count @ np.log(hours), count @ np.log(hours) ** 2
        mu, variance, shares = 0.0, np.inf, points
        for _ in range(_MOST_ROUNDS):
            log_density = -((logs - mu) ** 2) / (2 * variance) - logs
            shares = np.exp(log_density - log_density.max(axis=1, keepdims=True))
            shares *= (rough.count / shares.sum(axis=1))[:, None]
            before = mu, variance
            mu = (exact_sum + np.vdot(shares, logs)) / self.number
            squares = exact_squares + np.vdot(shares, logs**2) - self.number * mu**2
            squares += _USUAL_CASES * BETWEEN_PATIENTS**2
            variance = squares / (self.number - 1 + _USUAL_CASES)
            if abs(mu - before[0]) + abs(variance - before[1]) < _SETTLED:
                break
        return CaseTimes(np.append(hours, points), np.append(count, shares))

    def outliers(self) -> Flags:
        """Incubation times that are impossible, or wholly far from the rest on the log scale."""
        impossible = self.high <= 0
        possible = self.without(impossible)
        if possible.number < 3:
            return impossible
        times = possible.estimated
        centre, typical = CaseTimes(np.log(times.hours), times.count).median_and_mad()
        distance = np.log(np.clip(np.exp(centre), possible.low, possible.high)) - centre
        reach = OUTLIER_SDS * _SD_PER_MAD * typical
        longest, shortest = (max(reach, np.log(factor)) for factor in (LONGER, SHORTER))
        return np.asarray(impossible | (distance > longest) | (distance < -shortest))

    def strays(self) -> Flags:
        """Onsets far from the rest."""
        if not self.number:
            return np.zeros(len(self.low), dtype=bool)
        median, typical = self.middle.median_and_mad()
        return np.abs(self.middle.hours - median) > max(_STRAY_HOURS, _STRAY_DISTANCES * typical)

    def spread_evenly(self, edges: Floats) -> Floats:
        """The people with inexact times between each two edges, by the share of their interval."""
        rough = self.distinct_intervals()
        passed = np.clip((edges[:, None] - rough.low) / (rough.high - rough.low), 0, 1)
        return np.diff(passed @ rough.count)
