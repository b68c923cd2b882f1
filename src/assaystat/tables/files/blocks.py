"""Keys that are written once, on the first row of each block.

Such a column starts filled, never repeats the key before, and is blank for most of its rows. A
column with missing values can look the same, so the pattern is weighed by its chance if k filled
cells fell at random among n rows:

    k / n                                       that the first row is filled
    C(n - k m + k - 1, k - 1) / C(n - 1, k - 1) that no block is shorter than m rows
    2 / k!                                      that numeric keys stand in order
    exp(-pairs of rows in a block * ties)       that another column starts afresh in each block

where `ties` is the share of all pairs of rows that are equal in that other column.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from math import exp, lgamma
from typing import NamedTuple

import numpy as np
import polars as pl

from assaystat.core.arrays import Integers
from assaystat.tables.files.cells import Cells, SeriesByName
from assaystat.tables.spelling import parse_number

type Head = Mapping[str, Sequence[str]]

# Keys stand to the left of their data, so there they need less evidence than among the results.
_CERTAIN_AT_LEFT, _CERTAIN, _POSSIBLE = 0.005, 1e-4, 0.05
# People write remarks on the first row more often than chance would.
_FIRST_ROW_FILLED = 0.05
# At the left, a name, or a figure that changes with a key, is seldom a result with gaps.
_NO_RESULT = 0.05
_DATE_SERIALS = 30_000  # Excel's number for a day in 1982


class BlockKeys(NamedTuple):
    certain: list[str]
    doubtful: list[str]


class _Blocks(NamedTuple):
    starts: Integers
    keys: list[str]


def find_keys(cells: Cells, rows: int) -> BlockKeys:
    """Only a column that looks like a key in the first `rows` is read whole."""
    found, texts = BlockKeys([], []), cells.first_texts
    if not any("" in text.labels for text in texts.values()):
        return found
    head: dict[str, Sequence[str]] = {name: text.cells(slice(rows)) for name, text in texts.items()}
    suspects = [column for column in head if len(head) > 1 and _is_suspect(head[column], head)]
    if not suspects:
        return found
    height, changed = cells.height(suspects[0]), {each: _changes(head[each]) for each in head}
    blocks = {column: _blocks(cells, column) for column in suspects}
    for column in sorted(suspects, key=lambda column: len(blocks[column].starts)):  # outer first
        starts, keys = blocks[column]
        lengths = np.diff(starts, append=height)
        outer = {*[*blocks[each].starts.tolist() for each in found.certain]}
        repeats = {at for at, (a, b) in zip(starts[1:], pairwise(keys), strict=True) if a == b}
        if 2 * (lengths > 1).sum() < len(lengths) or not repeats <= outer:
            continue
        first = starts[starts < len(head[column])].tolist()
        changes = {each: at for each, at in changed.items() if each != column}
        left = cells.columns[: cells.columns.index(column)]
        at_left = all(changes[each] <= set(first) for each in left)
        # What is measured once a block, beside the block's own key, is no key.
        has_key = len(first) > 1 and set(first[1:]) in changes.values()
        restart = min(_chance_of_restart(head[each], first) for each in changes)
        chance = _chance_of_lengths(lengths) * _chance_of_order(keys) * restart
        named = keys[0][0].isalpha() and lengths.min() > 1
        if at_left and (named or set(starts.tolist()) == outer):
            chance *= _NO_RESULT
        if chance < (_CERTAIN_AT_LEFT if at_left else 0 if has_key else _CERTAIN):
            found.certain.append(column)
            head[column] = np.repeat(
                keys[: len(first)], np.diff(first, append=len(head[column]))
            ).tolist()
            changed[column] = _changes(head[column])
        elif at_left or chance < _POSSIBLE:
            found.doubtful.append(column)
    return found


def filled_down(cells: Cells, keys: Sequence[str]) -> Cells:
    def read(columns: Sequence[str]) -> SeriesByName | pl.LazyFrame:
        series = cells.read(columns)
        fills = [
            pl.when(_is_filled(key)).then(_column(key)).forward_fill()
            for key in keys
            if key in columns
        ]
        if not fills:
            return series
        if isinstance(series, pl.LazyFrame):
            return series.with_columns(fills)
        return pl.DataFrame(series).with_columns(fills).to_dict()

    return replace(cells, read=read, start=None, end=None, ending=())


def _column(name: str) -> pl.Expr:
    return pl.selectors.matches(f"^{pl.escape_regex(name)}$").as_expr()


def _is_filled(name: str) -> pl.Expr:
    return ~_column(name).cast(pl.String).str.strip_chars().fill_null("").is_in(["", "NaN"])


def _is_suspect(cells: Sequence[str], head: Head) -> bool:
    if not cells or not any(map(str.isalnum, cells[0])) or cells.count("") < max(len(cells) / 3, 2):
        return False
    filled = [at for at, cell in enumerate(cells) if cell]
    repeats = [at for before, at in pairwise(filled) if cells[before] == cells[at]]
    # A key may come again only where an outer block starts.
    return not repeats or any(
        other is not cells
        and other[0]
        and other.count("") >= cells.count("")
        and all(other[at] for at in repeats)
        for other in head.values()
    )


def _blocks(cells: Cells, column: str) -> _Blocks:
    if cells.is_short:
        text = cells.first_texts[column]
        filled = np.flatnonzero(text.where(bool))
        return _Blocks(filled, [text[at] for at in filled.tolist()])
    table = cells.as_query(cells.read([column]))
    marks = table.select(
        pl.row_index(), key=_column(column).cast(pl.String).str.strip_chars(), on=_is_filled(column)
    )
    starts, keys, _ = marks.filter("on").collect(engine="streaming").get_columns()
    return _Blocks(starts.to_numpy().astype(np.intp), keys.to_list())


def _changes(cells: Sequence[str]) -> set[int]:
    return {at for at, (before, cell) in enumerate(pairwise(cells), 1) if cell != before}


def _chance_of_lengths(lengths: Integers) -> float:
    rows, blocks = int(lengths.sum()), len(lengths)
    spare = rows - blocks * int(lengths.min())
    ways = lgamma(spare + blocks) - lgamma(spare + 1) - lgamma(rows) + lgamma(rows - blocks + 1)
    return max(blocks / rows, _FIRST_ROW_FILLED) * exp(ways)


def _chance_of_order(keys: Sequence[str]) -> float:
    """Years and doses run up or down. So do a line list's dates, which are no evidence."""
    numbers = np.array([parse_number(key) for key in keys], dtype=float)
    steps = np.diff(numbers[int(np.isnan(numbers[0])) :])  # the first may be a control
    ordered = ((steps > 0).all() or (steps < 0).all()) and not (numbers > _DATE_SERIALS).all()
    return min(2 * exp(-lgamma(len(steps) + 2)), 1) if ordered else 1


def _chance_of_restart(cells: Sequence[str], starts: Sequence[int]) -> float:
    """Replicates or dilutions come once in a block, and again in the next."""
    blocks = [cells[start:end] for start, end in pairwise([*starts, len(cells)])]
    if any(len(set(block)) < len(block) for block in blocks):
        return 1.0
    if 4 * sum(set(one).isdisjoint(other) for one, other in pairwise(blocks)) > len(blocks):
        return 1.0
    ties = sum(n * (n - 1) for n in Counter(cells).values()) / (len(cells) * (len(cells) - 1))
    return exp(-ties * sum(len(block) * (len(block) - 1) / 2 for block in blocks))
