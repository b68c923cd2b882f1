"""A table from rows held in memory: a sheet, or a small text file."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import cache
from itertools import zip_longest
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from assaystat.core.wording import listing
from assaystat.tables.files.block_headings import block_headings, label_column
from assaystat.tables.files.cells import FIRST_ROWS, Cells, too_many_cells
from assaystat.tables.files.header import SAMPLE_ROWS, count_footnotes, find_header
from assaystat.tables.files.turned import turned_rows
from assaystat.tables.spelling import tidy, tidy_all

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
    end = len(grid) - count_footnotes(tidied(grid[-SAMPLE_ROWS:]))
    headings = block_headings(grid, header, end)
    kept = []
    for position in range(header.size, end):
        if position in headings:
            continue
        row = grid[position]
        start = row[0] if row else ""
        # Most rows start with a plain label or number, and need no closer look.
        if type(start) is not str or not start[:1].isalnum() or start[0] == first_name[0]:
            if row.count("") == len(row):  # a stray cell can leave a million such rows above it
                continue
            first = next(filter(None, map(tidy, row)), "")
            # Joined exports repeat their header.
            if not first or (first == first_name and tidy_all(row) == header.row):
                continue
        if len(row) > width and any(map(tidy, row[width:])):
            raise too_many_cells(name, position + 1)
        row.extend([""] * (width - len(row)))
        kept.append(position)

    names, remarks = header.names, []
    if headings:
        added, labels = label_column(headings.values(), names, "heading")
        names = [*names, added]
        for position, block in zip(kept, np.searchsorted(list(headings), kept), strict=True):
            grid[position][width:] = [labels[block - 1]]
        remarks.append(f'The heading above each block became column "{added}": {listing(labels)}.')
    place_of = {name: place for place, name in enumerate(names)}

    def cells_of(rows: list[int]) -> Cells:
        @cache
        def series(column: str) -> pl.Series:
            return _as_text([*map(itemgetter(place_of[column]), map(grid.__getitem__, rows))])

        return Cells(
            names,
            lambda columns: {column: series(column) for column in columns},
            (np.array(rows, dtype=np.intp) + 1).__getitem__,
            turned=bool(places),
            remarks=remarks,
        )

    if len(kept) <= FIRST_ROWS:
        return cells_of(kept)
    return replace(
        cells_of(kept), start=lambda n: cells_of(kept[:n]), end=lambda n: cells_of(kept[-n:])
    )


def _as_text(cells: list[Any]) -> pl.Series:
    # A workbook's timestamp at midnight arrives as a bare date.
    if datetime in map(type, cells):
        cells = [f"{cell} 00:00:00" if type(cell) is date else cell for cell in cells]
    return pl.Series(list(map(str, cells)), dtype=pl.String)


def tidied(grid: CellGrid) -> list[list[str]]:
    return list(map(tidy_all, grid))
