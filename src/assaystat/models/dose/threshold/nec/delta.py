"""Delta-method limits on the NEC curve, from the expected information.

    limits = estimate +- t sqrt(dispersion g' I^-1 g),  I = sum over doses of n J J' / variance

g is the gradient of the concentration and J that of the mean, in the curve's parameters.
"""

import numpy as np

from assaystat.core.arrays import Floats, ratio
from assaystat.models.dose.assays import Concentrations, Effect, Spread, Target
from assaystat.models.dose.threshold.curves import HingeCurves, hinge
from assaystat.models.dose.threshold.likelihood import HingeLikelihood
from assaystat.models.dose.threshold.nec.effects import concentration
from assaystat.models.dose.threshold.search import HingeSearch

_NEAR_BOUND = 1e-8  # a survival this near 1, or a count this near 0, is all but fixed there


def interval(found: HingeSearch, spread: Spread, effect: Effect | None) -> Concentrations:
    """Limits for an effect concentration or else the threshold; NaN on a flat likelihood."""
    likelihood, best, (lowest, highest) = found.likelihood, found.best, found.threshold.flat
    target = Target.of([effect], len(lowest))[0] if effect else None
    estimate = concentration(best, target) if target else found.threshold.estimate
    regular = np.flatnonzero(np.isfinite(estimate) & (lowest == highest))
    curves = HingeCurves(*np.array(best)[:, regular])
    gradient = np.zeros((len(regular), 4))
    gradient[:, 0] = 1
    if target:
        target = target[regular]
        excess = np.exp(curves.height)
        left = target.response(curves.floor + excess) - curves.floor
        follows = 0 if target.absolute else target.kept  # the level's slope in the control
        gradient[:, 1] = 1 - follows * excess / left
        gradient[:, 2] = curves.slope * (curves.threshold - estimate[regular])
        gradient[:, 3] = (1 - follows) * excess / left
    gradient = gradient[:, : 3 + likelihood.has_floor]
    covariance = np.linalg.pinv(information(likelihood[regular], curves), 1e-14, hermitian=True)
    variance = np.einsum("ti,tij,tj->t", gradient, covariance, gradient)
    arm = np.full(len(estimate), np.nan)
    arm[regular] = np.sqrt(variance) / curves.slope * spread[regular].arm
    return Concentrations(estimate, np.maximum(estimate - arm, 0), estimate + arm)


def information(likelihood: HingeLikelihood, curves: HingeCurves) -> Floats:
    """In threshold times slope, height, log slope, and the floor in units of the excess."""
    assays = likelihood.assays
    past, mean = hinge(assays.dose, curves.threshold), curves.mean(likelihood, assays.dose)
    excess = mean - curves.floor[:, None]
    columns = [excess * (past > 0), excess, -excess * past * curves.slope[:, None]]
    if likelihood.has_floor:
        columns.append(np.exp(curves.height)[:, None] * np.ones_like(mean))
    bounds = (0, 1 - _NEAR_BOUND) if likelihood.family.quantal else (_NEAR_BOUND, None)
    variance = likelihood.family.variance(np.clip(mean, *bounds))
    jacobian = np.stack(columns, axis=1)
    return (jacobian * ratio(assays.total, np.maximum(variance, 1e-100))[:, None]) @ jacobian.mT
