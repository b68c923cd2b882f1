"""Delta-method limits on the NEC curve, from the expected information."""

import numpy as np

from assaystat.core.arrays import Floats, ratio
from assaystat.models.dose.assays import Concentrations, Effect, Spread
from assaystat.models.dose.threshold.curves import Curves, hinge
from assaystat.models.dose.threshold.likelihood import Likelihood
from assaystat.models.dose.threshold.limits import critical
from assaystat.models.dose.threshold.nec.effects import concentration, level_of
from assaystat.models.dose.threshold.search import Search


def interval(
    likelihood: Likelihood, found: Search, spread: Spread, effect: Effect | None
) -> Concentrations:
    """Limits for an effect concentration or else the threshold; NaN on a flat likelihood."""
    best, (lowest, highest) = found.best, found.threshold.flat
    estimate = concentration(best, effect) if effect else found.threshold.estimate
    regular = np.flatnonzero(np.isfinite(estimate) & (lowest == highest))
    curves = Curves(*np.array(best)[:, regular])
    gradient = np.zeros((len(regular), 4))
    gradient[:, 0] = 1
    if effect:
        excess = np.exp(curves.height)
        left = level_of(effect, curves.floor + excess) - curves.floor
        follows = 0 if effect.absolute else 1 - effect.share  # the level's slope in the control
        gradient[:, 1] = 1 - follows * excess / left
        gradient[:, 2] = curves.slope * (curves.threshold - estimate[regular])
        gradient[:, 3] = (1 - follows) * excess / left
    size = 3 + likelihood.has_floor
    gradient = gradient[:, :size]
    covariance = np.linalg.pinv(information(likelihood[regular], curves), 1e-14, hermitian=True)
    variance = np.einsum("ti,tij,tj->t", gradient, covariance, gradient)
    arm = np.full(len(estimate), np.nan)
    arm[regular] = np.sqrt(variance) / curves.slope * critical(spread[regular])
    return Concentrations(estimate, np.maximum(estimate - arm, 0), estimate + arm)


def information(likelihood: Likelihood, curves: Curves) -> Floats:
    """In threshold times slope, height, log slope, and the floor in units of the excess."""
    assays = likelihood.assays
    past, mean = hinge(assays.dose, curves.threshold), curves.mean(likelihood, assays.dose)
    excess = mean - curves.floor[:, None]
    columns = [excess * (past > 0), excess, -excess * past * curves.slope[:, None]]
    if likelihood.has_floor:
        columns.append(np.exp(curves.height)[:, None] * np.ones_like(mean))
    variance = {
        "binomial": mean * np.maximum(1 - mean, 1e-8),  # which all but fixes a control at 1
        "poisson": np.maximum(mean, 1e-8),
        "gaussian": np.ones_like(mean),
    }[assays.family]
    jacobian = np.stack(columns, axis=1)
    return (jacobian * ratio(assays.total, np.maximum(variance, 1e-100))[:, None]) @ jacobian.mT
