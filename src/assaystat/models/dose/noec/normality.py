"""Shapiro-Wilk's test, here because importing scipy.stats takes longer than a whole analysis.

    W = (a . sorted values)^2 / sum of squares,    a = unit normal scores with corrected ends

The polynomials, by rising power, are Royston's approximations. A test compares p with SciPy's.
"""

import numpy as np
from numpy.polynomial.polynomial import polyval
lazy from scipy.special import ndtr, ndtri

from assaystat.core.arrays import Floats

# Added to the last two scores, in 1 / sqrt(n).
_ENDS = np.array(
    [
        [0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633],
        [0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056],
    ]
)
# The mean and log standard deviation of a normalised W: in n up to 11, and above that in log n.
_FEW = np.array([[0.544, -0.39978, 0.025054, -6.714e-4], [1.3822, -0.77857, 0.062767, -0.0020322]])
_MANY = np.array([[-1.5861, -0.31082, -0.083751, 0.0038915], [-0.4803, -0.082676, 0.0030302, 0]])


def shapiro_wilk(ascending: Floats) -> float:
    """The p-value for 3 to 5,000 values."""
    n = len(ascending)
    scores = ndtri((np.arange(n) + 0.625) / (n + 0.25))
    scores /= np.linalg.norm(scores)
    if n > 3:
        count = 2 if n > 5 else 1
        ends = scores[-count:] + polyval(n**-0.5, _ENDS[-count:].T)
        inner = scores[count:-count]
        inner = inner * np.sqrt((1 - 2 * ends @ ends) / (inner @ inner))
        scores = np.concatenate([-ends[::-1], inner, ends])
    centred = ascending - ascending.mean()
    w = min((scores @ centred) ** 2 / max(centred @ centred, 1e-300), 1 - 1e-15)
    if n == 3:
        return max(float(6 / np.pi * np.arcsin(np.sqrt(w)) - 2), 0)
    normalised = np.log1p(-w)
    if n < 12:
        normalised = -np.log(max(0.459 * n - 2.273 - normalised, 1e-300))
    mean, log_sd = polyval(n, _FEW.T) if n < 12 else polyval(np.log(n), _MANY.T)
    return float(ndtr((mean - normalised) / np.exp(log_sd)))
