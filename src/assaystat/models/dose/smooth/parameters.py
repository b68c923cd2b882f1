"""Unconstrained parameters for the curves: one set to fit by, and one for each kind of limit.

A bound is a fold: a parameter's zero, about which the likelihood is symmetric. A maximum on the
bound is then an ordinary one, which Newton's method reaches quickly and exactly.
"""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.assays import Target
from assaystat.models.dose.smooth.chain import Taylor
from assaystat.models.dose.smooth.curves import SmoothCurves
from assaystat.models.dose.smooth.likelihood import SmoothLikelihood


def fold(term: Taylor) -> Taylor:
    """Not negative, and straight far from zero, so that a ridge to infinity stays straight."""
    root = np.sqrt(1 + term.value**2)
    return term.through(term.value**2 / (1 + root), term.value / root, 1 / (root * root * root))


def unfold(value: Floats) -> Floats:
    value = np.clip(value, 0, 1e6)
    return np.sqrt(value * (value + 2))


def _log_top(likelihood: SmoothLikelihood, parameter: Taylor) -> Taylor:
    """For survival, at most 0."""
    return parameter if likelihood.floored else fold(parameter).scaled(-1.0)


def _top_parameter(likelihood: SmoothLikelihood, log_top: Floats) -> Floats:
    return log_top if likelihood.floored else unfold(-log_top)


@dataclass(frozen=True)
class ByControl:
    """The top, the slope, the level at `centre`, and any floor. Unless `bounded`, the log top."""

    likelihood: SmoothLikelihood
    tests: Integers
    centre: Floats
    bounded: bool = True

    def terms(self, points: Floats, members: Integers) -> list[Taylor]:
        control, steepness, level, *rest = Taylor.parameters(points)
        top = (_log_top(self.likelihood, control) if self.bounded else control).exp()
        slope = fold(steepness)
        depth = self.likelihood.lowest_floor[self.tests[members]] - 1
        floor = [top * fold(each).scaled(-1.0).exp().scaled(depth, 1.0) for each in rest]
        return [level - slope.scaled(self.centre[members]), slope, top, *floor]

    def points(self, curves: SmoothCurves, members: Integers) -> Floats:
        log_top = np.log(curves.top)
        top = _top_parameter(self.likelihood, log_top) if self.bounded else log_top
        columns = [top, unfold(curves.slope), curves.level_at(self.centre[members])]
        if self.likelihood.floored:
            lowest = self.likelihood.lowest_floor[self.tests[members]]
            depth = (1 - curves.floor / curves.top) / (1 - lowest)
            columns.append(unfold(-np.log(np.maximum(depth, 1e-3))))
        return np.column_stack(columns)


@dataclass(frozen=True)
class ByEffect:
    """The log dose of an effect, the slope, the top, and any floor by way of the level there."""

    likelihood: SmoothLikelihood
    tests: Integers
    target: Target

    def terms(self, points: Floats, members: Integers) -> list[Taylor]:
        log_dose, steepness, control, *rest = Taylor.parameters(points)
        top, excess, level = self._upper_part(control, members)
        slope, floor = fold(steepness), []
        if rest:
            level += fold(rest[0])
            remaining = level.through(*self.likelihood.shape.fall(level.value))
            floor.append(top - excess * remaining.scaled(-1.0, 1.0).log().scaled(-1.0).exp())
        return [level - slope * log_dose, slope, top, *floor]

    def _upper_part(self, control: Taylor, members: Integers) -> tuple[Taylor, Taylor, Taylor]:
        """The top, its excess over the target, and the level there if the floor is lowest."""
        likelihood, kept = self.likelihood, self.target.kept[members]
        log_top = _log_top(likelihood, control)
        lowest = likelihood.lowest_floor[self.tests[members]]
        if not self.target.absolute:
            top = log_top.exp()
            level = likelihood.shape.level(np.log((1 - kept) / (kept - lowest)))
            return top, top.scaled(1 - kept), Taylor(level[0], {}, {})
        log_excess = log_top if likelihood.floored else log_top.scaled(1.0, np.log(1 - kept))
        excess = log_excess.exp()
        top = excess.scaled(1.0, kept)
        log_odds = log_excess - top.scaled(-lowest, kept).log()
        return top, excess, log_odds.through(*likelihood.shape.level(log_odds.value))

    def points(self, curves: SmoothCurves, members: Integers) -> Floats:
        likelihood, kept, top = self.likelihood, self.target.kept[members], curves.top
        if self.target.absolute:
            top = np.where(top > kept, (top - kept) / (1 if likelihood.floored else 1 - kept), 0.02)
        log_dose = curves.crossing(likelihood.shape, self.target[members])
        columns = [log_dose, unfold(curves.slope), _top_parameter(likelihood, np.log(top))]
        if likelihood.floored:
            new_top, excess, lowest = self._upper_part(Taylor(columns[2], {}, {}), members)
            remaining = 1 - excess.value / np.maximum(new_top.value - curves.floor, 1e-12)
            level = likelihood.shape.level_at(np.where(remaining > 0, remaining, 0.02))
            columns.append(unfold(level - lowest.value))
        return np.column_stack(columns)

    def asymptotic(self, curves: SmoothCurves, members: Integers, log_dose: Floats) -> Floats:
        """The curves with the floor raised, or an absolute effect's top lowered, to the target.

        They then meet it at a `log_dose` far above, or far below, the tested ones.
        """
        points, level = self.points(curves, members), curves.level_at(log_dose)
        points[:, 0] = log_dose
        below = log_dose < 0
        points[below, 2] = _top_parameter(self.likelihood, level[below])
        if self.likelihood.floored:
            points[~below, 3] = unfold(level[~below])
        return points


type Parameters = ByControl | ByEffect
"""Each problem of a batch is a `member`, and belongs to one of the `tests`.

`terms` gives what the likelihood takes, and `points` the parameters of valid curves near any given.
"""


def curves_at(parameters: Parameters, points: Floats, members: Integers) -> SmoothCurves:
    level, slope, top, *floor = (term.value for term in parameters.terms(points, members))
    zero = np.zeros_like(top)
    return SmoothCurves(top, floor[0] if floor else zero, zero, level, slope)
