"""From cells to merged rows: count first, so that later work follows the distinct rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from assaystat.core.arrays import Flags, Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing, plural
from assaystat.tables import limits
from assaystat.tables.columns.roles import DRUG
from assaystat.tables.files.cells import FIRST_ROWS, check_overflow
from assaystat.tables.files.source import Filter, Source, reading
from assaystat.tables.files.texts import FEW_ROWS, TextColumn
from assaystat.tables.rows.counting import POSITION, REPEATS, counted_rows
from assaystat.tables.rows.names import left_out_kinds, merged_spellings
from assaystat.tables.rows.ranges import in_range
from assaystat.tables.rows.rows import Intake, Rows, with_remedies
from assaystat.tables.spelling import NO_LABEL, fold, level_key
from assaystat.tables.values.column import Column, distinct_values, is_continuous, whole_numbers
from assaystat.tables.values.synonyms import keys_meant, naming_of

_NO_COUNT = f"is not a count: a whole number from 0 to {limits.LARGEST_COUNT:,}"
_NEARLY_ALL = 0.98  # of the first rows differ in a column of 25,000 equally common values


def tally(
    source: Source,
    columns: Sequence[str],
    *,
    where: Iterable[str] = (),
    count: str | None = None,
    noun: str = "isolate",
    by: Sequence[str] = (),
    merge: bool = True,
) -> Rows:
    """The distinct rows of `columns` that pass the `COL=VALUE` filters in `where`.

    A count that cannot be read is refused, or with `by` kept as the fault of its own group.
    Without `merge`, equal rows stay apart, in the order of the file.
    """
    name, cells, filters = source.name, source.cells, source.conditions(where)
    needed = [*columns, *(each.column for each in filters), *([count] if count else [])]
    with reading(name):
        rows = _read(source, list(dict.fromkeys(needed or cells.columns[:1])), merge)
    check_rows(name, int(rows.count.sum()) // cells.copies)
    unmerged, rows = len(rows), select(replace(rows, noun=noun), filters, count, source, by)
    # A column with a value for every row leaves nothing to merge.
    if not merge or any(len(rows.columns[column].values) >= unmerged for column in columns):
        return rows
    return rows.merged(np.zeros_like(rows.count), *(rows.codes[each] for each in columns))[0]


def check_rows(name: str, rows: int) -> None:
    if not rows:
        raise InputError(f"{name} has a header but no rows of data.")
    limits.check_size(name, rows, limits.ROWS, "rows")


def select(
    rows: Rows, filters: Sequence[Filter], count: str | None, source: Source, by: Sequence[str] = ()
) -> Rows:
    """The rows that pass the filters, each with the number of isolates that it stands for.

    Where the source sets rows aside, `rows` must be all of its rows, unmerged.
    """
    name, repeats = rows.name, rows.count
    kept, dropped = passing(rows, filters)
    for reason, aside in source.set_aside.items():
        dropped[reason], kept = kept & aside, kept & ~aside
    isolates, uncounted, miscounted = repeats, 0, {}
    if count:
        frequencies, missing, wrong = _frequencies(rows, count)
        if not by:
            rows.refuse(kept & wrong, count, with_remedies(_NO_COUNT, "count"), "count")
        for key, own in rows.take(kept & wrong).groups(by) if (kept & wrong).any() else ():
            miscounted[key] = own.error(int(own.origin.argmin()), count, _NO_COUNT, "count")
        isolates, uncounted = repeats * frequencies, int(repeats[kept & missing].sum())
    intake = Intake(
        int(repeats.sum()) // source.cells.copies,
        {reason: int(isolates[chosen].sum()) for reason, chosen in dropped.items()},
        uncounted,
        tuple(column for column in source.columns if column not in rows.columns),
        miscounted,
        (*left_out_kinds(rows, filters), *merged_spellings(rows, kept)),
    )

    chosen = np.flatnonzero(kept & (isolates > 0))
    if not len(chosen):
        counts = "in the table" if rows.stacking else f'in column "{count}"'
        raise InputError(f"{name} has no {plural(rows.noun)}: every count {counts} is 0 or empty.")
    if len(chosen) < len(rows):
        rows, isolates = rows.take(chosen), isolates[chosen]
    return replace(rows, count=isolates, intake=intake)


def passing(rows: Rows, filters: Sequence[Filter]) -> tuple[Flags, dict[str, Flags]]:
    """The rows that pass every filter, and the others by reason."""
    kept = np.ones(len(rows), dtype=bool)
    dropped: dict[str, Flags] = {}
    for each in filters:
        passed = _matches(rows, each, kept)
        reason = f"by {named(each.option)}"
        dropped[reason] = dropped.get(reason, False) | (kept & ~passed)
        kept &= passed
    return kept, dropped


def _read(source: Source, columns: list[str], merge: bool) -> Rows:
    """The rows in the order of the file, with `count` the number of times that each occurs."""
    name, cells, merge = source.name, source.cells, merge and not source.set_aside
    if merge and not cells.is_short:
        merge = not any(map(_are_measurements, cells.collect(columns, FIRST_ROWS).values()))
    series = cells.read(columns) if merge else cells.collect(columns)
    if isinstance(series, dict) and (
        not merge or len(series[columns[0]]) <= FEW_ROWS or any(map(is_continuous, series.values()))
    ):
        positions = np.arange(len(series[columns[0]]))
        repeats = np.ones_like(positions)
    else:
        series = counted_rows(source, columns)
        positions = series[POSITION].to_numpy().astype(np.intp)
        repeats = series[REPEATS].to_numpy().astype(np.intp)
    row_numbers = cells.row_numbers(positions)
    check_overflow(name, series, row_numbers)
    values, codes = {}, {}
    seen = cells.first_texts if cells.is_short and POSITION not in series else {}
    for column in columns:
        values[column], codes[column] = encode_column(
            source, column, series[column], seen.get(column)
        )
    return Rows(
        name, values, codes, repeats, row_numbers, stacking=cells.stacking, sheets=cells.sheets
    )


def _are_measurements(start: pl.Series) -> bool:
    """Whether a text begins with decimals that hardly repeat, so that counting would not pay."""
    if start.dtype != pl.String or start.n_unique() < _NEARLY_ALL * len(start):
        return False
    return bool((start.cast(pl.Float64, strict=False) % 1 > 0).sum() > len(start) / 2)


def encode_column(
    source: Source, header: str, series: pl.Series, text: TextColumn | None = None
) -> tuple[Column, Integers]:
    values, codes = distinct_values(series, text)
    of_drugs = DRUG.rank(header) is not None
    missing = NO_LABEL - {"na"} if of_drugs else NO_LABEL  # as a drug, NA is nalidixic acid
    find_naming = None if source.as_written else partial(naming_of, headed_drug=of_drugs)
    return Column(values, missing, find_naming), codes


def _matches(rows: Rows, wanted: Filter, among: Flags) -> Flags:
    column = rows.columns[wanted.column]
    labels = column.labels
    folded = np.array([level_key(label) for label in labels])
    passed = np.zeros(len(rows), dtype=bool)
    for value in wanted.values:
        meant = keys_meant(value, labels, column.naming)
        holding = np.isin(folded, list(meant))[rows.codes[wanted.column]]
        if wanted.option == "where" and ".." in value and fold(value) not in map(fold, labels):
            holding = in_range(rows, wanted.column, value, among)
        if not (holding & among).any():
            which = "row" if among.all() else "remaining row"
            raise InputError(
                f'{named(wanted.option)}: no {which} of {rows.name} has "{value}" in column '
                f'"{wanted.column}". It holds '
                f"{listing(rows.labels(wanted.column, among), 30) or 'nothing'}.",
                wanted.option,
            )
        passed |= holding
    return passed


def _frequencies(rows: Rows, column: str) -> tuple[Integers, Flags, Flags]:
    """Each row's count, where it is missing, and where it is wrong. A wrong one stands as 1."""
    numbers = whole_numbers(rows.columns[column])[rows.codes[column]]
    missing = np.isnan(numbers)
    valid = (numbers >= 0) & (numbers <= limits.LARGEST_COUNT) & (numbers == np.floor(numbers))
    return np.where(valid, numbers, ~missing).astype(np.intp), missing, ~valid & ~missing
