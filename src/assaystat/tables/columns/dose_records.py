"""A sheet in which the same vessels were looked at again and again: their rows, in time's order."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.tables.columns.dose_roles import EXPOSURE_TIME, names_replicates
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import NUMBER, fold, parse_number
from assaystat.tables.values.column import encode

TIME_UNITS = r"min|h|hrs?|hours?|d|days?|wk|weeks?"
_UNIT = f"({TIME_UNITS}|t)"
_TIME = re.compile(rf"(?:{_UNIT}[ _]?)?({NUMBER})[ _-]?{_UNIT}?")
_HOURS = {"m": 1 / 60, "h": 1, "d": 24, "w": 168}
_MOST_OTHER_COLUMNS = 50
_FOLLOWED = 0.8  # the share of vessels on record from the first time; a few may have been missed


def elapsed(labels: Collection[str]) -> Floats:
    """Times such as 24, "24 h" or "day 4" as numbers: in hours if their units differ."""
    found = [_TIME.fullmatch(fold(label)) for label in labels]
    numbers = np.array([each and parse_number(each[2]) for each in found], dtype=float)
    units = [each and (each[1] or each[3] or "t")[0] for each in found]
    if len({unit for unit, number in zip(units, numbers, strict=True) if number > 0}) > 1:
        numbers *= [_HOURS.get(unit or "", np.nan) for unit in units]
    return numbers


@dataclass(frozen=True)
class VesselRecords:
    """Each row's time in `column`, its vessel, and its group of tests."""

    column: str
    time: Floats
    vessel: Integers
    group: Integers

    def steps(self, values: Floats) -> Floats:
        """The changes from each of a vessel's values to its next."""
        order = np.lexsort((self.time, self.vessel))
        order = order[np.isfinite(values)[order]]
        return np.diff(values[order])[np.diff(self.vessel[order]) == 0]

    def at_start(self, values: Floats) -> Floats:
        """For each row, its vessel's value at time 0."""
        start = np.full(self.vessel.max() + 1, np.nan)
        start[self.vessel[self.time == 0]] = values[self.time == 0]
        return start[self.vessel]

    def latest(self, within: Integers, among: Flags) -> Floats:
        """For each row, the last time `among` the rows of its vessel or group."""
        return -_lowest(within, np.where(among, -self.time, np.nan))


def find_records(source: Source, dose: str, groups: Collection[str]) -> VesselRecords | None:
    """`groups` are the columns, in lower case, that tell tests apart."""
    headed = EXPOSURE_TIME.best([each for each in source.columns if each != dose])
    if source.cells.stacking and "time" in source.columns:
        headed = ["time"]
    if len(headed) != 1:
        return None
    [column] = headed
    values, codes = encode(source.collect([column])[column])
    time = elapsed(values.labels)[codes]
    if not len(time) or np.isnan(time).any() or np.ptp(time) == 0:
        return None
    others = [each for each in source.columns if each != column]
    keys = (_codes(source, each) for each in others if fold(each) in groups)
    group = distinct_rows(np.zeros_like(codes), *keys)[1]
    first = time == _lowest(group, time)

    def followed(vessel: Integers) -> float:
        return float((np.bincount(vessel, first) > 0).mean())

    # A column names vessels if it splits them without cutting them off from their first records.
    vessel = distinct_rows(group, _codes(source, dose))[1]
    if source.cells.stacking:
        vessel = np.arange(len(time)) // source.cells.copies
    names = [each for each in others if names_replicates(each, source.sample(each))]
    labels = [
        each for each in others[:_MOST_OTHER_COLUMNS] if not holds_numbers(source.sample(each))
    ]
    for each in (*labels, *names):
        if len(distinct_rows(vessel, codes)[0]) == len(time):
            break
        finer = distinct_rows(vessel, _codes(source, each))[1]
        if followed(finer) >= (_FOLLOWED if each in names else 1):
            vessel = finer
    # Rows that nothing tells apart are taken to keep their order from one time to the next.
    cell = pl.Series("cell", distinct_rows(vessel, codes)[1]).to_frame()
    place = cell.select(pl.int_range(pl.len()).over("cell")).to_series().to_numpy()
    vessel = distinct_rows(vessel, place)[1]
    return VesselRecords(column, time, vessel, group) if followed(vessel) >= _FOLLOWED else None


def with_columns(
    source: Source, columns: Mapping[str, pl.Series], set_aside: Mapping[str, Flags]
) -> Source:
    """The table with these columns added or replaced, and more rows set aside."""
    cells = replace(
        source.cells,
        columns=list(dict.fromkeys([*source.columns, *columns])),
        read=lambda wanted: (
            source.collect([each for each in wanted if each not in columns])
            | {each: columns[each] for each in wanted if each in columns}
        ),
        start=None,
    )
    return replace(source, cells=cells, set_aside={**source.set_aside, **set_aside})


def gathered(source: Source, origin: Integers) -> Source:
    """The table made of these rows, some of which may come twice."""
    cells = replace(
        source.cells,
        read=lambda wanted: {
            name: own.gather(origin) for name, own in source.collect(wanted).items()
        },
        row_numbers=lambda positions: source.cells.row_numbers(origin[positions]),
        start=None,
    )
    aside = {reason: rows[origin] for reason, rows in source.set_aside.items()}
    return replace(source, cells=cells, set_aside=aside)


def holds_numbers(sample: Collection[str]) -> bool:
    return bool(sample) and all(parse_number(text.rstrip("% ")) is not None for text in sample)


def _codes(source: Source, column: str) -> Integers:
    return encode(source.collect([column])[column])[1]


def _lowest(within: Integers, values: Floats) -> Floats:
    lowest = np.full(within.max() + 1, np.nan)
    np.fmin.at(lowest, within, values)
    return lowest[within]
