"""Information criteria, for numbers or arrays of them. Lower is better."""

from typing import Any

import numpy as np

from assaystat.core.arrays import Floats


def aic(loglik: Any, parameters: Any) -> Any:
    return 2 * parameters - 2 * loglik


def aicc(loglik: Any, parameters: Any, n: Any) -> Any:
    """AIC + 2k(k + 1) / (n - k - 1), which is NaN with too few observations."""
    spare = np.where(n > parameters + 1, n - parameters - 1, np.nan)
    return aic(loglik, parameters) + 2 * parameters * (parameters + 1) / spare


def bic(loglik: Any, parameters: Any, n: Any) -> Any:
    return parameters * np.log(n) - 2 * loglik


def akaike_weights(criteria: Floats) -> Floats:
    """exp(-delta / 2), summing to 1 along the first axis. A NaN or infinite criterion gets none."""
    usable = np.isfinite(criteria)
    best = np.min(criteria, axis=0, where=usable, initial=np.inf)
    support = np.exp(np.where(usable, best - np.where(usable, criteria, 0), -np.inf) / 2)
    return support / np.maximum(support.sum(axis=0), 1)
