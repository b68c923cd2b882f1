"""A column as its distinct texts, so that each is tidied and looked at only once."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import nan

import numpy as np
import polars as pl

from assaystat.core.arrays import Flags, Floats, Integers

_FIGURE = re.compile(r"([-+]?(?=\.?\d)\d*(?:\.(\d*))?(?:[eE][-+]?\d+)?)[% ]*", re.ASCII)
_MOST_DIGITS = 9  # no sheet computes more exactly


@dataclass(frozen=True)
class TextColumn:
    """`labels` are in the order of their first rows, and `codes` say which one each row holds."""

    labels: list[str]
    codes: Integers

    @classmethod
    def of(cls, cells: Iterable[str]) -> TextColumn:
        cells = list(cells)
        place = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        return cls(list(place), np.fromiter(map(place.__getitem__, cells), np.intp, len(cells)))

    @classmethod
    def read(cls, series: pl.Series) -> TextColumn:
        """Without padding, or the `.0` of a whole number. A blank cell is empty text."""
        kind = series.dtype
        if kind.is_nested() or kind.is_object() or kind in (pl.Binary, pl.Duration):
            return cls.of([""] * len(series))
        return cls.of(series.cast(pl.String).to_list()).mapped(_plain)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.labels[int(self.codes[row])]

    def cells(self) -> list[str]:
        return list(map(self.labels.__getitem__, self.codes.tolist()))

    def head(self, rows: int) -> TextColumn:
        if rows >= len(self):
            return self
        return TextColumn(self.labels[: self.codes[:rows].max() + 1], self.codes[:rows])

    def mapped(self, change: Callable[[str], str]) -> TextColumn:
        changed = TextColumn.of(map(change, self.labels))
        return TextColumn(changed.labels, changed.codes[self.codes])

    def where(self, test: Callable[[str], object]) -> Flags:
        return np.array([*map(bool, map(test, self.labels))], dtype=bool)[self.codes]

    @cached_property
    def figures(self) -> Floats:
        """Each row's number or NaN, and the size of its last digit."""
        found = (_FIGURE.fullmatch(label.replace(",", ".")) for label in self.labels)
        pairs = [(float(each[1]), len(each[2] or "")) if each else (nan, 0) for each in found]
        values, digits = np.array(pairs, dtype=float).reshape(-1, 2).T
        values[np.isinf(values)] = nan
        return np.array([values, 0.1 ** np.minimum(digits, _MOST_DIGITS)])[:, self.codes]


def _plain(cell: str | None) -> str:
    text = (cell or "").strip()
    if text.endswith(".0") and text[-3:-2].isdecimal():
        return text[:-2]
    return "" if text == "NaN" else text
