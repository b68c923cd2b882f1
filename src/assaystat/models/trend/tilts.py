"""One part of the distribution, reduced to an estimate and a variance for each period.

    P(category j in period t) is proportional to base[j] exp(tilt[t] score[j])

With a score of 0 or 1 the tilt is the log odds of a share, and with the dilution as the score it is
the adjacent-category logit's. A period's likelihood is replaced by its normal approximation at a
penalised estimate, which exists for 0 of 50 as well as for an outbreak.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.models.multinomial import probabilities
from assaystat.models.trend.baseline_logit import BaselineLogit, fit_all
from assaystat.models.trend.logit_fit import LogitFit
from assaystat.models.trend.off_panel import BellCurve
from assaystat.models.trend.slope_tests import estimate_of
from assaystat.numerics.batched import Batched
from assaystat.numerics.chunks import chunks
from assaystat.numerics.inference import Estimate, Intervals, Test
from assaystat.numerics.tails import chi_squared_tail, critical_value

_MOST_STEPS = 25
_LONGEST_STEP, _SHORTENING = 2, 0.9  # in sds of the score; a limit that shrinks rules out a cycle
_CLOSE = 1e-3  # in a tilt; the working response makes one more step from there
_NO_PENALTY = 1e-3  # just enough to keep the tilt of 0 in 50 finite
_APART = 1e-4  # makes a chord between equal tilts the tangent
_LEAST_INFORMATION = 3  # about as many expected events; with fewer, chi-squared does not hold


def _lines(parts: Sequence[Tilts]) -> Iterator[LogitFit]:
    return (fits[0] for fits in fit_all([(each.logit, [each.slopes], None) for each in parts]))


@dataclass(frozen=True)
class Tilts:
    """`logit` holds the part's own results, and its first effect is time from 0 to 1."""

    logit: BaselineLogit
    score: Floats

    line = Batched(_lines)

    @cached_property
    def slopes(self) -> Floats:
        return np.eye(self.logit.effects.shape[1])[:, :, None] * self.score

    @cached_property
    def slope(self) -> Intervals:
        """Over the whole timeline, with no allowance for scatter."""
        if self.logit.sample.cluster is None:
            return self._plain_slope
        return _last(estimate_of(self.logit, self.line))

    def shares(self, tilt: Floats) -> Floats:
        """[tilts, categories], for the whole sample's mix of adjusting columns."""
        base, factors, mix = self._in_patterns, self._factors(tilt).T, self.logit.mix[1]
        sums = [mix / (factors[some] @ base.T) @ base for some in chunks(len(tilt), len(base))]
        return np.concatenate(sums) * factors

    def mean(self, tilt: Floats) -> Floats:
        """The mean score at each tilt."""
        return (self.shares(tilt.ravel()) @ self.score).reshape(tilt.shape)

    def shift_per_tilt(self, course: Floats, weights: Floats) -> tuple[float, float]:
        """Along a fitted course of tilts: that of the recorded mean, and that of the true one.

        The first is the chord. The tilts bend where a side runs off the panel, so the second is
        weighted as the course was.
        """
        order = course.argsort(kind="stable")
        tilt = course[order] + _APART * np.linspace(-1, 1, len(course))
        shares = self.shares(tilt)
        means = shares @ self.score
        chord = float((means[-1] - means[0]) / (tilt[-1] - tilt[0]))
        if not self.bell_curve:
            return chord, chord
        means -= self.bell_curve.depth(shares[:, 0])[0]
        centred = tilt - np.average(tilt, weights=weights[order])
        weighted = weights[order] * centred
        return chord, max(chord, float(weighted @ means / (weighted @ centred)))

    @property
    def line_shift_per_tilt(self) -> tuple[float, float]:
        """The same with no allowance for scatter."""
        return self.shift_per_tilt(self._base.parameters[-1] * self._time, self._line_information)

    @cached_property
    def bell_curve(self) -> BellCurve | None:
        return BellCurve.of(self.logit, self._base)

    @cached_property
    def score_variance(self) -> float:
        """Among the isolates of one period and pattern."""
        model, within = self.logit.model, self.logit.probabilities(self._base)
        informative = model.covers.sum(axis=1) < len(self.score)
        variance = within @ self.score**2 - (within @ self.score) ** 2
        return float(np.average(variance, weights=model.counts @ informative))

    @cached_property
    def approximation(self) -> tuple[Floats, Floats]:
        """Each period's working response and information."""
        slope, se = self._base.parameters[-1], self._plain_se
        middle = self._mean_time(self._line_information)
        # A steep line that rests on one period would put the others where they say nothing.
        centre = slope * (middle + (self._time - middle) / (1 + np.nan_to_num(se) ** 2))
        tilt = self._maximum(centre, max(1, self.score_variance))
        _, gradient, information = self.derivatives(tilt)
        return tilt + ratio(gradient, information), information

    @cached_property
    def own(self) -> Floats:
        """Each period's tilt from its results alone."""
        return self._maximum(self._base.parameters[-1] * self._time, _NO_PENALTY)

    @cached_property
    def confounding(self) -> float:
        """How many times adjusting columns and hidden categories raise the slope's variance."""
        information = self.slope_information(self._line_information)
        return float(np.maximum(self._plain_se**2 * information, 1))

    @cached_property
    def clustering(self) -> float:
        """The same for clusters, their few degrees of freedom included. NaN if it is unknown."""
        if self.logit.sample.cluster is None:
            return 1.0
        slope = (
            self.slope if self._base is self.line else _last(estimate_of(self.logit, self._base))
        )
        se = (slope.upper[0] - slope.estimate[0]) / critical_value()
        return float(np.maximum((se / self._plain_se) ** 2, 1))

    def slope_information(self, information: Floats) -> float:
        return float(information @ (self._time - self._mean_time(information)) ** 2)

    @cached_property
    def variation(self) -> Test:
        """Pearson's test of whether the periods differ at all."""
        chances = self.logit.probabilities(self.logit.unchanging)
        _, excess, information = self._derivatives(chances.T)
        judged = information >= _LEAST_INFORMATION
        # The sparse periods count together as one more.
        group = np.where(judged, judged.cumsum(), 0)
        excess, information = np.bincount(group, excess), np.bincount(group, information)
        used = information >= _LEAST_INFORMATION
        if (df := int(used.sum()) - 1) < 1:
            return Test()
        excess, information = excess[used], information[used]
        statistic = (excess**2 / information).sum() - excess.sum() ** 2 / information.sum()
        statistic = float(statistic / self.clustering)
        return Test(statistic, df, chi_squared_tail(statistic, df))

    def derivatives(self, tilt: Floats) -> Floats:
        """Each period's log-likelihood, gradient and information, as three rows."""
        factors = self._factors(tilt).take(self.logit.stratum_period, axis=1)
        return self._derivatives(self._in_strata * factors)

    def _derivatives(self, odds: Floats) -> Floats:
        """For odds [categories, strata], from the score's moments within each closed outcome."""
        counts = self.logit.model.closed[1]
        terms = (self._powers @ (odds + 1e-300)).reshape(3, *counts.shape)
        terms[1:] /= terms[0]
        terms[0] = np.log(terms[0])
        terms[2] = terms[1] ** 2 - terms[2]
        by_stratum = (terms * counts).sum(axis=1).ravel()
        totals = np.bincount(self._cells, by_stratum, 3 * len(self._time)).reshape(3, -1)
        totals[2] = np.maximum(totals[2], 0)
        return totals.astype(float, copy=False)

    def _mean_time(self, information: Floats) -> float:
        """The time about which a line turns."""
        return float(ratio(information, information.sum(keepdims=True)) @ self._time)

    def _maximum(self, centre: Floats, penalty: float) -> Floats:
        tilt, first = centre.copy(), _LONGEST_STEP / max(1, self.score_variance) ** 0.5
        for done in range(_MOST_STEPS):
            _, gradient, information = self.derivatives(tilt)
            step = (gradient - penalty * (tilt - centre)) / (information + penalty)
            longest = first * _SHORTENING**done
            tilt += step.clip(-longest, longest)
            if np.abs(step).max() < _CLOSE:
                break
        return tilt

    def _factors(self, tilt: Floats) -> Floats:
        """What each tilt multiplies the odds by [categories, tilts], the largest being 1."""
        exponent = self.score[:, None] * tilt
        return np.exp(exponent - exponent.max(axis=0))

    @cached_property
    def _base(self) -> LogitFit:
        """The line, unless periods that do not overlap make it infinitely steep."""
        if np.isfinite(self._plain_slope.estimate[0]):
            return self.line
        return self.logit.at(self.slopes, np.append(self.logit.unchanging.parameters, 0))

    @cached_property
    def _plain_slope(self) -> Intervals:
        return _last(Estimate.at(self.line.parameters, self.line.information))

    @cached_property
    def _plain_se(self) -> float:
        if self._base is self.line:
            return float(self._plain_slope.se[0])
        return float(_last(Estimate.at(self._base.parameters, self._base.information)).se[0])

    @cached_property
    def _line_information(self) -> Floats:
        return self.derivatives(self._base.parameters[-1] * self._time)[2]

    @cached_property
    def _in_patterns(self) -> Floats:
        return probabilities(self.logit.mix[0], self._base.coefficients[:-1]) + 1e-300

    @cached_property
    def _in_strata(self) -> Floats:
        features = self.logit.model.features[:, :-1]
        return probabilities(features, self._base.coefficients[:-1]).T.copy()

    @cached_property
    def _cells(self) -> Integers:
        """Of each stratum's three terms, among the periods' totals."""
        return (np.arange(3)[:, None] * len(self._time) + self.logit.stratum_period).ravel()

    @cached_property
    def _time(self) -> Floats:
        return self.logit.effects[self.logit.sample.timeline.shown, 0]

    @cached_property
    def _powers(self) -> Floats:
        """Sums the score's powers 0 to 2 within each closed outcome."""
        powers = self.score ** np.arange(3)[:, None, None]
        return (powers * self.logit.model.closed[0]).reshape(-1, len(self.score))


def _last(estimate: Estimate) -> Intervals:
    return estimate.combine(np.eye(len(estimate.parameters))[-1:])
