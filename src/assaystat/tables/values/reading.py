"""What MICs and zones have in common: a sign and a number in a cell, and an interval out of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import nan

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
class CellReading:
    """The interval that a cell stands for, or the reason why it is `left_out`.

    A `remark` tells the user how an unusual spelling was understood.
    """

    low: float = nan
    high: float = nan
    left_out: str = ""
    remark: str = ""
    error: UnreadableError | None = None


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


def no_result(text: str, measure: str) -> CellReading | None:
    """The reading of a cell that says, in one of the usual ways, that there is no result."""
    if text in NO_VALUE:
        return CellReading(left_out=f"with no {measure}")
    if NO_RESULT.fullmatch(text):
        return CellReading(left_out=f'with "{text.upper()}" in place of the {measure}')
    return None


def attempt(parse: Callable[..., CellReading], *cells: str) -> CellReading:
    """The reading of a cell, which holds the `error` if there is one."""
    try:
        return parse(*cells)
    except UnreadableError as error:
        return CellReading(left_out="unreadable", error=error.with_traceback(None))
