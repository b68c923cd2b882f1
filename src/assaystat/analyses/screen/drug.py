"""One drug in one species: first its cut-off and scatter, and then its trend."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from assaystat.analyses.division import division_notes
from assaystat.analyses.ecoff import histogram as ecoff_histogram
from assaystat.analyses.screen.headlines import Headlines, headlines_of
from assaystat.analyses.trend import TrendReading, find_mix, result_of
from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.core.errors import InputError
from assaystat.core.result import Note, Result
from assaystat.core.wording import counted, percent
from assaystat.models.categories import straddles
from assaystat.models.ecoff.division import Division, divide
from assaystat.models.ecoff.study import EcoffStudy
from assaystat.models.percentiles import percentile_intervals
from assaystat.models.trend.finding import MIXED, NO_MOVEMENT, Movement, movement_of
from assaystat.models.trend.scatter_prior import USUAL_PRIORS
from assaystat.models.trend.study import TrendStudy
from assaystat.models.weights import weights_for_share
from assaystat.numerics.tails import LEVEL

# Only for ranking zones among MICs: a usual zone spread is this many usual MIC spreads.
MM_PER_DILUTION = 2.7
# Of a period, for its tile in the heat map. The undetermined results may be all the resistant ones.
_MOST_HIDDEN = 0.02


@dataclass(frozen=True)
class DrugTask:
    """Results on the working scale, and if they have a time, the reading that a trend needs."""

    counts: Counts
    cutoff: Division | None
    reading: TrendReading | None
    notes: list[Note]
    read_unused: Callable[[], TrendReading] | None = None  # to look for a changed mix
    small_part: float | None = None  # its share of the species' isolates, if few were tested
    weight: Floats | None = None  # what one isolate adds to `counts`, with sampling weights

    def counts_for_share(self, cutoff: float | None) -> Counts:
        """With sampling weights, counts that overstate nothing about the share beyond a cut-off."""
        counts = self.counts
        if self.weight is None or cutoff is None:
            return counts
        each = weights_for_share(counts.count / self.weight, self.weight, counts.low >= cutoff)
        return replace(counts, count=counts.count / self.weight * each)


@dataclass(frozen=True)
class DividedDrug:
    """Ready for its trend, once the other drugs have told how much periods scatter."""

    row: dict[str, Any]
    cutoff: Division
    reading: TrendReading
    read_unused: Callable[[], TrendReading] | None
    study: TrendStudy


@dataclass(frozen=True)
class ShareCourse:
    """The share beyond the cut-off in each period, for the heat map."""

    times: Floats
    labels: list[str]
    n: Floats
    share: Floats  # NaN where too much is undetermined
    new_panels: list[int]


@dataclass(frozen=True)
class Finding:
    row: dict[str, Any]
    result: Result | InputError
    movement: Movement = NO_MOVEMENT
    headlines: Headlines = field(default_factory=Headlines)
    course: ShareCourse | None = None

    @classmethod
    def refused(cls, row: dict[str, Any], error: InputError) -> Finding:
        return cls({**row, "reason": str(error)}, error)


def divided(task: DrugTask, local: EcoffStudy, scatters: bool) -> DividedDrug | Finding:
    """A finding already, where there can be no trend."""
    counts, scale = task.counts, task.counts.scale
    # As text, since either may lie off the panel. For zones, counted from the largest.
    mic50, mic90 = map(scale.interval, *percentile_intervals(counts, (0.5, 0.9)), strict=True)
    row: dict[str, Any] = {"n": round(counts.total)}
    row |= {} if scale.calls else {"mic50": mic50, "mic90": mic90}
    try:
        cutoff = task.cutoff or divide(local, "cutoffs", _selection(task.small_part))
        row |= _shares(task.counts_for_share(cutoff.bin), cutoff)
        if task.small_part and not task.cutoff:
            row["ecoff"] = math.nan
        if task.reading:
            priors = USUAL_PRIORS if scatters else None
            study = TrendStudy(task.reading.sample, cutoff.bin, scatter=priors)
            return DividedDrug(row, cutoff, task.reading, task.read_unused, study)
    except InputError as error:
        return Finding.refused(row, error)
    text = (
        f"Of {counted(row['n'], 'isolate')}, {percent(row['share_above'])} are "
        f"{scale.beyond(cutoff.bin)} and {percent(row['share_undetermined'])} undetermined."
    )
    notes = (Note("answer", text), *division_notes(cutoff, scale, "cutoffs"), *task.notes)
    charts = () if scale.calls else (ecoff_histogram(local, cutoff.bin),)
    return Finding(row, Result("", notes, (), charts))


def analyse(drug: DividedDrug) -> Finding:
    study, scale = drug.study, drug.study.scale
    try:
        changed = study.p_value < LEVEL
        mix = find_mix(study, drug.read_unused()) if changed and drug.read_unused else None
        result = result_of(study, drug.reading, division_notes(drug.cutoff, scale, "cutoffs"), mix)
    except InputError as error:
        return Finding.refused(drug.row, error)
    movement = movement_of(study)
    row = drug.row | {
        "model": None if scale.calls else study.chosen.candidate.name,
        "p_value": study.p_value,
        "periods": len(study.timeline.labels),
        "change": movement.size / (MM_PER_DILUTION if scale.zones else 1),
    }
    headlines = headlines_of(study, movement, mix.brief if mix else "")
    if mix and mix.leads:
        movement = replace(movement, direction=MIXED)
    return Finding(row, result, movement, headlines, _course(study))


def _selection(share: float | None) -> str | None:
    if share is None:
        return None
    return (
        f"the drug was tested on only {percent(share)} of the isolates, which may have been "
        "selected for resistance"
    )


def _shares(counts: Counts, cutoff: Division) -> dict[str, Any]:
    above = counts[counts.low >= cutoff.bin].total
    undetermined = counts[straddles(counts.low, counts.high, cutoff.bin)].total
    value = counts.scale.cutoff(cutoff.bin)
    return {
        "n": round(counts.total),
        "share_below": counts[counts.high <= cutoff.bin].total / counts.total,
        "share_above": above / counts.total,
        "share_undetermined": undetermined / counts.total,
        "undetermined": round(undetermined),
        "resistant": round(above),
        "ecoff": math.nan if cutoff.source == "panel" else value,
        "divided_at": value,
        "cutoff_bin": cutoff.bin,
        "cutoff_source": "calls" if counts.scale.calls else cutoff.source,
    }


def _course(study: TrendStudy) -> ShareCourse:
    sample, cutoff, timeline = study.sample, study.cutoff, study.timeline
    n = sample.per_period()
    known = sample.undetermined(cutoff) <= _MOST_HIDDEN * n
    share = np.where(known, sample.resistant(cutoff) / n, np.nan)
    new_panels = study.likelihood.new_panels if study.scale.has_panels else []
    times = timeline.values[timeline.shown]
    return ShareCourse(times, timeline.labels, n, share, new_panels)
