"""Every row of a table, unmerged, for work that looks at many columns in turn."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from assaystat.core.arrays import Integers
from assaystat.tables.files.cells import check_overflow
from assaystat.tables.files.source import Source
from assaystat.tables.files.texts import all_differ
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import check_rows, encode_column
from assaystat.tables.values.column import Column

# Text takes 16 bytes a cell until it is encoded, so a wide file is read in several scans.
_COLUMNS_A_SCAN = 24


class ColumnStore:
    """Reads each column once, and keeps it as codes of the smallest size."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._columns: dict[str, Column] = {}
        self._codes: dict[str, Integers] = {}
        self._row_numbers = np.zeros(0, np.intp)

    def rows(self, columns: Iterable[str | None]) -> Rows:
        name, cells = self.source.name, self.source.cells
        wanted = [column for column in dict.fromkeys(columns) if column]
        unread = [column for column in wanted if column not in self._codes]
        for start in range(0, len(unread), _COLUMNS_A_SCAN):
            batch = unread[start : start + _COLUMNS_A_SCAN]
            series = self.source.collect(batch)
            self._row_numbers = cells.row_numbers(np.arange(len(series[batch[0]])))
            check_rows(name, len(self._row_numbers) // cells.copies)
            check_overflow(name, series, self._row_numbers)
            for column in batch:
                values, codes = encode_column(self.source, column, series.pop(column))
                self._columns[column], self._codes[column] = values, compact(codes)
        once = np.ones_like(self._row_numbers)
        rows = Rows(
            name,
            self._columns,
            self._codes,
            once,
            self._row_numbers,
            stacking=cells.stacking,
            sheets=cells.sheets,
        )
        return rows.narrowed(wanted)


def compact(codes: Integers) -> Integers:
    """The codes in a type that also has room for their number."""
    return codes.astype(np.min_scalar_type(-int(codes.max(initial=0)) - 2), copy=False)


def any_repeated(codes: Integers, others: Integers | None = None) -> bool:
    """Whether a code, or a pair of codes, is on two rows."""
    keys = codes if others is None else codes * np.intp(others.max(initial=0) + 1) + others
    if (size := int(keys.max(initial=0)) + 1) > 8 * len(keys):
        return not all_differ(keys)
    seen = np.zeros(size, dtype=bool)
    seen[keys] = True
    return bool(np.count_nonzero(seen) < len(keys))


def occurrences(rows: Rows, column: str, repeats: Integers | None = None) -> Counter[str]:
    """How many rows hold each value of a column, in lower case. `repeats` are of merged rows."""
    labels, times = rows.columns[column].labels, np.bincount(rows.codes[column], repeats)
    found: Counter[str] = Counter()
    for code in np.flatnonzero(times).tolist():
        found[labels[code].lower()] += int(times[code])
    return found
