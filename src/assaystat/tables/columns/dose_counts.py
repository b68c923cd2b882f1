"""Counts of organisms that no header names, known by how they behave."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl

from assaystat.tables.columns.dose_records import VesselRecords, elapsed, find_records, with_columns
from assaystat.tables.columns.dose_roles import EXPOSURE_TIME, NUMBER_OF, ORGANISM_WORDS
from assaystat.tables.columns.dose_sheet import WideSheet, numbers_in
from assaystat.tables.columns.roles import Role
from assaystat.tables.files.source import Source

type Fate = Literal["alive", "affected"]

EXPOSED = "survivors at time 0"
AT_START = "from time 0"
_ORGANISMS = Role(
    "total", "the organisms", (f"{NUMBER_OF}(?:{ORGANISM_WORDS}|eggs|seeds|mice|rats)(?: per .*)?",)
)


def with_exposed(source: Source, records: VesselRecords, survivors: str) -> Source:
    """Each vessel's survivors at time 0 become its total at the later times."""
    exposed = pl.Series(records.at_start(numbers_in(source, survivors)), nan_to_null=True)
    return with_columns(source, {EXPOSED: exposed}, {AT_START: records.time == 0})


def total_among(source: Source, columns: Sequence[str], counted: str) -> str | None:
    """The one column of like whole numbers that the counts never exceed.

    A temperature can be that too, so the counts must reach it, or its header name organisms.
    """
    counts, fitting = numbers_in(source, counted), []
    known = np.isfinite(counts)
    for column in columns:
        total = numbers_in(source, column)[known]
        if not (len(total) and (total >= counts[known]).all() and (total % 1 == 0).all()):
            continue
        reached = (total == counts[known]).any() and EXPOSURE_TIME.rank(column) is None
        alike = 0 < total.max() <= 2 * total.min()
        if alike and (reached or _ORGANISMS.rank(column) is not None):
            fitting.append(column)
    fitting = _ORGANISMS.best(fitting) or fitting
    return fitting[0] if len(fitting) == 1 else None


def organisms_over_time(
    source: Source, dose: str, columns: Sequence[str]
) -> tuple[Fate, str] | None:
    """The one column besides the time: the dead grow with both time and dose, survivors dwindle."""
    records = find_records(source, dose, ())
    columns = [each for each in columns if records and each != records.column]
    if not records or len(columns) != 1:
        return None
    counts, doses = numbers_in(source, columns[0]), numbers_in(source, dose)
    known = np.isfinite(counts + doses)
    if not known.any():
        return None
    with_dose = (doses[known] - doses[known].mean()) @ counts[known]
    with_time = records.steps(counts).sum()
    if with_dose * with_time <= 0:
        return None
    return "affected" if with_time > 0 else "alive", columns[0]


def organisms_across(sheet: WideSheet, has_total: bool) -> Fate | None:
    """Under times, whole numbers that only fall are survivors, and those that only rise the dead.

    Without a total, only survivors counted from time 0 can be told from a response.
    """
    if sheet.heading != "time" or np.nan_to_num(sheet.cells % 1).any():
        return None
    blocks = sheet.at_each_time()
    times, sums = elapsed(blocks), np.column_stack([each.sum(axis=1) for each in blocks.values()])
    steps = np.diff(sums[:, np.argsort(times)], axis=1)
    falls, rises = (steps < 0).any(), (steps > 0).any()
    if falls and not rises and (has_total or (times == 0).any()):
        return "alive"
    return "affected" if rises and not falls and has_total else None
