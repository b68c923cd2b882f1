"""Curves that are level up to a threshold, and the best of them for a threshold or a dose gap."""

from typing import NamedTuple

import numpy as np

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.models.dose.threshold.likelihood import (
    HingeLikelihood,
    in_chunks,
    linear,
    with_floor,
)

_SHEER = 40.0  # a fall in log or logit that leaves nothing
_GENTLE = 0.01  # and one that is hardly seen
_SLOPES = np.linspace(0, 1, 16)[:, None, None]
THRESHOLD, SLOPE, LOGLIK = 0, 2, 4


class HingeCurves(NamedTuple):
    """mean = floor + unlink(height - slope * max(dose - threshold, 0)).

    Functions return the fields stacked on a first axis, so that they can be indexed together:
    `[THRESHOLD]`, `[SLOPE]` and `[LOGLIK]` pick one out.
    """

    threshold: Floats
    height: Floats
    slope: Floats
    floor: Floats
    loglik: Floats

    def mean(self, likelihood: HingeLikelihood, dose: Floats) -> Floats:
        fall = self.slope[..., None] * hinge(dose, self.threshold)
        return self.floor[..., None] + likelihood.unlink(self.height[..., None] - fall)


def hinge(dose: Floats, threshold: Floats) -> Floats:
    return np.maximum(dose - threshold[..., None], 0)


def at_thresholds(likelihood: HingeLikelihood, tests: Integers, thresholds: Floats) -> Floats:
    """The best curve for each pair of a test and a threshold."""

    def solve(tests: Integers, thresholds: Floats) -> Floats:
        own = likelihood[tests]
        past = hinge(own.assays.dose, thresholds)
        guess = _guess_with_floor if own.has_floor else _guess_survival
        return _solve(own, thresholds[:, None], np.ones((len(tests), 1)), *guess(own, past))

    return in_chunks(solve, likelihood.assays.dose.shape[1], tests, thresholds)


def in_gaps(likelihood: HingeLikelihood, tests: Integers, ends: Floats, start: Floats) -> Floats:
    """The best curve with its threshold between two neighbouring doses, `ends` [rows, 2].

    At the doses, a hinge within the gap is a positive mixture of the hinges at its ends. The
    log-likelihood of survival is concave in that mixture, so the gap has one peak.
    """

    def solve(tests: Integers, ends: Floats, rows: Floats) -> Floats:
        first = HingeCurves(*rows.T)
        mixture = np.abs(ends - first.threshold[:, None])[:, ::-1] / np.diff(ends)
        return _solve(likelihood[tests], ends, mixture, first.height, first.slope, first.floor)

    return in_chunks(solve, likelihood.assays.dose.shape[1], tests, ends, start.T)


def steps(likelihood: HingeLikelihood, knots: Floats) -> Floats:
    """For each gap, the limit of ever steeper curves: only its upper dose responds in part."""
    assays = likelihood.assays
    sums = np.zeros((2, *knots.shape))
    sums[..., -assays.dose.shape[1] :] = assays.response, assays.total
    running = sums.cumsum(axis=2)
    own, after = ratio(*sums[..., 1:]), running[..., -1:] - running[..., 1:]
    control = np.maximum(np.where(running[1, :, :-1] > 0, ratio(*running[..., :-1]), own), 0)
    floor = np.clip(ratio(*after), 0, control) if likelihood.has_floor else np.zeros_like(own)
    height = likelihood.link(control - floor)
    fall = np.maximum(height - likelihood.link(own - floor), 0)
    threshold = knots[:, 1:] - 1e-9 * (knots[:, 1:] - knots[:, :-1])
    curves = np.array([threshold, height, ratio(fall, knots[:, 1:] - threshold), floor, floor])

    def loglik(tests: Integers) -> Floats:
        mean = HingeCurves(*curves[:, tests].mT).mean(likelihood, assays.dose[tests])
        return assays[tests].loglik(mean).sum(axis=2)

    curves[LOGLIK] = in_chunks(loglik, knots.shape[1] ** 2, np.arange(len(knots))).T
    return curves


def _solve(
    likelihood: HingeLikelihood,
    knots: Floats,
    mixture: Floats,
    height: Floats,
    slope: Floats,
    floor: Floats,
) -> Floats:
    """Climb from a curve whose hinge is a `mixture` of those at `knots`, both [rows, hinges]."""
    dose, hinges = likelihood.assays.dose, knots.shape[1]
    unit = np.maximum(slope, _GENTLE)[:, None]
    design = np.ones((len(dose), 1 + hinges, dose.shape[1]))
    design[:, 1:] = hinge(dose[:, None], knots) * -unit[..., None]
    start = [height[:, None], mixture * slope[:, None] / unit]
    predictor, control = linear(design), floor
    if likelihood.has_floor:
        control = floor + np.exp(height)
        predictor = with_floor(design, control)
        start.append((floor / control)[:, None])
    size = hinges + likelihood.has_floor
    lower, upper = np.array([[-np.inf] + [0] * size, [likelihood.ceiling] + [np.inf] * size])
    best = likelihood.climb(predictor, np.concatenate(start, axis=1), lower, upper)
    slopes = best.parameters[:, 1 : 1 + hinges] * unit
    slope = slopes.sum(axis=1)
    threshold = knots[:, 0] + ratio(slopes[:, -1], slope) * (knots[:, -1] - knots[:, 0])
    floor = best.parameters[:, -1] * control
    return np.array([threshold, best.parameters[:, 0], slope, floor, best.loglik])


def _guess_survival(likelihood: HingeLikelihood, past: Floats) -> tuple[Floats, Floats, Floats]:
    """The pooled survival up to the threshold, and a weighted line from there.

    The small additions keep a starting survival off 0 and 1. They do not move the maximum.
    """
    alive, total = likelihood.assays.response, likelihood.assays.total
    level = past == 0
    height = likelihood.link(((alive * level).sum(1) + 0.25) / ((total * level).sum(1) + 0.3))
    survival = np.minimum((alive + 0.25) / (total + 0.5), 0.9 * likelihood.unlink(height)[:, None])
    weight = past * alive * (1 - survival if likelihood.logit else 1 / (1 - survival))
    fall = height[:, None] - likelihood.link(survival)
    spread = (weight * past).sum(axis=1)
    sheer = _SHEER / np.where(level, 1, past).min(axis=1)
    slope = np.where(spread > 0, ratio((weight * fall).sum(axis=1), spread), sheer)
    return height, np.maximum(slope, _GENTLE), np.zeros(len(past))


def _guess_with_floor(likelihood: HingeLikelihood, past: Floats) -> tuple[Floats, Floats, Floats]:
    """The best of a range of slopes, for each of which the rest is a straight-line fit."""
    assays = likelihood.assays
    gentlest = 0.1 / np.maximum(past.max(axis=1, keepdims=True), 1e-9)
    steepest = 8 / np.where(past > 0, past, 1).min(axis=1, keepdims=True)
    slope = gentlest * (steepest / gentlest) ** _SLOPES
    left = np.exp(-slope * past)
    share = assays.total / assays.total.sum(axis=1, keepdims=True)

    def average(values: Floats) -> Floats:
        return (values * share).sum(axis=-1, keepdims=True)

    observed = ratio(assays.response, assays.total)
    mean, centred = average(observed), left - average(left)
    excess = ratio(average(centred * observed), average(centred**2))
    through_zero = ratio(average(left * observed), average(left**2))
    excess = np.where(excess * average(left) > mean, through_zero, excess)
    excess = np.maximum(excess, 1e-3 * np.abs(mean) + 1e-12)
    floor = np.maximum(mean - excess * average(left), 1e-3 * np.abs(mean))
    loglik = assays.loglik(floor + excess * left).sum(axis=2)  # [slopes, rows]
    best = loglik.argmax(axis=0), np.arange(len(past)), 0
    return np.log(excess[best]), slope[best], floor[best]
