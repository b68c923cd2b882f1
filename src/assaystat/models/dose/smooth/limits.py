"""Profile limits: the extremes of a quantity over all the curves that the data allow.

A curve is allowed if (best log-likelihood - its own) / dispersion <= drop, which is t^2 / 2.
"""

from dataclasses import dataclass, replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.dose.assays import Target
from assaystat.models.dose.smooth.curves import VERTICAL
from assaystat.models.dose.smooth.likelihood import SmoothLikelihood
from assaystat.models.dose.smooth.parameters import ByControl, ByEffect, Parameters, curves_at
from assaystat.models.dose.smooth.restarts import restarts
from assaystat.models.dose.smooth.search import Maxima, moderated
from assaystat.numerics.chunks import IN_CACHE, chunks
from assaystat.numerics.newton import Derivatives, Objective
from assaystat.numerics.profile import PRECISION, climb, find_limits, follow, tangent

FAR = 25.0
"""A log dose this far from the highest, a factor of 7e10, is no bound."""

_RESUMPTIONS = 4  # the most ridges of the likelihood that one limit is followed along


@dataclass(frozen=True)
class Region:
    """The curves whose log-likelihood, over the dispersion, is within `drop` of the best."""

    likelihood: SmoothLikelihood
    candidates: Maxima
    dispersion: Floats
    drop: Floats

    @property
    def lowest(self) -> Floats:
        return self.candidates.loglik.max(axis=0) - self.drop * self.dispersion

    @property
    def allowed(self) -> Flags:
        return self.candidates.best | (self.candidates.loglik >= self.lowest)

    def objective(self, parameters: Parameters) -> Objective:
        weight = 1 / self.dispersion
        shift = -self.candidates.loglik.max(axis=0) * weight

        def objective(points: Floats, members: Integers) -> Derivatives:
            tests = parameters.tests[members]
            loglik = self.likelihood(parameters.terms(points, members), tests)
            return loglik.scaled(weight[tests], shift[tests]).derivatives()

        return objective

    def standard_error(self, target: Target) -> Floats:
        """Of an effect's log dose, by the delta method."""
        tests = np.arange(len(self.drop))
        parameters = ByEffect(self.likelihood, tests, target)
        points = parameters.points(self.candidates.first_best(), tests)
        error = tangent(self.objective(parameters)(points, tests)[2])[0]
        return np.where(self.candidates.regular, error, np.nan)

    def effect_limits(self, target: Target) -> Floats:
        """For targets [effects, tests]: log doses [2, effects, tests]."""
        shape = (2, *target.kept.shape)
        upper, effect, tests = np.indices(shape).reshape(3, -1)
        side = np.where(upper, 1.0, -1.0)
        flat = target[effect, tests]
        crossing = self.candidates.curves[:, tests].crossing(self.likelihood.shape, flat)
        reach = np.where(np.isnan(crossing), FAR, np.clip(side * crossing, -FAR, FAR))
        parameters = ByEffect(self.likelihood, tests, flat)
        limits = _Outward(self, parameters, reach, side).extremes()
        return np.where(np.abs(limits) < FAR, limits, limits * np.inf).reshape(shape)

    def lowest_top(self) -> Floats:
        tests = np.arange(len(self.drop))
        steps = np.where(self.candidates.curves.slope == VERTICAL, self.candidates.loglik, -np.inf)
        centre = self.candidates.curves.anchor[steps.argmax(axis=0), tests]
        parameters = ByControl(self.likelihood, tests, centre, bounded=False)
        reach = np.clip(-np.log(self.candidates.curves.top), -FAR, FAR)
        return np.exp(_Outward(self, parameters, reach, -np.ones(len(tests))).extremes())


class _Outward:
    """Goes on from the allowed candidate with most `reach`, which is `side` times its value."""

    def __init__(self, region: Region, parameters: Parameters, reach: Floats, side: Floats) -> None:
        self.region, self.parameters, self.side = region, parameters, side
        self.likelihood, self.objective = region.likelihood, region.objective(parameters)
        tests = self.tests = parameters.tests
        self.everyone, self.drop = np.arange(len(tests)), region.drop[tests]
        allowed = region.allowed[:, tests]
        row = np.where(allowed, reach, -np.inf).argmax(axis=0)
        self.limits = side * reach[row, self.everyone]
        self.origins = region.candidates.curves[row, tests]
        self.regular = ~region.candidates.limiting[row, tests] & (np.abs(self.limits) < FAR)
        self.stray = (allowed & (reach <= -FAR)).any(axis=0)
        self.points = parameters.points(
            moderated(self.likelihood, self.origins, tests), self.everyone
        )

    def extremes(self) -> Floats:
        self._guess()
        self._try_asymptote()
        self._try_each_dose()
        members = self._open(self.everyone)
        for _ in range(_RESUMPTIONS):
            self.points[members] = find_limits(
                self.objective,
                members,
                self.limits[members],
                self.points[members],
                self.drop[members],
                self.side[members] * FAR,
            )
            self.limits[members] = self.points[members, 0]
            # The likelihood may have a second ridge that is still high enough past the limit.
            members = self._open(members)
            past = self._moved(members, self.limits[members] + self.side[members] * 3 * PRECISION)
            members = self._accept(members, *self._climb_afresh(past, members, on_ridge=True))
            if not len(members):
                break
        self._try_asymptote()
        return np.where(np.isnan(self.drop), np.nan, self.limits)

    def _guess(self) -> None:
        """The first trial is the delta method's limit, or failing that, just past the candidate."""
        members = self._open(np.flatnonzero(self.regular))
        summit = self.parameters.points(self.origins[members], members)
        error, ridge = tangent(self.objective(summit, members)[2])
        move = np.fmin(np.sqrt(2 * self.drop[members]) * error, 0.5) * self.side[members]
        self.points[members] = follow(summit, move, ridge * move[:, None])
        self.points[members] = self._moved(members, self.points[members, 0])

        members = self._open(np.flatnonzero(~self.regular))
        limits = self.limits[members]
        trial = np.where(np.abs(limits) < FAR, limits + 0.1 * self.side[members], 0)
        self.points[members] = self._climb_afresh(self._moved(members, trial), members)[0]

    def _try_asymptote(self) -> None:
        """A floor or a top that may lie at the target leaves that side without a limit."""
        if not isinstance(self.parameters, ByEffect):
            return
        possible = np.where(self.side > 0, self.likelihood.floored, self.parameters.target.absolute)
        members = self._open(np.flatnonzero(possible))
        curves = curves_at(self.parameters, self.points[members], members)
        steepest = np.minimum(8 / self.likelihood.gap[self.tests[members]], 25)
        middle = np.clip(-curves.level / curves.slope, -FAR / 2, FAR / 2)
        slope = np.minimum(curves.slope, steepest)
        curves = replace(curves, anchor=middle, level=curves.level_at(middle), slope=slope)
        starts = self.parameters.asymptotic(curves, members, self.side[members] * FAR)
        self._accept(members, *climb(self.objective, starts, members))

    def _try_each_dose(self) -> None:
        """If an allowed curve never meets the target, those that do may not join up with it."""
        if not isinstance(self.parameters, ByEffect):
            return
        if self.parameters.target.absolute or self.likelihood.floored:
            log_dose = self.likelihood.log_dose[:, self.tests] - 0.01 * self.side
            doses, members = np.nonzero(self.stray & (self.side * (log_dose - self.limits) > 0))
            probes = self._moved(members, log_dose[doses, members])
            heights = np.empty(len(members))
            for part in chunks(len(members), len(log_dose), IN_CACHE):
                probes[part], heights[part] = self._climb_afresh(probes[part], members[part])
            reach = np.where(heights > -self.drop[members], self.side[members] * probes[:, 0], -FAR)
            order = np.argsort(-reach, kind="stable")
            outermost = order[np.unique(members[order], return_index=True)[1]]
            self._accept(members[outermost], probes[outermost], heights[outermost])

    def _open(self, members: Integers) -> Integers:
        """Those whose limit could still move."""
        bounded = self.side[members] * self.limits[members] < FAR
        return members[bounded & np.isfinite(self.drop[members])]

    def _moved(self, members: Integers, values: Floats) -> Floats:
        values = self.side[members] * np.minimum(self.side[members] * values, FAR)
        return np.column_stack([values, self.points[members, 1:]])

    def _accept(self, members: Integers, points: Floats, heights: Floats) -> Integers:
        """Move the limits out to those points that are allowed, and say whose they are."""
        allowed = heights > -self.drop[members]
        members = members[allowed]
        self.points[members], self.limits[members] = points[allowed], points[allowed, 0]
        return members

    def _climb_afresh(
        self, points: Floats, members: Integers, on_ridge: bool = False
    ) -> tuple[Floats, Floats]:
        """The highest point from new starts, with the first parameter held, and its height."""
        lowest = self.region.lowest[self.tests[members]] if on_ridge else None
        starts, worthy = restarts(self.parameters, points, members, lowest)
        heights = np.full(worthy.shape, -np.inf)
        owners = members[np.nonzero(worthy)[1]]
        starts[worthy], heights[worthy] = climb(self.objective, starts[worthy], owners)
        highest = np.nan_to_num(heights, nan=-np.inf).argmax(axis=0), np.arange(len(members))
        return starts[highest], heights[highest]
