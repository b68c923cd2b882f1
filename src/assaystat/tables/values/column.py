"""The distinct values of a column, so that each is tidied and parsed only once."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl

from assaystat.core.arrays import Floats, Integers
from assaystat.tables import limits
from assaystat.tables.files.texts import FEW_ROWS, TextColumn, as_text, distinct_texts
from assaystat.tables.spelling import (
    NO_LABEL,
    NO_VALUE,
    as_shown,
    level_key,
    parse_number,
    tidy,
    tidy_all,
)
from assaystat.tables.values.synonyms import TELLING_LABELS, FindNaming, Naming, naming_of, synonyms

_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?P<mark>[,. '])\d{3}(?:(?P=mark)\d{3})*(?:[.,]\d+)?")
_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


class Column:
    """`values` holds text, or the numbers of a frame's numeric column.

    Without `find_naming`, the spellings of one organism or drug stay apart.
    """

    def __init__(
        self,
        values: pl.Series,
        missing: frozenset[str] = NO_LABEL,
        find_naming: FindNaming | None = naming_of,
    ) -> None:
        self.values = values
        self._missing, self._find_naming = missing, find_naming
        self._derived: dict[Callable[[Column], Any], Any] = {}

    def derived[Derived](self, derive: Callable[[Column], Derived]) -> Derived:
        """`derive(self)`, worked out once for all the groups that share the column."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return self._derived[derive]

    @cached_property
    def labels(self) -> list[str]:
        if self.values.dtype == pl.String:
            return tidy_all(self.values.to_list())
        return ["" if np.isnan(value) else tidy(value) for value in self.values.to_numpy()]

    @cached_property
    def levels(self) -> tuple[list[str], Integers]:
        """The levels as first written, in natural order, and each value's level."""
        own = [level_key(self.synonyms.get(label, label)) for label in self.labels]
        spelled: dict[str, str] = {}
        for at, (key, label) in enumerate(zip(own, self.labels, strict=True)):
            if key not in spelled and label not in self.synonyms:
                spelled[key] = label if self._is_ascii else as_shown(self.values[at] or "")
        keys = sorted(spelled.keys() - _level_keys(self._missing), key=_natural_order)
        place = {key: level for level, key in enumerate(keys)}
        codes = [place.get(key, -1) for key in own]
        return [spelled[key] for key in keys], np.array(codes, dtype=np.intp)

    @cached_property
    def naming(self) -> Naming | None:
        if self.values.dtype != pl.String or not self._find_naming:
            return None
        return self._find_naming(tidy_all(self.values.head(TELLING_LABELS).to_list()))

    @cached_property
    def synonyms(self) -> dict[str, str]:
        """The fuller label that stands for each of these, in a column of organisms or drugs."""
        if not (naming := self.naming):
            return {}
        distinct = dict.fromkeys(self.labels)
        return synonyms([each for each in distinct if each.lower() not in self._missing], naming)

    @cached_property
    def _is_ascii(self) -> bool:
        return (
            self.values.dtype != pl.String or "".join(self.values.drop_nulls().to_list()).isascii()
        )

    @cached_property
    def numbers(self) -> Floats:
        """NaN where a value is missing, and infinity where it is not plainly a number."""
        numbers = self._parsed()
        numbers[np.abs(numbers) > limits.LARGEST_NUMBER] = np.inf
        return numbers

    def _parsed(self) -> Floats:
        numbers = self.values.cast(pl.Float64, strict=False).to_numpy(writable=True)
        if self.values.dtype != pl.String:
            return numbers
        unusual = np.flatnonzero(np.isnan(numbers))
        few = len(numbers) <= FEW_ROWS
        if len(unusual) and (few or self.values.str.contains(",", literal=True).any()):
            # With decimal commas about, even 1.234 has to be looked at again.
            unusual, texts = np.arange(len(numbers)), self.labels
        else:
            texts = [tidy(text) for text in self.values.gather(unusual).to_list()]
        decimal_marks = _decimal_marks(texts)
        numbers[unusual] = [_number(text, decimal_marks) for text in texts]
        return numbers


def encode(series: pl.Series) -> tuple[Column, Integers]:
    values, codes = distinct_values(series)
    return Column(values), codes


def distinct_values(
    series: pl.Series, text: TextColumn | None = None
) -> tuple[pl.Series, Integers]:
    """The distinct values of a series, and which of them each row holds.

    `text` is the same series, if it has been read as text already.
    """
    if is_continuous(series):
        return series, np.arange(len(series))
    if series.dtype.is_integer() or series.dtype.is_float():
        numbers, codes = np.unique(series.to_numpy(), return_inverse=True)
        return pl.Series(numbers), codes
    if len(series) > FEW_ROWS:
        return distinct_texts(series)
    text = text or TextColumn.of(as_text(series).to_list())
    return pl.Series(text.labels, dtype=pl.String), text.codes


def is_continuous(series: pl.Series) -> bool:
    """Whether these are many measurements that hardly repeat, so that merging would not pay."""
    many = len(series) > FEW_ROWS and series.dtype.is_float()
    return many and 2 * series.head(FEW_ROWS).n_unique() > FEW_ROWS


def whole_numbers(column: Column) -> Floats:
    """As `Column.numbers`, for counts: beside a plain 12, `1,000` and `1.000` are a thousand."""
    if column.values.dtype != pl.String or not any(map(str.isdecimal, column.labels)):
        return column.numbers
    numbers = column.numbers.copy()
    for index, label in enumerate(column.labels):
        if _EITHER_WAY.fullmatch(label):
            numbers[index] = float(re.sub("[.,]", "", label))
    return numbers


def without_percent_signs(column: Column) -> Column:
    """A column of percentages as the numbers that it shows. Beside a bare 0.3, 30% stays text."""
    text = column.values
    if text.dtype != pl.String or (np.isfinite(column.numbers) & (column.numbers != 0)).any():
        return column
    if not any("%" in label for label in column.labels):
        return column
    return Column(text.str.strip_chars_end(" %"))


@cache
def _level_keys(labels: frozenset[str]) -> set[str]:
    return set(map(level_key, labels))


def _decimal_marks(texts: list[str]) -> set[str]:
    """The marks that some value can only be using for decimals."""
    plain = (text for text in texts if not _EITHER_WAY.fullmatch(text))
    return {found[1] for text in plain if (found := re.fullmatch(r"-?\d*([.,])\d+", text))}


def _number(text: str, decimal_marks: set[str]) -> float:
    if text.lower() in NO_VALUE:
        return np.nan
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped["mark"]
        if not _EITHER_WAY.fullmatch(text) or decimal_marks == {".", ","} - {mark}:
            text = text.replace(mark, "")
        elif mark == "," and decimal_marks != {","}:
            return np.inf
    number = parse_number(text)
    return np.inf if number is None else number


def _natural_order(label: str) -> tuple[float, list[str], str]:
    """Numbers by value, bands such as `<=18` and `19-40` by their first number, then text."""
    number = parse_number(label)
    if number is None and (band := re.match(r"([<>]?)=? ?(\d+(?:\.\d+)?)", label)):
        number = float(band[2]) + {"<": -1e-9, "": 0, ">": 1e-9}[band[1]]
    parts = [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", label)]
    return np.inf if number is None else number, parts, label
