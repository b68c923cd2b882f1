"""Where the wild type ends, in two steps.

First a bell is fitted to the core of the first real peak, where skew, heavy tails and a shoulder
have little say. Then each possible cut-off is scored on its distance from that core and on how
the counts fall away there, with weights calibrated on EUCAST's decisions.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.core.counts import Counts
from assaystat.core.scale import Scale
from assaystat.models.ecoff.histogram import Histogram

_SMALLEST_PEAK = 0.1  # against the tallest; a lower one is stray results
_PEAK_APART = 15  # height x usual spread, which makes about 35 isolates
_SHRINKAGE = 0.3  # of the log spread towards the usual one
_NARROWEST = 0.45  # or the bell would close in on a single bin
_STEPS = 30
_WELL_FILLED = 0.02  # the share of the peak's height at which a bin counts half
_REACH = (-1, 8)  # the cut-offs considered, in usual spreads from the centre


@dataclass(frozen=True)
class Calibration:
    """The constants of one kind of assay. `benchmarks/accuracy/ecoff.py` derives the weights."""

    usual_spread: float
    smoothing: float  # readers favour even millimetres, which makes zone counts jagged
    weights: Mapping[str, float]

    @property
    def peak_smoothing(self) -> float:
        """Wider, so that no jag passes for a peak."""
        return 2.5 * self.smoothing


_MICS = Calibration(
    0.9, 0.0, {"distance": 0.51, "distance squared": -0.64, "width": 18.38, "height beyond": -0.31}
)
_ZONES = Calibration(
    2.4,
    0.6,
    {
        "distance": -3.84,
        "distance squared": -0.1,
        "width": 17.87,
        "height": -6.72,
        "height beyond": -1.05,
        "distance by size": -0.6,
    },
)


@dataclass(frozen=True)
class PeakCore:
    """A bell for each histogram of a batch, and the counts with their open ends filled in."""

    bins: Floats
    counts: Floats
    centre: Floats  # in bins, each of which stands at its upper edge
    spread: Floats
    height: Floats


def fit_core(
    results: Counts, calibration: Calibration, resamples: Floats | None = None
) -> PeakCore:
    """Match the bell's mean and variance to those of the counts, weighted by the bell itself."""
    usual = calibration.usual_spread
    histogram = Histogram.of(results, math.ceil(_REACH[1] * usual), resamples)
    bins = histogram.bins
    known = histogram.counts + histogram.above[:, None] * (bins == histogram.highest + 1)
    recorded = known + histogram.below[:, None] * (bins == histogram.lowest)
    centre = bins[_first_peak(smoothed(recorded, calibration.peak_smoothing), usual)]
    spread = np.full(len(centre), usual)
    for _ in range(_STEPS):
        bell = np.exp(-0.5 * ((bins - centre[:, None]) / spread[:, None]) ** 2) + 1e-150
        counts = known + _open_end(histogram, bell)
        weights = counts * bell
        weights /= weights.sum(axis=1, keepdims=True)
        centre = weights @ bins
        # Weighting a bell by itself halves its variance.
        variance = np.maximum(
            2 * (weights * (bins - centre[:, None]) ** 2).sum(axis=1), _NARROWEST**2
        )
        spread = np.sqrt(variance) ** (1 - _SHRINKAGE) * usual**_SHRINKAGE
    return PeakCore(
        bins, counts, centre, spread, (counts * bell).sum(axis=1) / (bell**2).sum(axis=1)
    )


def evidence(core: PeakCore, calibration: Calibration) -> tuple[Floats, Floats]:
    """What the weights apply to [batch, bins, weights], and the log prior of each cut-off."""
    distance = (core.bins - core.centre[:, None]) / calibration.usual_spread
    height = smoothed(core.counts, calibration.smoothing) / core.height[:, None]
    terms = {
        "distance": distance,
        "distance squared": distance**2,
        # Each well-filled bin draws the cut-off past it, but less so the more there are already.
        "width": np.log1p((height / (height + _WELL_FILLED)).cumsum(axis=1)),
        "height": np.sqrt(height),
        "height beyond": np.log(np.roll(height, -1, axis=1) + 0.01),
        # Large zones scatter more. Zones are mirrored, so 27 mm stands at -26.
        "distance by size": distance * (core.centre[:, None] + 26) / 5,
    }
    allowed = (distance >= _REACH[0]) & (distance <= _REACH[1])
    stacked = np.stack([terms[name] for name in calibration.weights], axis=2)
    return stacked, np.where(allowed, 0, -np.inf)


def cutoffs(core: PeakCore, calibration: Calibration) -> Floats:
    terms, prior = evidence(core, calibration)
    return median_cutoff(core.bins, terms @ np.array([*calibration.weights.values()]) + prior)


def median_cutoff(bins: Floats, scores: Floats) -> Floats:
    """The median of the cut-offs weighted by exp(score), interpolated within its bin."""
    support = np.exp(scores - scores.max(axis=1, keepdims=True))
    support /= support.sum(axis=1, keepdims=True)
    running = support.cumsum(axis=1)
    rows, median = np.arange(len(scores)), (running < 0.5).sum(axis=1)
    return bins[median] - (running[rows, median] - 0.5) / support[rows, median]


def _first_peak(counts: Floats, usual_spread: float) -> Integers:
    """A low peak counts if it holds enough isolates and a deep trough follows it."""
    peak = (counts >= np.roll(counts, 1, axis=1)) & (counts > np.roll(counts, -1, axis=1))
    height = counts / counts.max(axis=1, keepdims=True)
    ahead = [np.roll(counts, -step, axis=1) for step in range(1, math.ceil(4 * usual_spread))]
    apart = (np.min(ahead, axis=0) < _SMALLEST_PEAK * counts) & (
        counts * usual_spread >= _PEAK_APART
    )
    return (peak & ((height >= _SMALLEST_PEAK) | (apart & (height >= _WELL_FILLED)))).argmax(axis=1)


def _open_end(histogram: Histogram, bell: Floats) -> Floats | float:
    """The results censored below the range, shared out as the bell would have them."""
    if not histogram.below.any():
        return 0.0
    hidden = bell * (histogram.bins <= histogram.lowest)
    return hidden * (histogram.below / hidden.sum(axis=1))[:, None]


def smoothed(counts: Floats, width: float) -> Floats:
    if not width:
        return counts
    places = np.arange(counts.shape[1])
    kernel = np.exp(-0.5 * ((places - places[:, None]) / width) ** 2)
    return counts @ kernel / (width * math.sqrt(2 * math.pi))


def calibration_for(scale: Scale) -> Calibration:
    return _ZONES if scale.zones else _MICS
