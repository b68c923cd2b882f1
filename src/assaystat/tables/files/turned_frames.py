"""A data frame whose names run down its first column, or down its index."""

import re
from collections import Counter
from collections.abc import Sequence

from assaystat.tables.files.cells import Cells
from assaystat.tables.files.grid import read_grid, tidied
from assaystat.tables.files.turned import could_be_names, turned_rows

# What pandas and polars call the columns of a frame that they have transposed.
_NO_NAME = re.compile(r"column[ _]?\d*|index")
_BLANK = re.compile(r"Unnamed: \d+|_duplicated_\d+|column \d+")
_POLARS_COPY = re.compile(r"_duplicated_\d+$")


def upright(name: str, cells: Cells, index: Sequence[str] = ()) -> Cells:
    """The frame turned as a sheet with its cells would be, and otherwise as it is."""
    texts, by_index = list(cells.first_texts.values()), could_be_names(index)
    if len(texts) < 4 or not (by_index or could_be_names(texts[0].cells())):
        return cells
    columns = [*[index] * by_index, *(text.cells() for text in texts)]
    grid = [list(row) for row in zip(*columns, strict=True)]
    corner, *headers = names = [*["column"] * by_index, *cells.columns]
    numbered = _NO_NAME.fullmatch(corner) and all(map(str.isdecimal, headers))
    if not (numbered or all(map(_NO_NAME.fullmatch, headers))):
        grid.insert(0, _as_typed(["", *headers] if by_index else names))
    return read_grid(name, grid) if turned_rows(tidied(grid)) else cells


def _as_typed(headers: Sequence[str]) -> list[str]:
    """A second `2020` is `2020_duplicated_0` to polars, and `2020.1` to pandas."""
    headers = ["" if _BLANK.fullmatch(each) else _POLARS_COPY.sub("", each) for each in headers]
    written, copies = set(headers), Counter[str]()
    typed = []
    for header in headers:
        base, _, number = header.rpartition(".")
        # pandas passes over a name that is taken, such as a dose of 0.1 beside copies of 0.
        while f"{base}.{copies[base]}.1" in written:
            copies[base] += 1
        typed.append(base if copies[base] and number == str(copies[base]) else header)
        copies[typed[-1]] += 1
    # Doses of 0, 0.1 and 0.2 look like copies too, but then no other dose has any.
    return typed if sum(times > 1 for times in Counter(typed).values()) > 1 else headers
