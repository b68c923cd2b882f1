"""A table from rows held in memory: a sheet, or a small text file."""

from collections.abc import Sequence
from datetime import date, datetime
from itertools import zip_longest
from typing import Any

import numpy as np
import polars as pl

from assaystat.tables.files.cells import Cells, SeriesByName, too_many_cells
from assaystat.tables.files.header import SAMPLE_ROWS, count_footnotes, find_header, is_total
from assaystat.tables.files.turned import turned_rows
from assaystat.tables.spelling import tidy

type CellGrid = list[list[Any]]
type Merge = tuple[tuple[int, int], tuple[int, int]]


def read_grid(name: str, grid: CellGrid, merges: Sequence[Merge] = ()) -> Cells:
    """`merges` are the corners of merged cells. A year merged down its rows belongs to each."""
    sample = tidied(grid[:SAMPLE_ROWS])
    if places := turned_rows(sample):
        name = f"{name} (turned, so that its columns count as rows)"
        grid = list(map(list, zip_longest(*(grid[at] for at in places), fillvalue="")))
        sample, merges = tidied(grid[:SAMPLE_ROWS]), ()
    header = find_header(name, sample)
    for (top, left), (bottom, _) in merges:
        if top >= header.size:
            for row in grid[top + 1 : bottom + 1]:
                row[left : left + 1] = grid[top][left : left + 1]
    width = len(header.names)
    first_name = next(filter(None, header.row))
    kept = []
    for position in range(header.size, len(grid) - count_footnotes(tidied(grid[-SAMPLE_ROWS:]))):
        row = grid[position]
        if row.count("") == len(row):  # a stray cell can leave a million such rows above it
            continue
        first = next(filter(None, map(tidy, row)), "")
        # Joined exports repeat their header.
        if not first or is_total(first) or (first == first_name and tidied([row]) == [header.row]):
            continue
        if any(map(tidy, row[width:])):
            raise too_many_cells(name, position + 1)
        row.extend([""] * (width - len(row)))
        kept.append(position)

    def read(columns: Sequence[str]) -> SeriesByName:
        places = {column: header.names.index(column) for column in columns}
        return {
            column: _as_text([grid[at][place] for at in kept]) for column, place in places.items()
        }

    return Cells(
        header.names, read, (np.array(kept, dtype=np.intp) + 1).__getitem__, turned=bool(places)
    )


def _as_text(cells: list[Any]) -> pl.Series:
    # A workbook's timestamp at midnight arrives as a bare date.
    if datetime in map(type, cells):
        cells = [f"{cell} 00:00:00" if type(cell) is date else cell for cell in cells]
    return pl.Series(list(map(str, cells)), dtype=pl.String)


def tidied(grid: CellGrid) -> list[list[str]]:
    return [[tidy(cell) for cell in row] for row in grid]
