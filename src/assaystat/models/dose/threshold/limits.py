"""Limits from a profile likelihood that has kinks, jumps and several peaks.

interval = the hull of {threshold: best loglik - profile loglik <= allowance}
"""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.assays import Spread
from assaystat.numerics.roots import Evaluate, crossing, overshoot

# The 95% points of chi-squared on 1 degree of freedom, and of its even mixture with that on 2.
_REGULAR, _KINKED = 3.841459, 5.138381


def allowance(spread: Spread) -> Floats:
    """How far the log-likelihood may fall within a 95% interval.

    A threshold also chooses which doses count as unaffected, so it costs between one degree of
    freedom and two. Chi-squared on one gives intervals that cover 92% in the usual designs.
    """
    return np.maximum(spread.arm**2 / 2 * _KINKED / _REGULAR, 1e-9)


@dataclass(frozen=True)
class KinkedProfile:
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
        # On each side, a limit lies between the outermost point inside and the next knot outside.
        inner = np.where(over <= 0, outward * points, -np.inf).argmax(axis=2)
        beyond = outward * (knots - points[each, inner][..., None])
        beyond[(beyond < 0) | (over[:, : knots.shape[1]] <= 0)] = np.inf
        side, row = np.nonzero(np.isfinite(beyond.min(axis=2) + fall))
        pair = row[:, None], np.stack([inner, beyond.argmin(axis=2)], axis=2)[side, row]

        def evaluate(rows: Integers, thresholds: Floats) -> Floats:
            own = row[rows]
            return overshoot(self.evaluate(tests[own], thresholds), best[own], fall[own])

        limits = np.where(np.isnan(fall), np.nan, [[0.0], [np.inf]])
        limits[side, row] = crossing(evaluate, points[pair], over[pair], probes=14)
        return limits[0], limits[1]
