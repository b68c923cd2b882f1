"""The likelihood of a smooth curve, with its derivatives by level, slope, top and floor.

With l a dose's log-likelihood and m its mean, the sums over the doses are

    gradient[i] = l' dm/di        hessian[i, j] = l'' dm/di dm/dj + l' d2m/didj

where m = floor + (top - floor) S(level + slope x) at log dose x.
"""

import numpy as np

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.models.dose.assays import Assays
from assaystat.models.dose.smooth.chain import Taylor, chain
from assaystat.models.dose.smooth.curves import Sigmoid, SmoothCurves

_LEVEL, _SLOPE, _TOP, _FLOOR = range(4)
_MEASUREMENT_WEIGHT = 1e3  # their variance is 1 here, far above their own, so small gains matter


def over_doses(values: Floats) -> Floats:
    """The sum of [..., doses, tests], strictly in the order of the doses.

    NumPy adds a lone test's doses in another order. Where the likelihood is flat, a search turns
    that rounding into a visible difference between a test alone and in a batch.
    """
    if values.shape[-1] == 1:
        return values.cumsum(axis=-2)[..., -1, :]
    return np.ascontiguousarray(values).sum(axis=-2)


class SmoothLikelihood:
    """Holds the tests as [doses, tests], which makes sums over the doses fast."""

    def __init__(self, assays: Assays, shape: Sigmoid) -> None:
        self.shape, self.family = shape, assays.traits
        self.dose, self.total, self.response = (
            np.ascontiguousarray(values.T, dtype=float)
            for values in (assays.dose, assays.total, assays.response)
        )
        self.means = ratio(self.response, self.total)
        self.largest = np.abs(self.means).max(axis=0)
        self.treated = (self.dose > 0) & (self.total > 0)
        self.log_dose = np.log(np.where(self.dose > 0, self.dose, 1))
        self.control_shift = np.where(self.dose > 0, 0, -1e9)  # of the level, so that S is 1
        span = -np.where(self.treated, self.log_dose, 0).min(axis=0)
        # The mean distance between neighbouring log doses.
        self.gap = np.where(span > 0, span / np.maximum(self.treated.sum(axis=0) - 1, 1), 1)
        # As a share of the top. It is negative only for a response that is seen to fall below 0,
        # and even then bounded, or it would run away.
        self.lowest_floor = np.where((self.means < 0).any(axis=0), -1.0, 0.0)
        self.floored = self.family.has_floor
        self.search_weight = _MEASUREMENT_WEIGHT if self.family.continuous else 1.0

    def of(self, curves: SmoothCurves) -> Floats:
        """The log-likelihood of curves [curves, tests]."""
        mean = curves[:, None].mean(self.shape, self.dose)
        return over_doses(self.family.loglik(mean, self.response, self.total))

    def __call__(self, terms: list[Taylor], tests: Integers) -> Taylor:
        """The log-likelihood of the level at the highest dose, the slope, the top and any floor."""
        log_dose, shift, total, response = (
            values.take(tests, axis=1)
            for values in (self.log_dose, self.control_shift, self.total, self.response)
        )
        level, slope, top, *floor = (term.value for term in terms)
        remaining, by_level, by_level_twice = self.shape.fall(level + slope * log_dose + shift)
        height = top - floor[0] if floor else top
        mean = height * remaining + floor[0] if floor else top * remaining
        score, curvature = self.family.derivatives(mean, response, total)

        def by_line(values: Floats) -> list[Floats]:
            """From each dose's derivative by its own level, those by the level and the slope."""
            return [over_doses(values), over_doses(values * log_dose)]

        level_score, level_curvature = score * by_level, curvature * by_level * height
        gradient = [height * each for each in by_line(level_score)]
        twice = level_curvature * by_level + score * by_level_twice
        hessian = {(_LEVEL, _LEVEL): height * over_doses(twice)}
        hessian[_LEVEL, _SLOPE], hessian[_SLOPE, _SLOPE] = height * by_line(twice * log_dose)
        shares = {_TOP: remaining, _FLOOR: 1 - remaining} if floor else {_TOP: remaining}
        for end, share in shares.items():
            gradient.append(over_doses(score * share))
            mixed = level_curvature * share + (level_score if end == _TOP else -level_score)
            hessian[_LEVEL, end], hessian[_SLOPE, end] = by_line(mixed)
            for other in range(_TOP, end + 1):
                hessian[other, end] = over_doses(curvature * share * shares[other])
        return chain(
            terms, over_doses(self.family.loglik(mean, response, total)), gradient, hessian
        )
