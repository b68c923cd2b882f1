"""Fit one sample on the range that keeps its estimates valid: as tested, or as panels share it."""

import math
from dataclasses import replace
from functools import cached_property

from assaystat.models.regression import checks
from assaystat.models.regression.fit import CensoredFit
from assaystat.models.regression.sample import RegressionSample
from assaystat.models.regression.settings import Errors, RegressionSettings
from assaystat.models.shared_range import censored_to, common_limit
from assaystat.numerics.inference import Test

MISFIT = 0.01  # the level of the shape test; narrowing costs information, so it needs clear cause


class RangeChoice:
    def __init__(self, sample: RegressionSample, settings: RegressionSettings) -> None:
        self.sample, self.settings = sample, settings
        results = self.results = sample.results
        self.scale = results.scale
        self.lowest = common_limit(results.low, results.high, results.count)
        self.highest = -common_limit(-results.high, -results.low, results.count)
        self.panels_differ = math.isfinite(self.lowest) or math.isfinite(self.highest)
        self.tested = CensoredFit(sample, settings.distribution(settings.errors))

    @cached_property
    def narrowed(self) -> bool:
        asked = self.settings.range
        return self.panels_differ and (asked == "common" or (asked == "auto" and self.misfit))

    @property
    def shared_range(self) -> tuple[float, float]:
        return self.lowest, max(self.highest, self.lowest)

    @cached_property
    def common(self) -> CensoredFit:
        """The fit on the range that the panels share."""
        narrowed = censored_to(self.results, *self.shared_range)
        return CensoredFit(replace(self.sample, results=narrowed), self.tested.fixed.errors)

    @property
    def borrowed_scale(self) -> bool:
        """A range of two classes shows whether a factor matters, but not the spread."""
        unknown = self.narrowed and (self.lowest >= self.highest or self.common.scale_unknown)
        return unknown and not self.tested.scale_unknown

    @cached_property
    def fit(self) -> CensoredFit:
        if self.borrowed_scale:
            return CensoredFit(self.common.sample, self.tested.fixed.errors, self.tested.scale)
        return self.common if self.narrowed else self.tested

    @property
    def misfit(self) -> bool:
        return self.shape.p_value < MISFIT

    @cached_property
    def marginal(self) -> CensoredFit:
        """The fit on the tested range without a random intercept, whose residuals are plain."""
        if not self.sample.random:
            return self.tested
        return CensoredFit(replace(self.sample, random=False), self.tested.fixed.errors)

    def with_errors(self, errors: Errors) -> CensoredFit:
        if errors == self.settings.errors:
            return self.fit
        return CensoredFit(self.fit.sample, self.settings.distribution(errors), self.fit.held_scale)

    @cached_property
    def shape(self) -> Test:
        return checks.shape_test(self.marginal.fixed, self.marginal.parameters)
