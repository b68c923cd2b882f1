"""Where the wild type ends, in two steps.

First a bell is fitted to the core of the first real peak, where skew, heavy tails and a shoulder
have little say. Then each possible cut-off is scored on its distance from that core and on how
the counts fall away there, with weights calibrated on EUCAST's decisions:

    support(cut-off) ~ exp(sum of weight x term)
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.core.scale import Scale
from assaystat.models.ecoff.histogram import Histogram

_SMALLEST_PEAK = 0.1  # against the tallest; a lower one is stray results
_SMALLEST_APART = 0.02  # the same, for a peak that stands apart
_PEAK_APART = 15  # height x usual spread, which makes about 35 isolates
_NARROWEST = 0.45  # or the bell would close in on a single bin
_STEPS = 30  # a fixed number, so that a member's bell does not depend on its companions
_LEAST_EXPONENT = -345  # a bell that is never under 1e-150 can be squared without underflow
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


def fit_core(histograms: Sequence[Histogram], calibration: Calibration) -> PeakCore:
    """Match the bell's mean and variance to those of the counts, weighted by the bell itself."""
    usual, shrinkage = calibration.usual_spread, calibration.shrinkage
    margin = math.ceil(_REACH[1] * usual)
    histogram = Histogram.stacked(histograms, margin)
    centre = 1.0 * _first_peak(smoothed(histogram.recorded, calibration.peak_smoothing), usual)
    variance = np.full(len(centre), usual**2)
    # From here a member is a column, so that NumPy's inner loop runs along the batch.
    under = (histogram.bins <= histogram.lowest[:, None]).T.copy()
    known = np.where(under, 0, histogram.recorded.T).copy()
    places, censored = np.arange(len(known), dtype=float)[:, None], histogram.below.any()
    powers = places.T ** np.arange(3)[:, None]
    for step in range(1, _STEPS + 1):
        # Empty margins weigh nothing, so only the last step, whose bell is kept, takes them in.
        rows = slice(0 if censored else margin, -margin) if step < _STEPS else slice(None)
        exponent = np.square(places[rows] - centre) * (-0.5 / variance)
        bell, counts = np.exp(np.maximum(exponent, _LEAST_EXPONENT)), known[rows]
        if censored:  # those results are shared out as the bell would have them
            hidden = bell * under[rows]
            counts = counts + hidden * ratio(histogram.below, hidden.sum(axis=0))
        total, first, second = powers[:, rows].dot(counts * bell)
        centre = first / total
        # Weighting a bell by itself halves its variance.
        own = np.maximum(2 * (second / total - centre * centre), _NARROWEST**2)
        variance = own ** (1 - shrinkage) * usual ** (2 * shrinkage)
    own_bins = histogram.bins <= histogram.last[:, None]
    height = total / (bell * bell * own_bins.T).sum(axis=0)
    return PeakCore(histogram.bins, counts.T, histogram.first + centre, np.sqrt(variance), height)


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
    return bins[rows, median] - (running[rows, median] - 0.5) / support[rows, median]


def _first_peak(counts: Floats, usual_spread: float) -> Integers:
    """A low peak counts if it holds enough isolates and a deep trough follows it."""
    here, after = counts[:, 1:-1], counts[:, 2:]
    trough = after.copy()
    for step in range(1, math.ceil(4 * usual_spread) - 1):
        np.minimum(trough[:, :-step], after[:, step:], out=trough[:, :-step])
    apart = (trough < _SMALLEST_PEAK * here) & (here * usual_spread >= _PEAK_APART)
    least = np.where(apart, _SMALLEST_APART, _SMALLEST_PEAK)
    tall = here / counts.max(axis=1, keepdims=True) >= least
    return 1 + (tall & (here >= counts[:, :-2]) & (here > after)).argmax(axis=1)


def smoothed(counts: Floats, width: float) -> Floats:
    if not width:
        return counts
    places = np.arange(counts.shape[1])
    kernel = np.exp(-0.5 * ((places - places[:, None]) / width) ** 2)
    return counts @ kernel / (width * math.sqrt(2 * math.pi))


def calibration_for(scale: Scale) -> Calibration:
    return _ZONES if scale.zones else _MICS
