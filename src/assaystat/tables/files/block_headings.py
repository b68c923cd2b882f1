"""A year or a name that stands alone above each block of rows, and says what the block holds."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from assaystat.tables.files.header import HeaderRow, unique_names
from assaystat.tables.spelling import tidy, tidy_all, words

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def block_headings(grid: Sequence[list[Any]], header: HeaderRow, end: int) -> dict[int, str]:
    """The text of each heading before row `end`, by its row, if every block has one.

    Above a repeat of the header any text is a heading. Elsewhere only a year is.
    """
    if not first_headings(grid[: min(header.size + 1, end)], header):
        return {}
    top, above = _top_rows(grid, header)
    sizes = [len(row) - row.count("") for row in grid[:end]]
    if 1 not in sizes[header.size :]:
        return {}
    filled = [at for at, size in enumerate(sizes) if size]
    first = next(filter(None, header.row))
    place = header.row.index(first)
    starts = {at: tidy("".join(map(str, grid[at][place : place + 1]))) for at in filled}
    headers = [at for at in filled if at >= top and starts[at] == first]
    if any(tidy_all(grid[at]) != header.row for at in headers):  # the columns differ by block
        return {}
    before = dict(zip(filled[1:], filled, strict=False))
    if len(headers) > 1:
        found = {before[at]: _alone(grid[before[at]]) for at in headers if at in before}
        return found if len(set(found.values()) - {""}) == len(headers) else {}
    # Among other years in its column, a year alone is a row with no results.
    years = [at for at in filled if at == above or at > top if is_year(starts[at])]
    found = {at: _alone(grid[at]) for at in years}
    whole = len(found) > 1 and all(found.values()) and years[0] in (above, header.size)
    keyed = any(not starts[at] for at in filled if at > header.size)  # it will be filled down
    return found if whole and not keyed else {}


def first_headings(grid: Sequence[list[Any]], header: HeaderRow) -> list[str]:
    """What stands alone next to the header, above or below it, and could head the first block."""
    if not 0 < header.size <= len(grid) or len(header.names) < 2:
        return []
    rows = (at for at in (_top_rows(grid, header)[1], header.size) if at is not None)
    return [text for at in rows if at < len(grid) and (text := _alone(grid[at]))]


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text))


def _top_rows(grid: Sequence[list[Any]], header: HeaderRow) -> tuple[int, int | None]:
    """The row of the header's names, and the last filled one above it."""
    top = header.size - 1 - (tidy_all(grid[header.size - 1]) != header.row)  # over a row of units
    return top, next((at for at in range(top)[::-1] if any(tidy_all(grid[at]))), None)


def label_column(
    labels: Collection[str], headers: Sequence[str], otherwise: str
) -> tuple[str, list[str]]:
    """The header and cells of a column for these labels. `Data 2017` and its like give years."""
    cells = list(labels)
    if _are_years(cells):
        cells = ["".join(_YEAR.findall(label)) for label in cells]
        if not re.search(r"\b(?:year|date)\b", " ".join(map(words, headers))):
            otherwise = "year"
    return unique_names([*headers, otherwise])[-1], cells


def _are_years(labels: Sequence[str]) -> bool:
    """Whether they differ only in a year, and perhaps in a closing remark such as `(Jan-Sep)`."""
    parts = [_YEAR.split(label) for label in labels]
    if any(len(each) != 2 for each in parts):
        return False
    years = {*_YEAR.findall(label) for label in labels}
    rests = {(start, re.sub(r" ?\(.*\)$", "", rest)) for start, rest in parts}
    return len(years) == len(parts) and len(rests) == 1


def _alone(row: Sequence[Any]) -> str:
    """The row's one cell, if it has no other."""
    cells = list(filter(None, tidy_all(row)))
    return cells[0] if len(cells) == 1 else ""
