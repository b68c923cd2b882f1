"""Curves of infinite or zero slope. No solver reaches them, but they have closed forms."""

import numpy as np

from assaystat.core.arrays import Flags, Floats, ratio
from assaystat.models.dose.smooth.curves import SATURATED, VERTICAL, SmoothCurves
from assaystat.models.dose.smooth.likelihood import SmoothLikelihood, over_doses

_UNSEEN_TOP = 1e4  # times the largest mean: stands for a top without bound


def steps(likelihood: SmoothLikelihood) -> tuple[SmoothCurves, Flags]:
    """The best step at each dose [doses, tests], and which of those doses are real ones.

    The dose itself may take any response between top and floor, so a step inside a gap ties with
    the steps at both its ends.
    """
    own = np.array([likelihood.response, likelihood.total])
    through = own.cumsum(axis=1)
    before, after = through - own, through[:, -1:] - through
    overall = _mean(through[:, -1:])
    top = np.maximum(_mean(before), _mean(through))
    floor = np.zeros_like(top)
    if likelihood.floored:  # pooling the groups that are out of order
        top = np.maximum(top, overall)
        floor = np.minimum(np.minimum(_mean(after), _mean(own + after)), overall)
    top = np.where(before[1] > 0, np.maximum(top, 0), _highest_top(likelihood))
    lowest = likelihood.lowest_floor * top
    floor = np.clip(np.where(after[1] > 0, floor, lowest), lowest, top)
    level = _level(likelihood, ratio(_mean(own) - floor, top - floor))
    slope = np.full_like(top, VERTICAL)
    return SmoothCurves(top, floor, likelihood.log_dose, level, slope), likelihood.treated


def flat_lines(likelihood: SmoothLikelihood) -> SmoothCurves:
    """Two curves without slope [2, tests]: no effect at all, and the same effect at every dose."""
    own = np.array([likelihood.response, likelihood.total])
    every, treated = over_doses(own), over_doses(own * likelihood.treated)
    control, overall = every - treated, _mean(every)
    raised = np.where(control[1] > 0, np.maximum(_mean(control), overall), _highest_top(likelihood))
    top = np.maximum(np.stack([overall, raised]), 0.0)
    floor, zero = likelihood.lowest_floor * top, np.zeros_like(top)
    level = _level(likelihood, ratio(np.array([overall, _mean(treated)]) - floor, top - floor))
    return SmoothCurves(top, floor, zero, level, zero)


def _mean(sums: Floats) -> Floats:
    return ratio(sums[0], sums[1])


def _highest_top(likelihood: SmoothLikelihood) -> Floats | float:
    """For a top that no dose shows."""
    return _UNSEEN_TOP * likelihood.largest if likelihood.floored else 1.0


def _level(likelihood: SmoothLikelihood, remaining: Floats) -> Floats:
    return np.clip(likelihood.shape.level_at(remaining), -SATURATED, SATURATED)
