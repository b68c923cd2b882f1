"""The 95% profile bound of an effect that a wholly censored group drives to infinity.

Two moves alternate: along the flat direction until the log-likelihood has fallen by 1.92, and then
uphill with the effect held. Both stay inside the likelihood region, and the slope of the first is
that of the profile, so they close in on its edge as fast as Newton's method.
"""

import math

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.regression.censored import Censored
from assaystat.models.regression.random_intercept import RandomIntercept
from assaystat.numerics.newton import Optimum
from assaystat.numerics.roots import outward_crossing, overshoot
from assaystat.numerics.tails import critical_value

_FALL = critical_value() ** 2 / 2
_REACH = 128  # scales, within which a bound is looked for
_ROUNDS = 200
_SETTLED = 1e-3  # a gain in log-likelihood, whose square is what a further round would gain
_UNMOVED = 1e-4  # a row that moves by less, for one scale of the others, moves by rounding


def bound_distance(
    model: Censored | RandomIntercept, best: Optimum, along: Floats, held: Floats
) -> float:
    """The multiple of `along` that reaches the bound, or infinity. `held` includes the effect."""
    design = model.design
    shifts = np.abs(design @ along[: design.shape[1]])
    step = math.exp(best.parameters[-1]) / shifts.max()
    moving = model.around(shifts > _UNMOVED * shifts.max())
    point, lost, distance = best.parameters, 0.0, 0.0
    for _ in range(_ROUNDS):
        move = _to_the_edge(moving, point, step * along, lost, _REACH - distance)
        distance += move
        if math.isinf(distance) or lost > _FALL - _SETTLED:
            break
        found = model.fit((point + move * step * along)[None], held)[0]
        stride, point = (found.parameters - point) / move, found.parameters
        lost = float(best.loglik - found.loglik)
        # Where other flat directions made up for the whole move, they may do so without end.
        end = point + (_REACH - distance) * np.append(stride[:-1], 0)
        if lost < _SETTLED and best.loglik - model.loglik(end[None])[0] < _FALL:
            return math.inf
    return distance * step


def _to_the_edge(
    model: Censored | RandomIntercept, point: Floats, step: Floats, lost: float, most: float
) -> float:
    """How many steps are left from a point that has `lost` some of the log-likelihood."""
    here, furthest = model.loglik(np.array([point, point + most * step]))
    top = here + lost
    if top - furthest < _FALL:
        return math.inf

    def beyond(_: Integers, steps: Floats) -> Floats:
        logliks = model.loglik(point + steps[:, None] * step)
        return overshoot(np.maximum(logliks, top - 1e6), top, _FALL)

    return float(outward_crossing(beyond, np.zeros(1), 0.1 if lost else 4, most, close=1e-4)[0])
