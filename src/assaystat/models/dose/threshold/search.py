"""The global search for one threshold, which the NEC and the piecewise logit share.

The profile has a kink at every dose, so each dose and each gap between two is fitted apart.
"""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.dose.assays import Concentrations, Spread
from assaystat.models.dose.threshold.curves import (
    LOGLIK,
    SLOPE,
    THRESHOLD,
    HingeCurves,
    at_thresholds,
    in_gaps,
    steps,
)
from assaystat.models.dose.threshold.likelihood import HingeLikelihood
from assaystat.models.dose.threshold.limits import KinkedProfile, allowance

# With a floor a gap can have several peaks, so its search also starts from these shares of it.
_INNER_STARTS = (0.3, 0.7, 0.95)


@dataclass(frozen=True)
class ThresholdEstimate:
    """A threshold's estimate, which is infinite without an effect, and within a flat range."""

    estimate: Floats
    flat: tuple[Floats, Floats]
    profile: KinkedProfile

    def interval(self, spread: Spread) -> Concentrations:
        lower, upper = self.profile.hull(np.arange(len(self.estimate)), allowance(spread))
        return Concentrations(
            self.estimate, np.minimum(lower, self.flat[0]), np.maximum(upper, self.flat[1])
        )


@dataclass(frozen=True)
class HingeSearch:
    likelihood: HingeLikelihood
    threshold: ThresholdEstimate
    best: HingeCurves
    gaps: Floats  # the best curve in each gap between knots, stacked
    slope: Floats  # infinite if a step fits best, and NaN if that step is at the top dose
    unanchored: Flags  # no dose is known to lie below the threshold, so the control is unknown


def knots_of(dose: Floats) -> Floats:
    """The doses, after a 0 if any test lacks a control."""
    return np.pad(dose, ((0, 0), (1, 0))) if dose[:, 0].any() else dose


def search(likelihood: HingeLikelihood) -> HingeSearch:
    dose = likelihood.assays.dose
    knots, each = knots_of(dose), np.arange(len(dose))
    at_knots = at_thresholds(likelihood, each.repeat(knots.shape[1]), knots.ravel())
    at_knots = at_knots.reshape(-1, *knots.shape)
    sheer = steps(likelihood, knots)
    peaks = [*_peaks(likelihood, knots, at_knots), sheer]
    gaps = peaks[0]
    for other in peaks[1:]:
        gaps = np.where(other[LOGLIK] > gaps[LOGLIK], other, gaps)
    best = gaps[:, each, gaps[LOGLIK].argmax(axis=1)]

    def evaluate(tests: Integers, thresholds: Floats) -> Floats:
        return at_thresholds(likelihood, tests, thresholds)[LOGLIK]

    joined = np.concatenate(peaks, axis=2)
    profile = KinkedProfile(evaluate, knots, at_knots[LOGLIK], joined[THRESHOLD], joined[LOGLIK])
    tie = best[LOGLIK] - likelihood.tie
    no_effect = at_knots[LOGLIK, :, -1] >= tie
    step = (sheer[LOGLIK].max(axis=1) >= tie) & ~no_effect
    # Without a control, a lower threshold trades against a higher response at dose 0.
    unanchored = (dose[:, 0] > 0) & (best[THRESHOLD] <= dose[:, 0]) & ~no_effect
    best[:, no_effect] = at_knots[:, no_effect, -1]
    best[SLOPE, no_effect] = 0
    flat = np.where(no_effect, np.inf, best[[THRESHOLD] * 2])
    estimate = flat[0].copy()
    if len(tests := np.flatnonzero(step | unanchored)):
        lower, upper = profile.hull(tests, np.full(len(tests), likelihood.resolution))
        flat[:, tests] = lower, upper = lower, np.minimum(upper, 1)
        middle = np.where(lower > 0, np.sqrt(lower * upper), upper / 2)
        unanchored[tests] = lower < dose[tests, 0]
        middle = np.where(unanchored[tests], dose[tests, 0], middle)  # extrapolates the least
        curves = at_thresholds(likelihood, tests, middle)
        level = curves[LOGLIK] >= tie[tests] - likelihood.resolution  # or else two peaks tie
        best[:LOGLIK, tests[level]] = curves[:LOGLIK, level]
        estimate[tests] = best[THRESHOLD, tests]
    above = (dose > best[THRESHOLD, :, None]) & likelihood.assays.tested
    slope = np.where(step, np.where(above.sum(axis=1) > 1, np.inf, np.nan), best[SLOPE])
    threshold = ThresholdEstimate(estimate, (flat[0], flat[1]), profile)
    return HingeSearch(likelihood, threshold, HingeCurves(*best), gaps, slope, unanchored)


def _peaks(likelihood: HingeLikelihood, knots: Floats, at_knots: Floats) -> list[Floats]:
    """The curves [field, test, gap] reached from each start, the first being the better end."""
    assays = likelihood.assays
    left, right = knots[:, :-1], knots[:, 1:]
    at_left, at_right = at_knots[..., :-1], at_knots[..., 1:]
    peak = np.where(at_right[LOGLIK] > at_left[LOGLIK], at_right, at_left)
    # Below the first dose an end is best, and with nothing left above the gap, an end or a step.
    telling = assays.tested if likelihood.has_floor else assays.response > 0
    last = (assays.dose * telling).max(axis=1, keepdims=True)
    tests, gap = np.nonzero((left < right) & (left >= assays.dose[:, :1]) & (right < last))
    ends = np.array([left[tests, gap], right[tests, gap]]).T
    starts = [peak[:, tests, gap]]
    if likelihood.has_floor:
        starts += [at_thresholds(likelihood, tests, ends @ [1 - s, s]) for s in _INNER_STARTS]
    peaks = [peak.copy() for _ in starts]
    for reached, start in zip(peaks, starts, strict=True):
        reached[:, tests, gap] = in_gaps(likelihood, tests, ends, start)
    return peaks
