"""A regression on time whose periods scatter, and of which one or two may be unusual.

    value[t] ~ Normal(a + b shape[t], variance[t] + sd^2 + unusual[t] (1.5^2 + (2 sd)^2))

The shape is a line, a step or nothing. With flat priors `a` and `b` integrate in closed form, the
sd is summed over a grid and the unusual periods are enumerated, so every posterior is a mixture of
normals. Values are log odds, or on a scale on which they scatter alike.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.trend.scatter_prior import SDS
from assaystat.numerics.chunks import IN_CACHE, chunks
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
        if len(self.values) <= _MOST_SUSPECTS:
            return np.arange(len(self.values))
        spread = np.sqrt(self.variances + self.prior @ SDS**2)
        line = np.polyfit(self.time - self.time[0], self.values, 1, w=1 / spread)
        distance = np.abs(self.values - np.polyval(line, self.time - self.time[0])) / spread
        distance[-1] = np.inf
        return np.sort(np.argsort(-distance)[:_MOST_SUSPECTS])

    @cached_property
    def unusual(self) -> Floats:
        """1 where a suspect is unusual [sets, suspects]. In components, the sets vary fastest."""
        return _up_to_two(len(self.suspects))

    @cached_property
    def precisions(self) -> tuple[Floats, Floats]:
        """Of a usual period [sds, periods], and what being unusual adds to it [sds, suspects]."""
        usual = self.variances + SDS[:, None] ** 2
        suspected = usual[:, self.suspects]
        return 1 / usual, 1 / (suspected + UNUSUAL_VARIANCE[:, None]) - 1 / suspected

    @cached_property
    def line(self) -> ScatterFit:
        return self.under(self.time - self.time[0])

    def under(self, shape: Floats) -> ScatterFit:
        centre, slopes, variances, loglik = (each[0] for each in self._fit(shape[None]))
        return ScatterFit(self, shape, centre, slopes, variances, loglik)

    @cached_property
    def level(self) -> ScatterFit:
        loglik = self.about_level[2]
        none = np.zeros(len(loglik))
        return ScatterFit(self, 0 * self.time, none, none, none, loglik)

    @property
    def step_starts(self) -> Integers:
        return np.arange(_SHORTEST_RUN, len(self.values) - _SHORTEST_RUN + 1)

    def likeliest_step(self) -> tuple[Floats, float]:
        """The best step's shape, and the log Bayes factor of any step against the line."""
        shapes = 1.0 * (np.arange(len(self.values)) >= self.step_starts[:, None])
        some = chunks(len(shapes), len(self.log_prior), IN_CACHE)
        logliks = (self._fit(shapes[each])[3] for each in some)
        evidence = np.concatenate([_log_total(each + self.log_prior) for each in logliks])
        anywhere = _log_total(evidence) - math.log(len(shapes))
        return shapes[evidence.argmax()], float(anywhere - _log_total(self.line.log_weights))

    @cached_property
    def log_prior(self) -> Floats:
        return np.log(self.prior).repeat(len(self.unusual))

    @cached_property
    def about_level(self) -> tuple[Floats, Floats, Floats]:
        """Each component's total precision, mean, and log-likelihood with the sets' prior."""
        (usual, added), centred = self.precisions, self.values - self.values.mean()
        total, first, second = self._weighed(centred ** np.arange(3)[:, None])
        offset = first / total
        odds = 2 * math.log(UNUSUAL_CHANCE / (1 - UNUSUAL_CHANCE))
        logs = (np.log1p(added / usual[:, self.suspects]) + odds) @ self.unusual.T
        logs += np.log(usual).sum(axis=1, keepdims=True)
        loglik = (logs.ravel() - np.log(total) - second + first * offset) / 2
        return total, self.values.mean() + offset, loglik

    def _weighed(self, rows: Floats) -> Floats:
        """Each row's sum over the periods, weighted by their precisions [rows, components]."""
        usual, added = self.precisions
        terms = np.empty((len(rows), len(SDS), len(self.suspects) + 1))
        terms[..., 0] = rows @ usual.T
        terms[..., 1:] = rows[:, None, self.suspects] * added
        sets = np.hstack([np.ones((len(self.unusual), 1)), self.unusual])
        return (terms.reshape(-1, sets.shape[1]) @ sets.T).reshape(len(rows), -1)

    def _fit(self, shapes: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The centres, slopes, their variances and the log-likelihoods [shapes, components]."""
        total, mean, loglik = self.about_level
        sums = self._weighed(np.concatenate([shapes, shapes**2, shapes * self.values]))
        first, second, cross = sums.reshape(3, len(shapes), -1)
        centre = first / total
        variance = 1 / (second - first * centre)
        cross -= first * mean
        slope = cross * variance
        # The flat prior is on the slope of the standardised shape, so that shapes compare.
        gain = slope * cross + np.log(variance * shapes.var(axis=1)[:, None])
        return centre, slope, variance, loglik + gain / 2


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
    def log_weights(self) -> Floats:
        return self.loglik + self.series.log_prior

    @cached_property
    def weights(self) -> Floats:
        return _normalised(self.log_weights)

    @cached_property
    def slope(self) -> NormalMixture:
        return NormalMixture(self.weights, self.slopes, self.slope_variances)

    @property
    def sd_likelihood(self) -> Floats:
        """Of each of SDS, up to a factor."""
        return _normalised(self.loglik).reshape(len(SDS), -1).sum(axis=1)

    @cached_property
    def scatter_variances(self) -> Floats:
        """What scatter adds to each period's variance, as the fit weighs that period."""
        series, weights = self.series, self.weights.reshape(len(SDS), -1)
        usual, added = series.precisions
        precisions = weights.sum(axis=1) @ usual
        precisions[series.suspects] += (weights @ series.unusual * added).sum(axis=0)
        return 1 / precisions - series.variances

    def mean_at(self, shape: Floats) -> Floats:
        """The mean of `at`, which is linear in the shape."""
        start = self.series.about_level[1] - self.centre * self.slopes
        return self.weights @ start + shape * self.slope.mean

    def at(self, shape: Floats | float) -> NormalMixture:
        """The course itself, where the shape has these values."""
        total, mean, _ = self.series.about_level
        offset = np.asarray(shape)[..., None] - self.centre
        variances = 1 / total + offset**2 * self.slope_variances
        return NormalMixture(self.weights, mean + offset * self.slopes, variances)

    def new_period(self, shape: float, variance: float = 0.0) -> NormalMixture:
        """The value of a further period, which may be unusual too."""
        course, sets = self.at(shape), len(self.series.unusual)
        usual = course.variances + variance + SDS.repeat(sets) ** 2
        return NormalMixture(
            np.append((1 - UNUSUAL_CHANCE) * self.weights, UNUSUAL_CHANCE * self.weights),
            np.append(course.means, course.means),
            np.append(usual, usual + UNUSUAL_VARIANCE.repeat(sets)),
        )

    def from_the_others(self) -> NormalMixture:
        """For each suspect, what the other periods predict for it if it is not unusual."""
        series, suspects = self.series, self.series.suspects
        course, values = self.at(self.shape[suspects]), series.values[suspects, None]
        precision = series.precisions[0].T[suspects].repeat(len(series.unusual), axis=1)
        unexplained = np.maximum(1 - precision * course.variances, 1e-12)
        residual = (values - course.means) / unexplained
        variances = 1 / (precision * unexplained)
        # Dividing by the period's own predictive density takes it out of the posterior.
        log_weights = self.log_weights + (np.log(variances) + residual**2 / variances) / 2
        log_weights[np.tile(series.unusual.T > 0, len(SDS))] = -np.inf
        return NormalMixture(_normalised(log_weights), values - residual, variances)


def _normalised(log_weights: Floats) -> Floats:
    weights = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def _log_total(logs: Floats) -> Floats:
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))


@lru_cache
def _up_to_two(size: int) -> Floats:
    sets = [*combinations(range(size), count) for count in range(3)]
    return np.array([[float(member in chosen) for member in range(size)] for chosen in sets])
