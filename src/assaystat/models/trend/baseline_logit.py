"""The cut-off baseline logit of Aerts et al. (2022, PLOS ONE 17: e0277866).

    log P(category j) / P(baseline) = intercept_j + adjustments_j + sum of slope x score_j x effect

A model is its `slopes` [slopes, effects, categories]: each is a score laid on one effect column.
Every adjusting column shifts each category freely, so it cannot leak into a slope.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assaystat.core.arrays import (
    Flags,
    Floats,
    Integers,
    cross_tabulate,
    distinct_rows,
    ratio,
    sum_by,
)
from assaystat.models import panels
from assaystat.models.categories import Categories
from assaystat.models.multinomial import Multinomial, probabilities
from assaystat.numerics.inference import Clusters, Estimate, Test
from assaystat.numerics.newton import Optimum
from assaystat.numerics.score_test import score_test
from assaystat.numerics.tails import chi_squared_tail

_MOST_EVENT_NUMBERS = 2e7
_RESTARTED = range(4, 30)  # numbers of slopes; more would cost seconds for a model that never wins
_STARTS = 10
_LEAST_INFORMATION = 3  # about as many expected events; with fewer, chi-squared does not hold


@dataclass(frozen=True)
class Sample:
    """Counts of MICs (low, high]; `time` and `pattern` index `effects` and `patterns`."""

    low: Floats
    high: Floats
    count: Floats
    time: Integers
    pattern: Integers
    effects: Floats  # [times, effect columns]
    period_of: Integers  # [times]
    patterns: Floats  # [patterns, 1 + adjusting columns]
    cluster: Integers | None = None
    lowest: Floats | None = None
    highest: Floats | None = None

    @property
    def period(self) -> Integers:
        return self.period_of[self.time]

    @property
    def periods(self) -> int:
        return int(self.period_of[-1]) + 1

    def per_period(self, rows: Flags | bool = True) -> Floats:
        """The number of isolates in each period, among the chosen rows."""
        return np.bincount(self.period, self.count * rows, self.periods).astype(float)

    def take(self, rows: Flags) -> Sample:
        names = ("low", "high", "count", "time", "pattern", "cluster", "lowest", "highest")
        columns = {name: getattr(self, name) for name in names}
        return replace(self, **{n: c[rows] for n, c in columns.items() if c is not None})


@dataclass(frozen=True)
class Fit:
    basis: Floats
    parameters: Floats
    loglik: float
    information: Floats
    converged: bool

    def coefficients(self, categories: int) -> Floats:
        return (self.basis @ self.parameters).reshape(-1, categories)


class Likelihood:
    """One sample, counted into strata and ready for any number of models."""

    def __init__(self, sample: Sample, cutoff: float) -> None:
        self.sample = sample
        first, self._stratum = distinct_rows(sample.time, sample.pattern)
        self.stratum_period = sample.period[first]
        features = np.hstack(
            [sample.patterns[sample.pattern[first]], sample.effects[sample.time[first]]]
        )
        first, self._result = distinct_rows(sample.low, sample.high)
        self.low, self.high = sample.low[first], sample.high[first]
        self.categories = Categories.of(
            self.low,
            self.high,
            np.inf if sample.lowest is None else sample.lowest.min(),
            -np.inf if sample.highest is None else sample.highest.max(),
        )
        self.baseline = self.categories.baseline(cutoff)
        # Where the baseline is empty, the nearest category below it takes its place.
        self.reference = max(0, int((self.categories.position <= self.baseline).sum()) - 1)
        shape = (len(features), len(first))
        self.model = Multinomial(
            features,
            self.categories.covered_by(self.low, self.high),
            cross_tabulate(self._stratum, self._result, sample.count, shape),
        )
        size = len(self.categories)
        self.fixed_rows = sample.patterns.shape[1] * size
        self._free = np.flatnonzero(np.arange(self.fixed_rows) % size != self.reference)
        self.nuisance = len(self._free)

    def basis(self, slopes: Floats) -> Floats:
        rows = self.model.width * len(self.categories)
        basis = np.zeros((rows, self.nuisance + len(slopes)))
        basis[self._free, np.arange(self.nuisance)] = 1
        effect_rows = rows - self.fixed_rows
        basis[self.fixed_rows :, self.nuisance :] = slopes.reshape(len(slopes), effect_rows).T
        return basis

    @cached_property
    def unchanging(self) -> Fit:
        """The fit with no effect of time, from which every other one starts."""
        covers = self.model.covers
        shares = self.model.counts.sum(axis=0) @ (covers / covers.sum(axis=1, keepdims=True))
        for _ in range(5):  # a few EM steps cost less than the Newton steps they save
            shares *= (self.model.counts.sum(axis=0) / (covers @ shares)) @ covers
        start = np.zeros(self.fixed_rows)
        start[: len(shares)] = np.log(shares / shares[self.reference])
        basis = self.basis(np.zeros(0))
        return _fit(basis, self.model.fit(basis[None], start[None, self._free])[0])

    def fit(self, models: Sequence[Floats]) -> list[Fit]:
        """Fit all the models in one batch."""
        bases = [self.basis(slopes) for slopes in models]
        starts = [self._starts(slopes) for slopes in models]
        owner = np.repeat(np.arange(len(models)), [len(start) for start in starts])
        widest = max(basis.shape[1] for basis in bases)
        padded = np.zeros((len(models), len(bases[0]), widest))
        start = np.zeros((len(owner), widest))
        start[:, : self.nuisance] = self.unchanging.parameters
        for index, basis in enumerate(bases):
            padded[index, :, : basis.shape[1]] = basis
            start[owner == index, self.nuisance : basis.shape[1]] = starts[index]
        optima = self.model.fit(padded[owner], start)
        # The rounding prefers the start at zero wherever another only matches it.
        ranked = np.lexsort((-optima.loglik.round(6), owner))
        best = ranked[np.searchsorted(owner, np.arange(len(models)))]
        return [_fit(basis, optima[member]) for basis, member in zip(bases, best, strict=True)]

    def _starts(self, slopes: Floats) -> Floats:
        """Many slopes under censoring can trade hidden categories, which gives several maxima."""
        zero = np.zeros((1, len(slopes)))
        if len(slopes) not in _RESTARTED or (self.model.covers.sum(axis=1) == 1).all():
            return zero
        return np.vstack([zero, np.random.default_rng(0).normal(0, 4, (_STARTS, len(slopes)))])

    def estimate(self, fit: Fit) -> Estimate:
        def observed(rows: Flags) -> Multinomial:
            counts = self.sample.count[rows]
            strata, stratum = np.unique(self._stratum[rows], return_inverse=True)
            shape = (len(strata), len(self.low))
            table = cross_tabulate(stratum, self._result[rows], counts, shape)
            return Multinomial(self.model.features[strata], self.model.covers, table)

        clusters = self._clusters(fit.basis, fit.parameters, observed)
        return Estimate.at(fit.parameters, fit.information, clusters)

    def test(self, slopes: Floats) -> Test:
        """The score test that all these slopes are zero. It needs no fit that might diverge."""
        basis = self.basis(slopes)
        parameters = np.append(self.unchanging.parameters, np.zeros(len(slopes)))
        chances = self.report_probabilities(self.unchanging)
        covers = self.categories.covered_by(self.reports.low, self.reports.high)

        # Censoring can make the observed information negative; the expected one never is.
        def expected(rows: Flags | bool) -> Multinomial:
            totals = np.bincount(self._stratum, self.sample.count * rows, len(chances))
            used = totals > 0
            counts = totals[used, None] * chances[used]
            return Multinomial(self.model.features[used], covers, counts)

        gradient = self.model.derivatives(basis[None], parameters[None])[1][0]
        information = expected(True).derivatives(basis[None], parameters[None])[2][0]
        clusters = self._clusters(basis, parameters, expected)

        def events(standardise: Floats) -> tuple[Floats, Floats]:
            null = expected(True)
            stratum, outcome = np.nonzero(null.counts)
            blocks = (basis @ standardise).reshape(null.width, -1)
            per_category = (null.features @ blocks).reshape(len(null.counts), len(covers.T), -1)
            coefficients = self.unchanging.coefficients(len(self.categories))
            residuals = null.gradients(coefficients, stratum, outcome)
            return null.counts[stratum, outcome], (residuals[:, None] @ per_category[stratum])[:, 0]

        small = chances.size * len(covers.T) * len(slopes) < _MOST_EVENT_NUMBERS
        return score_test(gradient, information, self.nuisance, clusters, events if small else None)

    def _clusters(
        self, basis: Floats, parameters: Floats, model_of: Callable[[Flags], Multinomial]
    ) -> Clusters | None:
        if self.sample.cluster is None:
            return None
        cluster = np.unique(self.sample.cluster, return_inverse=True)[1]
        sizes = np.bincount(cluster, self.sample.count).astype(float)
        blocks = basis.reshape(self.model.width, len(self.categories), -1)
        residuals = self.model.gradients(blocks @ parameters, self._stratum, self._result)
        residuals *= self.sample.count[:, None]
        gradients = np.zeros((len(sizes), len(parameters)))
        for feature, block in zip(self.model.features.T, blocks, strict=True):
            weighted = residuals * feature[self._stratum, None]
            gradients += sum_by(cluster, weighted, len(sizes)) @ block
        return Clusters.of(
            gradients,
            sizes,
            lambda own: model_of(cluster == own).derivatives(basis[None], parameters[None])[2][0],
        )

    @cached_property
    def by_period(self) -> Floats:
        """The counts of each distinct result [periods, results]."""
        shape = (self.sample.periods, len(self.low))
        return cross_tabulate(self.sample.period, self._result, self.sample.count, shape)

    @cached_property
    def limits(self) -> tuple[panels.Limits, panels.Limits]:
        sample = self.sample
        lowest, highest = (
            infer(self.low, self.high, self.by_period)
            if stated is None
            else panels.stated_limits(stated, sample.period, sample.count, sample.periods)
            for stated, infer in (
                (sample.lowest, panels.lowest_tested),
                (sample.highest, panels.highest_tested),
            )
        )
        return lowest, highest

    @cached_property
    def reports(self) -> panels.Reports:
        return panels.possible_reports(*self.limits, self.categories.low, self.categories.high)

    def probabilities(self, fit: Fit) -> Floats:
        """The categories' probabilities in each stratum."""
        return probabilities(self.model.features, fit.coefficients(len(self.categories)))

    def report_probabilities(self, fit: Fit) -> Floats:
        """The same, censored again by each period's panels."""
        covers = self.categories.covered_by(self.reports.low, self.reports.high)
        chances = self.probabilities(fit) @ covers.T * self.reports.chance[self.stratum_period]
        # They already sum to 1, unless one panel of a period ends below another's start.
        return ratio(chances, chances.sum(axis=1, keepdims=True))

    def period_totals(self, per_isolate: Floats) -> Floats:
        """Turn probabilities in each stratum into expected counts in each period."""
        counts = per_isolate * self.model.counts.sum(axis=1, keepdims=True)
        return sum_by(self.stratum_period, counts, self.sample.periods)

    def scatter(self, fit: Fit, score: Floats, curves: Floats) -> Test:
        """Pearson's test of whether the periods' mean scores stray from a fit.

        What the columns of `curves` [periods, columns] explain does not count as straying.
        """
        chances, counts, covers = self.probabilities(fit), self.model.counts, self.model.covers
        powers = np.array([score, score**2])[:, None]
        # The score's first two moments: in each stratum, and within each of its results.
        mean, square = (chances * powers).sum(axis=2, keepdims=True)
        own_mean, own_square = ratio(chances * powers @ covers.T, chances @ covers.T)
        terms = [own_mean - mean, square - mean**2 - (own_square - own_mean**2)]
        by_stratum = (counts * np.array(terms)).sum(axis=2).T
        excess, information = sum_by(self.stratum_period, by_stratum, self.sample.periods).T
        judged = information >= _LEAST_INFORMATION
        if (df := int(judged.sum()) - curves.shape[1]) < 1:
            return Test()
        spread = np.sqrt(information[judged])
        residuals, design = excess[judged] / spread, curves[judged] * spread[:, None]
        residuals -= design @ np.linalg.lstsq(design, residuals)[0]
        statistic = float(residuals @ residuals)
        return Test(statistic, df, chi_squared_tail(statistic, df))

    def standardised(self, fit: Fit, times: Integers) -> tuple[Floats, Floats]:
        """Probabilities [times, categories] for the whole sample's mix of adjusting columns.

        The second array holds their gradients in the parameters.
        """
        patterns = self.sample.patterns
        mix = np.bincount(self.sample.pattern, self.sample.count, len(patterns))
        size = len(self.categories)
        shares, gradients = [], []
        for effects in self.sample.effects[times]:
            features = np.hstack([patterns, np.tile(effects, (len(patterns), 1))])
            within = probabilities(features, fit.coefficients(size))
            weighted = within * (mix / mix.sum())[:, None]
            jacobian = weighted[:, :, None] * (np.eye(size) - within[:, None])
            full = np.tensordot(jacobian, features, (0, 0)).swapaxes(1, 2).reshape(size, -1)
            shares.append(weighted.sum(axis=0))
            gradients.append(full @ fit.basis)
        return np.array(shares), np.array(gradients)


def _fit(basis: Floats, optimum: Optimum) -> Fit:
    size = basis.shape[1]
    return Fit(
        basis,
        optimum.parameters[:size],
        float(optimum.loglik),
        optimum.information[:size, :size],
        bool(optimum.converged),
    )
