"""A table's first rows as codes, for looking at how its columns go together."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property, wraps
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from assaystat.core.arrays import Floats, Integers, distinct_rows
from assaystat.tables.files.cells import FIRST_ROWS
from assaystat.tables.files.source import Source, reading
from assaystat.tables.files.texts import TextColumn
from assaystat.tables.spelling import NO_VALUE, fold, parse_number

_FOLLOWED = 100


class Glimpse(TextColumn):
    """The start of a column: its distinct cells in lower case, and which one each row holds."""

    @cached_property
    def filled(self) -> Counter[str]:
        times = zip(self.labels, np.bincount(self.codes).tolist(), strict=True)
        return Counter({label: n for label, n in times if label not in NO_VALUE})

    @cached_property
    def numbers(self) -> Floats:
        """Each row's number without its sign or unit, NaN where there is none."""
        texts = (label.lstrip("<>= ").partition("/")[0].partition(" ")[0] for label in self.labels)
        return np.array([parse_number(text) for text in texts], float)[self.codes]

    @cached_property
    def is_text(self) -> bool:
        if self.is_numeric or not self.filled:
            return False
        numbers = np.isfinite(self.numbers).sum() if re.search(r"\d", self.joined) else 0
        return 2 * int(numbers) < self.filled.total()


def once_a_table[Found](find: Callable[[Source], Found]) -> Callable[[Source], Found]:
    """For what is asked again for each of a wide table's drugs."""
    known: WeakKeyDictionary[object, Found] = WeakKeyDictionary()

    @wraps(find)
    def remembered(source: Source) -> Found:
        if (table := source.cells.read) not in known:
            known[table] = find(source)
        return known[table]

    return remembered


@once_a_table
def first_rows(source: Source) -> dict[str, Glimpse]:
    with reading(source.name):
        return {each: _glimpse(text) for each, text in source.cells.first_texts.items()}


def rows_sharing(source: Source, column: str) -> dict[str, Glimpse]:
    """The glimpses of all the rows that have one of a column's first few values."""
    cells = source.cells
    with reading(source.name):
        first = cells.collect([column], _FOLLOWED)[column].cast(pl.String).drop_nulls().to_list()
        table = cells.as_query(cells.read(source.columns))
        own = pl.nth(source.columns.index(column)).cast(pl.String).is_in(first)
        rows = table.filter(own).head(FIRST_ROWS).collect(engine="streaming")
    return {each: _glimpse(TextColumn.read(rows[each])) for each in source.columns}


def crossed(one: Integers, other: Integers) -> Integers:
    """A code for each combination of two columns' codes."""
    return distinct_rows(one, other)[1]


def tied_pairs(codes: Integers) -> int:
    sizes = np.bincount(codes)
    return int(sizes @ (sizes - 1)) // 2


def chance_of_no_ties(groups: Integers, kinds: float) -> float:
    """That no group draws the same one twice from equally likely kinds: the birthday problem."""
    sizes = np.bincount(groups)
    draws = np.arange(sizes.max())
    chances = np.cumprod(1 - draws / max(kinds, len(draws)))
    return float(chances[sizes[sizes > 0] - 1].prod())


def _glimpse(text: TextColumn) -> Glimpse:
    plain = text.is_tidy and text.joined == text.joined.lower()
    folded = text if plain else text.mapped(str.lower if text.is_tidy else fold)
    return Glimpse(folded.labels, folded.codes)
