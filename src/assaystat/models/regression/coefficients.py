"""What a fit says of combinations [rows, terms] of its coefficients, without its data."""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats
from assaystat.numerics.inference import Estimate, Test, leans_on
from assaystat.numerics.tails import chi_squared_tail, f_tail


@dataclass(frozen=True)
class Coefficients:
    estimate: Estimate
    aliased: Floats
    centre: float
    unit: float
    scale_unknown: bool

    def weights(self, combinations: Floats) -> Floats:
        """The combinations as weights on all parameters, in the response's unit."""
        weights = np.zeros((len(combinations), len(self.estimate.parameters)))
        weights[:, : combinations.shape[1]] = combinations * self.unit
        return weights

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

    def sandwich_errors(self, combinations: Floats) -> Floats:
        """Over the clusters, without the jackknife's correction for their leverage."""
        assert self.estimate.jackknife
        weights = self.weights(combinations)
        variances = np.vecdot(weights @ self.estimate.jackknife.uncorrected, weights)
        return np.sqrt(np.maximum(variances, 0))

    def wald(self, tested: Flags) -> Test:
        """With clusters, which a likelihood ratio would ignore, this is Hotelling's F."""
        estimate, own = self.estimate, np.flatnonzero(tested)
        weights = 1.0 * (own[:, None] == np.arange(len(estimate.parameters)))
        size, jackknife = len(own), estimate.jackknife
        if not size or leans_on(weights, estimate.flat).any():
            return Test()
        values, covariance = estimate.parameters[own], estimate.covariance[own[:, None], own]
        statistic = float(values @ np.linalg.lstsq(covariance, values)[0])
        if jackknife is None and estimate.df:
            ratio = statistic / size / estimate.widening**2
            return Test(statistic, size, f_tail(ratio, size, estimate.df))
        if jackknife is None:
            return Test(statistic, size, chi_squared_tail(statistic, size))
        if size >= jackknife.clusters or leans_on(weights, jackknife.lone).any():
            return Test()
        df = max(float(jackknife.df(weights).mean()), size) - size + 1
        return Test(statistic, size, f_tail(statistic * df / (df + size - 1) / size, size, df))
