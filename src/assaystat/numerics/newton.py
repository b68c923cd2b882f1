"""Damped Newton ascent on many problems at once.

    step = (information + I |gradient| / radius)^-1 gradient

The radius doubles after a step that gains. A step that loses is refused, and the radius shrinks.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers

type Derivatives = tuple[Floats, Floats, Floats]
"""Log-likelihood [batch], gradient [batch, P] and information (minus the Hessian) [batch, P, P]."""

type Objective = Callable[[Floats, Integers], Derivatives]
"""Takes the parameters of the unfinished problems, and those problems' places in the batch."""

type Bounds = tuple[Floats | float, Floats | float]

_FIRST_RADIUS = 16.0  # wide, so that a well-behaved problem takes nearly Newton's steps
_RIDGE = 1e-12  # keeps the step finite where the likelihood ignores a parameter
_SINGULAR = 1e-14  # a pivot this small a share of its diagonal element is rounding error


@dataclass(frozen=True)
class Optimum:
    parameters: Floats
    loglik: Floats
    information: Floats
    converged: Flags

    def __getitem__(self, members: int | Integers) -> Optimum:
        return Optimum(
            self.parameters[members],
            self.loglik[members],
            self.information[members],
            self.converged[members],
        )


def maximise(
    objective: Objective,
    start: Floats,
    tolerance: float = 1e-9,
    iterations: int = 200,
    bounds: Bounds | None = None,
) -> Optimum:
    """Climb from each row of `start` until a step promises less than `tolerance`.

    Parameters should be scaled so that 1 is a sizeable change. One that the likelihood ignores
    stays at its start, so models of different sizes can share a batch. One whose maximum is at
    infinity stops where the likelihood is flat, which `inference.Estimate` recognises. With
    `bounds`, a parameter lands exactly on one and is held there while the slope points outward.
    """
    if bounds:
        objective, start = _held_at(bounds, objective), np.clip(start, *bounds)
    parameters = np.array(start, dtype=float)
    active = np.arange(len(parameters))
    loglik, gradient, information = objective(parameters, active)
    radius = np.full(len(parameters), _FIRST_RADIUS)
    converged = np.zeros(len(parameters), dtype=bool)
    active = active[np.isfinite(loglik)]
    for _ in range(iterations):
        slope = gradient[active]
        step = _step(slope, information[active], radius[active])
        unfinished = (step * slope).sum(axis=1) > tolerance
        converged[active[~unfinished]] = True
        active, step = active[unfinished], step[unfinished]
        if not len(active):
            break
        trial = parameters[active] + step
        if bounds:
            trial = trial.clip(*bounds)
        with np.errstate(all="ignore"):  # a step too far may overflow, and is then refused
            new_loglik, new_gradient, new_information = objective(trial, active)
            better = new_loglik >= loglik[active] - 1e-14 * np.abs(new_loglik)
            better &= np.isfinite(new_loglik + new_information.sum(axis=(1, 2)))
        moved = active[better]
        parameters[moved], loglik[moved] = trial[better], new_loglik[better]
        gradient[moved], information[moved] = new_gradient[better], new_information[better]
        length = np.sqrt((step * step).sum(axis=1))
        radius[active] = np.where(better, np.minimum(radius[active] * 2, 1e4), length / 2)
    return Optimum(parameters, loglik, information, converged)


def _held_at(bounds: Bounds, objective: Objective) -> Objective:
    def held(parameters: Floats, members: Integers) -> Derivatives:
        loglik, gradient, information = objective(parameters, members)
        free = parameters != np.where(gradient > 0, bounds[1], bounds[0])
        return loglik, gradient * free, information * (free[:, None] & free[..., None])

    return held


def _step(gradient: Floats, information: Floats, radius: Floats) -> Floats:
    """An uphill step no longer than `radius`, which becomes Newton's as the gradient vanishes."""
    damping = (np.sqrt((gradient * gradient).sum(axis=1)) / radius + _RIDGE)[:, None]
    damped = information.copy()
    np.einsum("bii->bi", damped)[...] += damping
    concave = _positive_definite(damped)
    if concave.all():
        return np.linalg.solve(damped, gradient[..., None])[..., 0]
    # Each member takes the step that it would take alone, or its path would depend on the others.
    step = np.empty_like(gradient)
    step[concave] = np.linalg.solve(damped[concave], gradient[concave, :, None])[..., 0]
    # Where it is not concave, mirror the curvature, or Newton would head for a saddle.
    curvature, axes = np.linalg.eigh(information[~concave])
    along = (gradient[~concave, None] @ axes)[:, 0] / (np.abs(curvature) + damping[~concave])
    step[~concave] = (axes @ along[..., None])[..., 0]
    return step


def _positive_definite(matrices: Floats) -> Flags:
    """Whether each one's pivots are all clear of rounding error."""
    least = _SINGULAR * np.abs(matrices.diagonal(0, 1, 2))
    try:
        return np.all(np.linalg.cholesky(matrices).diagonal(0, 1, 2) ** 2 > least, axis=1)
    except np.linalg.LinAlgError:  # LAPACK does not say which failed, so eliminate across the batch
        positive, rest = np.ones(len(matrices), dtype=bool), matrices.transpose(1, 2, 0).copy()
        for bound in least.T:
            positive &= rest[0, 0] > bound
            column = rest[1:, 0] / np.sqrt(np.where(positive, rest[0, 0], np.inf))
            rest = rest[1:, 1:] - column[:, None] * column
        return positive
