"""Pairs of smooth curves fitted together: the ratio of their ECx, and whether they are parallel.

    log-likelihood = that of the reference / its dispersion + that of the other / its dispersion
    ratio = ECx of the reference / ECx of the other

Parallel curves have one slope, and one floor as a share of the control, so that the ratio is the
same at every x: the relative potency. Curves that share a control have one top, and count it once.
"""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.special import chdtrc, fdtrc

from assaystat.core.arrays import Flags, Floats, Integers, ratio
from assaystat.models.dose.assays import Spread, Target
from assaystat.models.dose.rising import UnderCeiling, by_control, peak_error
from assaystat.models.dose.smooth.curves import SHAPES, ShapeName, SmoothCurves
from assaystat.models.dose.smooth.fit import quietly
from assaystat.models.dose.smooth.likelihood import SmoothLikelihood
from assaystat.models.dose.smooth.parameters import ByEffect, curves_at
from assaystat.models.dose.smooth.search import moderated, search
from assaystat.models.dose.study import DoseStudy
from assaystat.models.dose.variance import count_spread
from assaystat.numerics.newton import Derivatives, maximise
from assaystat.numerics.profile import climb
from assaystat.numerics.roots import outward_crossing, overshoot
from assaystat.numerics.tails import two_sided

_DOSE, _SLOPE, _TOP, _FLOOR = range(4)  # a curve's parameters, as `ByEffect` orders them
_SMALL_EFFECT = 0.1  # places curves whatever their floor, since any that falls at all reaches it
_STEEPEST_STARTS = (3, 12)  # in levels from one dose to the next: a climb cannot start on a step
_OPEN = np.log(1000)  # a limit this many times from its ratio says nothing
_STRIDE = 0.25  # in log ratio: the first look for a limit


@dataclass(frozen=True)
class ComparedCurves:
    """One side of each pair. A test may stand in several."""

    study: DoseStudy
    tests: Integers

    def spread(self, shape: ShapeName) -> Spread:
        """Vessels that scatter more than binomially widen the limits, significantly so or not.

        A test of that misses so much that parallel curves would often be called different.
        """
        fitted, scatter = self.study.fitted(shape), self.study.scatter
        own, series = fitted.spread, scatter.series
        if series.family == "poisson":
            squares = series.pooled(series.residuals(fitted.mean) ** 2)
            own = count_spread(own, fitted.mean, squares, series.sizes)
        between = ratio(scatter.pearson, scatter.df)
        wider = series.traits.quantal & scatter.widen & scatter.replicated & (between > 1)
        return own.choose(wider, Spread(between, scatter.df))[self.tests]

    def by_effect(
        self, likelihood: SmoothLikelihood, pairs: Integers, target: Target, raised: Floats
    ) -> ByEffect:
        """A rising response's ceiling follows its fitted control, or else is `raised` so much."""
        series, tests = self.study.series, self.tests[pairs]
        if series.ceiling is None or self.study.settings.floor is not None:
            return ByEffect(likelihood, pairs, target)
        follows = by_control(series)[tests]
        shift = np.where(follows, 2 * series.mean[tests, 0], -raised)
        return UnderCeiling(likelihood, pairs, target, shift, -2.0 * follows)

    def control(self, pair: int) -> list[tuple[float, float]]:
        series = self.study.series
        rows = series.rows_of(self.tests[pair])
        own = series.dose[rows] == 0
        return list(zip(series.response[rows][own], series.total[rows][own], strict=True))


@dataclass(frozen=True)
class Parallelism:
    statistic: Floats  # twice the log-likelihood that parallel curves lose
    df: int
    p_value: Floats


class CurvePairs:
    """The parameters are the other curve's differences from the reference, then the reference's.

    So the first is the log ratio, and a constraint is a difference that is held at 0.
    """

    @quietly
    def __init__(self, reference: ComparedCurves, other: ComparedCurves, shape: ShapeName) -> None:
        sides, count = (reference, other), len(reference.tests)
        # A control that was pasted under each level is no more data than one that stands apart.
        self.shared_control: Flags = np.array(
            [[] != reference.control(pair) == other.control(pair) for pair in range(count)]
        )
        assays = [side.study.assays[side.tests] for side in sides]
        self._likelihoods = [SmoothLikelihood(each, SHAPES[shape]) for each in assays]
        self._curves = [search(each).first_best() for each in self._likelihoods]
        self._fixed_floor = assays[0].floor is not None
        lowest = np.minimum(*(each.lowest_floor for each in self._likelihoods))
        for each in self._likelihoods:
            each.lowest_floor = lowest * (not self._fixed_floor)
        for counted in (self._likelihoods[1].total, self._likelihoods[1].response):
            counted[0, self.shared_control] = 0
        self._spreads = [side.spread(shape) for side in sides]
        self._compared = sides
        self._peak_errors = np.array(
            [
                peak_error(side.study.series, side.study.fitted(shape).spread)[side.tests]
                for side in sides
            ]
        )
        self._size = 3 + self._likelihoods[0].floored
        # Each test is scaled by its own highest dose and response, which this undoes.
        self._offset = np.zeros((count, self._size))
        for side, sign in zip(sides, (1, -1), strict=True):
            series = side.study.series
            self._offset[:, _DOSE] += sign * np.log(series.highest[side.tests])
            self._offset[:, _TOP] += sign * np.log(series.response_unit[side.tests])

    @quietly
    def parallelism(self) -> Parallelism:
        """By the smaller of the likelihood-ratio and score statistics, as F or chi-squared.

        In a small test either alone gives up to 8% false alarms, but they err on different data.
        """
        pairs = np.arange(len(self._offset)).repeat(2)
        parallel = np.arange(len(pairs)) % 2 == 1
        fit = _JointFit(self, pairs, np.full(len(pairs), _SMALL_EFFECT), parallel)
        statistic = 2 * np.maximum(fit.loglik[~parallel] - fit.loglik[parallel], 0)
        least = np.minimum(statistic, fit.score_statistic(parallel))
        df = 1 + (self._size > _FLOOR and not self._fixed_floor)
        residual = 4 / sum(1 / spread.df for spread in self._spreads)
        by_f = fdtrc(df, residual, least / df)
        return Parallelism(statistic, df, np.where(np.isinf(residual), chdtrc(df, least), by_f))

    @quietly
    def ratios(self, pairs: Integers, effects: Floats, parallel: Flags) -> Floats:
        """[4, rows]: estimates, their 95% profile limits, and the p-values of a ratio of 1.

        They are for effects that both curves reach.
        """
        fit = _JointFit(self, pairs, effects, parallel)
        estimate, spread = fit.points[:, 0], Spread(np.ones(len(pairs)), fit.degrees_of_freedom())
        quantile = spread.critical_value()
        drop = quantile**2 / 2

        def outside(arms: Integers, distance: Floats) -> Floats:
            side, rows = np.divmod(arms, len(pairs))
            loglik = fit.profile(rows, estimate[rows] + (2 * side - 1) * distance)
            return overshoot(loglik, fit.loglik[rows], drop[rows])

        arms = outward_crossing(outside, np.zeros(2 * len(pairs)), _STRIDE, _OPEN)
        arms = arms.reshape(2, -1)
        lost = fit.loglik - fit.profile(np.arange(len(pairs)), 0 * estimate)
        statistic = np.sqrt(2 * np.maximum(lost, 0))
        if self._peak_errors.any():  # a profile holds them fixed, so their variances are added
            moved = [_JointFit(self, pairs, effects, parallel, one[:, None]) for one in np.eye(2)]
            error = np.hypot(*(each.points[:, 0] - estimate for each in moved))
            arms = np.hypot(arms, quantile * error)
            statistic /= np.hypot(1, statistic * ratio(error, np.abs(estimate)))
        limits = np.exp([estimate, estimate - arms[0], estimate + arms[1]])
        return np.vstack([limits, two_sided(statistic, spread.df)])


class _JointFit:
    """Each row is a pair, placed by one effect, with its curves parallel or free."""

    def __init__(
        self,
        of: CurvePairs,
        pairs: Integers,
        effects: Floats,
        parallel: Flags,
        raised: Floats | float = 0,  # each side's ceiling [2, 1], in its standard errors
    ) -> None:
        self._size, self._offset = of._size, of._offset[pairs]
        self._spreads = [spread[pairs] for spread in of._spreads]
        target, rows = Target(1 - effects, False), np.arange(len(pairs))
        sides = zip(of._compared, of._likelihoods, raised * of._peak_errors[:, pairs], strict=True)
        self._sides = [side.by_effect(each, pairs, target, by) for side, each, by in sides]
        free = np.ones((len(pairs), 2, self._size))
        free[parallel, 0, _SLOPE] = free[parallel, 0, _FLOOR:] = 0
        free[of.shared_control[pairs], 0, _TOP] = 0
        free[..., _FLOOR:] *= not of._fixed_floor
        self._free = free.reshape(len(pairs), -1)

        starts = np.array([self._start(of._curves, slope) for slope in _STEEPEST_STARTS])
        each = np.tile(rows, len(starts))
        found = maximise(
            lambda points, at: self._objective(points, each[at]), np.vstack(list(starts)), 1e-7
        )
        best = found.loglik.reshape(len(starts), -1).argmax(axis=0) * len(rows) + rows
        self.points, self.loglik = found.parameters[best], found.loglik[best]
        self._gentle = starts[0]

    def profile(self, rows: Integers, log_ratio: Floats) -> Floats:
        """The best of three climbs: either curve makes the whole move, or gentler ones share it."""
        starts = np.array([self.points[rows], self.points[rows], self._gentle[rows]])
        starts[..., self._size] += np.c_[[0, 1, 0.5]] * (log_ratio - starts[..., 0])
        starts[..., 0] = log_ratio
        loglik = climb(self._objective, np.vstack(list(starts)), np.tile(rows, len(starts)))[1]
        return np.fmax.reduce(loglik.reshape(len(starts), -1))

    def score_statistic(self, parallel: Flags) -> Floats:
        """Of the parallel rows, each against the free row before it. Expected information."""
        rows = np.flatnonzero(parallel)
        points, expected = self.points[rows], []
        for side, at in zip(self._sides, self._own_points(points, rows), strict=True):
            exact = copy(side.likelihood)
            exact.response = exact.total * curves_at(side, at, rows).mean(exact.shape, exact.dose)
            expected.append(replace(side, likelihood=exact))

        def gain(freed: Integers) -> Floats:
            score = np.nan_to_num(self._objective(points, freed)[1])
            information = np.nan_to_num(self._objective(points, freed, expected)[2])
            inverse = np.linalg.pinv(information, 1e-10, hermitian=True)
            found: Floats = np.einsum("ti,tij,tj->t", score, inverse, score)
            return found

        # A parameter on its bound has a score even in the parallel fit, which is no evidence.
        return np.maximum(gain(rows - 1) - gain(rows), 0)

    def degrees_of_freedom(self) -> Floats:
        """Satterthwaite's, from each log ECx's variance; the smaller df if one has none."""
        rows = np.arange(len(self.points))
        own = [
            information for _, _, information in self._each_curve(self.points, rows, self._sides)
        ]
        variance = np.linalg.pinv(np.nan_to_num(own), hermitian=True)[..., _DOSE, _DOSE]
        df = np.array([spread.df for spread in self._spreads])
        pooled = variance.sum(axis=0) ** 2 / (variance**2 / df).sum(axis=0)
        return np.where((variance > 0).all(axis=0), pooled, df.min(axis=0))

    def _start(self, fitted: list[SmoothCurves], steepest: float) -> Floats:
        own = []
        for side, curves in zip(self._sides, fitted, strict=True):
            likelihood, pairs = side.likelihood, side.tests
            curves, gap = moderated(likelihood, curves[pairs], pairs), likelihood.gap[pairs]
            middle = np.clip(np.nan_to_num(curves.anchor - curves.level / curves.slope), -20, 5)
            curves = replace(
                curves,
                floor=np.minimum(curves.floor, 0.9 * side.target.response(curves.top)),
                anchor=middle,
                level=0 * middle,
                slope=np.clip(curves.slope, 0.1 / gap, steepest / gap),
            )
            own.append(side.points(curves, np.arange(len(pairs))))
        difference = own[0] + self._offset - own[1]
        halfway = own[0] - difference * (1 - self._free[:, : self._size]) / 2
        return np.hstack([difference, halfway]) * self._free

    def _own_points(self, points: Floats, rows: Integers) -> tuple[Floats, Floats]:
        difference, reference = np.hsplit(points, 2)
        return reference, reference + self._offset[rows] - difference

    def _each_curve(
        self, points: Floats, rows: Integers, sides: list[ByEffect]
    ) -> list[Derivatives]:
        own = self._own_points(points, rows)
        return [
            side.likelihood(side.terms(at, rows), side.tests[rows])
            .scaled(1 / spread.dispersion[rows])
            .derivatives()
            for side, at, spread in zip(sides, own, self._spreads, strict=True)
        ]

    def _objective(
        self, points: Floats, rows: Integers, sides: list[ByEffect] | None = None
    ) -> Derivatives:
        each = self._each_curve(points, rows, sides or self._sides)
        loglik, gradient, information = zip(*each, strict=True)
        free, other = self._free[rows], information[1]
        return (
            loglik[0] + loglik[1],
            np.hstack([-gradient[1], gradient[0] + gradient[1]]) * free,
            np.block([[other, -other], [-other, information[0] + other]])
            * (free[:, None] * free[..., None]),
        )
