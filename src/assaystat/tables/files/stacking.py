"""Where the cells of a stacked table stood in the user's sheet."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from assaystat.core.arrays import Integers
from assaystat.tables.spelling import tidy


@dataclass(frozen=True)
class Stacking:
    """Of the sheet's `headers`, those in `labels` became the columns `of_labels` and `of_cells`.

    `cells` holds them one after the other, each with a cell for each of the `row_numbers`.
    """

    headers: Sequence[str]
    labels: Mapping[str, str]
    of_labels: str
    of_cells: str
    cells: pl.Series
    row_numbers: Integers

    def header(self, column: str, row_number: int, value: str) -> str:
        """The user's column that holds a value of the stacked table."""
        if column not in (self.of_labels, self.of_cells):
            return column
        place = int(np.argmax(self.row_numbers == row_number))
        row = self.cells[place :: len(self.row_numbers)]
        texts = row.to_list() if column == self.of_cells else self.labels.values()
        return list(self.labels)[list(map(tidy, texts)).index(value)]

    def describe(self, column: str, before: Collection[str | None] = ()) -> str:
        """In quotes, the user's columns that a column stands for, after those named `before`."""
        if column == self.of_cells and self.of_labels in before:
            return "in the cells below those headers"
        first, last = next(iter(self.labels)), list(self.labels)[-1]
        where = {self.of_labels: "in the headers", self.of_cells: "in the columns"}.get(column)
        return f'{where} "{first}" to "{last}"' if where else f'"{column}"'
