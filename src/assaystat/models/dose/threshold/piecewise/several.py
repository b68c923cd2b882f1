"""The global search for two or more breakpoints.

Given each breakpoint's dose gap and the sign of its change in slope, the log-likelihood is concave.
Every such placing is fitted.
"""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.models.dose.threshold.curves import hinge
from assaystat.models.dose.threshold.likelihood import HingeLikelihood, in_chunks, linear
from assaystat.models.dose.threshold.limits import KinkedProfile
from assaystat.models.dose.threshold.search import ThresholdEstimate, knots_of

_MOST_PLACINGS = 10_000  # 26 doses for three breakpoints, and 100 for two
_FLAT = 0.3  # about midway, on a log scale, between a peak's narrowing to 0.1 and none at all


@dataclass(frozen=True)
class _Placings:
    likelihood: HingeLikelihood
    knots: Floats
    gaps: Integers  # [placings, breakpoints]
    signs: Floats

    def solve(self, tests: Integers, placings: Integers, fixed: Floats) -> Floats:
        """The log-likelihood, height, breakpoints and changes in slope, stacked.

        A breakpoint is free in its gap where `fixed` [rows, breakpoints] is NaN.
        """
        own, gaps = self.likelihood[tests], self.gaps[placings]
        ends = self.knots[tests[:, None, None], gaps[..., None] + np.arange(2)]
        ends = np.where(np.isnan(fixed)[..., None], ends, fixed[..., None])
        past = hinge(own.assays.dose[:, None, None], ends)
        unit = self.signs[placings][..., None] / np.sqrt(np.where(past > 0, past, 1).min(axis=3))
        columns = (-unit[..., None] * past).reshape(len(tests), 2 * gaps.shape[1], past.shape[3])
        design = np.pad(columns, ((0, 0), (1, 0), (0, 0)), constant_values=1)
        lower = np.array([-np.inf] + [0] * columns.shape[1])
        best = own.climb(linear(design), np.zeros(design.shape[:2]), lower)
        parts = best.parameters[:, 1:].reshape(unit.shape) * unit
        change = parts.sum(axis=2)
        places = ends[..., 0] + ratio(np.abs(parts[..., 1]), np.abs(change)) * np.diff(ends)[..., 0]
        places = np.minimum(places, ends[..., 1])  # against rounding
        return np.vstack([best.loglik, best.parameters[:, 0], places.T, change.T])

    def through(self, which: int, tests: Integers, places: Floats) -> Floats:
        """The best fit with one breakpoint at `places`.

        No placing can beat its free fit, so the most promising one rules out most others.
        """
        gap = self.gaps[:, which]
        fixed = np.where(np.arange(self.gaps.shape[1]) == which, places[:, None], np.nan)

        def best(tests: Integers, fixed: Floats) -> Floats:
            knots, place, cells = self.knots[tests], fixed[:, [which]], self.knots.shape[1]
            holds = (knots[:, gap] <= place) & (place <= knots[:, gap + 1])
            promise = np.where(holds, self.free[0, tests], -np.inf)
            first = self.solve(tests, promise.argmax(axis=1), fixed)
            row, placing = np.nonzero(promise > first[0, :, None] + self.likelihood.tie)
            fits = np.hstack([first, in_chunks(self.solve, cells, tests[row], placing, fixed[row])])
            each = np.arange(len(tests))
            row = np.concatenate([each, row])
            order = np.lexsort((-fits[0], row))
            return fits[:, order[np.searchsorted(row[order], each)]]

        return in_chunks(best, len(gap) // 20 + self.knots.shape[1], tests, fixed)

    @cached_property
    def free(self) -> Floats:
        """Every placing's best fit: [field, test, placing]."""
        shape = len(self.knots), len(self.gaps)
        tests, placings = np.indices(shape).reshape(2, -1)
        fixed = np.broadcast_to(np.nan, (len(tests), self.gaps.shape[1]))
        fits = in_chunks(self.solve, self.knots.shape[1], tests, placings, fixed)
        return fits.reshape(-1, *shape)

    def profile(self, which: int, tests: Integers, places: Floats) -> Floats:
        return self.through(which, tests, places)[0]


def search(
    likelihood: HingeLikelihood, count: int
) -> tuple[list[ThresholdEstimate], Floats, Floats]:
    """The thresholds, the breakpoints [tests, count], and the height and changes in slope."""
    knots = knots_of(likelihood.assays.dose)
    size, gaps = len(knots), knots.shape[1] - 1
    if math.comb(gaps, count) * 2 ** (count - 1) > _MOST_PLACINGS:
        raise InputError(
            f"{gaps + 1} doses are too many to search for {count} breakpoints. "
            f"Lower {named('breakpoints')}.",
            "breakpoints",
        )
    # Empty gaps at both ends let a breakpoint that is not needed reach 0 or the top dose.
    padded = np.pad(knots, ((0, 0), (count - 1, count - 1)), mode="edge")
    choices = itertools.combinations(range(padded.shape[1] - 1), count)
    signs = itertools.product([1], *[[1, -1]] * (count - 1))
    table = np.array(list(itertools.product(choices, signs)))
    placings = _Placings(likelihood, padded, table[:, 0], table[:, 1].astype(float))
    each, fits = np.arange(size), placings.free
    best = fits[:, each, fits[0].argmax(axis=1)]
    thresholds = []
    for which in range(count):
        evaluate = partial(placings.profile, which)
        at_knots = evaluate(each.repeat(gaps + 1), knots.ravel()).reshape(knots.shape)
        profile = KinkedProfile(evaluate, knots, at_knots, fits[2 + which], fits[0])
        thresholds.append(_threshold(profile, best[2 + which], which, likelihood))
    # Where the first breakpoint is one of many that tie, give the curve that goes with it.
    first = np.minimum(thresholds[0].estimate, 1)
    _, height, places, changes = np.split(placings.through(0, each, first), [1, 2, 2 + count])
    return thresholds, places.T, np.vstack([height, changes]).T


def _threshold(
    profile: KinkedProfile, place: Floats, which: int, likelihood: HingeLikelihood
) -> ThresholdEstimate:
    """A peak narrows tenfold as the allowance shrinks a hundredfold, and a flat top does not."""
    each, resolution = np.arange(len(place)), likelihood.resolution
    wide, narrow = (
        np.minimum(profile.hull(each, np.full(len(place), fall)), 1)
        for fall in (10 * resolution, resolution / 10)
    )
    flat = narrow[1] - narrow[0] > _FLAT * (wide[1] - wide[0]) + 1e-6 * place
    lower, upper = np.where(flat, narrow, place)
    estimate = np.where(flat, np.nan if which else (lower + upper) / 2, place)
    if not which:
        no_effect = profile.at_knots[:, -1] >= profile.at_peaks.max(axis=1) - likelihood.tie
        estimate, lower, upper = np.where(no_effect, np.inf, [estimate, lower, upper])
    return ThresholdEstimate(estimate, (lower, upper), profile)
