"""A column as its distinct texts, so that each is tidied and looked at only once."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import nan

import numpy as np
import polars as pl

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.tables.spelling import are_tidy

# Below this many rows, a call into polars costs more than doing the work in Python.
FEW_ROWS = 2_000
_FIGURE = re.compile(r"([-+]?(?=\.?\d)\d*(?:\.(\d*))?(?:[eE][-+]?\d+)?)[% ]*", re.ASCII)
_STARTS_A_FIGURE = re.compile(r"\|[-+]?[.,]?\d")
_MOST_DIGITS = 9  # no sheet computes more exactly


@dataclass(frozen=True)
class TextColumn:
    """`labels` are in the order of their first rows, and `codes` say which one each row holds."""

    labels: list[str]
    codes: Integers

    @classmethod
    def of(cls, cells: Sequence[str]) -> TextColumn:
        labels = list(dict.fromkeys(cells))
        if len(labels) == len(cells):
            return cls(labels, np.arange(len(cells)))
        place = dict(zip(labels, count(), strict=False))
        return cls(labels, np.fromiter(map(place.__getitem__, cells), np.intp, len(cells)))

    @classmethod
    def read(cls, series: pl.Series) -> TextColumn:
        """Without padding, or the `.0` of a whole number. A blank cell is empty text."""
        kind = series.dtype
        if kind.is_nested() or kind.is_object() or isinstance(kind, pl.Binary | pl.Duration):
            return cls.of([""] * len(series))
        if len(series) > FEW_ROWS:
            values, codes = distinct_texts(series)
            written = cls(values.to_list(), codes)
        else:
            written = cls.of((series if kind == pl.String else series.cast(pl.String)).to_list())
        plain = all(written.labels) and written.is_tidy and "NaN" not in written.joined
        return written if plain else written.mapped(_plain)

    @cached_property
    def joined(self) -> str:
        """All the labels, so that one search can stand for many."""
        return "|".join(self.labels)

    @cached_property
    def is_tidy(self) -> bool:
        return are_tidy(self.joined)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the labels have nothing but digits and decimal points."""
        return not self.joined.encode().translate(None, b"0123456789.|")

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.labels[int(self.codes[row])]

    def cells(self, rows: slice = slice(None)) -> list[str]:
        return list(map(self.labels.__getitem__, self.codes[rows].tolist()))

    def head(self, rows: int) -> TextColumn:
        if rows >= len(self):
            return self
        return TextColumn(self.labels[: self.codes[:rows].max() + 1], self.codes[:rows])

    def mapped(self, change: Callable[[str], str]) -> TextColumn:
        changed = TextColumn.of(list(map(change, self.labels)))
        return TextColumn(changed.labels, changed.codes[self.codes])

    def where(self, test: Callable[[str], object]) -> Flags:
        return np.array([*map(bool, map(test, self.labels))], dtype=bool)[self.codes]

    @cached_property
    def figures(self) -> Floats:
        """Each row's number or NaN, and the size of its last digit."""
        if not _STARTS_A_FIGURE.search(f"|{self.joined}"):
            return np.repeat([[nan], [1]], len(self), axis=1)
        found = (_FIGURE.fullmatch(label.replace(",", ".")) for label in self.labels)
        pairs = [(float(each[1]), len(each[2] or "")) if each else (nan, 0) for each in found]
        values, digits = np.array(pairs, dtype=float).reshape(-1, 2).T
        values[np.isinf(values)] = nan
        return np.array([values, 0.1 ** np.minimum(digits, _MOST_DIGITS)])[:, self.codes]


def as_text(series: pl.Series) -> pl.Series:
    """With empty text where a cell is missing."""
    if not isinstance(series.dtype, pl.String):
        series = series.cast(pl.String)
    return series.fill_null("") if series.has_nulls() else series


def distinct_texts(series: pl.Series) -> tuple[pl.Series, Integers]:
    """The texts of a long column in the order of their first rows, and each row's place."""
    if not isinstance(series.dtype, pl.Categorical):
        series = as_text(series)
        if series.head(FEW_ROWS).n_unique() == FEW_ROWS and all_differ(series.hash()):
            return series, np.arange(len(series))
        series = series.cast(coded_text())
    values, numbers = series.unique(maintain_order=True), series.to_physical()
    blank = 1 + int(values.to_physical().fill_null(0).to_numpy().max())
    place = np.zeros(blank + 1, np.intp)
    place[values.to_physical().fill_null(blank).to_numpy()] = np.arange(len(values))
    numbers = numbers.fill_null(blank) if numbers.has_nulls() else numbers
    return as_text(values), place.take(numbers.to_numpy())


def coded_text() -> pl.Categorical:
    """A type that keeps a column's labels as codes of its own."""
    return pl.Categorical(pl.Categories.random())


def all_differ(keys: pl.Series | Integers) -> bool:
    """Sorted hashes show that ids are distinct in a tenth of the time that the texts take."""
    ordered = np.sort(np.asarray(keys))
    return not (ordered[1:] == ordered[:-1]).any()


def _plain(cell: str | None) -> str:
    text = (cell or "").strip()
    if text.endswith(".0") and text[-3:-2].isdecimal():
        return text[:-2]
    return "" if text == "NaN" else text
