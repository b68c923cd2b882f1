"""How far an EC10 can be relied on, by the two measures that EFSA asks for.

    normalised width = (upper limit - lower limit) / EC10

The protection that it gives is high if it lies below the EC20's lower limit, medium if only below
the EC50's, and otherwise low.
"""

import numpy as np
from numpy.typing import NDArray

from assaystat.core.arrays import Floats

# EFSA's classes: a width gets the first rating whose limit it is under.
_RATINGS = {"excellent": 0.2, "good": 0.5, "fair": 1, "poor": 2}


def normalised_width(ec10: Floats, lower: Floats, upper: Floats) -> Floats:
    return (upper - lower) / ec10


def width_rating(width: Floats) -> NDArray[np.object_]:
    """An open interval is bad, and an unknown one has None."""
    ratings = np.array([*_RATINGS, "bad"], dtype=object)
    rated = ratings[np.digitize(width, [*_RATINGS.values()])]
    rated[np.isnan(width)] = None
    return rated


def protection(ec10: Floats, ec20_lower: Floats, ec50_lower: Floats) -> NDArray[np.object_]:
    """None where a figure that decides it is unknown."""
    within = ec10 >= ec20_lower
    cases = [ec10 < ec20_lower, within & (ec10 < ec50_lower), ec10 >= ec50_lower]
    return np.array(["high", "medium", "low", None])[np.select(cases, [0, 1, 2], 3)]
