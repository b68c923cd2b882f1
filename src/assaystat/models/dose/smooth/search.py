"""The global search: every local maximum that several starts reach, and the limiting curves."""

from dataclasses import dataclass, replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, ratio
from assaystat.models.dose.smooth.curves import VERTICAL, SmoothCurves
from assaystat.models.dose.smooth.likelihood import SmoothLikelihood, over_doses
from assaystat.models.dose.smooth.parameters import ByControl, curves_at
from assaystat.models.dose.smooth.steps import flat_lines, steps
from assaystat.numerics.newton import Derivatives, maximise

_TIE = 1e-7  # in log-likelihood: 100 times the gain at which a climb stops
_AT_BOUND = 1e-4  # a folded parameter this near 0 is within 1e-8 of its bound


@dataclass(frozen=True)
class Maxima:
    """Curves [curves, tests], among which is each test's best."""

    curves: SmoothCurves
    loglik: Floats  # -inf for a curve that does not count
    best: Flags  # one regular curve, or all the limiting curves that tie

    def __getitem__(self, tests: Integers | slice) -> Maxima:
        return Maxima(self.curves[:, tests], self.loglik[:, tests], self.best[:, tests])

    @classmethod
    def side_by_side(cls, parts: list[Maxima]) -> Maxima:
        curves = SmoothCurves.join(*(part.curves for part in parts), stack=np.hstack)
        return cls(curves, np.hstack([p.loglik for p in parts]), np.hstack([p.best for p in parts]))

    @property
    def limiting(self) -> Flags:
        return (self.curves.slope == 0) | (self.curves.slope == VERTICAL)

    @property
    def regular(self) -> Flags:
        """The tests whose best curve has a slope, and a finite one."""
        return np.logical_not((self.best & self.limiting).any(axis=0))

    def first_best(self) -> SmoothCurves:
        return self.curves[self.best.argmax(axis=0), np.arange(self.best.shape[1])]


def search(likelihood: SmoothLikelihood) -> Maxima:
    step_curves, real = steps(likelihood)
    step_loglik = np.where(real, likelihood.of(step_curves), -np.inf)
    flat_curves = flat_lines(likelihood)
    limit_loglik = np.vstack([likelihood.of(flat_curves), step_loglik])
    starts = _starts(likelihood, step_curves, step_loglik)
    maxima = _maxima(likelihood, starts)
    loglik = np.nan_to_num(likelihood.of(maxima), nan=-np.inf)

    limit = limit_loglik.max(axis=0)
    tie = _TIE / likelihood.search_weight + 1e-13 * np.abs(limit)
    regular = loglik.max(axis=0) > limit + tie
    winner = np.arange(len(loglik))[:, None] == loglik.argmax(axis=0)
    best = np.vstack([~regular & (limit_loglik >= limit - tie), regular & winner])
    # A climb that ended as good as a limiting curve was on its way there.
    loglik[(np.abs(loglik[:, None] - limit_loglik) <= tie).any(axis=1)] = -np.inf
    return Maxima(
        SmoothCurves.join(flat_curves, step_curves, maxima), np.vstack([limit_loglik, loglik]), best
    )


def moderated(likelihood: SmoothLikelihood, curves: SmoothCurves, tests: Integers) -> SmoothCurves:
    """The curves with top and floor drawn in from their bounds, where a climb could not start."""
    means = likelihood.largest[tests] + 1e-6
    top = np.clip(curves.top, 0.02 * means, 1.5 * means if likelihood.floored else 0.98)
    if not likelihood.floored:
        return replace(curves, top=top)
    floor = np.clip(curves.floor, (likelihood.lowest_floor[tests] + 0.02) * top, 0.95 * top)
    return replace(curves, top=top, floor=floor)


def _starts(
    likelihood: SmoothLikelihood, step_curves: SmoothCurves, step_loglik: Floats
) -> SmoothCurves:
    """Shallow curves through all the doses, and the best steps made less steep."""
    tests = np.arange(step_loglik.shape[1])
    order = np.argsort(-step_loglik, axis=0, kind="stable")[: 1 + 2 * likelihood.floored]
    order = np.where(np.isfinite(step_loglik[order, tests]), order, order[0])
    steep = moderated(likelihood, step_curves[order, tests], tests)
    slope = np.broadcast_to(4 / likelihood.gap, order.shape)
    steep = replace(steep, level=np.clip(steep.level, -1.5, 1), slope=slope)

    means, highest = likelihood.means, likelihood.means.max(axis=0)
    ranges = [(np.maximum(means[0], (highest + steep.top[0]) / 2), 0 * highest)]
    if likelihood.floored:
        ranges.append((1.3 * highest, np.where(likelihood.treated, means, np.inf).min(axis=0)))
    bounds = (replace(steep[0], top=top, floor=floor) for top, floor in ranges)
    shallow = (_regression(likelihood, moderated(likelihood, each, tests)) for each in bounds)
    return SmoothCurves.join(*shallow, steep)


def _regression(likelihood: SmoothLikelihood, bounds: SmoothCurves) -> SmoothCurves:
    """Given top and floor, a weighted line through the levels of the doses."""
    remaining = np.clip((likelihood.means - bounds.floor) / (bounds.top - bounds.floor), 0.03, 0.97)
    weight = likelihood.treated * likelihood.total * remaining * (1 - remaining)
    weight = ratio(weight, over_doses(weight))
    level = likelihood.shape.level_at(remaining)
    centre = over_doses(weight * likelihood.log_dose)
    offset = likelihood.log_dose - centre
    slope = ratio(over_doses(weight * offset * level), over_doses(weight * offset**2))
    slope = np.maximum(slope, 0.08 / likelihood.gap)
    return replace(bounds, anchor=centre, level=over_doses(weight * level), slope=slope)


def _maxima(likelihood: SmoothLikelihood, starts: SmoothCurves) -> SmoothCurves:
    rows, tests = np.indices(starts.top.shape).reshape(2, -1)
    members = np.arange(len(tests))
    parameters = ByControl(likelihood, tests, starts.anchor.ravel())

    def objective(points: Floats, members: Integers) -> Derivatives:
        terms = parameters.terms(points, members)
        return likelihood(terms, tests[members]).scaled(likelihood.search_weight).derivatives()

    points = maximise(objective, parameters.points(starts[rows, tests], members)).parameters
    bounded = -1 if likelihood.floored else 0  # the floor, or else the top
    points[:, bounded] *= np.abs(points[:, bounded]) > _AT_BOUND
    return curves_at(parameters, points, members)[members.reshape(starts.top.shape)]
