"""One fitted regression: its estimates, bounds for those at infinity, and tests of its factors."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, sum_by
from assaystat.core.counts import Counts
from assaystat.models.distributions import Distribution
from assaystat.models.interval import IntervalProbability
from assaystat.models.regression.censored import Censored
from assaystat.models.regression.periods import scatter_covariance
from assaystat.models.regression.random_intercept import RandomIntercept
from assaystat.models.trend.scatter_prior import SHARE, USUAL_PRIORS
from assaystat.numerics.inference import Clusters, Estimate, Intervals, Test, invert, leans_on
from assaystat.numerics.roots import outward_crossing, overshoot
from assaystat.numerics.tails import chi_squared_tail, critical_value, f_tail

_VAGUE_LOG_SCALE = 3.0  # a standard error: the limits would span a factor of over 100,000
_LOST_LOG_SCALE = 12  # a scale 160,000 times under or over the results' own spread
_REACH = 128  # scales, within which a bound is looked for
_SMALL_SAMPLE = 200  # with fewer residual degrees of freedom, limits use t


@dataclass(frozen=True)
class RegressionSample:
    design: Floats
    results: Counts
    cluster: Integers | None = None
    random: bool = False  # the clusters have a random intercept
    years: Floats | None = None  # each row's calendar time, if the years may scatter
    part: str = SHARE  # the part of a trend whose years scatter as these do
    weight: Floats | None = None  # what one isolate adds to its row's count, with sampling weights

    def take(self, rows: Flags | Integers) -> RegressionSample:
        cluster = None if self.cluster is None else np.unique_inverse(self.cluster[rows])[1]
        years = None if self.years is None else self.years[rows]
        weight = None if self.weight is None else self.weight[rows]
        taken = replace(self, design=self.design[rows], results=self.results[rows])
        return replace(taken, cluster=cluster, years=years, weight=weight)


@dataclass(frozen=True)
class Coefficients:
    """What a fit says of combinations [rows, terms] of its coefficients, without its data."""

    estimate: Estimate
    aliased: Floats
    centre: float
    unit: float
    scale_unknown: bool

    def weights(self, combinations: Floats) -> Floats:
        """The combinations as weights on all parameters, in the response's unit."""
        others = len(self.estimate.parameters) - combinations.shape[1]
        return np.pad(combinations * self.unit, ((0, 0), (0, others)))

    def undefined(self, combinations: Floats) -> Flags:
        return leans_on(self.weights(combinations), self.aliased) | self.scale_unknown

    def values(self, combinations: Floats) -> Floats:
        """Infinite where a wholly censored group drives them there, and NaN where undefined."""
        weights, flat = self.weights(combinations), self.estimate.flat
        values = weights @ self.estimate.parameters + self.centre * combinations[:, 0]
        limits = self.estimate.combine(weights).estimate
        values = np.where(leans_on(weights, flat), limits, values)
        return np.where(self.undefined(combinations), np.nan, values)

    def covariance(self, combinations: Floats) -> Floats:
        weights = self.weights(combinations)
        unknown = np.isnan(self.estimate.delta(self.values(combinations), weights).se)
        covariance = weights @ self.estimate.covariance @ weights.T
        return np.where(unknown | unknown[:, None], np.nan, covariance)


class CensoredFit:
    """With `scale`, the errors' spread is held there, for results that cannot show it."""

    def __init__(
        self, sample: RegressionSample, errors: Distribution, scale: float | None = None
    ) -> None:
        self.sample, results = sample, sample.results
        self.n = results.total
        edge = np.where(np.isinf(results.high), results.low, results.high)
        self.centre = float(results.count @ edge / self.n)
        self.unit = float(np.sqrt(results.count @ (edge - self.centre) ** 2 / self.n))
        self.unit = self.unit if self.unit > 1e-12 * abs(self.centre) else 1.0
        edges = (np.array([results.low, results.high]) - self.centre) / self.unit
        self.fixed = Censored(sample.design, edges, results.count[None], errors)
        self.model: Censored | RandomIntercept = self.fixed
        if sample.random and sample.cluster is not None:
            self.model = RandomIntercept(self.fixed, sample.cluster)
        self.width = sample.design.shape[1]
        self._free, start = np.eye(self.width + 1 + sample.random), None
        if scale is not None:
            self._free[-1, -1] = 0
            start = np.array(
                [[*np.zeros(self.width), *[0.5] * sample.random, math.log(scale / self.unit)]]
            )
        self.optimum = self.model.fit(start, None if scale is None else self._free)[0]
        self.parameters = self.optimum.parameters
        self._scale_held = scale is not None

    @property
    def loglik(self) -> float:
        results = self.sample.results
        exact = results.count @ (results.low == results.high)
        return float(self.optimum.loglik - exact * math.log(self.unit))

    @property
    def size(self) -> int:
        return round(np.trace(self._free)) - self.aliased.shape[1]

    @property
    def scale(self) -> float:
        return math.nan if self.scale_unknown else math.exp(self.parameters[-1]) * self.unit

    @property
    def cluster_sd(self) -> float:
        return abs(self.parameters[-2]) * self.unit if self.sample.random else 0.0

    @cached_property
    def scale_unknown(self) -> bool:
        lost = leans_on(np.eye(len(self.parameters))[-1:], self.estimate.flat)[0]
        # A scale on its way to zero can stall where the likelihood is merely almost flat.
        vague = invert(self.optimum.information)[0][-1, -1] > _VAGUE_LOG_SCALE**2
        return not self._scale_held and bool(
            lost or vague or abs(self.parameters[-1]) > _LOST_LOG_SCALE
        )

    @cached_property
    def aliased(self) -> Floats:
        """The directions in which the design itself is collinear."""
        if not self.estimate.flat.size:
            return self.estimate.flat
        design = self.sample.design
        flat = invert(design.T @ design)[1]
        return np.pad(flat, ((0, len(self.parameters) - self.width), (0, 0)))

    @cached_property
    def estimate(self) -> Estimate:
        estimate = Estimate.at(self.parameters, self.optimum.information, self._clusters())
        if self.sample.weight is not None and self.sample.cluster is None:
            estimate = estimate.no_surer_than(self._sandwich(estimate, self.sample.weight))
        if self.sample.years is not None:
            added = np.pad(self._scatter(self.sample.years), (0, 1 + self.sample.random))
            estimate = replace(estimate, covariance=estimate.covariance + added)
        df = self.n - self.width
        return replace(estimate, df=max(df, 1)) if df < _SMALL_SAMPLE else estimate

    @property
    def rows(self) -> IntervalProbability:
        """Each row's log-likelihood and derivatives. A random intercept joins the errors."""
        return self.fixed.rows(np.append(self.parameters[: self.width], np.log(self._spread))[None])

    @property
    def _spread(self) -> float:
        return math.hypot(np.exp(self.parameters[-1]), self.cluster_sd / self.unit)

    def _sandwich(self, estimate: Estimate, weight: Floats) -> Estimate:
        """For sampling weights, which may be heaviest where the residuals are largest."""
        shifts = self.fixed.gradients(self.parameters) @ self._free @ estimate.covariance
        covariance = (shifts.T * self.sample.results.count * weight) @ shifts
        return replace(estimate, covariance=covariance)

    def _scatter(self, years: Floats) -> Floats:
        rows, count = self.rows, self.sample.results.count
        scores, information = count * rows.by_location[0], -count * rows.by_location_location[0]
        # A shift moves the log odds of a result above the median by four times the density there.
        log_odds = 4 * float(self.fixed.errors.density(np.zeros(1))[0]) / self._spread
        prior = USUAL_PRIORS[self.sample.part]
        return scatter_covariance(self.sample.design, years, scores, information, log_odds, prior)

    @cached_property
    def coefficients(self) -> Coefficients:
        return Coefficients(self.estimate, self.aliased, self.centre, self.unit, self.scale_unknown)

    def intervals(self, combinations: Floats, bounds: bool = True) -> tuple[list[str], Intervals]:
        """Relations and limits. One that a wholly censored group drives to infinity is a bound."""
        weights = self.coefficients.weights(combinations)
        values = weights @ self.parameters + self.centre * combinations[:, 0]
        unknown = leans_on(weights, self.estimate.flat) | self.scale_unknown
        found = self.estimate.delta(np.where(unknown, np.nan, values), weights)
        relations = found.relation
        for at in np.flatnonzero(bounds & unknown & ~self.coefficients.undefined(combinations)):
            for relation, side, limits in ((">", -1, found.lower), ("<", 1, found.upper)):
                distance = self._profile_limit(weights[at], side)
                if math.isfinite(distance):
                    relations[at] = relation
                    found.estimate[at] = limits[at] = values[at] + side * distance
                    break
        return relations, found

    def test(self, dropped: Flags, ignored: Flags, timed: bool = False) -> Test:
        """That the `dropped` coefficients are zero, in the model without the `ignored` ones.

        They are `timed` if they change with calendar time, and so share the years' scatter.
        """
        larger = self._without(ignored) if ignored.any() else self
        dropped = dropped[~ignored]
        independent = self.sample.cluster is None and self.sample.weight is None
        if not independent or (timed and self.sample.years is not None):
            return larger.wald(dropped)
        smaller = larger._without(dropped)
        statistic, df = max(2 * (larger.loglik - smaller.loglik), 0), larger.size - smaller.size
        return Test(statistic, df, chi_squared_tail(statistic, df)) if df else Test()

    def _without(self, columns: Flags) -> CensoredFit:
        sample = replace(self.sample, design=self.sample.design[:, ~columns])
        return CensoredFit(sample, self.fixed.errors, self.scale if self._scale_held else None)

    def wald(self, tested: Flags) -> Test:
        """With clusters, which a likelihood ratio would ignore, this is Hotelling's F."""
        weights, estimate = self.coefficients.weights(np.eye(self.width)[tested]), self.estimate
        size, jackknife = len(weights), estimate.jackknife
        if not size or leans_on(weights, estimate.flat).any():
            return Test()
        values = weights @ self.parameters
        statistic = float(
            values @ np.linalg.lstsq(weights @ estimate.covariance @ weights.T, values)[0]
        )
        if jackknife is None:
            return Test(statistic, size, chi_squared_tail(statistic, size))
        if size >= jackknife.clusters or leans_on(weights, jackknife.lone).any():
            return Test()
        df = max(float(jackknife.df(weights).mean()), size) - size + 1
        return Test(statistic, size, f_tail(statistic * df / (df + size - 1) / size, size, df))

    def _profile_limit(self, weights: Floats, side: int) -> float:
        """How far `weights @ parameters` can go towards `side` within the 95% likelihood region."""
        free = self._free - np.outer(weights, weights) / (weights @ weights)
        along = self.estimate.flat @ (weights @ self.estimate.flat)
        along[self.width :] = 0
        along *= side / (weights @ along)

        def beyond(_: Integers, distances: Floats) -> Floats:
            best = [self.model.fit((self.parameters + at * along)[None], free) for at in distances]
            logliks = np.maximum([each.loglik[0] for each in best], self.optimum.loglik - 1e6)
            return overshoot(logliks, self.optimum.loglik, critical_value() ** 2 / 2)

        step = self.scale / np.abs(self.sample.design @ along[: self.width] * self.unit).max()
        return float(outward_crossing(beyond, np.zeros(1), step, _REACH * step, close=1e-4)[0])

    def _clusters(self) -> Clusters | None:
        cluster, count = self.sample.cluster, self.sample.results.count
        if cluster is None:
            return None
        sizes = np.bincount(cluster, count).astype(float)
        if isinstance(self.model, RandomIntercept):
            gradients = self.model.by_cluster(self.parameters)[1]
        else:
            gradients = sum_by(
                cluster, self.fixed.gradients(self.parameters) * count[:, None], len(sizes)
            )

        # One cluster's curvature in the random intercept's sd is noise, not leverage.
        levered = self._free.copy()
        if self.sample.random:
            levered[self.width :] = 0

        def information(own: int) -> Floats:
            whole = self.model.take(cluster == own).derivatives(self.parameters[None])[2][0]
            return levered @ whole @ levered

        return Clusters.of(gradients @ self._free, sizes, information)
