"""Where to divide results that come without a cut-off, and where a second peak begins under one."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assaystat.core.arrays import Integers, cross_tabulate, distinct_rows
from assaystat.core.counts import Counts
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.models.categories import straddles
from assaystat.models.ecoff.gaps import Gap, find_gaps, gaps_in, heights, is_gap
from assaystat.models.ecoff.histogram import FEWEST_ISOLATES, Histogram
from assaystat.models.ecoff.study import EcoffStudy
from assaystat.models.shared_range import common_limit

_MOST_UNDETERMINED = 0.1  # a gap that the panels hide from more results than this is of no use
_ALL_BUT_EMPTY = 0.1  # the depth of a gap that no one population has within it
_FEWEST_IN_PEAK = 10  # fewer isolates under the cut-off are too few to have a trend of their own


@dataclass(frozen=True)
class Division:
    """The last bin that does not count as resistant, and how it was found."""

    bin: int
    source: Literal["given", "local", "gap", "panel"] = "given"
    reason: str | None = None  # why there is no local cut-off


def divide(study: EcoffStudy, option: str, objection: str | None = None) -> Division:
    """At the local cut-off, else in the first gap between peaks, else at the panel's end.

    If there is none of them, the refusal asks for `option`. An `objection` is a reason against a
    local cut-off that the results themselves do not show.
    """
    results, reason = study.all, objection or study.cutoff.reason
    if study.pooled.n >= FEWEST_ISOLATES:
        set_aside = any(study.point_masses.values())
        gaps = list(find_gaps(results) if set_aside else gaps_in(study.pooled))
        if not reason and gaps and _missed_first_peak(study, gaps[0]):
            reason = "the first peak is too small or too censored to fit a curve to"
        if not reason:
            return Division(math.ceil(study.cutoff.point), "local")
        for gap in gaps:
            hidden = np.array([_undetermined(results, at) for at in gap.floor])
            if hidden.min() <= _MOST_UNDETERMINED * results.total:
                # The top of the gap leaves the wild type the most room to drift.
                return Division(int(gap.floor[hidden == hidden.min()][-1]), "gap", reason)
        if results.censored.any():
            return Division(_panel_end(results), "panel", reason)
    raise InputError(
        f"No cut-off can be estimated: {reason}. Give one with {named(option)}.", option
    )


def wild_type_end(results: Counts, period: Integers, cutoff: int) -> int:
    """The cut-off, or the gap before a second peak that begins under it.

    One peak that moves far also leaves two in the pooled counts. But within a period it is never
    higher on both sides of the gap than in it, so the peaks count only as far as they coexist.
    """
    gap = next(find_gaps(results), None)
    if gap is None:
        return cutoff
    end = int(gap.floor[-1])
    if results[(results.low >= end) & (results.high <= cutoff)].total < _FEWEST_IN_PEAK:
        return cutoff
    first, result = distinct_rows(results.low, results.high)
    distinct = results[first]
    table = cross_tabulate(period, result, results.count, (int(period.max()) + 1, len(first)))
    hidden = table @ straddles(distinct.low, distinct.high, end)
    showing = table[hidden <= _MOST_UNDETERMINED * table.sum(axis=1)]
    if not showing.any():
        return cutoff
    bins, counts = heights(Histogram.of(distinct, showing), results.scale)
    left, trough, right = (counts @ (bins == at) for at in (gap.left, gap.trough, gap.right))
    return end if is_gap(trough.sum(), np.minimum(left, right).sum()) else cutoff


def _missed_first_peak(study: EcoffStudy, gap: Gap) -> bool:
    """Whether the local cut-off ends a later peak, and so would call resistant isolates wild."""
    results = study.all
    censored = (np.isinf(results.low) & (results.high >= gap.left)) @ results.count
    apart = gap.depth <= _ALL_BUT_EMPTY or censored > results[results.high <= gap.trough].total / 2
    return bool(apart and study.pooled.core.centre > gap.trough)


def _undetermined(results: Counts, at: float) -> float:
    return float(results.count @ straddles(results.low, results.high, at))


def _panel_end(results: Counts) -> int:
    """The limit that most results hit, or a higher one that hides it on another panel."""
    below, above = results[np.isinf(results.low)], results[np.isinf(results.high)]
    end = np.append(below.high, above.low)[np.append(below.count, above.count).argmax()]
    return int(max(end, common_limit(results.low, results.high, results.count)))
