"""The results that can show each part: a side of the cut-off, or the share above it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.ecoff.division import wild_type_end
from assaystat.models.trend.baseline_logit import BaselineLogit
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.scatter_prior import SHARE, TAIL, WILD_TYPE
from assaystat.models.trend.tilts import Tilts

# A panel that stops short of the cut-off shows only the far end of the other side. A period with
# more such results than this, for each one on that side, would look like a shift.
_MOST_TRUNCATED = 0.02
# The fit can divide a few undetermined results. With more, a drift within a side would pass for a
# change in the share.
_MOST_UNDETERMINED = 0.1

SECOND_PEAK = "second peak"


@dataclass(frozen=True)
class PartResults:
    name: str
    kind: str  # WILD_TYPE, SHARE or TAIL
    cutoff: int
    n: int
    periods: Integers  # those whose results can show it
    tilts: Tilts | None = None  # None where no change can be estimated
    origin: float = 0.0  # the dilution that a side's score counts from


def part_results(sample: TrendSample, cutoff: int, splits: Sequence[int]) -> list[PartResults]:
    """The wild type, the share, the tail, the share above each split, and any second peak.

    A second peak is measured among the results under the cut-off, so that the share cannot move it.
    """
    end = wild_type_end(sample, sample.period, cutoff)
    second = []
    if end < cutoff:
        under = _whole_side(sample, sample.low, sample.high, cutoff)
        second.append(_share(SECOND_PEAK, sample[under], end))
    return [
        _side(WILD_TYPE, sample, end, _whole_side(sample, sample.low, sample.high, end)),
        _share(SHARE, sample, cutoff),
        _side(TAIL, sample, cutoff, _whole_side(sample, -sample.high, -sample.low, -cutoff)),
        *(_share(f"share {sample.scale.beyond(at)}", sample, at) for at in splits),
        *second,
    ]


def fit_lines(parts: Sequence[PartResults], others: Sequence[BaselineLogit] = ()) -> None:
    """Fit all these parts together, and with them the `others` as if nothing changed."""
    tilts = [part.tilts for part in parts if part.tilts]
    BaselineLogit.unchanging.fill([*others, *(each.logit for each in tilts)])
    Tilts.line.fill(each for each in tilts if each.logit.sample.timeline.ordered)


def shows_cutoff(sample: TrendSample, cutoff: int) -> Flags:
    """The periods whose panels can tell the share above the cut-off."""
    return sample.undetermined(cutoff) <= _MOST_UNDETERMINED * sample.per_period()


def _share(name: str, sample: TrendSample, cutoff: int) -> PartResults:
    shown = shows_cutoff(sample, cutoff) & (sample.per_period() > 0)
    found = name, SHARE, cutoff, int(sample.per_period()[shown].sum()), np.flatnonzero(shown)
    if shown.sum() < 2:
        return PartResults(*found)
    logit = _logit(sample, shown[sample.period], cutoff)
    above = logit.categories.above(cutoff)
    return PartResults(*found, Tilts(logit, above) if 0 < above.sum() < len(above) else None)


def _side(kind: str, sample: TrendSample, cutoff: int, rows: Flags) -> PartResults:
    found = kind, kind, cutoff, int(sample.count @ rows)
    if not rows.any():
        return PartResults(*found, np.zeros(0, dtype=np.intp))
    logit = _logit(sample, rows, cutoff)
    informative = logit.model.covers.sum(axis=1) < len(logit.categories)
    periods, position = np.flatnonzero(logit.by_period @ informative), logit.categories.position
    tilts = Tilts(logit, position - position.mean()) if len(periods) > 1 else None
    return PartResults(*found, periods, tilts, float(position.mean()))


def _logit(sample: TrendSample, rows: Flags, cutoff: int) -> BaselineLogit:
    return BaselineLogit(sample[rows], sample.timeline.linear, cutoff)


def _whole_side(sample: TrendSample, low: Floats, high: Floats, cutoff: float) -> Flags:
    """The most results below the cut-off that no panel has truncated.

    That means leaving out the periods of a panel which ends early, or the dilutions past its end.
    """
    best = np.zeros(len(low), dtype=bool)
    ends = np.unique(low[np.isinf(high) & (low < cutoff)])
    for end in (cutoff, *ends[::-1]):
        side, truncating = high <= end, np.isinf(high) & (low < end)
        whole = sample.per_period(truncating) <= _MOST_TRUNCATED * sample.per_period(side)
        rows = side & whole[sample.period]
        resolved = rows.any() and low[rows].max() >= high[rows].min()
        if (resolved or end == cutoff) and sample.count @ rows > sample.count @ best:
            best = rows
    return best
