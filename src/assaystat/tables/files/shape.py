"""From a sheet as it was laid out for the eye to a plain table, going by its structure."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from assaystat.core.options import named
from assaystat.core.wording import listed, listing
from assaystat.tables.files.arithmetic import Figures
from assaystat.tables.files.blocks import filled_down, find_keys
from assaystat.tables.files.cells import FIRST_ROWS, Cells, SeriesByName
from assaystat.tables.files.summaries import (
    MOST_IN_A_RUN,
    MOST_KEYS,
    is_usual_label,
    starts_with_summarised_blocks,
    summary_rows,
    words_among_numbers,
)
from assaystat.tables.files.texts import TextColumn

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
        head = {name: text.head(HEAD_ROWS).cells() for name, text in cells.first_texts.items()}
        certain, doubtful = find_keys(cells, head)
        keys += [key for key in certain if key not in keys]
    if keys:
        remarks.append(f"Written once a block, and filled down: {listing(keys)}.")
        if not fill_down:
            remarks[-1] += f" If the blanks are missing values, give {named('as_written', True)}."
        cells = filled_down(cells, keys)
    return PlainTable(cells, remarks, [column for column in doubtful if column not in keys])


def _find_summaries(cells: Cells) -> dict[int, str]:
    """A long table is read whole only if its first or last rows suggest that it has summaries."""
    names, rows = cells.columns, max(HEAD_ROWS, _FEW_CELLS // len(cells.columns))
    texts = list(cells.first_texts.values())
    if len(texts[0]) < min(rows, FIRST_ROWS):
        return summary_rows(texts)
    if rows > FIRST_ROWS and len(cells.collect(names[:1], rows)[names[0]]) < rows:
        return summary_rows(list(cells.texts(names).values()))
    numeric = 2 * np.isfinite(Figures.of(texts).values).sum(axis=0) > len(texts[0])
    if not numeric.any():
        return {}
    numeric[:MOST_KEYS] = True  # with the labels
    columns = np.compress(numeric, names).tolist()
    tail = cells.last_rows(columns, 2 * MOST_IN_A_RUN)
    ends = [
        TextColumn.of([*cells.first_texts[name].cells(), *TextColumn.read(tail[name]).cells()])
        for name in columns
    ]
    if _has_odd_figure(ends) or _has_odd_label(ends) or starts_with_summarised_blocks(texts):
        return summary_rows(list(cells.texts(columns).values()))
    return {}


def _has_odd_figure(texts: Sequence[TextColumn]) -> bool:
    """Whether a row at either end is larger or more exact than results ever are."""
    values, units = Figures.of(texts)
    inner = slice(MOST_IN_A_RUN, -MOST_IN_A_RUN)
    results = 2 * np.isfinite(values).sum(axis=0) > len(values)
    results &= ~(np.diff(values[inner], axis=0) > 0).all(axis=0)  # serial numbers grow anyway
    large = np.delete(values, inner, axis=0) > np.nansum(np.abs(values[inner]), axis=0) / 2
    exact = np.delete(units, inner, axis=0) < units[inner].min(axis=0)
    return bool(((large | exact) & results).any())


def _has_odd_label(texts: Sequence[TextColumn]) -> bool:
    """Whether an end row has a summary's label, or the only word of its kind in its column."""
    for column, end in product(texts[:MOST_KEYS], (0, -1)):
        times = np.bincount(column.codes)[column.codes]
        lone = times[end] == 1 and (times[MOST_IN_A_RUN : -2 * MOST_IN_A_RUN] > 1).all()
        usual = is_usual_label(column[end]) and 3 * times[end] <= len(column)
        if usual or (lone and column[end][:1].isalpha()):
            return True
    words = words_among_numbers(texts)
    return bool(words[[0, -1]].any() and 3 * words.sum() <= len(words))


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
