"""The fitted curves of a batch of tests, with their dispersion and information criteria."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
lazy from scipy.special import chdtrc, gammaln

from assaystat.core.arrays import Flags, Floats, ratio
from assaystat.models.dose.assays import Spread
from assaystat.models.dose.series import Series
from assaystat.numerics.criteria import aic, aicc
from assaystat.numerics.tails import LEVEL

# On fewer degrees of freedom t's 95% point is over 4, so the curve's residuals are used instead.
_FEWEST_PURE_DF = 3


class DoseCurve(Protocol):
    @property
    def loglik(self) -> Floats: ...
    @property
    def parameters(self) -> int: ...
    @property
    def coefficients(self) -> dict[str, Floats]: ...
    def predict(self, dose: Floats) -> Floats: ...


class ReplicateScatter:
    """What the replicates show without any model."""

    def __init__(self, series: Series, widen: bool) -> None:
        self.series, self.widen = series, widen
        mean = series.mean
        # Replicates that all lived, or all died, cannot differ.
        varies = series.assays.tested & (mean != 0) & (series.traits.variance(mean) > 0)
        replicates = series.pooled(np.ones(len(series.test)))
        self.df = ((replicates - 1) * varies).sum(axis=1)
        self.pearson = series.pearson(mean)
        self.replicated: Flags = self.df >= _FEWEST_PURE_DF

    @cached_property
    def spread(self) -> Spread:
        return _spread(self, self.pearson, self.df, self.replicated)

    @cached_property
    def constant(self) -> Floats:
        """The part of the log-likelihood that no model changes."""
        series = self.series
        terms = -gammaln(series.response + 1)
        if series.traits.quantal:
            terms += gammaln(series.total + 1) - gammaln(series.total - series.response + 1)
        return series.per_test(terms * series.replicate_weights)


@dataclass(frozen=True)
class FittedCurve:
    """A maximum-likelihood curve, judged against the replicates."""

    curve: DoseCurve
    scatter: ReplicateScatter

    @cached_property
    def mean(self) -> Floats:
        return self.curve.predict(self.scatter.series.assays.dose)

    @cached_property
    def pearson(self) -> Floats:
        return self.scatter.series.pearson(self.mean)

    @cached_property
    def deviance(self) -> Floats:
        """From the doses' own means."""
        series = self.scatter.series
        saturated = series.assays.loglik(series.mean).sum(axis=1)
        return np.maximum(2 * (saturated - self.curve.loglik), 0)

    @property
    def df(self) -> Floats:
        return self.scatter.series.replicates - self.curve.parameters

    @cached_property
    def spread(self) -> Spread:
        """From the replicates if there are enough, and otherwise from the curve's residuals."""
        scatter, series = self.scatter, self.scatter.series
        if not series.traits.quantal:
            return _spread(scatter, self.pearson, self.df, self.df > 0)
        # One survivor where none was expected inflates Pearson's statistic, but not the deviance.
        misfit = np.minimum(self.pearson, self.deviance + scatter.pearson)
        own = _spread(scatter, misfit, self.df, self.df > 0)
        return own.choose(scatter.replicated, scatter.spread)

    @cached_property
    def loglik(self) -> Floats:
        series = self.scatter.series
        if not series.traits.continuous:
            return self.curve.loglik + self.scatter.constant
        variance = np.maximum(self.pearson, 1e-20) / series.replicates
        log_variance = np.log(2 * np.pi * variance) + 2 * np.log(series.response_unit)
        weights = series.per_test(np.log(series.replicate_weights))
        return 0.5 * (weights - series.replicates * (log_variance + 1))

    @property
    def parameters(self) -> int:
        return self.curve.parameters + self.scatter.series.traits.continuous

    @property
    def aic(self) -> Floats:
        return aic(self.loglik, self.parameters)

    @property
    def aicc(self) -> Floats:
        return aicc(self.loglik, self.parameters, self.scatter.series.replicates)

    @property
    def stepped(self) -> Flags:
        """Whether the curve is a step, so that its slope has no estimate."""
        return np.isinf(self.curve.coefficients.get("slope", np.zeros(len(self.df))))


def _spread(scatter: ReplicateScatter, pearson: Floats, df: Floats, usable: Flags) -> Spread:
    """Survival is taken as binomial until shown otherwise; other variances are always estimated."""
    if scatter.series.traits.quantal:
        usable = (
            usable & scatter.widen & (chdtrc(np.maximum(df, 1), np.maximum(pearson, 0)) < LEVEL)
        )
    dispersion = np.where(usable, np.maximum(ratio(pearson, df), 1e-10), 1)
    return Spread(dispersion, np.where(usable, df, np.inf))
