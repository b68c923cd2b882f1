"""From a sheet as it was laid out for the eye to a plain table, going by its structure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from assaystat.core.options import named
from assaystat.core.wording import listed, listing
from assaystat.tables.files.blocks import filled_down, find_keys
from assaystat.tables.files.cells import Cells, SeriesByName, row_label
from assaystat.tables.files.summary_rows import summary_rows

_HEAD_ROWS = 300
_KINDS_OF_SUMMARY = 3  # such as totals known by their label, means of blocks and a pooled level
_MOST_LISTED = 10


class PlainTable(NamedTuple):
    """`doubtful` are the columns that may or may not be written once a block."""

    cells: Cells
    remarks: list[str]
    doubtful: list[str]


def plain_table(cells: Cells, fill_down: Sequence[str], as_written: bool) -> PlainTable:
    """Without summary rows and with its keys filled down, of which the user named `fill_down`."""
    remarks, keys = list(cells.remarks), list(fill_down)
    doubtful: list[str] = []
    if cells.turned:
        remarks.append("The names run down the first column, so each column was read as a row.")
    if cells.columns and not as_written:
        cells, summaries = _without_summaries(cells)
        if summaries:
            found = [
                f"{row_label(row, cells.sheets)} ({summaries[row]})"
                for row in sorted(summaries)[:_MOST_LISTED]
            ]
            found += [f"{more:,} more"] if (more := len(summaries) - len(found)) else []
            remarks.append(
                f"Left out as summaries of other rows: row {listed(found)}. "
                f"To keep them, give {named('as_written', True)}."
            )
        certain, doubtful = find_keys(cells, _HEAD_ROWS)
        keys += [key for key in certain if key not in keys]
    if keys:
        remarks.append(f"Written once a block, and filled down: {listing(keys)}.")
        if not fill_down:
            remarks[-1] += f" If the blanks are missing values, give {named('as_written', True)}."
        cells = filled_down(cells, keys)
    return PlainTable(cells, remarks, [column for column in doubtful if column not in keys])


def _without_summaries(cells: Cells) -> tuple[Cells, dict[int, str]]:
    """The rest of the table, and the statistic in each row that was left out, by its number."""
    summaries: dict[int, str] = {}
    for _ in range(_KINDS_OF_SUMMARY):
        if not (found := summary_rows(cells)):
            break
        rows = cells.row_numbers(np.array(list(found))).tolist()
        summaries |= zip(rows, found.values(), strict=True)
        cells = _without(cells, list(found))
    return cells, summaries


def _without(cells: Cells, positions: list[int]) -> Cells:
    def read(columns: Sequence[str]) -> SeriesByName | pl.LazyFrame:
        series, kept = cells.read(columns), ~pl.row_index().is_in(positions)
        if isinstance(series, pl.LazyFrame):
            return series.filter(kept)
        return pl.DataFrame(series).filter(kept).to_dict()

    kept_before = np.array(positions) - np.arange(len(positions))
    return replace(
        cells,
        read=read,
        start=None,
        end=None,
        ending=(),
        row_numbers=lambda at: cells.row_numbers(at + kept_before.searchsorted(at, "right")),
    )
