"""The cut-off baseline logit of Aerts et al. (2022, PLOS ONE 17: e0277866).

    log P(category j) / P(baseline) = intercept_j + adjustments_j + sum of slope x score_j x effect

A model is its `slopes` [slopes, effects, categories]: each is a score laid on one effect column.
Every adjusting column shifts each category freely, so it cannot leak into a slope.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import (
    Floats,
    cross_tabulate,
    distinct_rows,
    ratio,
    sum_by,
)
from assaystat.models import panels
from assaystat.models.categories import Categories
from assaystat.models.multinomial import Multinomial, probabilities
from assaystat.models.trend.sample import TrendSample
from assaystat.numerics.newton import Optimum

_RESTARTED = range(4, 30)  # numbers of slopes; more would cost seconds for a model that never wins
_STARTS = 10
_START_SPREAD = 4  # in log odds over the whole timeline: enough to empty or fill a category


@dataclass(frozen=True)
class LogitFit:
    basis: Floats
    parameters: Floats
    loglik: float
    information: Floats
    converged: bool

    def coefficients(self, categories: int) -> Floats:
        return (self.basis @ self.parameters).reshape(-1, categories)


class BaselineLogit:
    """One sample, counted into strata and ready for any number of models."""

    def __init__(self, sample: TrendSample, effects: Floats, cutoff: float) -> None:
        """`effects` are [the timeline's values, effect columns]."""
        self.sample, self.effects = sample, effects
        first, self.stratum = distinct_rows(sample.time, sample.pattern)
        self.stratum_period = sample.period[first]
        features = np.hstack([sample.patterns[sample.pattern[first]], effects[sample.time[first]]])
        first, self.result = distinct_rows(sample.low, sample.high)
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
            cross_tabulate(self.stratum, self.result, sample.count, shape),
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
    def unchanging(self) -> LogitFit:
        """The fit with no effect of time, from which every other one starts."""
        covers = self.model.covers
        shares = self.model.counts.sum(axis=0) @ (covers / covers.sum(axis=1, keepdims=True))
        for _ in range(5):  # a few EM steps cost less than the Newton steps they save
            shares *= (self.model.counts.sum(axis=0) / (covers @ shares)) @ covers
        start = np.zeros(self.fixed_rows)
        start[: len(shares)] = np.log(shares / shares[self.reference])
        basis = self.basis(np.zeros(0))
        return _fit(basis, self.model.fit(basis[None], start[None, self._free])[0])

    def fit(self, models: Sequence[Floats], to: Multinomial | None = None) -> list[LogitFit]:
        """Fit all the models in one batch, to the sample or `to` other counts in its strata."""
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
        optima = (to or self.model).fit(padded[owner], start)
        # The rounding prefers the start at zero wherever another only matches it.
        ranked = np.lexsort((-optima.loglik.round(6), owner))
        best = ranked[np.searchsorted(owner, np.arange(len(models)))]
        return [_fit(basis, optima[member]) for basis, member in zip(bases, best, strict=True)]

    def _starts(self, slopes: Floats) -> Floats:
        """Many slopes under censoring can trade hidden categories, which gives several maxima."""
        zero = np.zeros((1, len(slopes)))
        if len(slopes) not in _RESTARTED or (self.model.covers.sum(axis=1) == 1).all():
            return zero
        return np.vstack(
            [zero, np.random.default_rng(0).normal(0, _START_SPREAD, (_STARTS, len(slopes)))]
        )

    @cached_property
    def by_period(self) -> Floats:
        """The counts of each distinct result [periods, results]."""
        shape = (self.sample.periods, len(self.low))
        return cross_tabulate(self.sample.period, self.result, self.sample.count, shape)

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

    @cached_property
    def report_covers(self) -> Floats:
        return self.categories.covered_by(self.reports.low, self.reports.high)

    @property
    def new_panels(self) -> list[int]:
        """The periods in which either end of the main panel changed."""
        return sorted({era.first for limits in self.limits for era in limits.eras[1:]})

    def probabilities(self, fit: LogitFit) -> Floats:
        """The categories' probabilities in each stratum."""
        return probabilities(self.model.features, fit.coefficients(len(self.categories)))

    def report_probabilities(self, fit: LogitFit) -> Floats:
        """The same, censored again by each period's panels."""
        chances = self.probabilities(fit) @ self.report_covers.T
        chances *= self.reports.chance[self.stratum_period]
        # They already sum to 1, unless one panel of a period ends below another's start.
        return ratio(chances, chances.sum(axis=1, keepdims=True))

    def period_totals(self, per_isolate: Floats) -> Floats:
        """Turn probabilities in each stratum into expected counts in each period."""
        counts = per_isolate * self.model.counts.sum(axis=1, keepdims=True)
        return sum_by(self.stratum_period, counts, self.sample.periods)

    def expected(self, fit: LogitFit) -> Floats:
        """Counts [periods, categories], as the widest panel would have shown them."""
        return self.period_totals(self.probabilities(fit))

    def standardised(self, fit: LogitFit, effects: Floats) -> tuple[Floats, Floats]:
        """Probabilities [times, categories] for the whole sample's mix of adjusting columns.

        The second array holds their gradients in the parameters.
        """
        patterns = self.sample.patterns
        mix = np.bincount(self.sample.pattern, self.sample.count, len(patterns))
        size = len(self.categories)
        shares, gradients = [], []
        for at_time in effects:
            features = np.hstack([patterns, np.tile(at_time, (len(patterns), 1))])
            within = probabilities(features, fit.coefficients(size))
            weighted = within * (mix / mix.sum())[:, None]
            jacobian = weighted[:, :, None] * (np.eye(size) - within[:, None])
            full = np.tensordot(jacobian, features, (0, 0)).swapaxes(1, 2).reshape(size, -1)
            shares.append(weighted.sum(axis=0))
            gradients.append(full @ fit.basis)
        return np.array(shares), np.array(gradients)


def _fit(basis: Floats, optimum: Optimum) -> LogitFit:
    size = basis.shape[1]
    return LogitFit(
        basis,
        optimum.parameters[:size],
        float(optimum.loglik),
        optimum.information[:size, :size],
        bool(optimum.converged),
    )
