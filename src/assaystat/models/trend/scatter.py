"""A regression on time whose periods scatter, and of which one or two may be unusual.

    value[t] ~ Normal(a + b shape[t], variance[t] + sd^2 + unusual[t] (1.5^2 + (2 sd)^2))

The shape is a line, a step or nothing. With flat priors `a` and `b` integrate in closed form, the
sd is summed over a grid and the unusual periods are enumerated, so every posterior is a mixture of
normals. Values are log odds, or on a scale on which they scatter alike.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.trend.scatter_prior import SDS
from assaystat.numerics.normal_mixture import NormalMixture

# An outbreak is not normal: it multiplies the odds by about e^1.5, and more where periods differ
# anyway. Set with the priors of the sd.
UNUSUAL_CHANCE = 0.01
UNUSUAL_VARIANCE = 1.5**2 + (2 * SDS) ** 2
_MOST_SUSPECTS = 10  # only the periods furthest out may be unusual, which bounds the cost
_SHORTEST_RUN = 2  # periods on each side of a step; a single one is an unusual period


@dataclass(frozen=True)
class ScatteredSeries:
    """One value for each period. A component is one sd with one set of unusual periods."""

    time: Floats
    values: Floats
    variances: Floats
    prior: Floats  # of each of SDS

    @cached_property
    def suspects(self) -> Integers:
        """The periods that may be unusual. The latest is always one."""
        spread = np.sqrt(self.variances + self.prior @ SDS**2)
        line = np.polyfit(self.time - self.time[0], self.values, 1, w=1 / spread)
        distance = np.abs(self.values - np.polyval(line, self.time - self.time[0])) / spread
        distance[-1] = np.inf
        return np.sort(np.argsort(-distance)[:_MOST_SUSPECTS])

    @cached_property
    def unusual(self) -> Floats:
        """1 where a period is unusual [sets, periods]."""
        sets = _up_to_two(len(self.suspects))
        flags = np.zeros((len(sets), len(self.values)))
        flags[:, self.suspects] = sets
        return flags

    @cached_property
    def precisions(self) -> Floats:
        """[components, periods], with the sets varying fastest."""
        scatter = SDS[:, None, None] ** 2 + UNUSUAL_VARIANCE[:, None, None] * self.unusual
        return 1 / (self.variances + scatter).reshape(-1, len(self.values))

    @cached_property
    def line(self) -> ScatterFit:
        return self._fit(self.time[None])[0]

    @cached_property
    def level(self) -> ScatterFit:
        none = np.zeros(len(self.precisions))
        return ScatterFit(self, 0 * self.time, none, none, none, self._about_level[2])

    @property
    def step_starts(self) -> Integers:
        return np.arange(_SHORTEST_RUN, len(self.values) - _SHORTEST_RUN + 1)

    def likeliest_step(self) -> tuple[ScatterFit, float]:
        """The best step, and the log Bayes factor of a step at any period against the line."""
        steps = self._fit(1.0 * (np.arange(len(self.values)) >= self.step_starts[:, None]))
        evidence = np.array([step.log_evidence for step in steps])
        anywhere = np.logaddexp.reduce(evidence) - np.log(len(steps))
        return steps[evidence.argmax()], float(anywhere - self.line.log_evidence)

    @cached_property
    def _about_level(self) -> tuple[Floats, Floats, Floats]:
        """Each component's total precision, mean, and log-likelihood with the sets' prior."""
        precisions, total = self.precisions, self.precisions.sum(axis=1)
        mean = precisions @ self.values / total
        misfit = (precisions * (self.values - mean[:, None]) ** 2).sum(axis=1)
        odds = self.unusual.sum(axis=1) * np.log(UNUSUAL_CHANCE / (1 - UNUSUAL_CHANCE))
        loglik = (np.log(precisions).sum(axis=1) - np.log(total) - misfit) / 2
        return total, mean, loglik + np.tile(odds, len(SDS))

    def _fit(self, shapes: Floats) -> list[ScatterFit]:
        total, mean, loglik = self._about_level
        shapes = shapes - shapes[:, :1]
        centre = shapes @ self.precisions.T / total
        spread = shapes**2 @ self.precisions.T - total * centre**2
        slope = (shapes * self.values @ self.precisions.T - total * centre * mean) / spread
        # The flat prior is on the slope of the standardised shape, so that shapes compare.
        loglik = loglik + (slope**2 * spread - np.log(spread / shapes.var(axis=1)[:, None])) / 2
        fits = zip(shapes, centre, slope, 1 / spread, loglik, strict=True)
        return [ScatterFit(self, *each) for each in fits]


@dataclass(frozen=True)
class ScatterFit:
    """The posterior under one shape. All but `shape` have a value for each component."""

    series: ScatteredSeries
    shape: Floats  # 0 in the first period
    centre: Floats
    slopes: Floats
    slope_variances: Floats
    loglik: Floats

    @cached_property
    def log_evidence(self) -> float:
        top = self._log_weights.max()
        return float(top + np.log(np.exp(self._log_weights - top).sum()))

    @cached_property
    def weights(self) -> Floats:
        return _normalised(self._log_weights)

    @property
    def slope(self) -> NormalMixture:
        return NormalMixture(self.weights, self.slopes, self.slope_variances)

    @property
    def sd_likelihood(self) -> Floats:
        """Of each of SDS, up to a factor."""
        return _normalised(self.loglik).reshape(len(SDS), -1).sum(axis=1)

    @property
    def scatter_variances(self) -> Floats:
        """What scatter adds to each period's variance, as the fit weighs that period."""
        return 1 / (self.weights @ self.series.precisions) - self.series.variances

    def at(self, shape: Floats | float) -> NormalMixture:
        """The course itself, where the shape has these values."""
        total, mean, _ = self.series._about_level
        offset = np.asarray(shape)[..., None] - self.centre
        variances = 1 / total + offset**2 * self.slope_variances
        return NormalMixture(self.weights, mean + offset * self.slopes, variances)

    def new_period(self, shape: float, variance: float = 0.0) -> NormalMixture:
        """The value of a further period, which may be unusual too."""
        course, sets = self.at(shape), len(self.series.unusual)
        usual = course.variances + variance + SDS.repeat(sets) ** 2
        return NormalMixture(
            np.outer([1 - UNUSUAL_CHANCE, UNUSUAL_CHANCE], self.weights).ravel(),
            np.tile(course.means, 2),
            np.append(usual, usual + UNUSUAL_VARIANCE.repeat(sets)),
        )

    def from_the_others(self, period: int) -> NormalMixture:
        """What the other periods predict for this one, if it is not unusual."""
        series, course = self.series, self.at(self.shape[period])
        usual = np.tile(series.unusual[:, period] == 0, len(SDS))
        precision = series.precisions[usual, period]
        unexplained = np.maximum(1 - precision * course.variances[usual], 1e-12)
        residual = (series.values[period] - course.means[usual]) / unexplained
        variances = 1 / (precision * unexplained)
        # Dividing by the period's own predictive density takes it out of the posterior.
        log_weights = self._log_weights[usual] + (np.log(variances) + residual**2 / variances) / 2
        return NormalMixture(_normalised(log_weights), series.values[period] - residual, variances)

    @cached_property
    def _log_weights(self) -> Floats:
        return self.loglik + np.log(self.series.prior).repeat(len(self.series.unusual))


def _normalised(log_weights: Floats) -> Floats:
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()


@lru_cache
def _up_to_two(size: int) -> Floats:
    sets = [*combinations(range(size), count) for count in range(3)]
    return np.array([[float(member in chosen) for member in range(size)] for chosen in sets])
