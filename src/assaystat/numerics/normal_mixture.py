"""Mixtures of normal distributions: their tail areas and quantiles."""

import math
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.numerics.roots import bisect

# Interpolating the logarithm keeps five digits far into the tail, and spares SciPy's import.
_Z = np.linspace(-37, 8, 4501)
_LOG_BELOW = np.log([math.erfc(-z / math.sqrt(2)) / 2 for z in _Z.tolist()])
_NEGLIGIBLE = 1e-4  # of a tail area: the weight that a quantile may ignore
_HALVINGS = 22


@dataclass(frozen=True)
class NormalMixture:
    """Components lie along the last axis. Any axes before it hold separate mixtures."""

    weights: Floats  # one axis, summing to 1
    means: Floats
    variances: Floats

    @property
    def mean(self) -> Floats:
        return self.means @ self.weights

    def below(self, value: Floats | float) -> Floats:
        z = (np.asarray(value)[..., None] - self.means) / np.sqrt(self.variances)
        return np.exp(np.interp(z, _Z, _LOG_BELOW)) @ self.weights

    def two_sided(self, value: float = 0.0) -> float:
        """Twice the smaller tail beyond a value."""
        mirrored = NormalMixture(self.weights, -self.means, self.variances)
        return min(1.0, 2 * float(min(self.below(value), mirrored.below(-value))))

    def limits(self, level: float) -> Floats:
        """The median, and the limits that leave out `level`, along a new first axis."""
        order = np.argsort(self.weights)
        kept = order[self.weights[order].cumsum() > _NEGLIGIBLE * level / 2]
        main = NormalMixture(self.weights[kept], self.means[..., kept], self.variances[..., kept])
        mean = self.mean
        variance = (self.variances + (self.means - mean[..., None]) ** 2) @ self.weights
        reach = np.sqrt(variance * 2 / level)  # by Cantelli's inequality
        areas = np.reshape([0.5, level / 2, 1 - level / 2], (3, *[1] * mean.ndim))
        return bisect(lambda at: main.below(at) < areas, mean - reach, mean + reach, _HALVINGS)
