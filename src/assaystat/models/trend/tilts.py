"""One part of the distribution, reduced to an estimate and a variance for each period.

    P(category j in period t) is proportional to base[j] exp(tilt[t] score[j])

With a score of 0 or 1 the tilt is the log odds of a share, and with the dilution as the score it is
the adjacent-category logit's. A period's likelihood is replaced by its normal approximation at a
penalised estimate, which exists for 0 of 50 as well as for an outbreak.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats, ratio, sum_by
from assaystat.models.multinomial import probabilities
from assaystat.models.trend.baseline_logit import BaselineLogit, LogitFit
from assaystat.models.trend.slope_tests import estimate_of
from assaystat.numerics.inference import Estimate, Intervals, Test
from assaystat.numerics.tails import chi_squared_tail, critical_value

_MOST_STEPS = 25
_CLOSE = 1e-3
_NO_PENALTY = 1e-3
_LEAST_INFORMATION = 3  # about as many expected events; with fewer, chi-squared does not hold


@dataclass(frozen=True)
class Tilts:
    """`logit` holds the part's own results, and its first effect is time from 0 to 1."""

    logit: BaselineLogit
    score: Floats

    @cached_property
    def slopes(self) -> Floats:
        return np.eye(self.logit.effects.shape[1])[:, :, None] * self.score

    @cached_property
    def line(self) -> LogitFit:
        return self.logit.fit([self.slopes])[0]

    @cached_property
    def slope(self) -> Intervals:
        """Over the whole timeline, with no allowance for scatter."""
        return _last(estimate_of(self.logit, self.line))

    def mean(self, tilt: Floats) -> Floats:
        """The mean score at each tilt, for the whole sample's mix of adjusting columns."""
        sample = self.logit.sample
        mix = np.bincount(sample.pattern, sample.count, len(sample.patterns))
        base = probabilities(sample.patterns[mix > 0], self._intercepts)
        return self._tilted(base, tilt[..., None]) @ self.score @ mix[mix > 0] / mix.sum()

    @cached_property
    def score_variance(self) -> float:
        """Among the isolates of one period and pattern."""
        model, within = self.logit.model, self.logit.probabilities(self._base)
        telling = model.covers.sum(axis=1) < len(self.score)
        variance = within @ self.score**2 - (within @ self.score) ** 2
        return float(np.average(variance, weights=model.counts @ telling))

    @cached_property
    def approximation(self) -> tuple[Floats, Floats]:
        """Each period's working response and information."""
        slope, se = self._base.parameters[-1], self._plain_se
        information = self.derivatives(slope * self._time)[2]
        pivot = self._pivot(information)
        # A steep line that rests on one period would put the others where they say nothing.
        centre = slope * (pivot + (self._time - pivot) / (1 + np.nan_to_num(se) ** 2))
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
        information = self.derivatives(self._base.parameters[-1] * self._time)[2]
        return float(np.maximum(self._plain_se**2 * self.slope_information(information), 1))

    @cached_property
    def clustering(self) -> float:
        """The same for clusters, their few degrees of freedom included. NaN if it is unknown."""
        if self.logit.sample.cluster is None:
            return 1.0
        slope = _last(estimate_of(self.logit, self._base))
        se = (slope.upper[0] - slope.estimate[0]) / critical_value()
        return float(np.maximum((se / self._plain_se) ** 2, 1))

    def slope_information(self, information: Floats) -> float:
        return float(information @ (self._time - self._pivot(information)) ** 2)

    def variation(self) -> Test:
        """Pearson's test of whether the periods differ at all."""
        _, excess, information = self._derivatives(self.logit.probabilities(self.logit.unchanging))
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
        return self._derivatives(self._tilted(self._strata, tilt[self.logit.stratum_period]))

    def _derivatives(self, chances: Floats) -> Floats:
        logit, powers = self.logit, self._powers
        # The score's moments: in each stratum, and within each of its results.
        _, mean, square = (chances * powers).sum(axis=2, keepdims=True)
        covered, *own = chances * powers @ logit.model.covers.T
        covered = np.maximum(covered, 1e-300)
        own_mean, own_square = own / covered
        terms = [np.log(covered), own_mean - mean, square - mean**2 - own_square + own_mean**2]
        by_stratum = (logit.model.counts * np.array(terms)).sum(axis=2).T
        totals = sum_by(logit.stratum_period, by_stratum, logit.sample.periods).T
        totals[2] = np.maximum(totals[2], 0)
        return totals

    def _pivot(self, information: Floats) -> float:
        """The time about which a line turns."""
        return float(ratio(information, information.sum(keepdims=True)) @ self._time)

    def _maximum(self, centre: Floats, penalty: float) -> Floats:
        tilt = centre.copy()
        for done in range(_MOST_STEPS):
            _, gradient, information = self.derivatives(tilt)
            step = (gradient - penalty * (tilt - centre)) / (information + penalty)
            longest = 0.9**done / np.sqrt(max(1, self.score_variance)) * 2  # so it cannot cycle
            tilt += np.clip(step, -longest, longest)
            if np.abs(step).max() < _CLOSE:
                break
        return tilt

    def _tilted(self, base: Floats, tilt: Floats) -> Floats:
        exponent = tilt[..., None] * self.score
        odds = base * np.exp(exponent - exponent.max(axis=-1, keepdims=True)) + 1e-300
        return odds / odds.sum(axis=-1, keepdims=True)

    @cached_property
    def _base(self) -> LogitFit:
        """The line, unless periods that do not overlap make it infinitely steep."""
        return self.line if np.isfinite(self.slope.estimate[0]) else self._without_slope

    @cached_property
    def _without_slope(self) -> LogitFit:
        basis, parameters = self.line.basis, np.append(self.logit.unchanging.parameters, 0)
        loglik, _, information = self.logit.model.derivatives(basis[None], parameters[None])
        return LogitFit(basis, parameters, float(loglik[0]), information[0], True)

    @cached_property
    def _plain_se(self) -> float:
        return float(_last(Estimate.at(self._base.parameters, self._base.information)).se[0])

    @cached_property
    def _intercepts(self) -> Floats:
        return self._base.coefficients(len(self.score))[:-1]

    @cached_property
    def _strata(self) -> Floats:
        return probabilities(self.logit.model.features[:, :-1], self._intercepts)

    @cached_property
    def _time(self) -> Floats:
        return self.logit.effects[self.logit.sample.timeline.shown, 0]

    @cached_property
    def _powers(self) -> Floats:
        return (self.score ** np.arange(3)[:, None])[:, None]


def _last(estimate: Estimate) -> Intervals:
    return estimate.combine(np.eye(len(estimate.parameters))[-1:])
