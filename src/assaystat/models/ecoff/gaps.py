"""The gaps between the peaks of a distribution.

A trough of t isolates is a gap if the lower of the peaks beside it, of p isolates, has

    t <= p / 2    and    p - t >= 2.5 sqrt(p + t)

so that it is both deep and more than the noise of counting.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.core.scale import Scale
from assaystat.models.ecoff.estimator import FEWEST_WILD_TYPE, CutoffEstimator
from assaystat.models.ecoff.histogram import Histogram
from assaystat.models.ecoff.wild_type import calibration_for, smoothed

_DEEP = 0.5  # two equal bells dip this far when they are a little over three sds apart
_STANDARD_ERRORS = 2.5  # more than the usual 2, since the deepest of several troughs is tested
_SMALLEST_SHARE = 0.02  # fewer isolates than this before a gap are stray results
_FLOOR = 0.01  # of the lower peak: a dilution this close to the emptiest is as good a place to cut


@dataclass(frozen=True)
class Gap:
    """Bins on the working scale: two peaks, the emptiest between them, and all as empty as that."""

    left: float
    trough: float
    right: float
    floor: Floats
    depth: float  # the trough's height against the lower peak's


def find_gaps(results: Counts) -> Iterator[Gap]:
    """From the wild type outwards."""
    return gaps_in(CutoffEstimator(results))


def gaps_in(distribution: CutoffEstimator) -> Iterator[Gap]:
    """The same, in the histogram that an estimator already has."""
    bins, (counts,) = heights(distribution.histogram, distribution.scale)
    enough = counts.cumsum() >= max(FEWEST_WILD_TYPE, _SMALLEST_SHARE * distribution.n)
    start = 0
    for right in np.flatnonzero(counts >= np.append(counts[1:], 0)).tolist():
        if right < start + 2:
            continue
        between = np.arange(start + 1, right)
        lower = np.minimum(np.maximum.accumulate(counts[start : right - 1]), counts[right])
        at = ((lower - counts[between]) * enough[between]).argmax()
        trough, peak, least = between[at], lower[at], counts[between[at]]
        if enough[trough] and is_gap(least, peak):
            left = start + counts[start:trough].argmax()
            empty = counts[between] <= least + 2 * np.sqrt(least + 1) + _FLOOR * peak
            floor = bins[between[empty & (between > left)]]
            yield Gap(bins[left], bins[trough], bins[right], floor, least / peak)
            start = right


def is_gap(trough: float, peak: float) -> bool:
    noise = _STANDARD_ERRORS * np.sqrt(peak + trough)
    return bool(trough <= _DEEP * peak and peak - trough > noise)


def heights(histogram: Histogram, scale: Scale) -> tuple[Floats, Floats]:
    """The bins of one distribution and their counts [batch, bins], as peaks are sought in them."""
    return histogram.bins[0], smoothed(histogram.recorded, calibration_for(scale).peak_smoothing)
