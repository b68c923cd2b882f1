"""One fitted regression, with the covariance that its clusters, weights and years call for."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats, sum_by
from assaystat.models.distributions import Distribution
from assaystat.models.interval import IntervalProbability
from assaystat.models.regression.bounds import bound_distance
from assaystat.models.regression.censored import SHORT, Censored
from assaystat.models.regression.coefficients import Coefficients
from assaystat.models.regression.periods import scatter_covariance
from assaystat.models.regression.pilot import LONG
from assaystat.models.regression.random_intercept import RandomIntercept
from assaystat.models.regression.sample import RegressionSample
from assaystat.models.trend.scatter_prior import USUAL_PRIORS
from assaystat.numerics.chunks import IN_CACHE, chunks
from assaystat.numerics.inference import Clusters, Estimate, Intervals, invert, leans_on
from assaystat.numerics.newton import Optimum

_VAGUE_LOG_SCALE = 3.0  # a standard error: the limits would span a factor of over 100,000
_LOST_LOG_SCALE = 12  # a scale 160,000 times under or over the results' own spread
_FAR_OUT = 4  # standard deviations of the results, for a coefficient on its way to infinity
_SMALL_SAMPLE = 200  # with fewer residual degrees of freedom, limits use t
# Each term makes the fitted variance too small by 1 / n. Where that raises a test of them all by
# this many of its standard deviations, its false alarms have gone from 5% to 6%.
_CROWDED = 0.1


def solve(fits: Iterable[CensoredFit]) -> None:
    """Find the optima that are still unknown, with short fits of one shape in one batch."""
    alike = defaultdict(list)
    for fit in fits:
        if fit.found is None and len(fit.fixed.count) <= SHORT and not fit.sample.random:
            length = len(fit.fixed.count).bit_length()
            alike[length, fit.width, fit.fixed.errors, fit.held is None].append(fit)
    for (length, width, *_), members in alike.items():
        for part in chunks(len(members), max(2**length, width**2), IN_CACHE):
            batch, held = members[part], members[0].held
            start = None if held is None else np.concatenate([fit.held_start for fit in batch])
            found = Censored.stacked([fit.fixed for fit in batch]).fit(start, held)
            for at, fit in enumerate(batch):
                fit.found = found[at]


class CensoredFit:
    """It is solved when first read, unless `solve` has done that for it along with others.

    With `scale`, the errors' spread is held there, for results that cannot show it.
    """

    def __init__(
        self, sample: RegressionSample, errors: Distribution, scale: float | None = None
    ) -> None:
        self.sample, self.held_scale = sample, scale
        self.n, self.width = sample.results.total, sample.design.shape[1]
        self.centre, self.unit, edges = sample.standardised
        self.fixed = Censored(sample.design, edges, sample.results.count, errors)
        self.model: Censored | RandomIntercept = self.fixed
        if sample.random and sample.cluster is not None:
            self.model = RandomIntercept(self.fixed, sample.cluster)
        self.held = None if scale is None else np.eye(self.width + 1 + sample.random)[:, -1:]
        self.found: Optimum | None = None

    def without(self, columns: Flags) -> CensoredFit:
        return CensoredFit(self.sample.without(columns), self.fixed.errors, self.held_scale)

    @property
    def held_start(self) -> Floats:
        log_scale = math.log((self.held_scale or 1) / self.unit)
        return np.array([[*np.zeros(self.width), *[0.5] * self.sample.random, log_scale]])

    @property
    def optimum(self) -> Optimum:
        if self.found is None:
            start = None if self.held is None else self.held_start
            if len(self.fixed.count) > LONG and not self.sample.random:
                pilot = Censored(*self.sample.pilot, self.fixed.errors).fit(start, self.held)
                # A rare group may be wholly censored in the pilot alone.
                start = pilot.parameters if np.abs(pilot.parameters).max() < _FAR_OUT else start
            self.found = self.model.fit(start, self.held)[0]
        return self.found

    @property
    def parameters(self) -> Floats:
        return self.optimum.parameters

    @property
    def loglik(self) -> float:
        results = self.sample.results
        if not self.optimum.converged and self._widens_without_end:
            # The solver stalls short of the limit, where only each result's side matters.
            low, high = (np.where(np.isinf(end), end, 0) for end in (results.low, results.high))
            sides = replace(self.sample, results=replace(results, low=low, high=high))
            return float(CensoredFit(sides, self.fixed.errors, 1.0).optimum.loglik)
        exact = results.count @ (results.low == results.high)
        return float(self.optimum.loglik - exact * math.log(self.unit))

    @property
    def size(self) -> int:
        """The number of parameters that the design can tell apart."""
        return len(self.parameters) - (self.held is not None) - self.aliased.shape[1]

    @property
    def scale(self) -> float:
        return math.nan if self.scale_unknown else math.exp(self.parameters[-1]) * self.unit

    @property
    def cluster_sd(self) -> float:
        return abs(self.parameters[-2]) * self.unit if self.sample.random else 0.0

    @cached_property
    def scale_unknown(self) -> bool:
        last = np.eye(1, len(self.parameters), len(self.parameters) - 1)
        # A scale on its way to zero can stall where the likelihood is merely almost flat.
        vague = self.plain.covariance[-1, -1] > _VAGUE_LOG_SCALE**2
        lost = leans_on(last, self.plain.flat)[0] or abs(self.parameters[-1]) > _LOST_LOG_SCALE
        return self.held is None and bool(lost or vague or self._widens_without_end)

    @cached_property
    def _widens_without_end(self) -> bool:
        """Where every result is censored, twice the scale and coefficients may fit as well."""
        if self.held is not None or not self.sample.results.censored.all():
            return False
        doubled = np.append(2 * self.parameters[:-1], self.parameters[-1] + math.log(2))
        return bool(self.model.loglik(doubled[None])[0] >= self.optimum.loglik)

    @cached_property
    def aliased(self) -> Floats:
        """The directions in which the design itself is collinear."""
        if self.plain.flat.shape[1] <= (self.held is not None):
            return self.plain.flat[:, :0]
        flat = invert(self.sample.design.T @ self.sample.design)[1]
        return np.pad(flat, ((0, len(self.parameters) - self.width), (0, 0)))

    @cached_property
    def plain(self) -> Estimate:
        """As if the results were independent. A held scale is one of its flat directions."""
        return Estimate.at(self.parameters, self._information)

    @cached_property
    def estimate(self) -> Estimate:
        estimate, sample = self.plain, self.sample
        if sample.cluster is not None:
            estimate = Estimate.at(self.parameters, self._information, self._clusters())
        elif sample.weight is not None:
            estimate = estimate.no_surer_than(self._sandwich(sample.weight))
        if sample.years is not None:
            added = np.pad(self._scatter(sample.years), (0, 1 + sample.random))
            estimate = replace(estimate, covariance=estimate.covariance + added)
        if (df := self.residual_df) is None:
            return estimate
        fitted_scale = self.held is None and sample.cluster is None
        return replace(estimate, df=df, widening=math.sqrt(self.n / df) if fitted_scale else 1)

    @property
    def residual_df(self) -> float | None:
        """None where it is so large that normal limits and chi-squared tests hold."""
        terms = self.width - self.aliased.shape[1]
        crowded = self.held is None and terms / self.n * math.sqrt(terms / 2) > _CROWDED
        return max(self.n - terms, 1) if crowded or self.n - terms < _SMALL_SAMPLE else None

    @cached_property
    def coefficients(self) -> Coefficients:
        return Coefficients(self.estimate, self.aliased, self.centre, self.unit, self.scale_unknown)

    @property
    def rows(self) -> IntervalProbability:
        """Each row's log-likelihood and derivatives. A random intercept joins the errors."""
        return self.fixed.rows(np.append(self.parameters[: self.width], np.log(self._spread))[None])

    def intervals(self, combinations: Floats, bounds: bool = True) -> tuple[list[str], Intervals]:
        """Relations and limits. One that a wholly censored group drives to infinity is a bound."""
        weights = self.coefficients.weights(combinations)
        values = weights @ self.parameters + self.centre * combinations[:, 0]
        unknown = leans_on(weights, self.estimate.flat) | self.scale_unknown
        found = self.estimate.delta(np.where(unknown, np.nan, values), weights)
        relations = found.relation
        if not (bounds and unknown.any()):
            return relations, found
        for at in np.flatnonzero(unknown & ~self.coefficients.undefined(combinations)):
            for relation, side, limits in ((">", -1, found.lower), ("<", 1, found.upper)):
                if math.isfinite(distance := self._bound(weights[at], side)):
                    relations[at] = relation
                    found.estimate[at] = limits[at] = values[at] + side * distance
                    break
        return relations, found

    def _bound(self, weights: Floats, side: int) -> float:
        """How far `weights @ parameters` can go towards `side` within the 95% likelihood region."""
        along = self.plain.flat @ (weights @ self.plain.flat)
        along[self.width :] = 0
        held = weights[:, None] / np.linalg.norm(weights)
        held = held if self.held is None else np.hstack([held, self.held])
        return bound_distance(self.model, self.optimum, along * side / (weights @ along), held)

    @cached_property
    def _free(self) -> Floats:
        return np.ones(len(self.parameters)) if self.held is None else 1 - self.held[:, 0]

    @property
    def _information(self) -> Floats:
        return self.optimum.information * self._free * self._free[:, None]

    @property
    def _spread(self) -> float:
        return math.hypot(np.exp(self.parameters[-1]), self.cluster_sd / self.unit)

    def _sandwich(self, weight: Floats) -> Estimate:
        """For sampling weights, which may be heaviest where the residuals are largest."""
        shifts = self.fixed.gradients(self.parameters) @ self.plain.covariance
        return replace(self.plain, covariance=(shifts.T * self.fixed.count * weight) @ shifts)

    def _scatter(self, years: Floats) -> Floats:
        rows, count = self.rows, self.fixed.count
        scores, information = count * rows.by_location[0], -count * rows.by_location_location[0]
        # A shift moves the log odds of a result above the median by four times the density there.
        log_odds = 4 * float(self.fixed.errors.density(np.zeros(1))[0]) / self._spread
        prior = USUAL_PRIORS[self.sample.part]
        return scatter_covariance(self.sample.design, years, scores, information, log_odds, prior)

    def _clusters(self) -> Clusters:
        cluster, count = self.sample.cluster, self.fixed.count
        assert cluster is not None
        sizes, levered = np.bincount(cluster, count).astype(float), self._free.copy()
        if isinstance(self.model, RandomIntercept):
            gradients = self.model.by_cluster(self.parameters)[1]
            levered[self.width :] = 0  # one cluster's curvature in the sd is noise, not leverage
        else:
            each = self.fixed.gradients(self.parameters) * count[:, None]
            gradients = sum_by(cluster, each, len(sizes))

        def information(own: int) -> Floats:
            whole = self.model.take(cluster == own).derivatives(self.parameters[None])[2][0]
            return whole * levered * levered[:, None]

        return Clusters.of(gradients * self._free, sizes, information)
