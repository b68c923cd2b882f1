"""What the scatter between years adds to the covariance of a regression on calendar time.

    added = sd^2 sum_t m_t m_t',   m_t = (X'WX)^-1 X'W [row is in year t]

m_t is how far the coefficients move when all of year t shifts by one. The years' mean residuals go
through the trend's model of scatter, which gives the posterior of the fitted slope's error. The sd
is the one at which normal limits hold 95% of that posterior.
"""

import numpy as np

from assaystat.core.arrays import Floats, distinct_rows, sum_by
from assaystat.models.trend.scatter import ScatteredSeries
from assaystat.numerics.inference import holds_information, invert
from assaystat.numerics.roots import bisect
from assaystat.numerics.tails import LEVEL, critical_value

_HALVINGS = 20


def scatter_covariance(
    design: Floats,
    years: Floats,
    scores: Floats,
    information: Floats,
    log_odds: float,
    prior: Floats,
) -> Floats:
    """`scores` and `information` are each row's for its linear predictor, times its count.

    One unit of the linear predictor is `log_odds` on the scale of the `prior` of the scatter.
    """
    first, period = distinct_rows(np.floor(years))
    weights = np.bincount(period, information)
    telling = holds_information(weights)
    if telling.sum() < 2:
        return np.zeros((design.shape[1],) * 2)
    weights, time = weights[telling], np.floor(years[first])[telling]
    residuals = np.bincount(period, scores)[telling] / weights
    error = ScatteredSeries(time, log_odds * residuals, log_odds**2 / weights, prior).line.slope
    most = np.sqrt(error.weights @ (error.variances + error.means**2) / LEVEL)  # by Chebyshev
    margin = bisect(
        lambda at: error.below(at) - error.below(-at) < 1 - LEVEL, 0 * most, most, _HALVINGS
    )
    centred = time - np.average(time, weights=weights)
    precision = weights @ centred**2
    excess = max(float(margin / log_odds / critical_value()) ** 2 - 1 / precision, 0)
    variance = excess / ((weights * centred / precision) ** 2).sum()
    weighted = design * information[:, None]
    moves = sum_by(period, weighted, len(first)) @ invert(weighted.T @ design)[0]
    return variance * moves.T @ moves
