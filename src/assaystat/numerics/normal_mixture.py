"""Mixtures of normal distributions: their tail areas and quantiles."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats

# Interpolating the logarithm keeps five digits far into the tail, and spares SciPy's import.
_LOWEST_Z, _POINTS, _PER_UNIT = -37, 4501, 100
_Z = _LOWEST_Z + np.arange(_POINTS) / _PER_UNIT
_LOG_BELOW = np.log([math.erfc(-z / math.sqrt(2)) / 2 for z in _Z.tolist()])
_RISE = np.diff(_LOG_BELOW, append=_LOG_BELOW[-1])
_NEGLIGIBLE = 1e-4  # of a tail area: the weight that a quantile may ignore
_CLOSE = 1e-5  # in the log odds of a tail area
_MOST_STEPS = 40


@dataclass(frozen=True)
class NormalMixture:
    """Components lie along the last axis. Any axes before it hold separate mixtures."""

    weights: Floats  # summing to 1; for quantiles, the same in every mixture
    means: Floats
    variances: Floats

    @cached_property
    def mean(self) -> Floats:
        return np.vecdot(self.means, self.weights)

    def below(self, value: Floats | float) -> Floats:
        return np.vecdot(normal_below(self._standardised(value)), self.weights)

    def two_sided(self, value: Floats | float = 0.0) -> Floats:
        """Twice the smaller tail beyond a value."""
        # The tail away from the mean is the one that can be tiny, and must keep its digits.
        away = np.where(value > self.mean, -1.0, 1.0)[..., None]
        tail = np.vecdot(normal_below(self._standardised(value) * away), self.weights)
        return 2 * np.minimum(tail, 1 - tail)

    def limits(self, level: float) -> Floats:
        """The median, and the limits that leave out `level`, along a new first axis."""
        return self.quantiles(0.5, level / 2, 1 - level / 2)

    def quantiles(self, *areas: float) -> Floats:
        """The value with each of these areas below it, along a new first axis."""
        mean, smallest = self.mean, min(min(areas), 1 - max(areas))
        sd = np.sqrt((self.variances + (self.means - mean[..., None]) ** 2) @ self.weights)
        reach = sd / math.sqrt(smallest)  # by Cantelli's inequality
        aims = np.array([math.log(area / (1 - area)) for area in areas])
        aims = aims.reshape(-1, *[1] * mean.ndim)
        start = mean + sd * aims / 1.8  # as for a logistic
        return self.enough_for(smallest)._at_log_odds(aims, start, mean - reach, mean + reach)

    def enough_for(self, tail: float) -> NormalMixture:
        """Without the components that are too light to matter to a tail of this area."""
        ordered = np.sort(self.weights)
        lightest = ordered[ordered.cumsum().searchsorted(_NEGLIGIBLE * tail)]
        kept = np.flatnonzero(self.weights >= lightest)
        return NormalMixture(
            self.weights[kept], self.means.take(kept, axis=-1), self.variances.take(kept, axis=-1)
        )

    def _at_log_odds(self, aims: Floats, at: Floats, low: Floats, high: Floats) -> Floats:
        """Newton's method on the log odds of the area, halving the bracket where it leaves it."""
        heights = self.weights / self._sds / math.sqrt(2 * math.pi)
        for _ in range(_MOST_STEPS):
            z = self._standardised(at)
            area = np.minimum(normal_below(z) @ self.weights + 1e-15, 1 - 1e-15)
            excess = np.log(area / (1 - area)) - aims
            done, short = np.abs(excess) < _CLOSE, excess < 0
            if done.all():
                break
            low, high = np.where(short, at, low), np.where(short, high, at)
            density = np.vecdot(np.exp(np.maximum(z * z * -0.5, -600)), heights)
            aim = at - excess * area * (1 - area) / density
            aim = np.where((aim > low) & (aim < high), aim, (low + high) / 2)
            at = np.where(done, at, aim)
        return at

    @cached_property
    def _sds(self) -> Floats:
        return np.sqrt(self.variances)

    def _standardised(self, value: Floats | float) -> Floats:
        return (np.asarray(value)[..., None] - self.means) / self._sds


def normal_below(z: Floats) -> Floats:
    """The table is evenly spaced, which spares the search that `np.interp` makes for each value."""
    place = np.maximum((z - _LOWEST_Z) * _PER_UNIT, 0)
    row = np.fmin(place, _POINTS - 1).astype(np.intp)
    place -= row
    place *= _RISE.take(row)
    place += _LOG_BELOW.take(row)
    return np.exp(place)
