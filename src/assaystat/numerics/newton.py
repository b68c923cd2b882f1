"""Damped Newton ascent on many problems at once.

    step = (information + I |gradient| / radius)^-1 gradient

The radius doubles after a step that gains. A step that loses is refused, and the radius shrinks.

Where the first parameters form blocks that are independent given the others (the border), each
block is eliminated by its Schur complement. Their information is then kept bordered: each row
holds the columns of its own block, which in the border's rows are zeros, and those of the border.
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

TOLERANCE = 1e-9  # of the gain in log-likelihood that a further step promises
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
    tolerance: float = TOLERANCE,
    iterations: int = 200,
    bounds: Bounds | None = None,
    block: int = 0,
) -> Optimum:
    """Climb from each row of `start` until a step promises less than `tolerance`.

    Parameters should be scaled so that 1 is a sizeable change. One that the likelihood ignores
    stays at its start, so models of different sizes can share a batch. One whose maximum is at
    infinity stops where the likelihood is flat, which `inference.Estimate` recognises. With
    `bounds`, a parameter lands exactly on one and is held there while the slope points outward.
    With `block`, the size of each block, the information is bordered and there are no bounds.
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
        step = _step(slope, information[active], radius[active], block)
        unfinished = np.vecdot(step, slope) > tolerance
        if not unfinished.all():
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
        # Usually every step gains, and a slice then spares the copies.
        gained: Flags | slice = slice(None)
        if not better.all():
            gained, refused = better, step[~better]
            radius[active[~better]] = np.sqrt(np.vecdot(refused, refused)) / 2
        moved = active[gained]
        parameters[moved], loglik[moved] = trial[gained], new_loglik[gained]
        gradient[moved], information[moved] = new_gradient[gained], new_information[gained]
        radius[moved] = np.minimum(radius[moved] * 2, 1e4)
    return Optimum(parameters, loglik, information, converged)


def _held_at(bounds: Bounds, objective: Objective) -> Objective:
    def held(parameters: Floats, members: Integers) -> Derivatives:
        loglik, gradient, information = objective(parameters, members)
        free = parameters != np.where(gradient > 0, bounds[1], bounds[0])
        return loglik, gradient * free, information * (free[:, None] & free[..., None])

    return held


def unbordered(information: Floats, block: int) -> Floats:
    """One problem's information as a square matrix."""
    if not block:
        return information
    size = len(information)
    inner = size + block - information.shape[1]
    square = np.zeros((size, size))
    rows = np.arange(inner)[:, None]
    square[rows, rows - rows % block + np.arange(block)] = information[:inner, :block]
    square[:, inner:] = information[:, block:]
    square[inner:, :inner] = information[:inner, block:].T
    return square


def _step(gradient: Floats, information: Floats, radius: Floats, block: int) -> Floats:
    """An uphill step, about `radius` at most, which becomes Newton's as the gradient vanishes."""
    damping = (np.sqrt(np.vecdot(gradient, gradient)) / radius + _RIDGE)[:, None]
    if not block:
        return _solved(information, damping, gradient[..., None])[..., 0]
    batch, size, width = information.shape
    border = width - block
    inner = size - border
    cross = information[:, :inner, block:]
    sides = np.concatenate([cross, gradient[:, :inner, None]], axis=2)
    within = _solved(
        information[:, :inner, :block].reshape(-1, block, block),
        damping.repeat(inner // block, axis=0),
        sides.reshape(-1, block, border + 1),
    ).reshape(batch, inner, border + 1)
    explained = cross.mT @ within
    complement = information[:, inner:, block:] - explained[..., :-1]
    shared = _solved(complement, damping, gradient[:, inner:, None] - explained[..., -1:])
    own = within[..., -1:] - within[..., :-1] @ shared
    step = np.concatenate([own, shared], axis=1)[..., 0]
    # A block on the verge of concavity asks for a step of any length.
    return step / np.maximum(np.linalg.norm(step, axis=1) / radius, 1)[:, None]


def _solved(information: Floats, damping: Floats, sides: Floats) -> Floats:
    damped = information.copy()
    np.einsum("bii->bi", damped)[...] += damping
    concave = _positive_definite(damped)
    if concave.all():
        return np.linalg.solve(damped, sides)
    # Each member takes the step that it would take alone, or its path would depend on the others.
    solved = np.empty(sides.shape)
    solved[concave] = np.linalg.solve(damped[concave], sides[concave])
    # Where it is not concave, mirror the curvature, or Newton would head for a saddle.
    curvature, axes = np.linalg.eigh(information[~concave])
    mirrored = np.abs(curvature) + damping[~concave]
    solved[~concave] = axes @ (axes.mT @ sides[~concave] / mirrored[..., None])
    return solved


def _positive_definite(matrices: Floats) -> Flags:
    """Whether each one's pivots are all clear of rounding error."""
    least = _SINGULAR * np.abs(matrices.diagonal(0, 1, 2))
    try:
        return (np.linalg.cholesky(matrices).diagonal(0, 1, 2) ** 2 > least).all(axis=1)
    except np.linalg.LinAlgError:  # LAPACK does not say which failed, so eliminate across the batch
        positive, rest = np.ones(len(matrices), dtype=bool), matrices.transpose(1, 2, 0).copy()
        for bound in least.T:
            positive &= rest[0, 0] > bound
            column = rest[1:, 0] / np.sqrt(np.where(positive, rest[0, 0], np.inf))
            rest = rest[1:, 1:] - column[:, None] * column
        return positive
