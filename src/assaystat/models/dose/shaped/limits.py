"""Effect concentrations of the shaped curves, and their profile limits."""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.dose.assays import Target
from assaystat.models.dose.shaped.curves import (
    ANCHOR,
    FLOOR,
    SLOPE,
    TOP,
    ShapedModel,
)
from assaystat.models.dose.smooth.parameters import unfold
from assaystat.numerics.newton import Derivatives
from assaystat.numerics.profile import climb, tangent
from assaystat.numerics.roots import bisect, overshoot

_BEYOND = 7.0  # in log dose: a thousand times past the tested doses is no bound
_OFF_FOLD = 0.1  # on a fold there is no gradient, so no climb starts nearer to one
_ROUNDS = 14  # enough to stride from 0.01 past `_BEYOND`; a usual limit takes three
_STEPS = 15  # of a climb, which starts near its ridge
_CLOSE, _NARROW = 0.01, 0.002  # an overshoot, and a bracket in log dose, that a line can finish
_FAR_OUT = 3.0  # a larger overshoot says no more about where the limit is


@dataclass(frozen=True)
class EffectProfile:
    """Each member is one effect in one of the `tests`, whose best curve has these `points`."""

    model: ShapedModel
    tests: Integers
    points: Floats
    target: Target
    best: Floats
    dispersion: Floats

    def objective(self, points: Floats, members: Integers) -> Derivatives:
        tests, weight = self.tests[members], 1 / self.dispersion[members]
        target = self.target[members]
        loglik = self.model.loglik(self.model.curves(points, tests, target), tests)
        return loglik.scaled(weight, -self.best[members] * weight).derivatives()

    def estimate(self) -> Floats:
        """The log dose from which the curve stays below the target."""
        curves = self.model.plain(self.points, self.tests)

        def above(log_dose: Floats) -> Flags:
            mean = self.model.mean(curves, np.exp(log_dose), self.tests).value
            return mean > self.target.response(curves.top.value)

        grid = np.linspace(self._far(-1.0), self._far(1.0), 50)
        last = np.where(above(grid), grid, -np.inf).max(axis=0)
        found = bisect(above, last, last + grid[1] - grid[0], 36)
        return np.where(last == grid[-1], np.inf, found)

    def standard_error(self, estimate: Floats) -> Floats:
        members = np.arange(len(estimate))
        return tangent(self.objective(self._through(estimate, members), members)[2])[0]

    def limit(self, estimate: Floats, side: Floats, drop: Floats) -> Floats:
        """Strides outward until the profile is too low, and then closes in by false position.

        `numerics.profile.find_limits` would crawl here, where many ridges run flat to a step.
        """
        far, everyone = self._far(side), np.arange(len(side))
        start = np.clip(estimate, self._far(-1.0), self._far(1.0))
        # The last point inside the interval and the nearest outside, and how far each overshoots.
        ends = np.array([self._through(start, everyone)] * 2)
        over = np.array([[-1.0], [np.inf]]).repeat(len(side), axis=1)
        stride = np.sqrt(2 * drop) * self.standard_error(start)
        stride = np.where(start == estimate, np.clip(np.nan_to_num(stride, nan=0.3), 0.01, 1), 3)
        members = everyone[start != far]
        for _ in range(_ROUNDS):
            inner, outer = ends[:, members]
            bracketed = np.isfinite(over[1, members])
            share = np.clip(_zero_share(over[:, members]), 0.05, 0.95)
            trial = np.where(bracketed[:, None], inner + share[:, None] * (outer - inner), inner)
            ahead = np.minimum(stride[members], np.abs(far[members] - inner[:, ANCHOR]))
            trial[:, ANCHOR] += np.where(bracketed, 0, side[members] * ahead)
            trial, height = self._climb(trial, members)
            # Before a stride is called too long, the likelihood's other ridges are tried.
            doubt = np.flatnonzero(~bracketed & (height < -drop[members]))
            trial[doubt], height[doubt] = self._afresh(trial[doubt], members[doubt])
            found = np.minimum(overshoot(height, 0, drop[members]), _FAR_OUT)
            ends[1 * (found > 0), members], over[1 * (found > 0), members] = trial, found
            stride[members] *= 2
            width = np.abs(ends[1, members, ANCHOR] - ends[0, members, ANCHOR])
            closed = np.isfinite(over[1, members]) & ((np.abs(found) < _CLOSE) | (width < _NARROW))
            members = members[~closed & (side * (far - ends[0, :, ANCHOR]) > 1e-9)[members]]
            if not len(members):
                break
        inner, outer = ends[..., ANCHOR]
        limit = inner + _zero_share(over) * (outer - inner)
        return np.where(np.isfinite(over[1]), limit, side * np.inf)

    def _far(self, side: Floats | float) -> Floats:
        return np.where(side > 0, _BEYOND, self.model.log_lowest[self.tests] - _BEYOND)

    def _climb(self, starts: Floats, members: Integers) -> tuple[Floats, Floats]:
        folded = np.arange(starts.shape[1]) > ANCHOR
        folded[TOP] = self.model.data.family.quantal
        starts = np.where(folded, np.maximum(np.abs(starts), _OFF_FOLD), starts)
        points, height = climb(self.objective, starts, members, _STEPS)
        if self.model.rise:
            height[self._recovers(points, members)] = -np.inf
        return np.where(folded, np.abs(points), points), np.nan_to_num(height, nan=-np.inf)

    def _recovers(self, points: Floats, members: Integers) -> Flags:
        """A curve that dips to the target and is above it at a later dose has its effect later."""
        tests, target = self.tests[members], self.target[members]
        curves, dose = self.model.plain(points, tests, target), self.model.data.dose[:, tests]
        above = self.model.mean(curves, dose, tests).value > target.response(curves.top.value)
        return np.logical_or.reduce(above & (np.log(dose) > points[:, ANCHOR] + _NARROW))

    def _afresh(self, points: Floats, members: Integers) -> tuple[Floats, Floats]:
        """The best curves with the effect at the same dose: these, a steep and a gentle one."""
        if not len(members):
            return points, np.empty(0)
        steep = self._through(points[:, ANCHOR], members)
        gentle, gap = steep.copy(), self.model.data.gap[self.tests[members]]
        steep[:, SLOPE], gentle[:, SLOPE] = unfold(6 / gap), unfold(1 / gap)
        if self.model.fixed_floor is None:
            gentle[:, FLOOR] = 0
        points, height = self._climb(np.vstack([points, steep, gentle]), np.tile(members, 3))
        rows = height.reshape(3, -1).argmax(axis=0) * len(members) + np.arange(len(members))
        return points[rows], height[rows]

    def _through(self, log_dose: Floats, members: Integers) -> Floats:
        """The fitted curves, moved so as to meet the target at `log_dose`."""
        model, tests, points = self.model, self.tests[members], self.points[members]
        curves = model.plain(points, tests)
        points[:, ANCHOR] = log_dose
        if model.fixed_floor is None:
            top, floor = curves.top.value, curves.floor.value
            response = self.target[members].response(top)
            room = response - top * model.data.lowest_floor[tests]
            # A floor above the target comes down to it, and the curve keeps its place.
            level = curves.slope.value * (log_dose - curves.anchor.value)
            lift = np.where(floor < response, np.log(room / (response - floor)), level)
            points[:, FLOOR] = unfold(lift)
        return points


def _zero_share(over: Floats) -> Floats:
    """How far from the inner end to the outer one a straight overshoot is 0."""
    return over[0] / (over[0] - over[1])
