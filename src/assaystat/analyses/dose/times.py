"""A test followed over time: the answer is its last time's, and the others make its course."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
import polars as pl

from assaystat.analyses.dose.overview import LeadingFigure
from assaystat.analyses.dose.read import DoseReading
from assaystat.analyses.dose.terms import dose_text
from assaystat.analyses.groups import Key, group_name, led_by
from assaystat.core.relation import qualified
from assaystat.core.result import Axis, Chart, Line, Mark, Panel, Points, Segments, Table, as_frame
from assaystat.core.wording import listed
from assaystat.tables.columns.dose_records import elapsed

_MOST_NAMED = 4  # earlier times in a sentence; the table has them all
_COLUMNS = ("relation", "estimate", "lower", "upper")


def courses(reading: DoseReading) -> dict[int, list[int]]:
    """Under the test of each group and endpoint's last time, all its tests in time's order."""
    if not reading.time:
        return {test: [test] for test in range(len(reading.keys))}
    at = reading.by.index(reading.time)
    times = elapsed([key[at] for key in reading.keys])
    found: dict[Key, list[int]] = {}
    for test in np.argsort(times, kind="stable").tolist():
        found.setdefault(_without(reading.keys[test], at), []).append(test)
    return dict(sorted((tests[-1], tests) for tests in found.values()))


@dataclass(frozen=True)
class TimeCourse:
    """One endpoint's leading figure at each of the `times` in `column`."""

    group: str
    column: str
    times: Sequence[str]
    figures: Sequence[LeadingFigure]

    @classmethod
    def of(
        cls, reading: DoseReading, tests: Sequence[int], figures: Sequence[LeadingFigure]
    ) -> TimeCourse:
        assert reading.time
        at = reading.by.index(reading.time)
        times = [reading.keys[test][at] for test in tests]
        group = group_name(_without(reading.by, at), _without(reading.keys[tests[0]], at))
        return cls(group, reading.time, times, [figures[test] for test in tests])

    @property
    def name(self) -> str:
        return self.figures[-1].terms.spoken(self.figures[-1].figure.quantity)

    def sentences(self) -> Iterator[str]:
        earlier = list(zip(self.times, self.figures, strict=True))[:-1]
        quiet = len(list(takewhile(_above_all, self.figures[:-1])))
        if quiet:
            when = f"{'Up to' if quiet > 1 else 'At'} {self.column} {self.times[quiet - 1]}"
            yield f"{when}, the {self.name} was above the highest concentration."
        rest = [each for each in earlier[quiet:] if _cell(each[1], "relation") != "not estimable"]
        spread = np.linspace(0, len(rest) - 1, min(len(rest), _MOST_NAMED)).round().astype(int)
        said = [f"{_stated(rest[at][1])} at {self.column} {rest[at][0]}" for at in spread]
        if said:
            yield f"Before the end, the {self.name} was {listed(said)}."

    def chart(self) -> Chart:
        caption = "The bars are 95% limits. A triangle is a bound, and points to where it lies."
        return Chart("over_time", f"The {self.name} over time", self._panels, caption, self.group)

    def _panels(self) -> list[Panel]:
        time, last = elapsed(self.times), self.figures[-1]
        relation, value, lower, upper = (
            np.array([_cell(each, name) for each in self.figures]) for name in _COLUMNS
        )
        known = np.isin(relation, ("=", "between")) & (value > 0)
        # An open limit is drawn as far as the concentrations and the other limits go.
        drawn = np.r_[value, lower[known], upper[known], last.series.highest[last.place]]
        drawn = drawn[np.isfinite(drawn) & (drawn > 0)]
        lower, upper = np.clip([lower[known], upper[known]], drawn.min(), drawn.max())
        marks: list[Mark] = [
            Segments(time[known], lower, time[known], upper, colour="fit"),
            Line(time[known], value[known], colour="fit"),
            Points(time[known], value[known], label=self.name),
        ]
        if (own := relation == ">").any():
            marks.append(Points(time[own], value[own], shape="up", label="above this"))
        if (own := relation == "<").any():
            marks.append(Points(time[own], value[own], shape="down", label="below this"))
        ticks = dict(zip(time.tolist(), self.times, strict=True)) if len(time) <= 8 else None
        unit = f" ({last.terms.unit})" if last.terms.unit else ""
        return [Panel(Axis(self.column, ticks=ticks), Axis(self.name + unit, "log"), marks)]


def course_table(reading: DoseReading, figures: Sequence[LeadingFigure]) -> Table:
    def build() -> pl.DataFrame:
        tests = [*reversed(each) for each in courses(reading).values()]
        own = [figures[test] for test in tests]
        columns = {name: [_cell(each, name) for each in own] for name in _COLUMNS}
        frame = as_frame({"quantity": [each.figure.quantity for each in own], **columns})
        return led_by(reading.by, [reading.keys[test] for test in tests], frame)

    caption = "From the last time to the first, with 95% limits; an empty one is open."
    return Table("over_time", "Each time", build, caption, main=True)


def _without(names: Sequence[str], at: int) -> Key:
    return *names[:at], *names[at + 1 :]


def _cell(leading: LeadingFigure, name: str) -> Any:
    return getattr(leading.figure, name)[leading.place]


def _above_all(leading: LeadingFigure) -> bool:
    return _cell(leading, "relation") == ">" and not leading.at_limit


def _stated(leading: LeadingFigure) -> str:
    relation, *numbers = (_cell(leading, name) for name in _COLUMNS)
    return f"{qualified(relation, *map(dose_text, numbers))} {leading.terms.unit}".rstrip()
