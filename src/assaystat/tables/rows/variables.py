"""Explanatory columns: numbers, levels and clusters."""

import re
from dataclasses import dataclass, replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.errors import InputError
from assaystat.tables.rows.rows import Rows
from assaystat.tables.values.column import without_percent_signs

MOST_CODES = 20  # with more values, whole numbers are measurements and not names
_STRAY_TEXT = 0.05
_FEWEST_CLUSTERS = 3
_ABSENT = re.compile(r"absent|no|n|none|neg(ative)?|false|wild.?type|wt|not detected|control", re.I)


@dataclass(frozen=True)
class Variable:
    """A column's numbers or, with `labels`, its levels' codes. NaN is missing."""

    column: str
    values: Floats
    labels: list[str] | None = None

    @classmethod
    def levels(cls, rows: Rows, column: str) -> Variable:
        labels, codes = rows.text(column)
        return cls(column, np.where(codes < 0, np.nan, codes), labels)

    @classmethod
    def read(cls, rows: Rows, column: str, remedy: str = "") -> Variable:
        """One that is nearly all numbers is refused at the cell that is not."""
        shown = rows.columns[column].derived(without_percent_signs)
        numbers = shown.numbers[rows.codes[column]]
        readable = np.isfinite(numbers)
        if not readable.any() or np.isinf(numbers).sum() > _STRAY_TEXT * readable.sum():
            return cls.levels(rows, column)
        return cls(column, replace(rows, columns={column: shown}).numbers(column, remedy))

    def as_levels(self) -> Variable:
        """Whole numbers as the names of levels."""
        known = ~np.isnan(self.values)
        names = np.unique(self.values[known])
        codes = np.where(known, np.searchsorted(names, self.values), np.nan)
        return Variable(self.column, codes, [f"{name:.0f}" for name in names])

    def take(self, rows: Flags) -> Variable:
        """The chosen rows, without the levels that none of them has."""
        if self.labels is None:
            return Variable(self.column, self.values[rows])
        codes = self.values[rows].astype(np.intp)
        present = np.bincount(codes, minlength=len(self.labels)) > 0
        labels = [label for label, there in zip(self.labels, present, strict=True) if there]
        return Variable(self.column, (present.cumsum() - 1.0)[codes], labels)

    def with_absent_first(self) -> Variable:
        """Make the level without the gene the reference. Beside a single name, that is a blank."""
        labels = self.labels or []
        if len(labels) == 1 and np.isnan(self.values).any():
            return Variable(self.column, 1.0 * ~np.isnan(self.values), ["(blank)", *labels])
        order = sorted(range(len(labels)), key=lambda at: not _ABSENT.fullmatch(labels[at]))
        if order == sorted(order):
            return replace(self, labels=labels)
        place = np.append(np.argsort(order), np.nan)
        codes = np.nan_to_num(self.values, nan=-1).astype(np.intp)
        return Variable(self.column, place[codes], [labels[at] for at in order])


def cluster_codes(variable: Variable, used: Flags) -> Integers:
    levels, codes = np.unique(variable.values[used], return_inverse=True)
    if len(levels) < _FEWEST_CLUSTERS:
        raise InputError(
            f'Cluster errors need at least {_FEWEST_CLUSTERS} clusters, and "{variable.column}" '
            f"has {len(levels)}. Hold it fixed as a factor instead.",
            "cluster",
        )
    return codes
