"""The chord method: Newton's with the information of a nearby fit, for many problems at once.

    step = fixed inverse information @ gradient

A few rows or one more term hardly change the information, which costs many times what a gradient
does. Where they do change it, the steps stop shrinking, and the problem is left to the solver.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers

type Score = Callable[[Floats, Integers], tuple[Floats, Floats]]
"""The log-likelihood and gradient of the unfinished problems, given their places in the batch."""

# Each step must be under half as long as the last, and so promise under a quarter of its gain.
_CONTRACTION = 0.25


class Approach(NamedTuple):
    """The best point that each problem reached, and whether that is its maximum."""

    parameters: Floats
    loglik: Floats
    converged: Flags


def approach(score: Score, start: Floats, inverse: Floats, tolerance: float) -> Approach:
    """`inverse` is [problems, P, P], or one matrix for them all."""
    parameters, trial, active = start.copy(), start, np.arange(len(start))
    loglik, promised = np.full(len(start), -np.inf), np.full(len(start), np.inf)
    converged = np.zeros(len(start), dtype=bool)
    while len(active):
        reached, gradient = score(trial, active)
        step = gradient @ inverse if inverse.ndim == 2 else np.matvec(inverse[active], gradient)
        gain, better = np.vecdot(step, gradient), reached >= loglik[active]
        parameters[active[better]], loglik[active[better]] = trial[better], reached[better]
        contracting = better & (gain < _CONTRACTION * promised[active])
        converged[active], promised[active] = contracting & (gain <= tolerance), gain
        going = contracting & (gain > tolerance)
        active, trial = active[going], (trial + step)[going]
    return Approach(parameters, loglik, converged)
