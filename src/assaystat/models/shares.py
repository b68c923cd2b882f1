"""The interval of a share, by Wilson's score method.

For x of n: (x + z²/2 ± z sqrt(x (n - x) / n + z²/4)) / (n + z²).
"""

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.numerics.tails import critical_value

# A share of fewer is marked: at 30 isolates, its interval is still up to 17 points each way.
FEWEST_ISOLATES = 30


def wilson_limits(count: Floats, n: Floats) -> tuple[Floats, Floats]:
    z = critical_value()
    centre, half = count + z**2 / 2, z * np.sqrt(count * (n - count) / n + z**2 / 4)
    lower, upper = (centre - half) / (n + z**2), (centre + half) / (n + z**2)
    return np.where(count == 0, 0.0, lower), np.where(count == n, 1.0, upper)
