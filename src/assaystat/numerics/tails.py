"""Tail areas and critical values.

The normal and chi-squared ones use the standard library, because importing SciPy would add a
third to the run time of a small command.
"""

import math
from statistics import NormalDist
from typing import Any

import numpy as np
lazy from scipy.special import fdtrc, stdtr, stdtrit

from assaystat.core.arrays import Floats

LEVEL = 0.05


def critical_value(df: Floats | float | None = None, level: float = LEVEL) -> Any:
    """The multiple of a standard error that gives a 95% interval: t, or normal without `df`."""
    if df is None:
        return NormalDist().inv_cdf(1 - level / 2)
    return stdtrit(df, 1 - level / 2)


def two_sided(statistics: Floats, df: Floats | float | None = None) -> Floats:
    """Two-sided p-values of t statistics, or of normal ones without `df`."""
    if df is None:
        return np.array([math.erfc(abs(z) / math.sqrt(2)) for z in statistics.tolist()])
    return 2 * stdtr(df, -np.abs(statistics))


def chi_squared_tail(statistic: float, df: int) -> float:
    """P(X > statistic), from the finite series that whole degrees of freedom allow."""
    if df < 1 or math.isnan(statistic):
        return math.nan
    if statistic <= 0:
        return 1.0
    if math.isinf(statistic):
        return 0.0
    half = statistic / 2
    powers = [df / 2 - step for step in range(1, df // 2 + 1)]
    series = sum(math.exp(p * math.log(half) - half - math.lgamma(p + 1)) for p in powers)
    return min(1.0, series + (math.erfc(math.sqrt(half)) if df % 2 else 0.0))


def f_tail(statistic: float, numerator_df: float, denominator_df: float) -> float:
    return float(fdtrc(numerator_df, denominator_df, statistic))


def holm_adjusted(p_values: Floats) -> Floats:
    """Holm's adjustment for any false alarm among them all. A NaN counts, and stays NaN."""
    order = np.argsort(p_values)
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(scaled)
    return np.minimum(adjusted, 1)


def false_discovery_adjusted(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment. A NaN is no test, and stays NaN."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted
