"""Firth's bias-reduced logistic regression: the log-likelihood plus half log |information|."""

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.threshold.likelihood import Likelihood, linear
from assaystat.numerics.newton import Derivatives, Objective, maximise

_RIDGE = 1e-10  # lets a column be empty, as is the hinge of a breakpoint past the top dose


def penalised(likelihood: Likelihood, design: Floats) -> Objective:
    def objective(parameters: Floats, rows: Integers) -> Derivatives:
        logit, columns = linear(design)(parameters, rows)
        loglik, score, weight = likelihood.terms(logit, rows)
        information = (columns * weight[:, None]) @ columns.mT
        curvature, axes = np.linalg.eigh(information)
        curvature = np.maximum(curvature, 0) + _RIDGE
        white = axes.mT @ columns / np.sqrt(curvature)[..., None]
        leverage, skew = weight * (white**2).sum(axis=1), -np.tanh(logit / 2)
        pairs = (white[:, None] * white[:, :, None]).reshape(len(rows), -1, logit.shape[1])
        change = (columns * (weight * skew)[:, None]) @ pairs.mT
        bend = (columns * (leverage * (3 * skew**2 - 1) / 2)[:, None]) @ columns.mT
        return (
            loglik.sum(axis=1) + np.log(curvature).sum(axis=1) / 2,
            (columns @ (score + leverage * skew / 2)[..., None])[..., 0],
            information + (change @ change.mT - bend) / 2,
        )

    return objective


def fit(likelihood: Likelihood, design: Floats, unpenalised: Floats) -> Floats:
    """The coefficients of a design [tests, P, doses].

    The penalty can make a second peak, so the search starts from both 0 and the unpenalised fit.
    """
    objective = penalised(likelihood, design)
    near, far = (maximise(objective, start) for start in (np.zeros_like(unpenalised), unpenalised))
    return np.where((far.loglik > near.loglik + 1e-6)[:, None], far.parameters, near.parameters)
