"""Which laboratories' distributions may be pooled, and what together they can support.

The rules are meant to be EUCAST's. docs/ecoff-method.md says which could be checked.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assaystat.models.ecoff.estimator import FEWEST_WILD_TYPE, SMALL_PEAK, CutoffEstimator
from assaystat.models.ecoff.gaps import heights
from assaystat.models.ecoff.histogram import Histogram

type LabFault = Literal["few", "truncated", "mode"]

FULL_LABS, TENTATIVE_LABS = 5, 3
FEWEST_POOLED = 100  # wild-type isolates, over all the accepted laboratories
# Every panel ends somewhere, so a thin tail beyond it is no truncation.
_MOST_CENSORED = 0.05


@dataclass(frozen=True)
class LabReview:
    """A laboratory's wild type: its tallest bin, its isolates, and the rule that it breaks."""

    mode: float = math.nan
    wild: float = 0
    fault: LabFault | None = None


def tolerance(zones: bool) -> int:
    """How far two sound readings may differ: a dilution, or the 3 mm that are about as much."""
    return 3 if zones else 1


def review_labs(labs: Mapping[str, CutoffEstimator]) -> dict[str, LabReview]:
    reviews = {name: _review(lab) for name, lab in labs.items()}
    modes = np.array([each.mode for each in reviews.values() if not math.isnan(each.mode)])
    if len(modes) < TENTATIVE_LABS:  # of two that differ, either may be the odd one
        return reviews
    zones = next(iter(labs.values())).scale.zones
    values, times = np.unique(modes, return_counts=True)
    # Millimetres are too fine for modes to coincide, so for zones the middle one stands in.
    commonest = values if zones else values[times == times.max()]
    usual = commonest[np.abs(commonest - np.median(modes)).argmin()]
    return {
        name: LabReview(each.mode, each.wild, "mode")
        if abs(each.mode - usual) > tolerance(zones)
        else each
        for name, each in reviews.items()
    }


def _review(lab: CutoffEstimator) -> LabReview:
    results = lab.results
    if lab.n < FEWEST_WILD_TYPE:
        return LabReview(fault="few")
    end = lab.cutoff("auto")
    if end.reason:
        return LabReview(fault="few" if end.reason == SMALL_PEAK else "truncated")
    wild, last = lab.wild_type_count(end.point), math.ceil(end.point)
    if wild < FEWEST_WILD_TYPE:
        return LabReview(wild=wild, fault="few")
    bins, (counts,) = heights(Histogram.of(results), lab.scale)
    mode = float(bins[(counts * (bins <= last)).argmax()])
    censored = (results.censored & (results.low < last)) @ results.count
    return LabReview(mode, wild, "truncated" if censored > _MOST_CENSORED * wild else None)
