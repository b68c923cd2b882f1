"""One drug in one species: its distribution, its cut-off and its trend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from assaystat.analyses.division import division_notes
from assaystat.analyses.ecoff import histogram as ecoff_histogram
from assaystat.analyses.trend import TrendReading, result_of
from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.core.errors import InputError
from assaystat.core.result import Note, Result
from assaystat.core.wording import counted, number, percent
from assaystat.models.categories import straddles
from assaystat.models.ecoff.division import Division, divide
from assaystat.models.ecoff.study import EcoffStudy
from assaystat.models.percentiles import percentile_intervals
from assaystat.models.trend.parts import Parts, contributions, find_parts, shows_cutoff
from assaystat.models.trend.study import TrendStudy

# Only for ranking zones among MICs: a usual zone spread is this many usual MIC spreads.
MM_PER_DILUTION = 2.7
_MINOR = 0.1  # a part that moved less than this, against the largest, is not worth a mention


@dataclass(frozen=True)
class DrugTask:
    """Results on the working scale, and if they have a time, the reading that a trend needs."""

    counts: Counts
    cutoff: Division | None
    reading: TrendReading | None
    notes: list[Note]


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
    moves: Sequence[tuple[float, str]] = ()  # in size and in words
    course: ShareCourse | None = None

    @classmethod
    def refused(cls, row: dict[str, Any], error: InputError) -> Finding:
        return cls({**row, "reason": str(error)}, error)


def analyse(task: DrugTask) -> Finding:
    counts, scale, local = task.counts, task.counts.scale, EcoffStudy(task.counts)
    # As text, since either may lie off the panel. For zones, counted from the largest.
    mic50, mic90 = map(scale.interval, *percentile_intervals(counts, (0.5, 0.9)), strict=True)
    row: dict[str, Any] = {"n": int(counts.total), "mic50": mic50, "mic90": mic90}
    try:
        cutoff = task.cutoff or divide(local, "cutoffs")
        above = counts[counts.low >= cutoff.bin].total
        undetermined = counts[straddles(counts.low, counts.high, cutoff.bin)].total
        row |= {
            "share_below": counts[counts.high <= cutoff.bin].total / counts.total,
            "share_above": above / counts.total,
            "share_undetermined": undetermined / counts.total,
            "undetermined": int(undetermined),
            "resistant": int(above),
            "ecoff": math.nan if cutoff.source == "panel" else scale.cutoff(cutoff.bin),
            "divided_at": scale.cutoff(cutoff.bin),
            "cutoff_source": cutoff.source,
        }
        notes = list(division_notes(cutoff, scale, "cutoffs"))
        if task.reading is None:
            text = (
                f"Of {counted(row['n'], 'isolate')}, {percent(row['share_above'])} are "
                f"{scale.beyond(cutoff.bin)} and {percent(row['share_undetermined'])} undetermined."
            )
            drawn = ecoff_histogram(local, cutoff.bin)
            return Finding(
                row, Result("", (Note("answer", text), *notes, *task.notes), (), (drawn,))
            )
        study = TrendStudy(task.reading.sample, cutoff.bin)
        parts = find_parts(study)
        result = result_of(study, parts, task.reading)
    except InputError as error:
        return Finding.refused(row, error)
    dilution = MM_PER_DILUTION if scale.zones else 1
    sizes = {name: float(size) / dilution for name, size in contributions(study, parts).items()}
    row |= {
        "model": study.chosen.candidate.name,
        "p_value": study.overall.p_value,
        "periods": len(study.timeline.labels),
        "change": sum(sizes.values()) if sizes else math.nan,
    }
    result = replace(result, notes=(*result.notes, *notes))
    return Finding(row, result, _moves(study, parts, sizes), _course(study))


def _moves(study: TrendStudy, parts: Parts, sizes: dict[str, float]) -> list[tuple[float, str]]:
    """The parts that moved beyond doubt, the share first."""
    moves, scale = [], study.scale
    for part in parts.changes:
        if not (part.shows and part.name in sizes) or part.doubtful:
            continue
        up = sizes[part.name] > 0
        if part is parts.share.change:
            first, last = map(percent, parts.share.ends)
            words = (
                f"share {scale.beyond(study.cutoff)} {'up' if up else 'down'} from "
                f"about {first} to {last}"
            )
            words += ", unevenly" * parts.share.irregular
        else:
            way = (("larger", "smaller") if scale.zones else ("down", "up"))[up]
            words = (
                f"{part.name} {way} by {number(abs(part.estimate))} {scale.steps} "
                f"{study.timeline.step}"
            )
        moves.append((sizes[part.name], words))
    largest = max((abs(size) for size, _ in moves), default=0)
    moves = [move for move in moves if abs(move[0]) >= _MINOR * largest or "share" in move[1]]
    moves.sort(key=lambda move: ("share" not in move[1], -abs(move[0])))
    # "Fell" would mislead while the resistant share may be rising, and the other way round.
    share = parts.share.change
    opposed = moves and share.scattered and moves[0][0] * share.estimate < 0
    return [] if opposed else moves


def _course(study: TrendStudy) -> ShareCourse:
    sample, cutoff, timeline = study.sample, study.cutoff, study.timeline
    share = np.where(
        shows_cutoff(sample, cutoff), sample.resistant(cutoff) / sample.per_period(), np.nan
    )
    new_panels = [] if study.scale.zones else study.likelihood.new_panels
    times = timeline.values[timeline.shown]
    return ShareCourse(times, timeline.labels, sample.per_period(), share, new_panels)
