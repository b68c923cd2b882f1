"""Effect concentrations of the shaped curves, and their profile limits."""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.shaped.curves import (
    ANCHOR,
    BOOST,
    FLOOR,
    SLOPE,
    TOP,
    ShapedModel,
)
from assaystat.models.dose.smooth.curves import Target
from assaystat.models.dose.smooth.parameters import unfold
from assaystat.numerics.newton import Derivatives
from assaystat.numerics.profile import climb, find_limits, tangent
from assaystat.numerics.roots import bisect

_BEYOND = 7.0  # in log dose: a thousand times past the tested doses is no bound
_OFF_FOLD = 0.3  # on a fold there is no gradient, so no climb starts nearer to one
_RIDGES = 3  # the most ridges of the likelihood that one limit is followed along
_PAST = 0.02  # in log dose: how far past a limit another ridge is looked for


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
        target = Target(self.target.kept[members], self.target.absolute)
        loglik = self.model.loglik(self.model.curves(points, tests, target), tests)
        return loglik.scaled(weight, -self.best[members] * weight).derivatives()

    def estimate(self) -> Floats:
        """The log dose from which the curve stays below the target."""
        curves = self.model.plain(self.points, self.tests)

        def above(log_dose: Floats) -> np.ndarray:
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
        far = self._far(side)
        limit = np.clip(estimate, self._far(-1.0), self._far(1.0))
        members = np.flatnonzero(limit != far)
        for _ in range(_RIDGES):
            past = limit[members] + side[members] * _PAST
            trial, height = self._afresh(past, members)
            # A limit may be nearer to the estimate than the first trial is.
            going = (height >= -drop[members]) | (limit == estimate)[members]
            members, trial = members[going], trial[going]
            limit[members] = find_limits(
                self.objective, members, limit[members], trial, drop[members], far[members]
            )[:, ANCHOR]
            members = members[limit[members] != far[members]]
            if not len(members):
                break
        limit = np.where(limit <= self._far(-1.0), -np.inf, limit)
        return np.where(limit >= self._far(1.0), np.inf, limit)

    def _far(self, side: Floats | float) -> Floats:
        return np.where(side > 0, _BEYOND, self.model.log_lowest[self.tests] - _BEYOND)

    def _afresh(self, log_dose: Floats, members: Integers) -> tuple[Floats, Floats]:
        """The best curves with the effect at `log_dose`: from the fit, a steep and a gentle one."""
        own = self._through(log_dose, members)
        steep, gentle = own.copy(), own.copy()
        gap = self.model.data.gap[self.tests[members]]
        steep[:, SLOPE], gentle[:, SLOPE] = unfold(6 / gap), unfold(1 / gap)
        folded = [TOP] * self.model.data.family.quantal + [BOOST] * bool(self.model.rise)
        if self.model.fixed_floor is None:
            gentle[:, FLOOR] = _OFF_FOLD
            folded.append(FLOOR)
        starts = np.vstack([own, steep, gentle])
        starts[:, folded] = np.maximum(np.abs(starts[:, folded]), _OFF_FOLD / 3)
        points, height = climb(self.objective, starts, np.tile(members, 3))
        best = np.nan_to_num(height, nan=-np.inf).reshape(3, -1).argmax(axis=0)
        rows = best * len(members) + np.arange(len(members))
        return points[rows], height[rows]

    def _through(self, log_dose: Floats, members: Integers) -> Floats:
        """The fitted curves, moved so as to meet the target at `log_dose`."""
        model, tests, points = self.model, self.tests[members], self.points[members]
        curves = model.plain(points, tests)
        points[:, ANCHOR] = log_dose
        if model.fixed_floor is None:
            top, floor = curves.top.value, curves.floor.value
            response = Target(self.target.kept[members], self.target.absolute).response(top)
            room = response - top * model.data.lowest_floor[tests]
            # A floor above the target comes down to it, and the curve keeps its place.
            level = curves.slope.value * (log_dose - curves.anchor.value)
            lift = np.where(floor < response, np.log(room / (response - floor)), level)
            points[:, FLOOR] = unfold(lift)
        return points
