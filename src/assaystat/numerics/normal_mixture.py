"""Mixtures of normal distributions: their tail areas and quantiles."""

import math
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats

# Interpolating the logarithm keeps five digits far into the tail, and spares SciPy's import.
_Z = np.linspace(-37, 8, 4501)
_LOG_BELOW = np.log([math.erfc(-z / math.sqrt(2)) / 2 for z in _Z.tolist()])
_NEGLIGIBLE = 1e-4  # of a tail area: the weight that a quantile may ignore
_CLOSE = 1e-5  # in the log odds of a tail area
_MOST_STEPS = 40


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
        return _normal_below(self._standardised(value)) @ self.weights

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
        start = mean + np.sqrt(variance) * np.log(areas / (1 - areas)) / 1.8  # as for a logistic
        return main._quantiles(areas, start, mean - reach, mean + reach)

    def _quantiles(self, areas: Floats, at: Floats, low: Floats, high: Floats) -> Floats:
        """Newton's method on the log odds of the area, halving the bracket where it leaves it."""
        for _ in range(_MOST_STEPS):
            z = self._standardised(at)
            area = (_normal_below(z) @ self.weights).clip(1e-15, 1 - 1e-15)
            excess = np.log(area / (1 - area) * (1 - areas) / areas)
            done = np.abs(excess) < _CLOSE
            if done.all():
                break
            low, high = np.where(excess < 0, at, low), np.where(excess < 0, high, at)
            density = np.exp(-z * z / 2) / np.sqrt(2 * math.pi * self.variances) @ self.weights
            aim = at - excess * area * (1 - area) / (density + 1e-300)
            aim = np.where((aim > low) & (aim < high), aim, (low + high) / 2)
            at = np.where(done, at, aim)
        return at

    def _standardised(self, value: Floats | float) -> Floats:
        return (np.asarray(value)[..., None] - self.means) / np.sqrt(self.variances)


def _normal_below(z: Floats) -> Floats:
    return np.exp(np.interp(z, _Z, _LOG_BELOW))
