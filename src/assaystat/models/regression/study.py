"""What one regression shows: its effects, its tests and, where a shift is not enough, its odds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import get_args

import numpy as np

from assaystat.core.arrays import Floats, Integers, distinct_rows
from assaystat.core.counts import Counts
from assaystat.models.categories import position
from assaystat.models.design import Interaction, LinearDesign, centre_and_spread
from assaystat.models.ecoff.gaps import find_gaps
from assaystat.models.regression.factor_tests import factor_tests
from assaystat.models.regression.fit import CensoredFit, solve
from assaystat.models.regression.ranges import RangeChoice
from assaystat.models.regression.reach import panel_span, stretched, within_reach
from assaystat.models.regression.sample import RegressionSample
from assaystat.models.regression.settings import Errors, RegressionSettings
from assaystat.models.trend.scatter_prior import WILD_TYPE
from assaystat.numerics.batched import Batched
from assaystat.numerics.inference import Intervals, Test
lazy from assaystat.models.regression.odds import Cutoff, OddsFit, found_cutoffs

_MOST_ROWS = 2_000  # drawn from a longer table; a share among them is off by about 0.01 at most
_UNEXPLAINED = 0.5  # of the variance: factors that leave less have themselves made the peaks


def fit_studies(studies: Sequence[RegressionStudy]) -> None:
    """Fit studies with the same factors and settings together, and make them companions."""
    for study in studies:
        study.batch = studies
    solve(study.tested for study in studies)
    solve(study.common for study in studies if study.narrowed)


def _companions(study: RegressionStudy) -> Sequence[RegressionStudy]:
    return study.batch


def _tests(studies: Sequence[RegressionStudy]) -> list[dict[Interaction, Test]]:
    return factor_tests([each.fit for each in studies], [each.design for each in studies])


def _other_errors(studies: Sequence[RegressionStudy]) -> list[dict[Errors, CensoredFit]]:
    found = [{e: each.with_errors(e) for e in get_args(Errors.__value__)} for each in studies]
    solve(*fits.values() for fits in found)
    return found


def _cutoffs(studies: Sequence[RegressionStudy]) -> list[Cutoff | None]:
    if (given := studies[0].settings.cutoff) is not None:
        return [Cutoff(given)] * len(studies)
    return found_cutoffs([each.results for each in studies], [s.shared_range for s in studies])


def _odds_ratios(studies: Sequence[RegressionStudy]) -> Iterable[Intervals]:
    RegressionStudy.cutoff.fill(studies)
    solve(study.odds.unpenalised for study in studies if study.odds)
    return (study.log_odds_ratios for study in studies)


class RegressionStudy(RangeChoice):
    """`values` are those of each column of the design."""

    tests = Batched(_tests, _companions)
    by_errors = Batched(_other_errors, _companions)
    cutoff = Batched(_cutoffs)
    tabled_odds = Batched(_odds_ratios, _companions)  # `log_odds_ratios`, for a table of them all

    def __init__(
        self,
        sample: RegressionSample,
        design: LinearDesign,
        values: Mapping[str, Floats],
        settings: RegressionSettings,
    ) -> None:
        super().__init__(sample, settings)
        self.design, self.values = design, values
        self.batch: Sequence[RegressionStudy] = (self,)

    def clustered(self, cluster: Integers) -> RegressionStudy:
        """Clusters change the covariance, but not the optimum."""
        study = self._like(replace(self.sample, cluster=cluster), self.settings)
        study.tested.found = self.tested.found
        return study

    @cached_property
    def on_shared_range(self) -> RegressionStudy | None:
        """The narrowed study, where the tested range was asked for and may invent effects."""
        if self.narrowed or not (self.panels_differ and self.misfit):
            return None
        return self._like(self.sample, replace(self.settings, range="common"))

    @cached_property
    def at_shared_cutoff(self) -> RegressionStudy | None:
        """With the nearest cut-off that every panel shows, where some hide the given one."""
        given, (lowest, highest) = self.settings.cutoff, self.shared_range
        if given is None or lowest <= given <= highest:
            return None
        nearest = min(max(given, lowest), highest)
        return self._like(self.sample, replace(self.settings, cutoff=nearest))

    def without_interactions_of(self, factor: Interaction) -> RegressionStudy:
        """The model in which a factor's effects hold at every level of the others."""
        design, dropped = self.design, self.design.around(factor)
        smaller = replace(design, factors=[each for each in design.factors if each not in dropped])
        sample = self.sample.without(design.containing(factor))
        return RegressionStudy(sample, smaller, self.values, self.settings)

    def _like(self, sample: RegressionSample, settings: RegressionSettings) -> RegressionStudy:
        return RegressionStudy(sample, self.design, self.values, settings)

    @cached_property
    def typical_rows(self) -> tuple[Integers, Floats]:
        """Rows and their shares that stand for the sample: all, or a draw from a long one."""
        rows, shares = np.arange(len(self.results)), self.results.count / self.results.total
        if len(rows) <= _MOST_ROWS:
            return rows, shares
        drawn = np.random.default_rng(self.settings.seed).choice(rows, _MOST_ROWS, p=shares)
        return drawn, np.full(_MOST_ROWS, 1 / _MOST_ROWS)

    @cached_property
    def coefficients(self) -> tuple[list[str], Intervals]:
        return self._within_reach(self.design.in_users_units)

    @cached_property
    def effects(self) -> tuple[list[str], Intervals]:
        """The same, but within an interaction at a number's mean: the year 0 means nothing."""
        codings = self.design.codings
        if any(not codings[c].labels for f in self.design.factors if len(f) > 1 for c in f):
            return self._within_reach(np.diag(self.design.in_users_units.diagonal()))
        return self.coefficients

    @cached_property
    def unplaced(self) -> bool:
        """Whether the results cannot place the scale, so that no effect has a size."""
        fit = self.fit
        # Every size would be a multiple of the spread of a curve that the results reject.
        unfounded = self.borrowed_scale and self.misfit
        return unfounded or fit.scale_unknown or stretched(fit.sample.results, fit.scale)

    @cached_property
    def has_gap(self) -> bool:
        return self.scale.kind != "value" and any(find_gaps(self._typical_results))

    @cached_property
    def two_peaks(self) -> bool:
        """Whether the results have a gap that neither the factors nor the panel's ends explain."""
        if not self.has_gap:
            return False
        typical = self._typical_results
        spread = centre_and_spread(position(typical.low, typical.high), typical.count)[1]
        return self.fit.scale**2 > _UNEXPLAINED * spread**2 and self.misfit

    @cached_property
    def _typical_results(self) -> Counts:
        rows, shares = self.typical_rows
        counts = self.results.count[rows] if len(rows) == len(self.results) else shares * len(rows)
        return replace(self.results[rows], count=counts).working()

    @cached_property
    def bounded(self) -> bool:
        """Whether an effect is only a bound."""
        return not {">", "<"}.isdisjoint(self.effects[0][1:])

    @cached_property
    def needs_odds(self) -> bool:
        """Whether a cut-off was given, or a shift of one curve leaves something unsaid."""
        return len(self.design.terms) > 1 and (
            self.settings.cutoff is not None or self.unplaced or self.two_peaks or self.bounded
        )

    @property
    def shows_odds(self) -> bool:
        return self.needs_odds and self.odds is not None

    @cached_property
    def odds(self) -> OddsFit | None:
        if self.cutoff is None:
            return None
        edge, results = self.cutoff.edge, self.results
        below = results.high <= edge
        divided = below.any() and (results.low[~below] >= edge).any()
        return OddsFit(self.sample, edge) if divided else None

    @cached_property
    def log_odds_ratios(self) -> Intervals:
        """For the terms of `effects`."""
        if self.odds is None:
            return Intervals(*np.full((5, len(self.design.terms)), np.nan))
        return self.odds.intervals(self.design.in_users_units.diagonal())

    @cached_property
    def wild_type(self) -> RegressionStudy | None:
        """The same regression in the susceptible peak, where no one shift describes the whole."""
        if self.fit.scale_unknown or not (self.unplaced or self.two_peaks):
            return None
        if self.cutoff is None or self.odds is None or self.scale.kind == "value":
            return None
        own = self.cutoff.wild_type(self.results)
        values = {column: each[own] for column, each in self.values.items()}
        sample = replace(self.sample.take(own), part=WILD_TYPE)
        wild = RegressionStudy(sample, self.design, values, self.settings)
        # The range that the panels share may hide the whole peak, which leaves nothing to shift.
        shown = wild.fit.sample.results
        one_class = len(distinct_rows(shown.low, shown.high)[0]) == 1
        return None if wild.unplaced or one_class else wild

    def _within_reach(self, combinations: Floats) -> tuple[list[str], Intervals]:
        """A term may move the results across the panel, but no further, over its column's range."""
        # Values spread evenly span sqrt(12) sds. A longer range is owed to a few far values.
        ranges = np.clip(np.ptp(self.sample.design, axis=0), 1, math.sqrt(12))
        units = np.maximum(ranges / combinations.diagonal(), self.design.spans)
        reach = panel_span(self.results) / units
        # Where a number is zero, the intercept and its interactions' terms are no effects.
        reach[np.count_nonzero(combinations, axis=1) > 1] = reach[0] = np.inf
        if self.unplaced:
            reach[:] = np.nan
        return within_reach(*self.fit.intervals(combinations, not self.unplaced), reach)
