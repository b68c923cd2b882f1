"""From a sheet as it was laid out for the eye to a plain table, going by its structure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from assaystat.core.options import named
from assaystat.core.wording import listed, listing
from assaystat.tables.files.arithmetic import Figures
from assaystat.tables.files.blocks import filled_down, find_keys
from assaystat.tables.files.cells import Cells, SeriesByName
from assaystat.tables.files.summaries import (
    MOST_IN_A_RUN,
    MOST_KEYS,
    starts_with_summarised_blocks,
    summary_rows,
    words_among_numbers,
)

HEAD_ROWS = 300
_FEW_CELLS = 10_000


class PlainTable(NamedTuple):
    """`doubtful` are the columns that may or may not be written once a block."""

    cells: Cells
    remarks: list[str]
    doubtful: list[str]


def plain_table(cells: Cells, fill_down: Sequence[str], as_written: bool) -> PlainTable:
    """Without summary rows and with its keys filled down, of which the user named `fill_down`."""
    remarks, keys = [], list(fill_down)
    doubtful: list[str] = []
    if cells.turned:
        remarks.append("The names run down the first column, so each column was read as a row.")
    if cells.columns and not as_written:
        if summaries := _find_summaries(cells):
            rows = cells.row_numbers(np.array(list(summaries)))
            found = [f"{row} ({kind})" for row, kind in zip(rows, summaries.values(), strict=True)]
            found[10:] = [f"{len(found) - 10:,} more"] if found[10:] else []
            remarks.append(
                f"Left out as summaries of other rows: row {listed(found)}. "
                f"To keep them, give {named('as_written', True)}."
            )
            cells = _without(cells, list(summaries))
        head = as_text(cells, cells.columns, HEAD_ROWS)
        certain, doubtful = find_keys(cells, {name: head[name].to_list() for name in head})
        keys += [key for key in certain if key not in keys]
    if keys:
        remarks.append(f"Written once a block, and filled down: {listing(keys)}.")
        if not fill_down:
            remarks[-1] += f" If the blanks are missing values, give {named('as_written', True)}."
        cells = filled_down(cells, keys)
    return PlainTable(cells, remarks, [column for column in doubtful if column not in keys])


def as_text(cells: Cells, columns: Sequence[str], rows: int | None) -> SeriesByName:
    """The first `rows` of some columns, or all of them. A blank cell is empty text."""
    series = cells.collect(columns, rows)
    return _texts(pl.DataFrame({column: series[column] for column in columns}))


def _texts(table: pl.DataFrame) -> SeriesByName:
    plain = [
        each.cast(pl.String)
        if _has_text(each.dtype)
        else pl.Series([None] * len(each), dtype=pl.String)
        for each in table
    ]
    # One long column, since a call into polars costs more than these few rows do.
    text = pl.concat(plain).str.strip_chars().str.replace(r"^NaN$|(\d)\.0$", "$1").fill_null("")
    return {name: text.slice(at * len(table), len(table)) for at, name in enumerate(table.columns)}


def _has_text(kind: pl.DataType) -> bool:
    return not (kind.is_nested() or kind.is_object() or kind in (pl.Binary, pl.Duration))


def _find_summaries(cells: Cells) -> dict[int, str]:
    """A long table is read whole only if its first or last rows suggest that it has summaries."""
    names, rows = cells.columns, max(HEAD_ROWS, _FEW_CELLS // len(cells.columns))
    head = as_text(cells, names, rows)
    texts = list(head.values())
    if len(texts[0]) == rows:
        numeric = 2 * np.isfinite(Figures.of(texts).values).sum(axis=0) > rows
        if not numeric.any():
            return {}
        columns = np.compress(numeric, names).tolist()
        tail = _texts(cells.last_rows(columns, MOST_IN_A_RUN))
        ends = [pl.concat([head[name], tail[name]]) for name in columns]
        if not (_has_stranger(ends) or starts_with_summarised_blocks(texts)):
            return {}
        numeric[:MOST_KEYS] = True  # with the labels
        texts = list(as_text(cells, np.compress(numeric, names).tolist(), None).values())
    return summary_rows(texts)


def _has_stranger(texts: Sequence[pl.Series]) -> bool:
    """Whether the first or last row is larger or more exact than results ever are."""
    values, units = Figures.of(texts)
    inner = slice(MOST_IN_A_RUN, -MOST_IN_A_RUN)
    results = ~(np.diff(values[inner], axis=0) > 0).all(axis=0)  # serial numbers grow anyway
    large = np.delete(values, inner, axis=0) > np.nansum(np.abs(values[inner]), axis=0) / 2
    exact = np.delete(units, inner, axis=0) < units[inner].min(axis=0)
    return bool(((large | exact) & results).any() or words_among_numbers(texts)[[0, -1]].any())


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
        row_numbers=lambda at: cells.row_numbers(at + kept_before.searchsorted(at, "right")),
    )
