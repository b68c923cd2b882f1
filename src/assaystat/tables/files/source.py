"""A table as the user gave it: a file of any supported format, or a data frame."""

import csv
import difflib
import hashlib
import os
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from assaystat.core.arrays import Flags
from assaystat.core.errors import InputError
from assaystat.core.options import FRAME_NAME, Data, named, renamed
from assaystat.core.wording import listing
from assaystat.tables import limits
from assaystat.tables.files.cells import Cells, SeriesByName
from assaystat.tables.files.frames import read_frame
from assaystat.tables.files.header import SAMPLE_ROWS
from assaystat.tables.files.shape import plain_table
from assaystat.tables.files.summary_columns import SummaryColumn, summary_columns
from assaystat.tables.files.text_file import encoding_hint, read_text
from assaystat.tables.files.triplets import spread_triplets
from assaystat.tables.spelling import NO_VALUE, fold, level_key, words
lazy from assaystat.tables.files.workbook import read_workbook


@dataclass(frozen=True)
class Filter:
    """Keeps the rows whose `column` holds any of `values`, as `option` asked."""

    column: str
    values: tuple[str, ...]
    option: str

    def passes(self, cell: object) -> bool:
        return level_key(fold(cell)) in (level_key(fold(value)) for value in self.values)


@dataclass(frozen=True)
class Source:
    """An opened table. `filters` apply to everything that is read from it.

    `remarks` say how it was made plain, and `doubtful` columns may be written once a block.
    `set_aside` marks the rows that do not count, under the reason.
    """

    name: str
    cells: Cells
    path: Path | None = None
    filters: tuple[Filter, ...] = ()
    remarks: tuple[str, ...] = ()
    doubtful: tuple[str, ...] = ()
    as_written: bool = False
    set_aside: Mapping[str, Flags] = field(default=frozendict(), compare=False)

    @property
    def columns(self) -> list[str]:
        return self.cells.columns

    @cached_property
    def sha256(self) -> str | None:
        if self.path is None:
            return None
        with reading(self.name), self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    @cached_property
    def summaries(self) -> dict[str, SummaryColumn]:
        """The columns that equal the sum, mean or the like of others. A layout may need one."""
        if self.as_written:
            return {}
        with reading(self.name):
            texts = self.cells.texts(self.columns)
        return summary_columns(self.columns, list(texts.values()))

    def settled(self, column: str) -> str:
        """A column that is about to be used, unless its blanks could mean two things."""
        if column in self.doubtful:
            raise InputError(
                f'Column "{column}" of {self.name} is mostly blank. If a blank means "as above", '
                f"give {named('fill_down', column)}. If it is a missing value, give "
                f"{named('as_written', True)}.",
                "fill_down",
            )
        return column

    def column(self, name: str, option: str) -> str:
        """The header that a user meant by `name`, which they gave to `option`."""
        return self.settled(self._header(name, option))

    def _header(self, name: str, option: str) -> str:
        if name in self.columns:
            return name
        for key in (fold, words):
            matches = [column for column in self.columns if key(column) == key(str(name))]
            if len(matches) == 1:
                return matches[0]
        folded = {fold(column): column for column in self.columns}
        near = [folded[key] for key in difflib.get_close_matches(fold(name), folded, n=5)]
        hint = f"The nearest are {listing(near)}." if near else self.describe_columns()
        raise InputError(f'{named(option)}: {self.name} has no column "{name}". {hint}', option)

    def each_column(self, names: Sequence[str], option: str) -> list[str]:
        return list(dict.fromkeys(self.column(name, option) for name in names))

    def quoted(self, column: str, before: Collection[str | None] = ()) -> str:
        """A column as the user knows it, which for a stacked one is several."""
        stacking = self.cells.stacking
        return stacking.describe(column, before) if stacking else f'"{column}"'

    def describe_columns(self) -> str:
        columns = self.cells.stacking.headers if self.cells.stacking else self.columns
        return f"Its columns are {listing(columns, 30)}.{encoding_hint(*columns[:30])}"

    def collect(self, columns: Sequence[str], rows: int | None = None) -> SeriesByName:
        """The first `rows` of some columns, or all of them, whatever the filters."""
        with reading(self.name):
            return self.cells.collect(columns, rows) if columns else {}

    def sample(self, column: str, rows: int = SAMPLE_ROWS) -> list[str]:
        """The values in a column's first rows, in lower case and without the missing ones."""
        with reading(self.name):
            folded = self.cells.texts([column], rows)[column].mapped(fold)
        return [text for text in folded.cells() if text not in NO_VALUE]

    def only(self, wanted: Filter) -> Source:
        return replace(self, filters=(*self.filters, wanted))

    def distinct(self, columns: Sequence[str]) -> set[tuple[str, ...]]:
        """The combinations of cells, in lower case, in the rows that pass the filters."""
        names = list(dict.fromkeys([*columns, *(each.column for each in self.filters)]))
        with reading(self.name):
            table = self.cells.as_query(self.cells.read(names))
            rows = table.unique().collect(engine="streaming").rows(named=True)
        return {
            tuple(fold(row[column]) for column in columns)
            for row in rows
            if all(each.passes(row[each.column]) for each in self.filters)
        }

    def conditions(self, where: Iterable[str]) -> list[Filter]:
        """The table's own filters, and those written as `COL=VALUE`."""
        wanted: dict[str, tuple[str, ...]] = {}
        for condition in where:
            name, equals, value = condition.partition("=")
            if not equals:
                problem = f'{named("where")} takes COLUMN=VALUE, not "{condition}".'
                raise InputError(problem, "where")
            column = self.column(name, "where")
            wanted[column] = (*wanted.get(column, ()), value)
        return [*self.filters, *(Filter(*each, "where") for each in wanted.items())]


def open_table(
    data: Data,
    sheet: str | None = None,
    encoding: str | None = None,
    fill_down: Sequence[str] = (),
    as_written: bool = False,
    *,
    of_report: str | None = None,
) -> Source:
    """Find the header of a file or frame. `sheet` is a workbook's, `encoding` a text file's.

    `of_report` is the sheet to take, unless one is given, from a workbook that we wrote.
    """
    if isinstance(data, str | os.PathLike):
        path = Path(data).expanduser()
        with reading(str(path)):
            cells = _read_file(path, sheet, encoding, of_report)
            source = Source(path.name, spread_triplets(cells), path)
    else:
        with reading(FRAME_NAME):
            source = Source(FRAME_NAME, read_frame(FRAME_NAME, data))
    limits.check_size(source.name, len(source.columns), limits.COLUMNS, "columns")
    keys = source.each_column(fill_down, "fill_down")
    with reading(source.name):
        cells, remarks, doubtful = plain_table(source.cells, keys, as_written)
    return replace(
        source, cells=cells, remarks=tuple(remarks), doubtful=tuple(doubtful), as_written=as_written
    )


def read_option_table[Read](
    read: Callable[[Source | None], Read],
    option: str,
    data: Data | None,
    sheet: str | None,
    encoding: str | None,
) -> Read:
    """The table that an option gives, if any. Messages name its own `_sheet` and `_encoding`."""
    with renamed({"sheet": f"{option}_sheet", "encoding": f"{option}_encoding"}):
        return read(None if data is None else open_table(data, sheet, encoding))


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns the ways in which reading can fail into a message."""
    try:
        yield
    except (OSError, EOFError, csv.Error, zlib.error, pl.exceptions.PolarsError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        quotes = "CSV" in cause or "could not parse" in cause
        hint = " Look for a stray quotation mark." if quotes else ""
        raise InputError(f"Cannot read {name}: {cause.rstrip('.')}.{hint}") from error


def _read_file(path: Path, sheet: str | None, encoding: str | None, of_report: str | None) -> Cells:
    """The first bytes tell the format, since extensions are often wrong."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file.")
    with path.open("rb") as stream:
        start = stream.read(4)
    if start in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        return read_workbook(path, sheet, of_report)
    if start == b"PAR1":
        table = pl.scan_parquet(path, glob=False)
        limits.check_size(path.name, table.select(pl.len()).collect().item(), limits.ROWS, "rows")
        return read_frame(path.name, table)
    return read_text(path, encoding, zipped=start.startswith(b"\x1f\x8b"))
