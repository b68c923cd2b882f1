"""Where the wild type ends, in two steps.

First a bell is fitted to the core of the first real peak, where skew, heavy tails and a shoulder
have little say. Then each possible cut-off is scored on its distance from that core and on how
the counts fall away there, with weights calibrated on EUCAST's decisions:

    support(cut-off) ~ exp(sum of weight x term)
"""

import math
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.core.counts import Counts
from assaystat.core.scale import Scale
from assaystat.models.ecoff.histogram import Histogram

_SMALLEST_PEAK = 0.1  # against the tallest; a lower one is stray results
_SMALLEST_APART = 0.02  # the same, for a peak that stands apart
_PEAK_APART = 15  # height x usual spread, which makes about 35 isolates
_NARROWEST = 0.45  # or the bell would close in on a single bin
_STEPS = 30
_REACH = (-1, 8)  # the cut-offs considered, in usual spreads from the centre


@dataclass(frozen=True)
class Calibration:
    """The constants of one kind of assay, as `benchmarks/ecoff_calibration.py` chooses them."""

    usual_spread: float
    shrinkage: float  # of the log spread towards the usual one
    peak_smoothing: float  # not chosen there: wide enough that no jag passes for a peak
    smoothing: float  # readers favour even millimetres, which makes zone counts jagged
    well_filled: float  # the share of the peak's height below which a bin is as good as empty
    weights: frozendict[str, float] = frozendict()


_MICS = Calibration(
    usual_spread=0.9,
    shrinkage=0.5,
    peak_smoothing=0.0,
    smoothing=0.0,
    well_filled=0.02,
    weights=frozendict(
        {"distance": -1.09, "distance squared": -0.58, "width": 25.01, "height": -0.78}
    ),
)
_ZONES = Calibration(
    usual_spread=2.8,
    shrinkage=0.5,
    peak_smoothing=1.5,
    smoothing=0.6,
    well_filled=0.04,
    weights=frozendict(
        {
            "distance": -4.91,
            "width": 16.02,
            "height": -1.42,
            "height beyond": -2.26,
            "distance by size": -0.61,
        }
    ),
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
        spread = np.sqrt(variance) ** (1 - calibration.shrinkage) * usual**calibration.shrinkage
    return PeakCore(
        bins, counts, centre, spread, (counts * bell).sum(axis=1) / (bell**2).sum(axis=1)
    )


def evidence(core: PeakCore, calibration: Calibration) -> tuple[dict[str, Floats], Floats]:
    """The terms that a score may weigh, and the log prior of each cut-off; all [batch, bins]."""
    distance = (core.bins - core.centre[:, None]) / calibration.usual_spread
    height = smoothed(core.counts, calibration.smoothing) / core.height[:, None]
    padded = height + calibration.well_filled
    terms = {
        "distance": distance,
        "distance squared": distance**2,
        # Each well-filled bin draws the cut-off past it, but less so the more there are already.
        "width": np.log1p((height / padded).cumsum(axis=1)),
        "height": np.log(padded),
        "height beyond": np.log(np.roll(padded, -1, axis=1)),
        # Large zones scatter more. Zones are mirrored, so 27 mm stands at -26.
        "distance by size": distance * (core.centre[:, None] + 26) / 5,
    }
    return terms, np.where((distance >= _REACH[0]) & (distance <= _REACH[1]), 0, -np.inf)


def cutoffs(core: PeakCore, calibration: Calibration) -> Floats:
    terms, prior = evidence(core, calibration)
    scores = sum((weight * terms[name] for name, weight in calibration.weights.items()), prior)
    return median_cutoff(core.bins, scores)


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
    return (peak & ((height >= _SMALLEST_PEAK) | (apart & (height >= _SMALLEST_APART)))).argmax(
        axis=1
    )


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
