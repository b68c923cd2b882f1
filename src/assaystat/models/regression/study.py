"""Fit one sample, on the range that keeps its estimates valid."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats, Integers, distinct_rows
from assaystat.core.counts import Counts
from assaystat.models import distributions
from assaystat.models.categories import position
from assaystat.models.design import Interaction, LinearDesign, centre_and_spread
from assaystat.models.ecoff.gaps import find_gaps
from assaystat.models.regression import checks
from assaystat.models.regression.fit import CensoredFit, RegressionSample
from assaystat.models.regression.reach import panel_span, stretched, within_reach
from assaystat.models.shared_range import censored_to, common_limit
from assaystat.models.trend.scatter_prior import WILD_TYPE
from assaystat.numerics.inference import Intervals, Test
from assaystat.numerics.tails import false_discovery_adjusted
lazy from assaystat.models.regression.odds import Cutoff, OddsFit

type Errors = Literal["normal", "logistic", "extreme", "t"]

MISFIT = 0.01  # the level of the shape test; narrowing costs information, so it needs clear cause
_MOST_ROWS = 2_000
_UNEXPLAINED = 0.5  # of the variance: factors that leave less have themselves made the peaks


@dataclass(frozen=True)
class RegressionSettings:
    errors: Errors = "normal"
    t_df: float = 4
    range: Literal["auto", "tested", "common"] = "auto"
    seed: int = 0
    cutoff: float | None = None  # the edge that the user gave

    def distribution(self, errors: Errors) -> distributions.Distribution:
        if errors == "t":
            return distributions.student_t(self.t_df)
        return {
            "normal": distributions.NORMAL,
            "logistic": distributions.LOGISTIC,
            "extreme": distributions.SMALLEST_EXTREME,
        }[errors]


class RegressionStudy:
    """`values` are those of each column of the design."""

    def __init__(
        self,
        sample: RegressionSample,
        design: LinearDesign,
        values: Mapping[str, Floats],
        settings: RegressionSettings,
    ) -> None:
        self.sample, self.design, self.values, self.settings = sample, design, values, settings
        results = self.results = sample.results
        self.scale = results.scale
        self.lowest = common_limit(results.low, results.high, results.count)
        self.highest = -common_limit(-results.high, -results.low, results.count)
        self.panels_differ = math.isfinite(self.lowest) or math.isfinite(self.highest)
        self.tested = self.fit = CensoredFit(sample, settings.distribution(settings.errors))
        self.narrowed = self.panels_differ and (
            settings.range == "common" or (settings.range == "auto" and self.shape.p_value < MISFIT)
        )
        self.borrowed_scale = False
        if self.narrowed:
            self.highest = max(self.highest, self.lowest)
            narrowed = censored_to(results, self.lowest, self.highest)
            common, errors = replace(sample, results=narrowed), self.tested.fixed.errors
            self.fit = CensoredFit(common, errors)
            # A range of two classes shows whether a factor matters, but not the spread.
            self.borrowed_scale = self.fit.scale_unknown and not self.tested.scale_unknown
            self.borrowed_scale |= self.lowest == self.highest and not self.tested.scale_unknown
            if self.borrowed_scale:
                self.fit = CensoredFit(common, errors, self.tested.scale)

    @cached_property
    def marginal(self) -> CensoredFit:
        """The fit on the tested range without a random intercept, whose residuals are plain."""
        if not self.sample.random:
            return self.tested
        return CensoredFit(replace(self.sample, random=False), self.tested.fixed.errors)

    @cached_property
    def typical_rows(self) -> tuple[Integers, Floats]:
        """Rows and their shares that stand for the sample: all, or a draw from a long one."""
        rows, shares = np.arange(len(self.results)), self.results.count / self.results.total
        if len(rows) <= _MOST_ROWS:
            return rows, shares
        drawn = np.random.default_rng(self.settings.seed).choice(rows, _MOST_ROWS, p=shares)
        return drawn, np.full(_MOST_ROWS, 1 / _MOST_ROWS)

    def with_errors(self, errors: Errors) -> CensoredFit:
        if errors == self.settings.errors:
            return self.fit
        held = self.fit.scale if self.borrowed_scale else None
        return CensoredFit(self.fit.sample, self.settings.distribution(errors), held)

    @cached_property
    def shape(self) -> Test:
        return checks.shape_test(self.marginal.fixed, self.marginal.parameters)

    @cached_property
    def coefficients(self) -> tuple[list[str], Intervals]:
        return self._within_reach(self.design.in_users_units())

    @cached_property
    def effects(self) -> tuple[list[str], Intervals]:
        """The same, but within an interaction at a number's mean: the year 0 means nothing."""
        codings = self.design.codings
        if any(not codings[c].labels for f in self.design.factors if len(f) > 1 for c in f):
            return self._within_reach(self.design.in_users_units(centred=True))
        return self.coefficients

    @cached_property
    def unplaced(self) -> bool:
        """Whether the results cannot place the scale, so that no effect has a size."""
        fit = self.fit
        return fit.scale_unknown or stretched(fit.sample.results, fit.scale)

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
        return self.fit.scale**2 > _UNEXPLAINED * spread**2 and self.shape.p_value < MISFIT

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

    @cached_property
    def cutoff(self) -> Cutoff | None:
        if self.settings.cutoff is not None:
            return Cutoff(self.settings.cutoff)
        return Cutoff.found_in(self.results, self.lowest, self.highest)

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
        return self.odds.intervals(self.design.in_users_units(centred=True).diagonal())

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

    @cached_property
    def shared_p_values(self) -> Floats:
        """[odds and wild type, terms]: a factor's chances to stand out share one discovery rate."""
        odds, wild = self.log_odds_ratios.p_value, self.wild_type
        found = np.array([odds, wild.effects[1].p_value if wild else np.full(len(odds), np.nan)])
        for factor in self.design.factors:
            own = np.array([term.factor == factor for term in self.design.terms])
            found[:, own] = false_discovery_adjusted(found[:, own].ravel()).reshape(2, -1)
        return found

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

    @cached_property
    def tests(self) -> dict[Interaction, Test]:
        """Each factor, in the model without the interactions that contain it."""
        factors = [set(term.factor) for term in self.design.terms]
        return {
            factor: self.fit.test(
                np.array([each == set(factor) for each in factors]),
                np.array([each > set(factor) for each in factors]),
                any(self.design.codings[column].calendar for column in factor),
            )
            for factor in self.design.factors
        }
