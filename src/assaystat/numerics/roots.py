"""Where a monotone condition turns, for many problems at once."""

from collections.abc import Callable

import numpy as np

from assaystat.core.arrays import Flags, Floats


def bisect(short: Callable[[Floats], Flags], start: Floats, end: Floats, halvings: int) -> Floats:
    """The point between `start` and `end` up to which `short` holds. Either may be the larger."""
    for _ in range(halvings):
        middle = (start + end) / 2
        holds = short(middle)
        start, end = np.where(holds, middle, start), np.where(holds, end, middle)
    return (start + end) / 2
