"""Finds the table in a grid of text, between titles above and footnotes below."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from assaystat.core.errors import InputError
from assaystat.tables import limits
from assaystat.tables.files.triplets import triplet_names
from assaystat.tables.spelling import NO_RESULT, NO_VALUE, parse_number

type Row = Sequence[str]

SAMPLE_ROWS = 100
# A "Total" that comes this often may be a level, as beside "Dissolved", so its figures decide.
TIMES_FOR_A_LEVEL = 3

VALUE = re.compile(r"[-+<>= ]*[.,]?\d[^a-z]*(?:[a-z]{1,3}[^a-z]*){0,2}", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].*[)\]]|[mµu]c?g ?/ ?m?l|mm|%|-+", re.IGNORECASE)
_TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|sum)(?: ?[:(].*)?", re.IGNORECASE)
_FOOTNOTE = re.compile(r"[*#†‡`]+(?:\D|$)|(?:notes?|sources?|exported|generated) ?:", re.IGNORECASE)


@dataclass(frozen=True)
class HeaderRow:
    """`size` is the number of rows above the data, and `row` the header as it was written."""

    names: list[str]
    size: int
    row: Row


def find_header(name: str, sample: Sequence[Row]) -> HeaderRow:
    """The header among the first rows of a table, whose cells have been tidied."""
    filled = [row for row in sample[: len(sample) - count_footnotes(sample)] if any(row)]
    if not filled:
        raise InputError(f"{name} is empty.")
    if names := triplet_names(filled):
        return HeaderRow(names, 0, names)
    typical = filled[len(filled) // 2 :]
    reach = 0.8 * median_high(map(_reach, typical))
    cells = max(median_high(map(_filled, typical)) / 3, min(reach, 2))
    broad = [at for at, row in enumerate(sample) if _reach(row) >= reach and _filled(row) >= cells]
    # pandas leaves the header over its counts blank.
    first, widest = sample.index(filled[0]), max(map(_reach, typical))
    if first not in broad and _filled(filled[0]) == widest - 1 == len(filled[0]) - 1:
        below_it = filled[1:2] and any(map(VALUE.fullmatch, filled[1]))
        broad = [first, *broad] if below_it else broad
    # Export details can be as broad as the table, so the header is the last row of names.
    with_values = [at for at in broad if any(map(VALUE.fullmatch, sample[at]))]
    end = with_values[2] if len(with_values) > 2 else max(with_values, default=0)
    after_data = {at + 1 for at in with_values if not sample[at][0].endswith(":")}
    at = max(
        (
            at
            for at in broad
            if at < end and at not in after_data and _holds_names(sample[at], sample)
        ),
        default=broad[0] if broad else sample.index(filled[0]),
    )
    row = sample[at]
    limits.check_size(name, _reach(row), limits.COLUMNS, "columns")
    if _repeated_words(row, sample[at + 1 :]) >= 3 or _holds_results(row, sample[at + 1 :]):
        raise InputError(
            f"{name} has no header, since row {at + 1} holds results like those below it. "
            "Add a first row that names each column."
        )
    above = sample[at - 1] if at and _filled(sample[at - 1]) > 1 else []
    below = sample[at + 1] if at + 1 < len(sample) and _holds_units(sample[at + 1]) else []
    return HeaderRow(_names(above, row, below), at + 1 + bool(below), row)


def count_footnotes(rows: Sequence[Row]) -> int:
    """How many of the last rows are blank, totals or remarks."""
    narrow = all(_filled(row) <= 1 for row in rows)
    for count, row in enumerate(reversed(rows)):
        first = next(filter(None, row), "")
        remark = not narrow and _filled(row) == 1 and " " in row[0] and not VALUE.fullmatch(first)
        marked = _FOOTNOTE.match(first) and not any(map(VALUE.fullmatch, row))
        total = is_total(first) and sum(first in each for each in rows) < TIMES_FOR_A_LEVEL
        if (first and not (remark or marked or total)) or count == len(rows) - 1:
            return count
    return 0


def is_total(first_cell: str) -> bool:
    return bool(_TOTAL.fullmatch(first_cell))


def unique_names(names: Sequence[str]) -> list[str]:
    """Names in which a second `MIC` has become `MIC (2)`."""
    unique: dict[str, str] = {}
    for position, name in enumerate(names, 1):
        candidate, copy = name or f"column {position}", 1
        while candidate.lower() in unique:
            copy += 1
            candidate = f"{name} ({copy})"
        unique[candidate.lower()] = candidate
    return list(unique.values())


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _reach(row: Row) -> int:
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)


def _holds_names(row: Row, sample: Sequence[Row]) -> bool:
    if _holds_units(row) or any(map(VALUE.fullmatch, row)):
        return False
    # A label beside cells that say there was no result is a row of data.
    cells = [cell.lower() for cell in row if cell]
    names = [cell for cell in cells if cell not in NO_VALUE and not NO_RESULT.fullmatch(cell)]
    return len(names) >= min(len(row), 2) and not _repeated_words(row, sample)


def _holds_results(row: Row, below: Sequence[Row]) -> bool:
    """Whether each cell is like those under it. Doses, dilutions or years across run in order."""
    values = [cell for cell in row if VALUE.fullmatch(cell)]
    numbers = [parse_number(cell.lstrip("<>= ")) for cell in values]
    steps = {a < b for a, b in pairwise(filter(None, numbers))}
    if not values or (len(set(values)) == len(values) >= 3 and len(steps) <= 1):
        return False
    recurring = 0
    for place, cell in enumerate(row):
        under = [other[place] for other in below if any(other[place : place + 1])]
        of_values = 2 * sum(bool(VALUE.fullmatch(each)) for each in under) > len(under)
        if cell and under and of_values != (cell in values):
            return False
        recurring += cell in values and cell in under
    return len(values) == _reach(row) == 1 or 2 * recurring > len(values) - (
        len(values) == len(row)
    )


def _holds_units(row: Row) -> bool:
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in row)
    return 2 * units >= _filled(row) > 0 and not any(map(VALUE.fullmatch, row))


def _repeated_words(row: Row, others: Sequence[Row]) -> int:
    """How many cells recur in their own column, as labels do and names do not."""
    return sum(
        any(
            cell in other[place : place + 1] and other != row and any(map(VALUE.fullmatch, other))
            for other in others
        )
        for place, cell in enumerate(row)
        if cell and not VALUE.fullmatch(cell)
    )


def _names(above: Row, row: Row, units: Row) -> list[str]:
    """One name a column. The row above names what the header leaves blank or repeats."""
    repeats = Counter(row)
    names: list[str] = []
    group = ""
    for place, name in enumerate(row):
        over = "".join(above[place : place + 1])
        group = over or group
        if not name and above:  # a merged cell holds its text in its first column only
            name = over or "".join(names[-1:])
        elif name and repeats[name] > 1:
            name = f"{group} {name}".strip()
        unit = "".join(units[place : place + 1]).strip("()[]-")
        names.append(f"{name} ({unit})" if unit else name)
    return unique_names(names)
