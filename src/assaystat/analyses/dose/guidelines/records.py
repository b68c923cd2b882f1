"""Counts over time, from a long or a wide sheet, as one row for each vessel."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables import limits
from assaystat.tables.columns.dose_layout import DoseRequest
from assaystat.tables.columns.dose_records import VesselRecords, elapsed
from assaystat.tables.columns.dose_roles import ANIMAL, DOSE, EXPOSURE_TIME, REPLICATE, find_dose
from assaystat.tables.columns.roles import Role, find_column
from assaystat.tables.files.frames import read_polars
from assaystat.tables.files.source import Source
from assaystat.tables.rows.doses import names_controls
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import tally
from assaystat.tables.spelling import fold, parse_number

_HOURS, _DAYS = "hours?|hrs?|h", "days?|d"
_MOST_RECORDS = 20_000_000  # vessels by times, which are held as one array


@dataclass(frozen=True)
class TimedCounts:
    """`counted` are the columns of counts: one in a long sheet, one for each time in a wide."""

    source: Source
    rows: Rows
    dose: str
    by: list[str]
    counted: list[str]
    when: str | None  # a long sheet's column of times
    vessel: Integers  # of each row
    times: Floats  # ascending
    place: Integers  # among the times: of each row in a long sheet, of each column in a wide
    time_words: str  # all that could name the times' unit

    @property
    def first(self) -> Integers:
        """Each vessel's first row."""
        return distinct_rows(self.vessel)[0]

    @property
    def cells(self) -> VesselRecords:
        """The vessel and time of each cell of `over_time`, row by row."""
        vessel, place = np.indices((int(self.vessel.max()) + 1, len(self.times))).reshape(2, -1)
        return VesselRecords("time", self.times[place], vessel, np.zeros_like(vessel))

    def days(self, most_days: float) -> Floats:
        """Times that name no unit are hours if they run past `most_days`."""
        hours, days = (
            re.search(rf"(?<![a-z])(?:{unit})(?![a-z])", self.time_words)
            for unit in (_HOURS, _DAYS)
        )
        if hours and days:
            raise InputError(f"The times in {self.source.name} mix hours and days. Use one unit.")
        return self.times / 24 if hours or (not days and self.times[-1] > most_days) else self.times

    def over_time(self, values: Sequence[Floats]) -> Floats:
        """[vessels, times], from the rows' values in each counted column. NaN without a record."""
        table = np.full((self.vessel.max() + 1, len(self.times)), np.nan)
        if self.when:
            table[self.vessel, self.place] = values[0]
        else:
            table[:, self.place] = np.column_stack(values)
        return table

    def extreme(self, which: np.ufunc, values: Floats | Flags) -> Floats:
        """Each vessel's `np.fmin` or `np.fmax` of its rows' values."""
        found = np.full(self.vessel.max() + 1, np.nan)
        which.at(found, self.vessel, values)
        return found

    def with_endpoints(self, endpoints: Mapping[str, Floats], used: Sequence[str | None]) -> Source:
        """A table of the vessels: the endpoints, and the columns that have one value a vessel."""
        rows, kept, changing = self.rows, [], []
        for column, cells in rows.columns.items():
            if column in (*self.counted, self.when, *used) or fold(column) in endpoints:
                continue
            level = rows.text(column)[1]
            known = np.where(level < 0, np.nan, level)
            highest = self.extreme(np.fmax, known)
            if (self.extreme(np.fmin, known) < highest).any():
                changing.append(column)
            else:
                row = self.first
                row[self.vessel[level >= 0]] = np.flatnonzero(level >= 0)
                kept.append(cells.values.gather(rows.codes[column][row]).alias(column))
        derived = [pl.Series(name, values, nan_to_null=True) for name, values in endpoints.items()]
        numbers = rows.origin[self.first]
        table = replace(
            read_polars(pl.DataFrame([*derived, *kept])),
            row_numbers=numbers.__getitem__,
            sheets=rows.sheets,
        )
        unused = [f"Not used, as they change over time: {listing(changing)}."] if changing else []
        remarks = (*self.source.remarks, *unused)
        return Source(self.source.name, table, self.source.path, remarks=remarks, as_written=True)


def time_column(source: Source, request: DoseRequest) -> str | None:
    """A long sheet's, unless each time is to be a test of its own."""
    grouping = set(map(fold, request.by))
    timed = [c for c in source.columns if fold(c) not in grouping and not _split(c)[1]]
    return EXPOSURE_TIME.first(timed)


def timed_headers(source: Source, request: DoseRequest, counts: Role) -> list[str]:
    """A wide sheet's headers, such as "24 h", "Day 7" or "cells 48h"."""
    if request.across:
        return source.each_column(request.across, "across")
    found = {column: _split(column) for column in source.columns}
    headers = [c for c, (of, at) in found.items() if at and (not of or counts.rank(of) is not None)]
    numbers = [parse_number(fold(header)) for header in headers]
    dose = find_dose(source, request.dose)
    if len(headers) < 2 or not dose:  # numbers without a column of doses are the doses
        return []
    if numbers != list(range(1, len(headers) + 1)):
        return headers
    # Bare 1, 2, 3 are replicates if each dose has one row, and days if the rows are replicates.
    series = [dose, *source.each_column(request.by, "by")]
    rows = tally(source, series, where=request.where)
    return headers if rows.count.min() > 1 else []


def read_records(
    source: Source, request: DoseRequest, counted: list[str], when: str | None
) -> TimedCounts:
    """Without `when`, each row is a vessel."""
    if request.count:
        raise InputError(
            f"Counts over time need a row for each vessel, so drop {named('count')}.", "count"
        )
    dose = source.settled(find_dose(source, request.dose) or find_column(source, DOSE, None))
    by = source.each_column(request.by, "by")
    rows = tally(source, source.columns, where=request.where, noun="result")
    rows = rows.take(np.arange(len(rows)).repeat(rows.count))
    rows = replace(
        rows.take(np.argsort(rows.origin, kind="stable")), count=np.ones_like(rows.count)
    )
    if when:
        labels, level = rows.text(source.settled(when))
        at = np.append(_elapsed(labels), np.nan)[level]
        rows.refuse(np.isnan(at), when, "is not a time, such as 24 or Day 1")
        others = [column for column in source.columns if column not in (*counted, when)]
        naming = [source.settled(c) for c in others if _names_vessels(rows, c)]
        vessel = distinct_rows(*(rows.text(column)[1] + 1 for column in (*by, dose, *naming)))[1]
        again = np.ones(len(rows), dtype=bool)
        again[distinct_rows(vessel, at)[0]] = False
        problem = (
            'is there twice for one vessel. Tell vessels apart in a column "replicate", and '
            f"tests with {named('by')}"
        )
        rows.refuse(again, when, problem, "by")
    else:
        labels, vessel = counted, np.arange(len(rows))
        at = _elapsed(counted) if len(counted) > 1 else np.zeros(1)
        if np.isnan(at).any() or len(np.unique(at)) < len(at):
            raise InputError(
                f"Each column of counts in {source.name} needs a time of its own as its header.",
                "across",
            )
    times, place = np.unique(at, return_inverse=True)
    limits.check_size(
        source.name, len(times) * (int(vessel.max()) + 1), _MOST_RECORDS, "vessels by times"
    )
    spelled = " ".join([when or "", *labels]).lower()
    return TimedCounts(source, rows, dose, by, counted, when, vessel, times, place, spelled)


def _names_vessels(rows: Rows, column: str) -> bool:
    headed = REPLICATE.rank(column) is not None or ANIMAL.rank(column) is not None
    return headed or names_controls(rows, column)


def _split(label: str) -> tuple[str, str]:
    """What "cells (48 h)" counts, and its time. Either may be empty."""
    words = re.sub(r"[_()\[\]]|\btime", " ", fold(label)).split()
    cuts = ((" ".join(words[:at]), " ".join(words[at:])) for at in range(len(words)))
    return next((cut for cut in cuts if np.isfinite(elapsed([cut[1]])[0])), (label, ""))


def _elapsed(labels: Sequence[str]) -> Floats:
    return elapsed([_split(label)[1] for label in labels])
