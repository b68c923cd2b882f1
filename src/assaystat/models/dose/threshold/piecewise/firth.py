"""Firth's bias-reduced logistic regression: the log-likelihood plus half log |information|.

With weights w = n p (1 - p), leverages h and skew = 1 - 2p, the score is X'(y - n p + h skew / 2).
"""

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.threshold.likelihood import HingeLikelihood, linear
from assaystat.numerics.newton import Derivatives, Objective, maximise

_RIDGE = 1e-10  # lets a column be empty, as is the hinge of a breakpoint past the top dose


def penalised(likelihood: HingeLikelihood, design: Floats) -> Objective:
    def objective(parameters: Floats, rows: Integers) -> Derivatives:
        logit, columns = linear(design)(parameters, rows)
        loglik, score, weight = likelihood.terms(logit, rows)
        information = (columns * weight[:, None]) @ columns.mT
        curvature, axes = np.linalg.eigh(information)
        curvature = np.maximum(curvature, 0) + _RIDGE
        whitened = axes.mT @ columns / np.sqrt(curvature)[..., None]
        leverage, skew = weight * (whitened**2).sum(axis=1), -np.tanh(logit / 2)
        # The penalty's curvature has a term in the information's first derivative, and its second.
        pairs = (whitened[:, None] * whitened[:, :, None]).reshape(len(rows), -1, logit.shape[1])
        first_order = (columns * (weight * skew)[:, None]) @ pairs.mT
        second_order = (columns * (leverage * (3 * skew**2 - 1) / 2)[:, None]) @ columns.mT
        return (
            loglik.sum(axis=1) + np.log(curvature).sum(axis=1) / 2,
            (columns @ (score + leverage * skew / 2)[..., None])[..., 0],
            information + (first_order @ first_order.mT - second_order) / 2,
        )

    return objective


def fit(likelihood: HingeLikelihood, design: Floats, unpenalised: Floats) -> Floats:
    """The coefficients of a design [tests, P, doses].

    The penalty can make a second peak, so the search starts from both 0 and the unpenalised fit.
    """
    objective = penalised(likelihood, design)
    near, far = (maximise(objective, start) for start in (np.zeros_like(unpenalised), unpenalised))
    return np.where((far.loglik > near.loglik + 1e-6)[:, None], far.parameters, near.parameters)
