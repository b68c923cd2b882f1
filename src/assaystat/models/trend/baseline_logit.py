"""The cut-off baseline logit of Aerts et al. (2022, PLOS ONE 17: e0277866).

    log P(category j) / P(baseline) = intercept_j + adjustments_j + sum of slope x score_j x effect

A model is its `slopes` [slopes, effects, categories]: each is a score laid on one effect column.
Every adjusting column shifts each category freely, so it cannot leak into a slope.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

import numpy as np

from assaystat.core.arrays import Floats, cross_tabulate, distinct_rows, ratio, sum_by
from assaystat.models import panels
from assaystat.models.categories import Categories
from assaystat.models.multinomial import Multinomial, probabilities
from assaystat.models.trend.intercepts import Intercepts
from assaystat.models.trend.logit_batches import LogitProblem, maximise_all
from assaystat.models.trend.logit_fit import LogitFit
from assaystat.models.trend.sample import TrendSample
from assaystat.numerics.batched import Batched

_RESTARTED = range(4, 30)  # numbers of slopes; more would cost seconds for a model that never wins
# In log odds: a share whose gradient the solver still sees. Each unit less costs one more step
# wherever the category stays empty.
_NEARLY_EMPTY = 12
_EM_STEPS = 5  # for a censored table's start: they cost less than the Newton steps they save
_STARTS = 10
_START_SPREAD = 4  # in log odds over the whole timeline: enough to empty or fill a category

type LogitModels = tuple[BaselineLogit, Sequence[Floats], Multinomial | None]
"""Models to fit to a sample or, if they are given, to other counts in its strata."""


def fit_all(requests: Sequence[LogitModels]) -> Iterator[list[LogitFit]]:
    """Each request's fits. All the models of all the samples share the solver's batches."""
    BaselineLogit.unchanging.fill(logit for logit, _, _ in requests)
    starts = [list(map(logit.starts, models)) for logit, models, _ in requests]
    problems = []
    for (logit, models, counts), own in zip(requests, starts, strict=True):
        members, widest, end = sum(map(len, own)), max(map(len, models)), 0
        slopes = np.zeros((members, widest, *models[0].shape[1:]))
        start = np.zeros((members, logit.nuisance + widest))
        start[:, : logit.nuisance] = logit.first_intercepts
        for model, rows in zip(models, own, strict=True):
            slopes[end : end + len(rows), : len(model)] = model
            start[end : end + len(rows), logit.nuisance : logit.nuisance + len(model)] = rows
            end += len(rows)
        problems.append(LogitProblem(counts or logit.model, logit.intercepts, slopes, start))
    for (logit, models, _), own, optima in zip(
        requests, starts, maximise_all(problems), strict=True
    ):
        # The rounding prefers the start at zero wherever another only matches it.
        logliks, fits, end = optima.loglik.round(6).tolist(), [], 0
        for model, rows in zip(models, own, strict=True):
            best = max(range(end, end + len(rows)), key=logliks.__getitem__)
            fits.append(LogitFit(logit.intercepts, model, optima, best))
            end += len(rows)
        yield fits


def _unchanging(logits: Sequence[BaselineLogit]) -> Iterator[LogitFit]:
    problems = []
    for logit in logits:
        sample, covers, intercepts = logit.sample, logit.model.covers, logit.intercepts
        shape = (len(sample.patterns), len(covers))
        counts = cross_tabulate(sample.pattern, logit.result, sample.count, shape)
        totals = counts.sum(axis=0)
        shares = totals / covers.sum(axis=1) @ covers
        for _ in range(_EM_STEPS * logit.censored):
            shares *= (totals / (covers @ shares)) @ covers
        start = np.zeros((1, intercepts.columns * len(shares)))
        start[0, : len(shares)] = np.log(shares / shares[logit.reference])
        model, none = Multinomial(sample.patterns, covers, counts), np.zeros((1, 0, 0, len(shares)))
        problems.append(LogitProblem(model, intercepts, none, start[:, intercepts.places]))
    for logit, optima in zip(logits, maximise_all(problems), strict=True):
        no_slopes = np.zeros((0, logit.effects.shape[1], len(logit.categories)))
        yield LogitFit(logit.intercepts, no_slopes, optima)


@cache
def _starts(slopes: int, restarts: int) -> Floats:
    others = np.random.default_rng(0).normal(0, _START_SPREAD, (restarts, slopes))
    return np.vstack([np.zeros(slopes), others])


class BaselineLogit:
    """One sample, counted into strata and ready for any number of models."""

    unchanging = Batched(_unchanging)
    """The fit with no effect of time, from which every other one starts."""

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
        self.intercepts = Intercepts.of(sample.patterns, len(self.categories), self.reference)
        self.nuisance = len(self.intercepts)
        # The categories that some result does not tell from another.
        self._hidden = (self.model.covers.sum(axis=1) > 1) @ self.model.covers > 0
        self.censored = bool(self._hidden.any())

    def fit(self, slopes: Floats) -> LogitFit:
        return next(fit_all([(self, [slopes], None)]))[0]

    @cached_property
    def first_intercepts(self) -> Floats:
        """Those of `unchanging`, except that no category which censoring hides starts out empty.

        A slope can give it a share again, but the solver sees no gradient where it has none.
        """
        fitted = self.unchanging.parameters
        moderate = fitted.clip(-_NEARLY_EMPTY, _NEARLY_EMPTY)
        return np.where(
            self._hidden[self.intercepts.places % len(self.categories)], moderate, fitted
        )

    def starts(self, slopes: Floats) -> Floats:
        """Many slopes under censoring can trade hidden categories, which gives several maxima."""
        several = len(slopes) in _RESTARTED and self.censored
        return _starts(len(slopes), _STARTS if several else 0)

    def at(self, slopes: Floats, parameters: Floats, counts: Multinomial | None = None) -> LogitFit:
        """A model at these parameters, for the sample or for other counts."""
        problem = LogitProblem(
            counts or self.model, self.intercepts, slopes[None], parameters[None]
        )
        return LogitFit(self.intercepts, slopes, problem.at_start())

    def gradient(self, slopes: Floats, parameters: Floats) -> Floats:
        problem = LogitProblem(self.model, self.intercepts, slopes[None], parameters[None])
        return problem.derivatives()[1][0]

    @cached_property
    def labels(self) -> list[str]:
        low, high = self.categories.low.tolist(), self.categories.high.tolist()
        return list(map(self.sample.scale.interval, low, high, strict=True))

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
        return probabilities(self.model.features, fit.coefficients)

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

    @cached_property
    def pooled_shares(self) -> Floats:
        """Each category's share of all the isolates, if nothing changed."""
        return self.expected(self.unchanging).sum(axis=0) / self.sample.total

    @cached_property
    def mix(self) -> tuple[Floats, Floats]:
        """The patterns that the sample has, and each one's share of it."""
        sample = self.sample
        counts = np.bincount(sample.pattern, sample.count, len(sample.patterns))
        return sample.patterns[counts > 0], counts[counts > 0] / counts.sum()

    def shares(self, fit: LogitFit, effects: Floats) -> Floats:
        """Probabilities [times, categories] for the whole sample's mix of adjusting columns."""
        return np.array([self.mix[1] @ within for within in self._in_patterns(fit, effects)])

    def standardised(self, fit: LogitFit, effects: Floats) -> tuple[Floats, Floats]:
        """The `shares`, and their gradients in the parameters."""
        (patterns, mix), size, gradients = self.mix, len(self.categories), []
        for at_time, within in zip(effects, self._in_patterns(fit, effects), strict=True):
            weighted = within * mix[:, None]
            jacobian = weighted[:, :, None] * (np.eye(size) - within[:, None])
            fixed = patterns.T @ jacobian.reshape(len(patterns), -1)
            # The first pattern column is the constant, and the effects are multiples of it.
            full = np.vstack([fixed, at_time[:, None] * fixed[0]]).reshape(-1, size)
            gradients.append(full.T @ fit.basis.reshape(len(full), -1))
        return self.shares(fit, effects), np.array(gradients)

    def _in_patterns(self, fit: LogitFit, effects: Floats) -> Iterator[Floats]:
        columns = self.intercepts.columns
        for shift in effects @ fit.coefficients[columns:]:
            coefficients = fit.coefficients[:columns].copy()
            coefficients[0] += shift
            yield probabilities(self.mix[0], coefficients)
