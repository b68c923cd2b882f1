"""What MICs and zones have in common: a sign and a number in a cell, and an interval out of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import nan

import numpy as np

from assaystat.core.arrays import Flags, Integers, distinct_rows
from assaystat.core.counts import Counts
from assaystat.core.result import Note
from assaystat.core.scale import Scale
from assaystat.core.wording import listing
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import NO_RESULT, NO_VALUE

SIGNS = {"": "", "=": "", "==": "", "<": "<", ">": ">"} | {
    **dict.fromkeys(["<=", "=<"], "<="),
    **dict.fromkeys([">=", "=>"], ">="),
}
_SIGNED = re.compile(r"([<>= ]*)(.*)")


class UnreadableError(Exception):
    """A cell cannot be read. The message continues a sentence that begins with its value."""

    def __init__(self, problem: str, option: str | None = None) -> None:
        super().__init__(problem)
        self.option = option


@dataclass(frozen=True)
class Reading:
    """The interval that a cell stands for, or the reason why it is `left_out`.

    A `remark` tells the user how an unusual spelling was understood.
    """

    low: float = nan
    high: float = nan
    left_out: str = ""
    remark: str = ""
    error: UnreadableError | None = None


@dataclass(frozen=True, kw_only=True)
class Measurements(Counts):
    """Each row's interval, infinite where censored and NaN where a reason in `left_out` applies."""

    left_out: dict[str, Flags]
    notes: list[Note]
    guessed: bool = False  # some are censored only because they form a pile


def split_sign(cell: str, sign_cell: str = "") -> tuple[str, str]:
    """The sign in its standard form, from the cell or from a column of signs, and the rest."""
    written, rest = _SIGNED.findall(cell)[0]
    own = SIGNS.get(written.replace(" ", ""))
    separate = "" if sign_cell in NO_VALUE else SIGNS.get(sign_cell.replace(" ", ""))
    if rest in NO_VALUE:
        return "", rest
    if own is None:
        raise UnreadableError("has a sign that is none of <=, <, =, > and >=")
    if separate is None:
        raise UnreadableError(f'has "{sign_cell}" for its sign, not <=, <, =, > or >=', "sign")
    if own and separate and own[0] != separate[0]:
        raise UnreadableError(
            f'is opposed by the sign "{sign_cell}" in the column of signs', "sign"
        )
    return own or separate, rest


def no_result(text: str, measure: str) -> Reading | None:
    """The reading of a cell that says, in one of the usual ways, that there is no result."""
    if text in NO_VALUE:
        return Reading(left_out=f"with no {measure}")
    if NO_RESULT.fullmatch(text):
        return Reading(left_out=f'with "{text.upper()}" in place of the {measure}')
    return None


def attempt(parse: Callable[..., Reading], *cells: str) -> Reading:
    """The reading of a cell, which holds the `error` if there is one."""
    try:
        return parse(*cells)
    except UnreadableError as error:
        return Reading(left_out="unreadable", error=error.with_traceback(None))


@dataclass(frozen=True)
class Readings:
    """The readings of a column's distinct cells. `codes` says which one each row has."""

    rows: Rows
    column: str
    each: list[Reading]
    codes: Integers

    def marked(self, reason: str) -> Flags:
        """The rows that are left out for a reason, or carry it as a remark."""
        return self.where(lambda one: reason in (one.left_out, one.remark))

    def where(self, holds: Callable[[Reading], bool]) -> Flags:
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
        first = rows.row_number[rows.first(chosen)]
        return (
            f'{rows.count[chosen].sum():,} of the results in column "{self.column}" '
            f"({listing(rows.take(chosen).text(self.column)[0], 6)}; the first in row {first})"
        )


def read_cells(
    rows: Rows, column: str, others: list[str | None], parse: Callable[..., Reading]
) -> Readings:
    """As `attempt_cells`, refusing the first cell that cannot be read."""
    readings = attempt_cells(rows, column, others, parse)
    if (wrong := readings.where(lambda one: bool(one.error))).any():
        index = rows.first(wrong)
        error = readings.each[readings.codes[index]].error
        assert error is not None
        raise rows.error(index, column, str(error), error.option)
    return readings


def attempt_cells(
    rows: Rows, column: str, others: list[str | None], parse: Callable[..., Reading]
) -> Readings:
    """Calls `parse` once for each distinct cell, with those of the `others` columns beside it."""
    present = [name for name in (column, *others) if name]
    members, codes = distinct_rows(*(rows.codes[name] for name in present))
    cells = [
        [rows.columns[name].labels[code].lower() for code in rows.codes[name][members].tolist()]
        if name
        else [""] * len(members)
        for name in (column, *others)
    ]
    readings = [attempt(parse, *texts) for texts in zip(*cells, strict=True)]
    return Readings(rows, column, readings, codes)
