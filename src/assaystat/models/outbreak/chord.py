"""Newton's method with the information of a nearby fit, for many problems at once.

    step = fixed inverse information @ gradient

A few rows or one more term hardly change the information, which costs many times what a gradient
does. Where they do change it, the steps stop closing in, and the problem is left to the solver.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers

type HeightAndGradient = Callable[[Floats, Integers], tuple[Floats, Floats]]
"""The log-likelihood and gradient of the unfinished problems, given their places in the batch."""

_CLOSING_IN = 0.25  # of the gain that the step before promised, which is half of its length


class Approach(NamedTuple):
    """The best point that each problem reached, and whether that is its maximum."""

    parameters: Floats
    loglik: Floats
    settled: Flags


def approach(
    slope: HeightAndGradient, start: Floats, inverse: Floats, tolerance: float
) -> Approach:
    """`inverse` is [problems, P, P], or one matrix for them all."""
    parameters, trial, active = start.copy(), start, np.arange(len(start))
    loglik, promised = np.full(len(start), -np.inf), np.full(len(start), np.inf)
    settled = np.zeros(len(start), dtype=bool)
    while len(active):
        height, gradient = slope(trial, active)
        step = gradient @ inverse if inverse.ndim == 2 else np.matvec(inverse[active], gradient)
        gain, better = np.vecdot(step, gradient), height >= loglik[active]
        parameters[active[better]], loglik[active[better]] = trial[better], height[better]
        closing_in = better & (gain < _CLOSING_IN * promised[active])
        settled[active], promised[active] = closing_in & (gain <= tolerance), gain
        going = closing_in & (gain > tolerance)
        active, trial = active[going], (trial + step)[going]
    return Approach(parameters, loglik, settled)
