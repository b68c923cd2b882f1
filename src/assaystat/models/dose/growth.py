"""The growth of cultures, from counts N [vessels, times] on days t, of which the first is 0.

growth rate = (ln N_last - ln N_0) / t_last
yield = N_last - N_0
a section's growth rate = (ln N_j - ln N_i) / (t_j - t_i), for neighbouring times i and j
"""

import numpy as np

from assaystat.core.arrays import Floats, Integers


def growth_rate(days: Floats, counts: Floats) -> Floats:
    """For each vessel, a day."""
    return np.log(counts[:, -1] / counts[:, 0]) / days[-1]


def growth_yield(counts: Floats) -> Floats:
    return counts[:, -1] - counts[:, 0]


def increase(days: Floats, counts: Floats, within: float) -> Floats:
    """The factor by which each vessel had grown at its last count `within` so many days."""
    last = np.searchsorted(days, within, side="right") - 1
    return counts[:, last] / counts[:, 0] * (1 if last else np.nan)


def section_variation(days: Floats, counts: Floats) -> Floats:
    """The coefficient of variation among each vessel's sections. NaN if it lacks a count."""
    rates = np.diff(np.log(np.where(counts > 0, counts, np.nan))) / np.diff(days)
    vessel = np.arange(len(rates)).repeat(rates.shape[1])
    return np.where(np.isnan(rates).any(axis=1), np.nan, variations(vessel, rates.ravel()))


def means(group: Integers, values: Floats) -> Floats:
    """Of each group's known values. NaN without any."""
    known = np.bincount(group, ~np.isnan(values))
    return np.bincount(group, np.nan_to_num(values)) / np.where(known > 0, known, np.nan)


def variations(group: Integers, values: Floats) -> Floats:
    """Each group's coefficient of variation: its sample standard deviation over its mean."""
    mean, size = means(group, values), np.bincount(group, ~np.isnan(values))
    variance = (
        means(group, (values - mean[group]) ** 2) * size / np.where(size > 1, size - 1, np.nan)
    )
    return np.sqrt(variance) / np.where(mean != 0, np.abs(mean), np.nan)
