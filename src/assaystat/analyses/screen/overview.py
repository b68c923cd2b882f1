"""The first page of a screen: what rose, what fell and what cannot be told."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from assaystat.analyses.groups import Key
from assaystat.analyses.screen.drug import Finding
from assaystat.core.errors import InputError
from assaystat.core.result import Axis, Chart, Mark, Note, Panel, Segments, Tiles
from assaystat.core.wording import counted
from assaystat.numerics.tails import false_discovery_adjusted

_MOST_NAMED = 10
_ROWS_PER_MAP = 30
_MOST_MAPS = 4
_COLUMNS = (
    "n model p_value undetermined resistant ecoff periods adjusted_p_value finding change "
    "what_moved "
    "mic50 mic90 share_below share_above share_undetermined divided_at cutoff_source reason"
)
ROSE, FELL, UNCLEAR, STEADY, UNTESTED = (
    "rose",
    "fell",
    "changed, but unclear how",
    "no clear change",
    "cannot be told",
)


@dataclass(frozen=True)
class Entry:
    key: Key
    name: str
    finding: Finding
    adjusted_p_value: float
    verdict: str

    @property
    def flagged(self) -> bool:
        return self.verdict in (ROSE, FELL, UNCLEAR)

    @property
    def moves(self) -> str:
        return "; ".join(words for _, words in self.finding.moves) if self.flagged else ""


def ranked(findings: Mapping[Key, Finding], names: Mapping[Key, str], rate: float) -> list[Entry]:
    """Discoveries first, and within that by the size of the change."""
    adjusted = false_discovery_adjusted(
        np.array([f.row.get("p_value", np.nan) for f in findings.values()])
    )
    entries = []
    for (key, finding), p_value in zip(findings.items(), adjusted.tolist(), strict=True):
        verdict = UNTESTED if math.isnan(p_value) else STEADY
        if p_value < rate:
            verdict = UNCLEAR if not finding.moves else ROSE if finding.moves[0][0] > 0 else FELL
        entries.append(Entry(key, names[key], finding, p_value, verdict))

    def order(entry: Entry) -> tuple[bool, bool, float]:
        size = np.nan_to_num(abs(entry.finding.row.get("change", 0)))
        return not entry.flagged, entry.verdict == UNTESTED, -size

    return sorted(entries, key=order)


def summary(entries: Sequence[Entry]) -> dict[str, list[Any]]:
    rows = [
        entry.finding.row
        | {
            "adjusted_p_value": entry.adjusted_p_value,
            "finding": entry.verdict,
            "what_moved": entry.moves or None,
        }
        | (
            {"reason": str(entry.finding.result)}
            if isinstance(entry.finding.result, InputError)
            else {}
        )
        for entry in entries
    ]
    return {name: [row.get(name) for row in rows] for name in _COLUMNS.split()}


def ranking(entries: Sequence[Entry]) -> dict[str, list[Any]]:
    """The columns of the summary that fit on a page."""
    columns = summary(entries)
    names = ("n", "finding", "change", "adjusted_p_value", "mic50", "mic90", "share_above")
    return {"drug": [entry.name for entry in entries], **{name: columns[name] for name in names}}


def notes(entries: Sequence[Entry], rate: float, timed: bool) -> Iterator[Note]:
    sets = counted(len(entries), "set") + " of results"
    if not timed:
        yield Note(
            "answer",
            f"Distributions and cut-offs are given for {sets}. There is no trend, because "
            "no column "
            "plainly holds the time: name one with --time.",
        )
        return
    if all(entry.finding.row.get("periods", 1) == 1 for entry in entries):
        yield Note(
            "answer",
            f"Distributions are given for {sets}. There is no trend, because none has enough "
            "results in more than one period.",
        )
        return
    with_verdict = {
        v: [e for e in entries if e.verdict == v] for v in (ROSE, FELL, UNCLEAR, STEADY, UNTESTED)
    }
    flagged = sum(entry.flagged for entry in entries)
    yield Note(
        "answer",
        f"Of {sets}, one for each drug and species, {flagged or 'none'} changed, with false "
        f"discoveries held to {rate:.0%}.",
    )
    for verdict in (ROSE, FELL):
        own = with_verdict[verdict]
        for entry in own[:_MOST_NAMED]:
            yield Note("answer", f"{verdict.capitalize()}: {entry.name}, {entry.moves}.")
        if own[_MOST_NAMED:]:
            yield Note("answer", f"Also {verdict}, by less: {_names(own[_MOST_NAMED:])}.")
    for verdict, words in (
        (UNCLEAR, "Changed, but not steadily or only along with the panel"),
        (STEADY, "No clear change"),
        (UNTESTED, "Cannot be told from these results"),
    ):
        if with_verdict[verdict]:
            yield Note("answer", f"{words}: {_names(with_verdict[verdict])}.")


def _names(entries: Sequence[Entry]) -> str:
    rest = len(entries) - 3 * _MOST_NAMED
    return ", ".join(entry.name for entry in entries[: 3 * _MOST_NAMED]) + (
        f" and {rest} more" if rest > 0 else ""
    )


def heat_maps(entries: Sequence[Entry]) -> Iterator[Chart]:
    timed = [entry for entry in entries if entry.finding.course]
    starts = range(0, min(len(timed), _ROWS_PER_MAP * _MOST_MAPS), _ROWS_PER_MAP)
    for page, start in enumerate(starts, 1):
        yield Chart(
            "overview" + (f"_{page}" if start else ""),
            "Percentage of isolates beyond the cut-off" + (", continued" if start else ""),
            partial(_heat_map, timed[start : start + _ROWS_PER_MAP]),
            "The largest changes are at the top. A blank is a period without results, or "
            "whose panel "
            "hides the cut-off. A drift within the wild type does not show here.",
        )


def _heat_map(entries: Sequence[Entry]) -> list[Panel]:
    courses = [entry.finding.course for entry in entries if entry.finding.course]
    labels = {
        time: label
        for course in courses
        for time, label in zip(course.times.tolist(), course.labels, strict=True)
    }
    times = sorted(labels)
    tiles: list[Mark] = []
    changes: list[Mark] = []
    for row, course in enumerate(courses):
        x, shown = np.searchsorted(times, course.times), np.isfinite(course.share)
        tiles.append(Tiles(x[shown], -row, course.share[shown]))
        if course.new_panels:
            edge = x[course.new_panels] - 0.5
            changes.append(
                Segments(edge, -row - 0.5, edge, -row + 0.5, label="panel change", colour="fit")
            )
    arrows = {ROSE: " \N{UPWARDS ARROW}", FELL: " \N{DOWNWARDS ARROW}"}
    names = {-row: entry.name + arrows.get(entry.verdict, "") for row, entry in enumerate(entries)}
    return [
        Panel(
            Axis(
                ticks={at: labels[time] for at, time in enumerate(times)},
                limits=(-0.5, len(times) - 0.5),
            ),
            Axis(ticks=dict(names.items()), limits=(0.5 - len(entries), 0.5)),
            tiles + changes,
        )
    ]
