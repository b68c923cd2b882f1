"""What every reader of a file or frame hands over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from assaystat.core.arrays import Integers
from assaystat.core.errors import InputError
from assaystat.tables import limits
from assaystat.tables.files.stacking import Stacking
from assaystat.tables.files.texts import TextColumn

# A reader that cannot check every row up front adds this column: what lies beyond the header.
OVERFLOW = "\0overflow"
FIRST_ROWS = 1_000
# In joined sheets, a row's number also holds its sheet's place, as a multiple of this.
SHEET_STEP = 1 << 32

type SeriesByName = dict[str, pl.Series]


@dataclass(frozen=True)
class Cells:
    """Named columns that are read on demand.

    `row_numbers` turns positions in the columns into the row numbers that the user sees. A reshaped
    table has `copies` positions for each of the user's rows.
    """

    columns: list[str]
    read: Callable[[Sequence[str]], SeriesByName | pl.LazyFrame]
    row_numbers: Callable[[Integers], Integers]
    stacking: Stacking | None = None
    sheets: Sequence[str] = ()  # that were joined
    turned: bool = False
    remarks: Sequence[str] = ()  # on a column that was added
    ending: Sequence[Sequence[str]] = ()  # a long text's last rows, which polars is slow to reach
    start: Callable[[int], Cells] | None = None  # the first rows, where whole columns are costly
    end: Callable[[int], Cells] | None = None  # and the last

    @property
    def copies(self) -> int:
        return len(self.stacking.labels) if self.stacking else 1

    def height(self, column: str) -> int:
        series = self.read([column])
        if isinstance(series, pl.LazyFrame):
            return count_rows(series)
        return len(series[column])

    def as_query(self, series: SeriesByName | pl.LazyFrame) -> pl.LazyFrame:
        """What `read` gave, stopping one row past the limit."""
        table = pl.LazyFrame(series) if isinstance(series, dict) else series
        return table.head((limits.ROWS + 1) * self.copies)

    def collect(self, columns: Sequence[str], rows: int | None = None) -> SeriesByName:
        """The first `rows` of some columns, or all of them."""
        if rows and rows <= FIRST_ROWS:
            return {column: _head(self._first_series[column], rows) for column in columns}
        return self._collect(columns, rows)

    def texts(self, columns: Sequence[str], rows: int | None = None) -> dict[str, TextColumn]:
        if (rows and rows <= FIRST_ROWS) or self.is_short:
            return {column: self.first_texts[column].head(rows or FIRST_ROWS) for column in columns}
        series = self.collect(columns, rows)
        return {column: TextColumn.read(series[column]) for column in columns}

    @cached_property
    def first_texts(self) -> dict[str, TextColumn]:
        """The start of every column, which all the checks of a table's structure share."""
        return {column: TextColumn.read(self._first_series[column]) for column in self.columns}

    @cached_property
    def is_short(self) -> bool:
        """Whether the first rows are all that there is."""
        return len(next(iter(self._first_series.values()), ())) < FIRST_ROWS

    @cached_property
    def _first_series(self) -> SeriesByName:
        return self._collect(self.columns, FIRST_ROWS)

    def _collect(self, columns: Sequence[str], rows: int | None) -> SeriesByName:
        series = (self.start(rows) if self.start and rows else self).read(columns)
        if isinstance(series, pl.LazyFrame):
            return self.as_query(series).slice(0, rows).collect().to_dict()
        return {column: _head(values, rows) for column, values in series.items()}

    def last_texts(self, rows: int) -> list[TextColumn]:
        """At least the last `rows` of every column."""
        if self.is_short:
            return list(self.first_texts.values())
        if self.ending:
            last = [[*row, *[""] * len(self.columns)] for row in self.ending]
            return [TextColumn.of([row[at] for row in last]) for at in range(len(self.columns))]
        series = self.end(rows).read(self.columns) if self.end else self.read(self.columns)
        if isinstance(series, pl.LazyFrame):
            series = series.tail(rows).collect(engine="streaming").to_dict()
        return [TextColumn.read(series[column].tail(rows)) for column in self.columns]


def _head(series: pl.Series, rows: int | None) -> pl.Series:
    return series if rows is None or len(series) <= rows else series.slice(0, rows)


def count_rows(table: pl.LazyFrame) -> int:
    # Asked for the length itself, polars maps the whole file into memory once more.
    counted = table.select(pl.nth(0).count() + pl.nth(0).null_count())
    return int(counted.collect(engine="streaming").item())


def row_label(number: int, sheets: Sequence[str]) -> str:
    """What follows the word "row": `5`, or `5 of sheet "2022"`."""
    sheet, row = divmod(int(number), SHEET_STEP)
    return f'{row} of sheet "{sheets[sheet]}"' if sheets else str(row)


def too_many_cells(name: str, row_number: int) -> InputError:
    return InputError(
        f"{name}, row {row_number} has more cells than the header. "
        "A value that holds the separator, such as a decimal comma, needs quotes around it."
    )


def check_overflow(name: str, series: SeriesByName, row_numbers: Integers) -> None:
    if OVERFLOW in series and series[OVERFLOW].count():
        beyond = (series[OVERFLOW].fill_null("").str.strip_chars() != "").to_numpy()
        if beyond.any():
            raise too_many_cells(name, row_numbers[beyond][0])
