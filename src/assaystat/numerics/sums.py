"""Summaries that add up across chunks, and the figures they give with their Monte Carlo errors."""

from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtr

from assaystat.core.arrays import Flags, Floats

# Bins for an estimate over its true value, each 0.35% wide, with one for whatever lies beyond.
EDGES = np.concatenate([[0], np.geomspace(1e-3, 1e3, 4_001), [np.inf]])


class MonteCarlo(NamedTuple):
    value: Floats
    error: Floats

    def columns(self, name: str) -> dict[str, Floats]:
        return {name: self.value, f"{name}_mc_error": self.error}


def moments(values: Floats | Flags) -> Floats:
    """The count, sum and sum of squares along the first axis, without NaNs. They go last."""
    known = ~np.isnan(values)
    values = np.where(known, values, 0.0)
    return np.stack([known.sum(axis=0), values.sum(axis=0), (values**2).sum(axis=0)], axis=-1)


def mean(sums: Floats) -> MonteCarlo:
    count, total, squares = np.moveaxis(sums, -1, 0)
    count = np.where(count > 1, count, np.nan)
    variance = np.maximum(squares - total**2 / count, 0) / (count - 1)
    return MonteCarlo(total / count, np.sqrt(variance / count))


def root_mean(squares: Floats) -> MonteCarlo:
    value, error = mean(squares)
    return MonteCarlo(np.sqrt(value), error / (2 * np.sqrt(np.where(value > 0, value, np.nan))))


def quotient(top: MonteCarlo, bottom: MonteCarlo) -> MonteCarlo:
    """Its error takes the two as independent: too large if they come from the same data."""
    value = top.value / bottom.value
    return MonteCarlo(value, value * np.hypot(top.error / top.value, bottom.error / bottom.value))


def within(figure: MonteCarlo, reach: float) -> MonteCarlo:
    """1 where a figure is nearer to zero than `reach`, with the error of that verdict."""
    chance = ndtr((reach - np.abs(figure.value)) / (figure.error + 1e-12))
    return MonteCarlo(1.0 * (np.abs(figure.value) < reach), np.sqrt(chance * (1 - chance)))


def histogram(ratios: Floats) -> Floats:
    """NaN, a failed fit, counts with the infinite."""
    bins = np.searchsorted(EDGES[:-1], np.nan_to_num(ratios, nan=np.inf), side="right") - 1
    return np.bincount(np.maximum(bins, 0), minlength=len(EDGES) - 1).astype(float)


def quantile(counts: Floats, share: float, edges: Floats = EDGES) -> MonteCarlo:
    """Its error is half the span of the quantiles one binomial standard error to either side."""
    n = counts.sum()
    ranks = n * share + np.array([0, -1, 1]) * np.sqrt(n * share * (1 - share))
    values = edges[np.searchsorted(counts.cumsum(), np.clip(ranks, 0.5, n - 0.5)) + 1]
    values = np.where(np.isfinite(values) & (n > 0), values, np.nan)
    return MonteCarlo(values[0], (values[2] - values[1]) / 2)


def densest(counts: Floats, share: float = 0.95) -> tuple[MonteCarlo, MonteCarlo]:
    """The ends of the shortest interval that holds `share`."""
    starts = np.linspace(0.001, 1 - share - 0.001, 49)
    ends = [(quantile(counts, start), quantile(counts, start + share)) for start in starts]
    return min(ends, key=lambda pair: np.nan_to_num(pair[1].value - pair[0].value, nan=np.inf))


def miss_factor(counts: Floats, share: float) -> MonteCarlo:
    """The factor from the truth within which `share` of all the estimates lie."""
    half = len(counts) // 2
    return quantile(counts[half:] + counts[:half][::-1], share, EDGES[half:])
