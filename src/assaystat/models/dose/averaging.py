"""Model-averaged concentrations: the log dose x at which the models' tail areas average to p.

sum of weight Phi((x - log estimate) / standard error) = p,  for p = 0.5, 0.025 and 0.975
"""

from collections.abc import Mapping, Sequence

import numpy as np
lazy from scipy.special import ndtr

from assaystat.core.arrays import Floats, ratio
from assaystat.models.dose.assays import Concentrations
from assaystat.numerics.roots import bisect
from assaystat.numerics.tails import LEVEL, critical_value

_FAR = 60.0  # a log dose that stands for 0 or infinity
# Times the highest dose. An upper limit further out says nothing, and mostly echoes _FAR.
_OPEN = 1000.0
_HALVINGS = 40  # of twice _FAR, which leaves 1e-10


def average(found: Sequence[Concentrations], weights: Floats) -> Concentrations:
    """The median and 95% limits of the weighted mixture of the models' confidence distributions.

    Each is taken as normal in log dose on either side of its estimate, so that disagreement between
    the models widens the interval (Fletcher and Turek's model-averaged tail areas).
    """
    values = np.array([[each.estimate, each.lower, each.upper] for each in found]).swapaxes(0, 1)
    centre, lower, upper = np.log(np.clip(values, np.exp(-_FAR), np.exp(_FAR)))
    # A step between two doses has limits but no estimate. Left out, it would narrow the interval.
    middle = (lower + np.clip(0, lower, upper)) / 2
    centre = np.where(np.isnan(centre) & (lower > -_FAR), middle, centre)
    weights = weights * np.isfinite(centre)
    weights = ratio(weights, weights.sum(axis=0))
    centre = np.nan_to_num(centre)
    below = np.maximum(centre - np.nan_to_num(lower, nan=-_FAR), 1e-9) / critical_value()
    above = np.maximum(np.nan_to_num(upper, nan=_FAR) - centre, 1e-9) / critical_value()

    def tail(log_dose: Floats) -> Floats:
        gap = log_dose[:, None] - centre
        return np.sum(weights * ndtr(gap / np.where(gap < 0, below, above)), axis=1)

    shares, far = np.c_[[0.5, LEVEL / 2, 1 - LEVEL / 2]], np.full((3, weights.shape[1]), _FAR)
    point = bisect(lambda log_dose: tail(log_dose) < shares, -far, far, _HALVINGS)
    result = np.where(np.abs(point) > _FAR / 4, np.where(point > 0, np.inf, 0), np.exp(point))
    # A limit is open where the models that leave it open hold more than its tail.
    result[1, (weights * (lower <= -_FAR)).sum(axis=0) > LEVEL] = 0
    result[2, ((weights * (upper >= _FAR)).sum(axis=0) > LEVEL) | (result[2] > _OPEN)] = np.inf
    return Concentrations(*np.where(weights.sum(axis=0) > 0, result, np.nan))


def effect_at(dose: float, concentrations: Mapping[float, float]) -> float:
    """The effect at a dose, from each effect's concentration. NaN outside those.

    Between two, the log odds of the effect are straight in log dose, as for a log-logistic curve.
    """
    if len(concentrations) < 2:
        return np.nan
    effects, doses = np.array(sorted(concentrations.items())).T
    log_odds = np.log(effects / (1 - effects))
    between = np.interp(np.log(dose), np.log(doses), log_odds, np.nan, np.nan)
    return float(1 / (1 + np.exp(-between)))
