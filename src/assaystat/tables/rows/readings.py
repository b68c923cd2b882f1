"""A column of results, read once for each distinct cell."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Integers
from assaystat.core.counts import Counts
from assaystat.core.result import Note
from assaystat.core.scale import Scale
from assaystat.core.wording import listing
from assaystat.tables.rows.rows import Rows, with_remedies
from assaystat.tables.values.reading import CellReading, attempt


@dataclass(frozen=True, kw_only=True)
class Measurements(Counts):
    """Each row's interval, infinite where censored and NaN where a reason in `left_out` applies."""

    left_out: dict[str, Flags]
    notes: list[Note]
    guessed: bool = False  # some are censored only because they form a pile


@dataclass(frozen=True)
class ColumnReadings:
    """The readings of a column's distinct cells. `codes` says which one each row has."""

    rows: Rows
    column: str
    each: list[CellReading]
    codes: Integers

    def marked(self, reason: str) -> Flags:
        """The rows that are left out for a reason, or carry it as a remark."""
        return self.where(lambda one: reason in (one.left_out, one.remark))

    def where(self, holds: Callable[[CellReading], bool]) -> Flags:
        return np.array([holds(one) for one in self.each], bool)[self.codes]

    def measurements(self, scale: Scale) -> Measurements:
        bounds = np.array([(one.low, one.high) for one in self.each], float).reshape(-1, 2)
        reasons = dict.fromkeys(one.left_out for one in self.each if one.left_out)
        remarks = dict.fromkeys(one.remark for one in self.each if one.remark)
        return Measurements(
            bounds[self.codes, 0],
            bounds[self.codes, 1],
            1.0 * self.rows.count,
            scale,
            left_out={reason: self.marked(reason) for reason in reasons},
            notes=[
                Note("info", f"{remark}: {self.describe(self.marked(remark))}.")
                for remark in remarks
            ],
        )

    def describe(self, chosen: Flags) -> str:
        """How many of the results are chosen, how they are written and where to find one."""
        rows = self.rows
        first = rows.place(rows.first(chosen))
        return (
            f'{rows.count[chosen].sum():,} of the results in column "{self.column}" '
            f"({listing(rows.labels(self.column, chosen), 6)}; the first in {first})"
        )


def read_cells(
    rows: Rows,
    column: str,
    others: list[str | None],
    parse: Callable[..., CellReading],
    option: str | None = None,
) -> ColumnReadings:
    """As `attempt_cells`, refusing the first cell that cannot be read. `option` chose `column`."""
    readings = attempt_cells(rows, column, others, parse)
    if (wrong := readings.where(lambda one: bool(one.error))).any():
        index = rows.first(wrong)
        error = readings.each[readings.codes[index]].error
        assert error is not None
        if option and error.option in (None, option):
            raise rows.error(index, column, with_remedies(str(error), option), option)
        raise rows.error(index, column, str(error), error.option)
    return readings


def attempt_cells(
    rows: Rows, column: str, others: list[str | None], parse: Callable[..., CellReading]
) -> ColumnReadings:
    """Calls `parse` once for each distinct cell, with those of the `others` columns beside it."""
    cells, codes = rows.combinations([column, *others])
    readings = [attempt(parse, *map(str.lower, texts)) for texts in cells]
    return ColumnReadings(rows, column, readings, codes)
