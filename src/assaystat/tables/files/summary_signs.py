"""Whether a table could have summary rows, so that most tables are spared the search.

The signs are sought in the same few rows of every table, so its length does not decide.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from operator import ne

import numpy as np
import polars as pl

from assaystat.tables.files.arithmetic import Figures
from assaystat.tables.files.cells import Cells
from assaystat.tables.files.summary_labels import (
    LABEL_COLUMNS,
    MOST_IN_A_RUN,
    NO_DIGITS,
    STARTS_AS_NUMBER,
    USUAL_WORD,
    has_usual_label,
)
from assaystat.tables.files.texts import TextColumn

END_ROWS = 100
_ID = re.compile(r"(?=.*\d)(?=.*[a-df-zA-DF-Z])[\w-]+")  # letters and digits, but not 1e5

type End = Sequence[Sequence[str]]  # each column's cells, which run up to the first or last row


def ends_of(cells: Cells) -> tuple[End, End]:
    head = cells.first_texts.values()
    top = [column.cells(slice(END_ROWS))[::-1] for column in head]
    return top, [column.cells(slice(-END_ROWS, None)) for column in cells.last_texts(END_ROWS)]


def names_a_summary(cells: Cells) -> bool:
    """Whether any row at all has a label such as "Total"."""
    columns = cells.columns[:LABEL_COLUMNS]
    if cells.is_short:
        return any(has_usual_label(cells.first_texts[column]) for column in columns)
    table = cells.as_query(cells.read(columns))
    searches = []
    for at, (name, kind) in enumerate(table.collect_schema().items()):
        if name in columns and isinstance(kind, pl.String | pl.Categorical | pl.Enum):
            head, labels = cells.first_texts[name], pl.nth(at)
            if 2 * len(head.labels) < len(head):
                labels = labels.unique().cast(pl.String)
            elif head.is_numeric and kind == pl.String:
                labels = labels.filter(labels.cast(pl.Float64, strict=False).is_null())
            searches.append(labels.cast(pl.String).str.contains(USUAL_WORD).any())
    return any(found.item() for found in table.select(searches).collect(engine="streaming"))


def stands_out(end: End) -> bool:
    """Whether the end row is unlike its neighbours, by a label of its own or by its figures."""
    if len(end[0]) < 3 or any(map(_ends_as_data, end)):
        return False
    numeric = [cells for cells in end if STARTS_AS_NUMBER.match(cells[-1])]
    # Figures that several neighbours have could never match beyond chance.
    if all(cells.count(cells[-1]) > 2 for cells in numeric):
        return False
    return any(map(_ends_in_own_label, end[:LABEL_COLUMNS])) or _has_odd_figure(numeric)


def could_be_pooled(cells: Sequence[str]) -> bool:
    """Whether the last label could be a level such as "All laboratories": its rows keep order."""
    if STARTS_AS_NUMBER.match(cells[-1]):
        return False
    return 3 * _changes(cells) <= len(cells) + 3 or (cells[-1],) * 2 not in pairwise(cells)


def could_count(column: TextColumn) -> bool:
    """Whole numbers that are no years and no serial numbers."""
    if not all(label.isdecimal() for label in column.labels if label not in ("", "-")):
        return False
    values = np.nan_to_num(column.figures[0])
    return bool(
        values.max() > 1.5 * values.min() and 2 * (np.diff(values) == 1).sum() < len(values)
    )


def _changes(cells: Sequence[str]) -> int:
    return sum(map(ne, cells, cells[1:], strict=False))


def _is_common(cells: Sequence[str]) -> bool:
    """Whether the last label, or an id of its form, is also on two rows that follow each other."""
    stem = cells[-1].translate(NO_DIGITS)
    return (stem, stem) in pairwise(cell.translate(NO_DIGITS) for cell in cells[:-2])


def _ends_as_data(cells: Sequence[str]) -> bool:
    """A summary may repeat its block's key, but not one of the labels that vary inside it."""
    if cells[-1] != cells[-2] and _ID.fullmatch(cells[-1]) and _ID.fullmatch(cells[-2]):
        return True
    return cells[-1][:1].isalpha() and 2 * _changes(cells) > len(cells) and _is_common(cells)


def _ends_in_own_label(cells: Sequence[str]) -> bool:
    label = cells[-1]
    number = STARTS_AS_NUMBER.match(label) and not any(map(str.isalpha, label))
    return not (number or label in cells[:-2] or _is_common(cells))


def _has_odd_figure(end: End) -> bool:
    """Whether the last row is as large as a sum, or more exact than the results."""
    columns = [TextColumn.of(cells) for cells in end if cells[-1] != cells[-2]]
    if not columns:
        return False
    values, units = Figures.of(columns)
    results = slice(max(len(values) - MOST_IN_A_RUN, 2))
    large = np.abs(values[-1]) > np.abs(np.nansum(values[results], axis=0)) - units[-1]
    return bool(2 * large.sum() >= len(large) or (units[-1] < units[results].min(axis=0)).any())
