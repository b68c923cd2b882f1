"""A pointwise profile band: the envelope of the curves that the likelihood does not reject.

    mean = height * form(dose; u, v) + offset,    height >= 0, offset >= 0

Given its form, a curve is linear and its likelihood has one peak. So only u and v need a grid,
which closes in on their allowed range. Survival has no offset, and a height of at most 1.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, ratio
from assaystat.models.dose.assays import Assays
from assaystat.numerics.chunks import IN_CACHE, chunks
from assaystat.numerics.roots import bisect, range_above

type CurveForm = Callable[[Integers, Floats, Floats, Floats], Floats]
"""Takes tests, their u, their v from 0 to 1, and their doses [doses, tests]."""

_FORMS = 12  # along v
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)  # which miss 2% of an ellipse's radius
_REFITS = 3  # of a height and offset, which need only be near their best
_LEAST_VARIANCE = 0.01  # or a mean on its bound would have all the weight
_HALVINGS = 9  # finer than a chart can show


def across(low: Floats, high: Floats, points: int) -> Floats:
    """[points, ...], closer together near the ends, where a band's curves mostly lie."""
    shares = (1 - np.cos(np.pi * (np.arange(points) + 0.5) / points)) / 2
    return low + np.multiply.outer(shares, high - low)


@dataclass(frozen=True)
class AllowedCurves:
    """Those of a form whose log-likelihood is at least each test's `lowest`."""

    assays: Assays
    form: CurveForm
    lowest: Floats

    def along_v(self, tests: Integers, u: Floats) -> tuple[Floats, Floats, Floats]:
        """At each u: the lowest and the highest allowed v, and the greatest log-likelihood."""

        def loglik(rows: Integers, v: Floats) -> Floats:
            parts = chunks(len(rows), self.assays.dose.shape[1], IN_CACHE)
            return np.hstack([self._fit(tests[rows[p]], u[rows[p]], v[p]).loglik for p in parts])

        return range_above(loglik, self.lowest[tests], np.zeros(len(u)), np.ones(len(u)))

    def envelope(self, u: Floats, dose: Floats) -> tuple[Floats, Floats]:
        """Over u [values, tests], at doses [tests, doses]. NaN where no curve is allowed."""
        tests = np.tile(np.arange(len(dose)), len(u))
        v = across(*self.along_v(tests, u.ravel())[:2], _FORMS).reshape(-1, len(dose))
        u = np.tile(u, (_FORMS, 1))
        lower, upper = np.full((2, *dose.shape), np.nan)
        for part in chunks(len(dose), len(u) * self.assays.dose.shape[1], IN_CACHE):
            tests = np.arange(len(dose))[part].repeat(len(u))
            forms = np.array([u[:, part].T.ravel(), v[:, part].T.ravel()])
            allowed = self._fit(tests, *forms).loglik >= self.lowest[tests]
            tests, forms = tests[allowed], forms[:, allowed]
            height, offset = self._fit(tests, *forms).edge(self.lowest[tests])
            means = height[..., None] * self.form(tests, forms[0], forms[1], dose[tests].T).T
            means += offset[..., None]
            own, first = np.unique(tests, return_index=True)
            lower[own] = np.minimum.reduceat(means.min(axis=0), first)
            upper[own] = np.maximum.reduceat(means.max(axis=0), first)
        return lower, upper

    def _fit(self, tests: Integers, u: Floats, v: Floats) -> _LinearCurves:
        assays = self.assays
        dose, response, total = (
            values.T.take(tests, axis=1) for values in (assays.dose, assays.response, assays.total)
        )
        return _LinearCurves(assays, self.form(tests, u, v, dose), response, total)


class _LinearCurves:
    """The best height and offset for each form [doses, curves]."""

    def __init__(self, assays: Assays, form: Floats, response: Floats, total: Floats) -> None:
        self.family, self.form, self.response, self.total = assays.traits, form, response, total
        if self.family.quantal:
            self.height, self.offset = self._control_survival(), np.zeros(form.shape[1])
        else:
            self.height, self.offset = self._least_squares(total)
            for _ in range(0 if self.family.continuous else _REFITS):
                self.height, self.offset = self._least_squares(self._weights())
        self.loglik = self._loglik(self.height, self.offset)

    def edge(self, lowest: Floats) -> Floats:
        """The last allowed heights and offsets [2, rays, curves], on rays from the best."""
        weight, radius = self._weights(), np.sqrt(2 * (self.loglik - lowest))
        if self.family.quantal:
            rays, most = np.array([[[1.0], [-1.0]], [[0.0], [0.0]]]), 1.0
            rays = rays / np.sqrt((weight * self.form**2).sum(axis=0) + 1)
        else:
            size = weight.sum(axis=0)
            centre = (weight * self.form).sum(axis=0) / size
            squares = (weight * (self.form - centre) ** 2).sum(axis=0) + 1e-6 * size
            steeper = np.cos(_ANGLES)[:, None] / np.sqrt(squares)
            higher = np.sin(_ANGLES)[:, None] / np.sqrt(size)
            rays, most = np.array([steeper, higher - centre * steeper]), np.inf
        best, rays = np.array([self.height, self.offset])[:, None], rays * radius

        def along(share: Floats) -> Floats:
            return np.clip(best + rays * (share / (1 - share)), 0, most)

        def allowed(share: Floats) -> Flags:
            return self._loglik(*along(share)[:, :, None]) >= lowest

        start = np.zeros(rays.shape[1:])
        # Half the last bracket back from its middle is the end that is known to be inside.
        return along(bisect(allowed, start, start + 1, _HALVINGS) - 0.5 ** (_HALVINGS + 1))

    def _loglik(self, height: Floats, offset: Floats) -> Floats:
        mean = height * self.form + offset
        return self.family.loglik(mean, self.response, self.total).sum(axis=-2)

    def _weights(self) -> Floats:
        variance = self.family.variance(self.height * self.form + self.offset)
        return self.total / np.maximum(variance, _LEAST_VARIANCE)

    def _control_survival(self) -> Floats:
        """Its odds solve: survivors = sum of dead form odds / (1 + odds (1 - form)).

        That sum is concave, so Newton's method rises from 0 and never overshoots.
        """
        alive, dead = self.response.sum(axis=0), (self.total - self.response) * self.form
        odds, harmed = alive / (dead.sum(axis=0) + 1e-9), 1 - self.form
        for _ in range(_REFITS):
            share = 1 / (1 + odds * harmed)
            each = dead * share
            odds += (alive - odds * each.sum(axis=0)) / ((each * share).sum(axis=0) + 1e-9)
        return odds / (1 + odds)

    def _least_squares(self, weight: Floats) -> tuple[Floats, Floats]:
        share, form = weight / weight.sum(axis=0), self.form
        weighted = share * self.response / np.maximum(self.total, 1e-9)
        mean, centre = weighted.sum(axis=0), (share * form).sum(axis=0)
        product, squares = (weighted * form).sum(axis=0), (share * form * form).sum(axis=0)
        height = np.maximum(ratio(product - mean * centre, squares - centre**2), 0)
        offset = mean - height * centre
        height = np.where(offset < 0, np.maximum(ratio(product, squares), 0), height)
        return height, np.maximum(offset, 0)
