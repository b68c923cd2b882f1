"""One part's course through the periods, allowing for their scatter: a line, or one step."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.models.trend.scatter import ScatteredSeries, ScatterFit
from assaystat.models.trend.scatter_prior import SHARE
from assaystat.models.trend.tilts import Tilts
from assaystat.numerics.chunks import IN_CACHE, chunks
from assaystat.numerics.normal_mixture import NormalMixture
from assaystat.numerics.tails import LEVEL, chi_squared_tail, critical_value

_USUAL_VARIANCE = 0.55  # of a wild type's dilutions: an sd of 0.7, and rounding
_LEAST_SCALE = 0.5  # a side that is nearly all in one dilution scatters like a share
_WEIGHT_OF_STEPS = 0.1  # their part of the level; the line has the rest
# The Bayes factor at which a step replaces the line. At 3, scatter makes one drift in 14 a step.
_CLEARLY_LIKELIER = math.log(10)
_WEIGHT_OF_LATEST = 0.5  # in the level for unusual periods; the earlier ones share the rest
_NO_INFORMATION = 1e-6  # a standard error of 1,000 in log odds
_RECENT = 3  # periods whose median size the next one is taken to have
# The next period's true share is put on a grid, which leaves out little beside the range's tails.
_GRID_POINTS, _OFF_GRID = 100, LEVEL / 50
# Newton's steps for the course's offset. It starts near zero, and a sparse part could overshoot.
_OFFSET_STEPS, _LONGEST_STEP = 3, 0.5


@dataclass(frozen=True)
class UnusualPeriod:
    """A share, or a side's mean dilution, against what the other periods predict."""

    period: int
    observed: float
    expected: float
    p_value: float  # allows for the number of periods and parts


@dataclass(frozen=True)
class NextPeriod:
    """The 95% range of the share, or of a side's mean dilution, among `n` further isolates."""

    expected: float
    lower: float
    upper: float
    n: int


def series_of(tilts: Tilts, kind: str, prior: Floats) -> tuple[Integers, ScatteredSeries] | None:
    """The periods that hold information, and their series. None if no slope can be told."""
    values, information = tilts.approximation
    periods = np.flatnonzero(information > _NO_INFORMATION)
    inflation, scale = tilts.confounding * tilts.clustering, _scale(tilts, kind)
    if len(periods) < 2 or math.isnan(inflation):
        return None
    time = tilts.logit.sample.timeline.values[periods]
    variances = inflation * scale**2 / information[periods]
    return periods, ScatteredSeries(time, scale * values[periods], variances, prior)


def _scale(tilts: Tilts, kind: str) -> float:
    """The factor that makes a side's tilts scatter alike, whatever its width and unit."""
    width = tilts.score_variance / _USUAL_VARIANCE
    return 1.0 if kind == SHARE else math.sqrt(width) if width > 1 else max(width, _LEAST_SCALE)


@dataclass(frozen=True)
class PartCourse:
    tilts: Tilts
    kind: str
    origin: float
    periods: Integers
    series: ScatteredSeries
    weight: float  # this part's share of the level

    @cached_property
    def p_value(self) -> float:
        return min(
            1.0, float(self.series.line.slope.two_sided()) / self._line_weight, self._step[1]
        )

    @property
    def step_at(self) -> int | None:
        """The first period after the step, if the change is one."""
        stepped = self._fit is not self.series.line
        return int(self.periods[self._fit.shape.argmax()]) if stepped else None

    @cached_property
    def change(self) -> Floats:
        """From the first period to the last, with limits at this part's share of the level."""
        fit = self._fit
        stepped = self.step_at is not None
        limits = fit.slope.limits(LEVEL * self._step_weight) if stepped else self._line_limits
        change = limits * fit.shape[-1] / self._scale
        return change * self.shift_per_tilt[1]

    @cached_property
    def shift_per_tilt(self) -> tuple[float, float]:
        """Of a side's recorded mean and of its true one. A share's change is its tilt."""
        if self.kind == SHARE:
            return 1.0, 1.0
        fit = self._fit
        weights = 1 / (self.series.variances + fit.scatter_variances)
        return self.tilts.shift_per_tilt(self._tilt(fit.mean_at(fit.shape)), weights)

    @cached_property
    def band(self) -> Floats:
        """The fitted value in every period of the timeline, and its 95% limits, as three rows."""
        shapes, place = np.unique(self._shape(self._fit, self._times), return_inverse=True)
        return self._shown(self._fit.at(shapes).limits(LEVEL))[:, place]

    def fitted(self, periods: Integers) -> Floats:
        """The band's first row in just these periods."""
        shapes, place = np.unique(self._shape(self._fit, self._times[periods]), return_inverse=True)
        return self._shown(self._fit.at(shapes).quantiles(0.5)[0])[place]

    @cached_property
    def unusual(self) -> list[UnusualPeriod]:
        if not self.can_judge:
            return []
        surprising = np.flatnonzero(self._predictions[1] < LEVEL * self._suspects_weights)
        return [each for each in map(self._judged, surprising.tolist()) if each.p_value < LEVEL]

    @cached_property
    def latest(self) -> UnusualPeriod | None:
        """The last period that shows this part against the earlier ones, unusual or not."""
        return self._judged(-1) if self.can_judge else None

    @property
    def can_judge(self) -> bool:
        """Of two periods, neither is the odd one out."""
        return len(self.periods) > 2

    @cached_property
    def next_period(self) -> NextPeriod:
        fit, recent = self._claimed, self.periods[-_RECENT:]
        shape = float(self._shape(fit, self._times[-1:] + np.diff(self._times).min())[0])
        n = max(1, round(np.median(self.tilts.logit.sample.per_period()[recent])))
        if self.kind != SHARE:
            variance = float(np.median(self.series.variances[-_RECENT:]))
            expected, lower, upper = self._shown(fit.new_period(shape, variance).limits(LEVEL))
            return NextPeriod(expected, lower, upper, n)
        true = fit.new_period(shape)
        middle, lowest, highest = true.limits(_OFF_GRID)
        edges = np.linspace(lowest, highest, _GRID_POINTS)
        main, between = true.enough_for(LEVEL / 2), (edges[1:] + edges[:-1]) / 2
        below = [main.below(between[at]) for at in chunks(len(between), len(main.means), IN_CACHE)]
        chances = np.diff(np.concatenate([[0], *below, [1]]))
        # On the arcsine scale a count's variance does not depend on the share.
        angles = np.arcsin(np.sqrt(np.clip(self._shown(edges), 0, 1)))
        variances = np.full(len(edges), self.tilts.clustering / (4 * n))
        limits = NormalMixture(chances, angles, variances).quantiles(LEVEL / 2, 1 - LEVEL / 2)
        fewest, most = n * np.sin(np.clip(limits, 0, np.pi / 2)) ** 2
        return NextPeriod(
            float(self._shown(middle)), math.floor(fewest) / n, math.ceil(most) / n, n
        )

    @cached_property
    def tempering(self) -> Floats:
        """A weight for each period's likelihood that gives the slope this part's uncertainty."""
        information, own = self.tilts.approximation[1], self._line_shares
        weights = np.full(len(information), own.min())
        weights[self.periods] = own
        _, lower, upper = self._line_limits
        se = (upper - lower) / 2 / critical_value() * np.ptp(self._times) / self._scale
        plain = self.tilts.confounding / self.tilts.slope_information(weights * information)
        return np.minimum(weights * plain / se**2, 1)

    @cached_property
    def _line_limits(self) -> Floats:
        return self.series.line.slope.limits(LEVEL * self._line_weight)

    @cached_property
    def _predictions(self) -> tuple[Floats, Floats]:
        """For each suspect, the value that the others predict, and the p-value of its own."""
        predicted, series = self._claimed.from_the_others(), self.series
        return predicted.mean, predicted.two_sided(series.values[series.suspects])

    @property
    def _suspects_weights(self) -> Floats:
        earlier = len(self.periods) - 1
        latest = self.series.suspects == earlier
        return self.weight * np.where(latest, _WEIGHT_OF_LATEST, (1 - _WEIGHT_OF_LATEST) / earlier)

    def _judged(self, suspect: int) -> UnusualPeriod:
        period = int(self.periods[self.series.suspects[suspect]])
        predicted, p_value = (each[suspect] for each in self._predictions)
        expected = self._tilt(predicted)
        # The normal approximation overrates a few rare isolates, and the likelihood ratio does not.
        there = self.tilts.derivatives(np.full(len(self._times), expected))[0, period]
        deviance = 2 * (self._best_loglik[period] - there) / self.tilts.clustering
        p_value = max(p_value, chi_squared_tail(deviance, 1)) / self._suspects_weights[suspect]
        values = self.tilts.mean(np.array([self.tilts.own[period], expected])) + self.origin
        return UnusualPeriod(period, values[0], values[1], min(1.0, float(p_value)))

    @cached_property
    def _best_loglik(self) -> Floats:
        return self.tilts.derivatives(self.tilts.own)[0]

    @cached_property
    def _step(self) -> tuple[ScatterFit, float]:
        """A step and its p-value, which is 1 unless a step is clearly likelier than a line."""
        if len(self.series.step_starts):
            shape, log_factor = self.series.likeliest_step()
            if log_factor > _CLEARLY_LIKELIER:
                step = self.series.under(shape)
                return step, float(step.slope.two_sided()) / self._step_weight
        return self.series.line, 1.0

    @property
    def _fit(self) -> ScatterFit:
        return self._step[0] if self._step[1] < LEVEL else self.series.line

    @property
    def _claimed(self) -> ScatterFit:
        """What periods are judged against: no change, unless one was found."""
        return self._fit if self.p_value < LEVEL else self.series.level

    @property
    def _line_weight(self) -> float:
        return self.weight * (1 - _WEIGHT_OF_STEPS * bool(len(self.series.step_starts)))

    @property
    def _step_weight(self) -> float:
        return self.weight * _WEIGHT_OF_STEPS / len(self.series.step_starts)

    @cached_property
    def _scale(self) -> float:
        return _scale(self.tilts, self.kind)

    @property
    def _times(self) -> Floats:
        return self.tilts.logit.sample.timeline.values

    def _shape(self, fit: ScatterFit, times: Floats) -> Floats:
        if fit is self.series.line:
            return times - self.series.time[0]
        return fit.shape[-1] * (times >= self.series.time[fit.shape.argmax()])

    def _tilt(self, values: Floats) -> Floats:
        return values / self._scale + self._offset

    def _shown(self, values: Floats) -> Floats:
        """As a share, or as a mean dilution."""
        return self.tilts.mean(np.asarray(self._tilt(values))) + self.origin

    @cached_property
    def _offset(self) -> float:
        """Makes the course match the weighted counts: periods with a rare event weigh too much."""
        weights = self._line_shares if self.step_at is None else self._sampling_shares(self._fit)
        course, offset = self._course(self._fit), 0.0
        for _ in range(_OFFSET_STEPS):
            _, gradient, information = self.tilts.derivatives(course + offset)
            step = ratio(weights @ gradient[self.periods], weights @ information[self.periods])
            offset += min(max(float(step), -_LONGEST_STEP), _LONGEST_STEP)
        return offset

    def _course(self, fit: ScatterFit) -> Floats:
        return fit.mean_at(self._shape(fit, self._times)) / self._scale

    @cached_property
    def _line_shares(self) -> Floats:
        return self._sampling_shares(self.series.line)

    def _sampling_shares(self, fit: ScatterFit) -> Floats:
        """The part of each period's variance that sampling makes up."""
        # Between the information at the course and at the period's own value, a period's score is
        # nearly its distance from the course, on either side.
        on_course, own = self.tilts.derivatives(self._course(fit))[2], self.tilts.approximation[1]
        variances = (
            self.series.variances * np.sqrt(own / np.maximum(on_course, 1e-12))[self.periods]
        )
        return variances / (variances + fit.scatter_variances)
