"""A long table's distinct rows, counted in one pass that later questions can mostly share."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import polars as pl

from assaystat.tables.columns.first_rows import first_rows
from assaystat.tables.files.cells import OVERFLOW, SeriesByName
from assaystat.tables.files.source import Source

POSITION, REPEATS = "\0position", "\0repeats"
_MOST_COMBINATIONS = 100  # of the labels that are counted ahead: each multiplies the rows kept
_COUNTED: WeakKeyDictionary[object, pl.DataFrame] = WeakKeyDictionary()


def counted_rows(source: Source, columns: Sequence[str]) -> SeriesByName:
    """Each distinct row of `columns`, with its first POSITION and its REPEATS, in that order."""
    cells = source.cells
    known = _COUNTED.get(cells.read)
    if known is None or not set(columns) <= set(known.columns):
        wider = [*columns, *(_few_labels(source, columns) if known is None else ())]
        known = _COUNTED[cells.read] = (
            cells.as_query(cells.read(wider))
            .with_row_index(POSITION)
            .group_by(pl.exclude(POSITION))
            .agg(pl.col(POSITION).min(), pl.len().alias(REPEATS))
            .sort(POSITION)
            .collect(engine="streaming")
        )
    wanted = {*columns, OVERFLOW}
    keys = [pl.nth(at) for at, name in enumerate(known.columns) if name in wanted]
    if len(keys) == known.width - 2:
        return known.to_dict()
    merged = known.group_by(keys).agg(pl.col(POSITION).min(), pl.col(REPEATS).sum())
    return merged.sort(POSITION).to_dict()


def _few_labels(source: Source, used: Sequence[str]) -> list[str]:
    """Other columns, such as a ward, that may have to be checked for dividing the results."""
    found, combinations = [], 1
    for column, glimpse in first_rows(source).items():
        few = combinations * len(glimpse.labels) <= _MOST_COMBINATIONS
        if few and column not in used and glimpse.is_text and min(glimpse.filled.values()) > 1:
            found.append(column)
            combinations *= len(glimpse.labels)
    return found
