"""The global search: every local maximum that several starts reach, and the limiting curves."""

from dataclasses import dataclass, replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, ratio
from assaystat.models.dose.smooth.curves import Curves, Likelihood
from assaystat.models.dose.smooth.parameters import ByControl, curves_at
from assaystat.models.dose.smooth.steps import VERTICAL, shelves, steps
from assaystat.numerics.newton import Derivatives, maximise


@dataclass(frozen=True)
class Candidates:
    """Curves [curves, tests], among which is each test's best."""

    curves: Curves
    loglik: Floats  # -inf for a curve that does not count
    best: Flags  # one regular curve, or all the limiting curves that tie

    def __getitem__(self, tests: Integers | slice) -> Candidates:
        return Candidates(self.curves[:, tests], self.loglik[:, tests], self.best[:, tests])

    @classmethod
    def side_by_side(cls, parts: list[Candidates]) -> Candidates:
        curves = Curves.join(*(part.curves for part in parts), stack=np.hstack)
        return cls(curves, np.hstack([p.loglik for p in parts]), np.hstack([p.best for p in parts]))

    @property
    def limiting(self) -> Flags:
        return (self.curves.slope == 0) | (self.curves.slope == VERTICAL)

    @property
    def regular(self) -> Flags:
        """The tests whose best curve has a slope, and a finite one."""
        return np.logical_not((self.best & self.limiting).any(axis=0))

    def first_best(self) -> Curves:
        return self.curves[self.best.argmax(axis=0), np.arange(self.best.shape[1])]


def search(likelihood: Likelihood) -> Candidates:
    step_curves, real = steps(likelihood)
    step_loglik = np.where(real, likelihood.of(step_curves), -np.inf)
    flat_curves = shelves(likelihood)
    limit_loglik = np.vstack([likelihood.of(flat_curves), step_loglik])
    starts = _starts(likelihood, step_curves, step_loglik)
    # Measurements have a variance of 1 here, far above their own, so small gains matter more.
    weight = 1e3 if likelihood.family == "gaussian" else 1.0
    maxima = _maxima(likelihood, starts, weight)
    loglik = np.nan_to_num(likelihood.of(maxima), nan=-np.inf)

    limit = limit_loglik.max(axis=0)
    tie = 1e-7 / weight + 1e-13 * np.abs(limit)
    regular = loglik.max(axis=0) > limit + tie
    winner = np.arange(len(loglik))[:, None] == loglik.argmax(axis=0)
    best = np.vstack([~regular & (limit_loglik >= limit - tie), regular & winner])
    # A climb that ended as good as a limiting curve was on its way there.
    loglik[(np.abs(loglik[:, None] - limit_loglik) <= tie).any(axis=1)] = -np.inf
    return Candidates(
        Curves.join(flat_curves, step_curves, maxima), np.vstack([limit_loglik, loglik]), best
    )


def typical_gap(likelihood: Likelihood) -> Floats:
    """The mean distance between neighbouring log doses."""
    span = -np.where(likelihood.treated, likelihood.log_dose, 0).min(axis=0)
    return np.where(span > 0, span / np.maximum(likelihood.treated.sum(axis=0) - 1, 1), 1)


def moderated(likelihood: Likelihood, curves: Curves, tests: Integers) -> Curves:
    """The curves with top and floor drawn in from their bounds, where a climb could not start."""
    means = np.abs(ratio(likelihood.response, likelihood.total)).max(axis=0)[tests] + 1e-6
    top = np.clip(curves.top, 0.02 * means, 1.5 * means if likelihood.floored else 0.98)
    if not likelihood.floored:
        return replace(curves, top=top)
    floor = np.clip(curves.floor, (likelihood.lowest_floor + 0.02) * top, 0.95 * top)
    return replace(curves, top=top, floor=floor)


def _starts(likelihood: Likelihood, step_curves: Curves, step_loglik: Floats) -> Curves:
    """Shallow curves through all the doses, and the best steps made less steep."""
    tests = np.arange(step_loglik.shape[1])
    order = np.argsort(-step_loglik, axis=0, kind="stable")[: 1 + 2 * likelihood.floored]
    order = np.where(np.isfinite(step_loglik[order, tests]), order, order[0])
    steep = moderated(likelihood, step_curves[order, tests], tests)
    slope = np.broadcast_to(4 / typical_gap(likelihood), order.shape)
    steep = replace(steep, level=np.clip(steep.level, -1.5, 1), slope=slope)

    means = ratio(likelihood.response, likelihood.total)
    highest = means.max(axis=0)
    ranges = [(np.maximum(means[0], (highest + steep.top[0]) / 2), 0 * highest)]
    if likelihood.floored:
        ranges.append((1.3 * highest, np.where(likelihood.treated, means, np.inf).min(axis=0)))
    bounds = (replace(steep[0], top=top, floor=floor) for top, floor in ranges)
    shallow = (_regression(likelihood, moderated(likelihood, each, tests)) for each in bounds)
    return Curves.join(*shallow, steep)


def _regression(likelihood: Likelihood, bounds: Curves) -> Curves:
    """Given top and floor, a weighted line through the levels of the doses."""
    means = ratio(likelihood.response, likelihood.total)
    remaining = np.clip((means - bounds.floor) / (bounds.top - bounds.floor), 0.03, 0.97)
    weight = likelihood.treated * likelihood.total * remaining * (1 - remaining)
    weight = ratio(weight, weight.sum(axis=0))
    level = likelihood.shape.level_at(remaining)
    centre = (weight * likelihood.log_dose).sum(axis=0)
    offset = likelihood.log_dose - centre
    slope = ratio((weight * offset * level).sum(axis=0), (weight * offset**2).sum(axis=0))
    slope = np.maximum(slope, 0.08 / typical_gap(likelihood))
    return replace(bounds, anchor=centre, level=(weight * level).sum(axis=0), slope=slope)


def _maxima(likelihood: Likelihood, starts: Curves, weight: float) -> Curves:
    rows, tests = (index.ravel() for index in np.indices(starts.top.shape))
    members = np.arange(len(tests))
    parameters = ByControl(likelihood, tests, starts.anchor.ravel())

    def objective(points: Floats, members: Integers) -> Derivatives:
        loglik = likelihood(parameters.terms(points, members), tests[members])
        return loglik.scaled(weight).derivatives(likelihood.size)

    points = maximise(objective, parameters.points(starts[rows, tests], members)).parameters
    folds = [3] if likelihood.floored else [0]
    points[:, folds] *= np.abs(points[:, folds]) > 1e-4  # onto a bound that is all but reached
    return curves_at(parameters, points, members)[members.reshape(starts.top.shape)]
