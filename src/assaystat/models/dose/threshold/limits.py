"""Limits from a profile likelihood that has kinks, jumps and several peaks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.assays import Spread
from assaystat.numerics.tails import critical_value

Evaluate = Callable[[Integers, Floats], Floats]
"""A function's value for some rows, each at its own point."""

_CLOSE = 0.005  # of the interval's arm: a straight line's error, which a parabola then reduces
# The 95% points of chi-squared on 1 degree of freedom, and of its even mixture with that on 2.
_REGULAR, _KINKED = 3.841459, 5.138381


def critical(spread: Spread) -> Floats:
    """The arm of a 95% interval, in standard errors that ignore the spread."""
    df = None if np.isinf(spread.df).all() else spread.df
    return critical_value(df) * np.sqrt(spread.dispersion)


def allowance(spread: Spread) -> Floats:
    """How far the log-likelihood may fall within a 95% interval.

    A threshold also chooses which doses count as unaffected, so it costs between one degree of
    freedom and two. Chi-squared on one gives intervals that cover 92% in the usual designs.
    """
    return np.maximum(critical(spread) ** 2 / 2 * _KINKED / _REGULAR, 1e-9)


def overshoot(loglik: Floats, best: Floats, fall: Floats) -> Floats:
    """Negative inside the interval and positive outside, and nearly linear in the parameter."""
    return np.sqrt(np.maximum(best - loglik, 0) / fall) - 1


def crossing(evaluate: Evaluate, ends: Floats, at_ends: Floats, probes: int) -> Floats:
    """The outermost zero of an overshoot between `ends` [rows, 2], the first being inside.

    Each round tries several points at once, as a call costs more than its size in a small batch.
    """
    root, least = ends[:, 1].copy(), 1e-7 * np.abs(ends).max(axis=1)
    rows, going = np.arange(len(ends)), np.abs(ends[:, 1] - ends[:, 0]) > least
    shares = np.arange(probes + 2) / (probes + 1)
    while going.any():
        rows, ends, at_ends = rows[going], ends[going], at_ends[going]
        points = ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * shares
        values = evaluate(rows.repeat(probes), points[:, 1:-1].ravel()).reshape(-1, probes)
        values = np.concatenate([at_ends[:, :1], values, at_ends[:, 1:]], axis=1)
        each = np.arange(len(rows))[:, None]
        inner = probes - (values[:, -2::-1] <= 0).argmax(axis=1)[:, None]
        pair = inner + np.arange(2)
        ends, at_ends = points[each, pair], values[each, pair]
        bends = np.diff(values, 2)[each, np.minimum(np.maximum(pair - 1, 0), probes - 1)]
        rise, width = at_ends[:, 1] - at_ends[:, 0], ends[:, 1] - ends[:, 0]
        share = -at_ends[:, 0] / rise
        sag = bends.sum(axis=1) * share * (1 - share) / 4
        root[rows] = ends[:, 0] + np.clip(share + sag / rise, 0, 1) * width
        rough = (np.abs(bends).max(axis=1) / 8 > _CLOSE) | (rise > 1)
        going = rough & (np.abs(width) > least[rows])
    return root


@dataclass(frozen=True)
class Profile:
    """A threshold's profile log-likelihood, known at the doses and at every peak between them."""

    evaluate: Evaluate
    knots: Floats  # [tests, knots]: 0 and the doses
    at_knots: Floats
    peaks: Floats  # [tests, peaks]
    at_peaks: Floats

    def hull(self, tests: Integers, fall: Floats) -> tuple[Floats, Floats]:
        """The lowest and highest thresholds within `fall` of the maximum.

        The highest is infinite if the top dose is among them, as any above it fits equally well.
        """
        knots, at_knots = self.knots[tests], self.at_knots[tests]
        points = np.concatenate([knots, self.peaks[tests]], axis=1)
        values = np.concatenate([at_knots, self.at_peaks[tests]], axis=1)
        best = values.max(axis=1)
        over = overshoot(values, best[:, None], fall[:, None])
        outward, each = np.array([-1.0, 1.0])[:, None, None], np.arange(len(tests))
        inner = np.where(over <= 0, outward * points, -np.inf).argmax(axis=2)
        beyond = outward * (knots - points[each, inner][..., None])
        beyond[(beyond < 0) | (over[:, : knots.shape[1]] <= 0)] = np.inf
        side, row = np.nonzero(np.isfinite(beyond.min(axis=2) + fall))
        pair = row[:, None], np.array([inner[side, row], beyond.argmin(axis=2)[side, row]]).T

        def evaluate(rows: Integers, thresholds: Floats) -> Floats:
            own = row[rows]
            return overshoot(self.evaluate(tests[own], thresholds), best[own], fall[own])

        limits = np.where(np.isnan(fall), np.nan, [[0.0], [np.inf]])
        limits[side, row] = crossing(evaluate, points[pair], over[pair], probes=14)
        return limits[0], limits[1]
