"""Headers such as "Immobile after 48 h A": what was counted, when, and in which vessel."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assaystat.tables.columns.dose_records import TIME_UNITS, elapsed, gathered, with_columns
from assaystat.tables.columns.dose_roles import (
    AFFECTED_WORDS,
    ALIVE_WORDS,
    CUMULATIVE,
    NUMBER_OF,
    VESSEL_WORDS,
    YOUNG_WORDS,
    Outcome,
)
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import NUMBER, fold

# In this order, so that "rep 1 day 2" is on day 2, and "D 24 h" after 24 hours.
_TIMES = [
    re.compile(rf"(?<![a-z\d.]){time}(?![a-z\d/])")
    for time in (
        rf"(?:day|week|wk) ?{NUMBER}",
        rf"{NUMBER}[ -]?(?:{TIME_UNITS})",
        rf"(?:hours?|hrs?|days|[hdt]) ?{NUMBER}",
    )
]
_VESSEL = rf"(?:(?:{VESSEL_WORDS}|r)\.? ?)?(?:\d\d?|[a-j])"
_VESSEL_AT_AN_END = re.compile(rf"(?<!\S){_VESSEL}$|^{_VESSEL}(?!\S)")
_FILLING = re.compile(r"\b(?:at|after|on)\b|[-,:;()\[\]]")
_COUNTED: dict[Outcome, str] = {
    "alive": ALIVE_WORDS,
    "affected": AFFECTED_WORDS,
    "response": rf"(?:{CUMULATIVE}\.? )?(?:live )?(?:{YOUNG_WORDS})",
}


@dataclass(frozen=True)
class ResultHeader:
    """Any of the parts may be empty."""

    text: str
    counted: str
    time: str
    vessel: str

    @classmethod
    def of(cls, text: str, columns: Sequence[str]) -> ResultHeader:
        # Under a merged cell with no second row, all but the first column have been numbered.
        rest = fold(text).replace("_", " ") + " 1" * (f"{text} (2)" in columns)
        time = next((found[0] for each in _TIMES if (found := each.search(rest))), "")
        rest = " ".join(_FILLING.sub(" ", rest.replace(time, " ", 1)).split())
        vessel = _VESSEL_AT_AN_END.search(rest)
        counted = _VESSEL_AT_AN_END.sub("", rest, count=1).strip(" .")
        return cls(text, counted, time, vessel[0] if vessel else "")

    @property
    def outcome(self) -> Outcome | None:
        fitting = (
            outcome
            for outcome, words in _COUNTED.items()
            if re.fullmatch(f"{NUMBER_OF}(?:{words})", self.counted.replace(".", ""))
        )
        return next(fitting, None)


def split_headers(source: Source, headers: Sequence[str]) -> list[ResultHeader]:
    return [ResultHeader.of(header, source.columns) for header in headers]


def time_labels(headers: Sequence[ResultHeader]) -> dict[str, str]:
    """Each header's time, in one spelling and with its vessels in one order, if they differ."""
    headers = sorted(headers, key=lambda each: each.vessel)
    times = elapsed([each.time for each in headers])
    if not np.isfinite(times).all() or len({*times}) < 2:
        return {}
    spelled = dict(zip(times, (each.time for each in headers), strict=True))
    return {headers[at].text: spelled[times[at]] for at in np.argsort(times, kind="stable")}


def result_headers(source: Source) -> list[ResultHeader]:
    """Those that count one thing at several times, in several vessels, or both."""
    headers = split_headers(source, source.columns)
    for outcome, words in _COUNTED.items():
        own = [each for each in headers if re.search(rf"\b{NUMBER_OF}(?:{words})\b", each.counted)]
        if any(each.vessel for each in own):
            own = [each for each in own if each.vessel or each.text not in source.summaries]
        if own and all(each.outcome == outcome for each in own) and _is_series(own):
            return own
    return times_by_vessels(source, lambda counted: not counted)


def times_by_vessels(source: Source, counts: Callable[[str], bool]) -> list[ResultHeader]:
    """The headers with both a time and a vessel, if there are several times."""
    headers = split_headers(source, source.columns)
    own = [each for each in headers if each.time and each.vessel and counts(each.counted)]
    return own if time_labels(own) and _is_series(own) else []


def other_vessels(source: Source, column: str) -> list[str]:
    """The headers that differ from this one in their vessel alone."""
    own = ResultHeader.of(column, source.columns)
    return [
        each.text
        for each in split_headers(source, source.columns)
        if (each.counted, each.time) == (own.counted, own.time)
        and own.vessel
        and each.vessel not in ("", own.vessel)
    ]


def row_for_each_vessel(source: Source, headers: Sequence[ResultHeader]) -> Source:
    """A sheet of times by vessels, with a column for each time only."""
    times, vessels = time_labels(headers), sorted({each.vessel for each in headers})
    cells = source.collect(list(times))
    height = len(cells[headers[0].text])
    place = {(times[each.text], each.vessel): cells[each.text].cast(pl.String) for each in headers}
    blank = pl.repeat("", height, eager=True)
    columns = {
        time: pl.concat([place.get((time, vessel), blank) for vessel in vessels])
        for time in dict.fromkeys(times.values())
    }
    longer = gathered(source, np.tile(np.arange(height), len(vessels)))
    kept = replace(longer.cells, columns=[each for each in source.columns if each not in times])
    return with_columns(replace(longer, cells=kept), columns, {})


def _is_series(headers: Sequence[ResultHeader]) -> bool:
    """Without a time, bare numbers may as well be days, and two letters two chemicals."""
    shapes = {(bool(each.time), bool(each.vessel)) for each in headers}
    distinct = len({(each.time, each.vessel) for each in headers}) == len(headers)
    if len(shapes) > 1 or not distinct:
        return False
    if headers[0].time:
        return len(headers) > 1
    return len(headers) > 2 and not any(each.vessel.isdecimal() for each in headers)
