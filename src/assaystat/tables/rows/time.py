"""A column of years or dates, as the period that each row falls in."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.options import Period, named
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import NO_VALUE, fold
from assaystat.tables.values.column import Column, encode
from assaystat.tables.values.dates import CLOCK, Moment, order_in_doubt, parse_moment, settle_order

_MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
_FIRST_VALUES = 100
_ISO_DATE = re.compile(r"(?:19|20)\d\d-[01]\d-[0-3]\d(?:$|[t ]\d\d?:)")
_NOT_TIME = Moment(0, 0, 0)


@dataclass(frozen=True)
class _ParsedDates:
    """A column's distinct values. `month` and `day` have rows for month-first and day-first."""

    missing: Flags
    year: Floats
    month: Floats
    day: Floats
    months: Floats
    serial: Flags


@dataclass(frozen=True)
class Fault:
    """`problem` continues a sentence that begins with the value."""

    rows: Flags
    problem: str
    option: str | None = None
    ambiguous: bool = False


@dataclass(frozen=True)
class Times:
    """`starts` and `orders` are those of the column's distinct values, which `codes` index."""

    starts: Floats
    orders: Floats
    codes: Integers
    faults: list[Fault]

    @cached_property
    def start(self) -> Floats:
        """That of each row's period, in years."""
        return self.starts[self.codes]

    @property
    def order(self) -> Floats:
        """Sorts the rows by their day."""
        return self.orders[self.codes]

    @cached_property
    def periods(self) -> tuple[Floats, Integers]:
        """The starts that occur, in order with NaN last, and each row's place among them."""
        present = np.bincount(self.codes, minlength=len(self.starts)) > 0
        starts = np.unique(self.starts[present])
        return starts, np.searchsorted(starts, self.starts)[self.codes]

    @property
    def faulty(self) -> Flags:
        return np.any([np.zeros(len(self.codes), bool), *(f.rows for f in self.faults)], axis=0)

    @property
    def day(self) -> Floats:
        """Days since 1970, NaN where the day is not known."""
        months, day = np.divmod(np.nan_to_num(self.order).astype(np.int64), 32)
        first = (months - 1 - 12 * 1970).astype("datetime64[M]").astype("datetime64[D]")
        return np.where((day > 0) & ~self.faulty, first.astype(np.int64) + day - 1, np.nan)


def read_time(
    rows: Rows, column: str, period: Period = "year", day_first: bool | None = None
) -> Floats | None:
    """The start of each row's period in years, NaN where missing.

    None means that the column is not calendar time at all.
    """
    times = look_at_times(rows, column, period, day_first)
    for fault in times.faults if times else ():
        rows.refuse(fault.rows, column, fault.problem, fault.option)
    return times.start if times else None


def holds_dates(column: Column) -> bool:
    """Whether most values begin like `2016-02-03`, which needs no header to be a date."""
    return column.derived(_holds_dates)


def _holds_dates(column: Column) -> bool:
    values = column.values if len(column.values) <= _FIRST_VALUES else column.values[:_FIRST_VALUES]
    first = [text for text in map(fold, values.to_list()) if text not in NO_VALUE]
    return 2 * sum(bool(_ISO_DATE.match(label)) for label in first) > len(first)


def look_at_times(rows: Rows, column: str, period: Period, day_first: bool | None) -> Times | None:
    """As `read_time`, with what is wrong listed and not refused."""
    parsed, codes = rows.columns[column].derived(_parse_dates), rows.codes[column]
    missing, months = parsed.missing, parsed.months
    dated, isolates = months > 0, np.bincount(codes, rows.count, len(months))
    if isolates[dated].sum() < isolates[~dated & ~missing].sum():
        return None

    length = _MONTHS_IN[period]
    exists = parsed.month > 0
    starts = np.where(exists, (parsed.month - 1) // length * length / 12, np.nan)
    # The order is settled by the whole column, so that every group reads it the same way.
    first, in_doubt = settle_order(starts, day_first)
    order, leading = int(first), "day" if first else "month"
    wrong, other_way, present = dated & ~exists[order], exists[1 - order], isolates > 0
    too_long = f"does not say which {period} it is. Give a longer {named('period')}"
    misordered = f"is not a date when the {leading} comes first, as it does here"
    serial = parsed.serial & (months[present] == 12).any()
    faults = [
        Fault(~dated & ~missing, "is not a year or a date"),
        Fault(serial, "is not a year, as others in the column are"),
        Fault(months > length, too_long, "period"),
        Fault(wrong & ~other_way, "is not a date that exists"),
        Fault(wrong & other_way, misordered, "day_first"),
        Fault(in_doubt, order_in_doubt(), "day_first", ambiguous=True),
    ]
    faults = [replace(each, rows=each.rows[codes]) for each in faults if each.rows[present].any()]
    year = np.where(missing, np.nan, parsed.year)
    days = 32 * (12 * year + parsed.month[order]) + parsed.day[order]
    return Times(year + starts[order], days, codes, faults)


def _parse_dates(column: Column) -> _ParsedDates:
    days, codes = column, np.arange(len(column.values))
    if column.values.dtype == pl.String and column.values.str.contains(":", literal=True).any():
        # A million moments fall on a few thousand days.
        days, codes = encode(column.values.str.replace(CLOCK, ""))
    texts = [label.lower() for label in days.labels]
    moments = [
        [parse_moment(text, day_first=day_first) or _NOT_TIME for text in texts]
        for day_first in (False, True)
    ]
    year, month, months, serial, day = np.array(moments, float)[:, codes].transpose(2, 0, 1)
    missing = np.array([text in NO_VALUE for text in texts])[codes]
    return _ParsedDates(missing, year[0], month, day, months[0], serial[0] > 0)
