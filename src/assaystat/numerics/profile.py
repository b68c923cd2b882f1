"""Profile-likelihood limits for the first parameter of many problems at once.

This follows a smooth profile by its derivatives. For one with kinks or jumps, see `roots`.
"""

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.numerics.newton import Derivatives, Objective, maximise

PRECISION = 1e-4
"""A limit is found to within this, and usually to within its square."""

_ROUNDS = 60
_RIDGE = 1e-7  # lets the likelihood ignore a parameter
_AT_LIMIT = 3e-3  # in log-likelihood: near enough for one more Newton step to finish
_FAR_BELOW = 20  # times the drop, past which the profile's slope says little about its limit


def climb(
    objective: Objective, points: Floats, members: Integers, iterations: int = 40
) -> tuple[Floats, Floats]:
    """Maximise over all parameters but the first. Returns the points and their log-likelihoods."""
    held = points[:, :1]

    def others(parameters: Floats, rows: Integers) -> Derivatives:
        loglik, gradient, information = objective(
            np.hstack([held[rows], parameters]), members[rows]
        )
        return loglik, gradient[:, 1:], information[:, 1:, 1:]

    optimum = maximise(others, points[:, 1:], tolerance=1e-4, iterations=iterations)
    return np.hstack([held, optimum.parameters]), optimum.loglik


def find_limits(
    objective: Objective,
    members: Integers,
    inside: Floats,
    trial: Floats,
    drop: Floats,
    far: Floats,
) -> Floats:
    """Where the profile falls to -`drop`, for an objective whose maximum is 0.

    The search runs from the value `inside` towards `far`, where it stops if the profile is still
    too high. `trial` is a first guess at the whole point, and the whole point is returned.

    Newton's method moves all parameters together. It keeps a bracket, and falls back on halving
    that and on a full maximisation wherever the quadratic model fails.
    """
    side = np.sign(far - inside)
    origin, near, beyond = side * inside, side * inside, np.full(len(side), np.inf)
    points = trial.copy()
    found = np.column_stack([inside, trial[:, 1:]])
    active = np.flatnonzero(side)
    for _ in range(_ROUNDS):
        if not len(active):
            break
        point, way, cut = points[active], side[active], drop[active]
        height, slope, rise, ridge = _profile(objective, point, members[active], cut)
        at, within = way * point[:, 0], height >= -cut
        near[active] = low = np.where(within, at, near[active])
        high = np.where(at < beyond[active], beyond[active], np.inf)
        beyond[active] = high = np.where(within, high, at)
        found[active[within]] = point[within]

        # The root of the deviance is almost a straight line, so Newton's method needs few steps.
        root = np.sqrt(np.maximum(-2 * height, 1e-6))
        aim = at + (np.sqrt(2 * cut) - root) * root / np.maximum(-way * slope, 1e-12)
        aim = np.minimum(aim, at + 1.5 * (at - origin[active]) + 0.02)
        trusted = (aim >= low) & (aim <= high) & (height > -_FAR_BELOW * cut)
        # The profile may jump at the very start, which halving would be slow to confirm.
        share = np.where(low == origin[active], 0.03, 0.5)
        # A point may have looked too low only by being off the ridge, so try it again from here.
        fallback = np.where(within, high, low + share * (high - low))
        aim = np.minimum(np.where(trusted, aim, fallback), way * far[active])

        move = way * (aim - at)
        point = follow(point, move, rise + ridge * move[:, None])
        point[~(trusted | within), 1:] = found[active[~(trusted | within)], 1:]
        point[:, 0] = way * aim
        points[active] = point
        arrived = trusted & (abs(height + cut) < _AT_LIMIT) & (abs(aim - at) < 10 * PRECISION)
        found[active[arrived]] = point[arrived]
        active = active[~arrived & (high - low > PRECISION) & (low < way * far[active])]
    return found


def follow(points: Floats, move: Floats, others: Floats) -> Floats:
    """Move the first parameter, and the others as far as a linear prediction can be trusted."""
    size = (np.abs(others) / (1 + np.abs(points[:, 1:]) / 2)).max(axis=1, initial=1)
    return points + np.column_stack([move, others / size[:, None]])


def _profile(
    objective: Objective, points: Floats, members: Integers, drop: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """The profile's height and slope, the step up to its ridge, and the ridge's direction.

    Points too far from the ridge for a quadratic model are first moved onto it, in place.
    """
    loglik, gradient, information = objective(points, members)
    rise, ridge, concave = _quadratic(gradient, information)
    gain = (rise * gradient[:, 1:]).sum(axis=1) / 2
    doubt = np.clip(np.abs(loglik + gain + drop) / 2, 1e-4, 0.3)
    lost = np.flatnonzero(~(concave & (gain < doubt)))
    if len(lost):
        points[~concave, 1:] += 0.05  # off any saddle, where there is no gradient to follow
        points[lost] = climb(objective, points[lost], members[lost])[0]
        loglik[lost], gradient[lost], information[lost] = objective(points[lost], members[lost])
        ridge[lost] = _quadratic(gradient[lost], information[lost])[1]
        rise[lost], gain[lost] = 0, 0
    slope = gradient[:, 0] - (information[:, 0, 1:] * rise).sum(axis=1)
    return loglik + gain, slope, rise, ridge


def tangent(information: Floats) -> tuple[Floats, Floats]:
    """At a maximum: the first parameter's standard error, and how the others follow it."""
    _, ridge, concave = _quadratic(information[:, 0], information)
    curvature = information[:, 0, 0] + (information[:, 0, 1:] * ridge).sum(axis=1)
    return np.where(concave & (curvature > 0), curvature, np.nan) ** -0.5, ridge


def _quadratic(gradient: Floats, information: Floats) -> tuple[Floats, Floats, Flags]:
    """Newton's step in the other parameters, its change with the first, and whether it is uphill.

    Elimination across the batch is several times faster than LAPACK on such small systems, and
    its pivots tell which of them are concave.
    """
    size = gradient.shape[1] - 1
    matrix = information.transpose(1, 2, 0)
    rows = np.concatenate([matrix[1:, 1:], gradient.T[1:, None], -matrix[1:, :1]], axis=1)
    concave = np.isfinite(rows).all(axis=(0, 1))
    for index in range(size):
        pivot = rows[index, index] + _RIDGE
        concave &= pivot > 0
        row = rows[index] / np.where(concave, pivot, np.inf)
        rows -= rows[:, index, None] * row
        rows[index] = row
    solved = np.where(concave, rows[:, size:], 0)
    return solved[:, 0].T, solved[:, 1].T, concave
