"""The heat map of a screen."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from assaystat.analyses.screen.ranking import Entry
from assaystat.analyses.screen.wording import only_calls
from assaystat.core.result import Axis, Chart, Mark, Panel, Segments, Tiles
from assaystat.core.wording import genus_as_initial, only_shown
from assaystat.models.trend.finding import FELL, ROSE

_ROWS_PER_MAP = 30
_MOST_MAPS = 4
_FEWEST_PAINTED = 10  # isolates; with fewer, one of them moves the share by over ten points
_DRIFT = " A drift within the wild type does not show here."
_ARROWS = frozendict({ROSE: "\N{UPWARDS ARROW} ", FELL: "\N{DOWNWARDS ARROW} "})


def heat_maps(entries: Sequence[Entry]) -> Iterator[Chart]:
    timed = [entry for entry in entries if entry.finding.course]
    shown = min(len(timed), _ROWS_PER_MAP * _MOST_MAPS)
    starts, omitted = range(0, shown, _ROWS_PER_MAP), only_shown(shown, len(timed), "rows")
    beyond, hidden, drift = "beyond the cut-off", "the panel hides the cut-off", _DRIFT
    if only_calls(entries):
        beyond, hidden, drift = "called resistant", "the calls leave it open", ""
    for page, start in enumerate(starts, 1):
        yield Chart(
            "overview" + (f"_{page}" if start else ""),
            f"Percentage of isolates {beyond}" + (", continued" if start else ""),
            partial(_heat_map, timed[start : start + _ROWS_PER_MAP], omitted),
            "The small number is that of the isolates. It stands alone where they are fewer than "
            f"{_FEWEST_PAINTED}, or {hidden}. The largest changes are at the top.{drift}",
        )


def _heat_map(entries: Sequence[Entry], title: str) -> list[Panel]:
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
        x = np.searchsorted(times, course.times)
        share = np.where(course.n >= _FEWEST_PAINTED, course.share, np.nan)
        tiles.append(Tiles(x, -row, share, course.n))
        if course.new_panels:
            edge = x[course.new_panels] - 0.5
            changes.append(
                Segments(edge, -row - 0.5, edge, -row + 0.5, label="panel change", colour="fit")
            )
    return [
        Panel(
            Axis(
                ticks={at: labels[time] for at, time in enumerate(times)},
                limits=(-0.5, len(times) - 0.5),
            ),
            Axis(
                ticks={-row: _label(entry) for row, entry in enumerate(entries)},
                limits=(0.5 - len(entries), 0.5),
                links={-row: entry.name for row, entry in enumerate(entries)},
            ),
            tiles + changes,
            title,
        )
    ]


def _label(entry: Entry) -> str:
    species = entry.key[1]
    return _ARROWS.get(entry.verdict, "") + entry.name.replace(species, genus_as_initial(species))
