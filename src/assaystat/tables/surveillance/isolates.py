"""What an export says of each isolate: its species, its period, its patient and its own name."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assaystat.core.arrays import Flags, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import Period, named
from assaystat.core.wording import listing
from assaystat.tables.columns.first_rows import first_rows
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.columns.roles import GENUS, ISOLATE, SPECIES, TIME
from assaystat.tables.columns.unnamed import unnamed_times
from assaystat.tables.files.source import Source
from assaystat.tables.files.texts import all_differ, as_text
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.time import Times, look_at_times
from assaystat.tables.spelling import NO_VALUE, words
from assaystat.tables.surveillance.problems import DUPLICATE, UNREADABLE, Problems
from assaystat.tables.surveillance.store import compact
from assaystat.tables.values.column import Column, encode, is_continuous
from assaystat.tables.values.dates import period_label
from assaystat.tables.values.organisms import are_organisms, is_microbe
from assaystat.tables.values.species import is_host, species_names, typhoidal_name

_FIRST_ROWS = 200
_FEW_IDS = 4  # among fewer, a repeated 1 may be a true duplicate
_ID_WORDS = ("id", "number", "no", "accession", "specimen", "sample")
# Past this share of the rows, an option is more likely to be wrong than the cells are.
_SLIPS = 0.05


@dataclass(frozen=True)
class Labels:
    """Each row's place in `names`."""

    names: list[str]
    codes: Integers


def find_species(source: Source, given: str | None) -> list[str]:
    """The column of species, after that of genera where they are two."""
    genus = GENUS.best(source.columns)[:1]
    if given is not None:
        column = source.column(given, "species")
        return [*genus, column] if SPECIES.rank(column) is not None else [column]
    ranks = {each: rank for each in source.columns if (rank := SPECIES.rank(each)) is not None}
    samples = {
        each: source.sample(each, _FIRST_ROWS) for each in sorted(ranks, key=ranks.__getitem__)
    }
    fitting = [
        each for each, cells in samples.items() if 2 * sum(map(is_host, cells)) <= len(cells)
    ]
    # Names in full are better than a laboratory's codes for them.
    in_full = [
        each for each in fitting if 2 * sum(map(is_microbe, samples[each])) > len(samples[each])
    ]
    if fitting:
        return [*genus, fitting[0]] if genus else [*in_full, *fitting][:1]
    for column, glimpse in first_rows(source).items():
        if column not in genus and glimpse.is_text and are_organisms(glimpse.filled):
            return [*genus, column]
    return genus


def read_species(rows: Rows, columns: list[str], serovars: str | None) -> Labels:
    """Typhoidal Salmonella count as species of their own."""
    if not (columns or serovars):
        return Labels([""], np.zeros(len(rows), np.int8))
    cells, codes = rows.combinations([*columns, serovars])
    written = [_joined(*each[:-1]) for each in cells]
    species = [
        typhoidal_name(each[-1]) or typhoidal_name(label) or name
        for each, label, name in zip(cells, written, species_names(written), strict=True)
    ]
    names, places = np.unique_inverse(species)
    return Labels(names.tolist(), compact(places)[codes])


def _joined(*cells: str) -> str:
    *genus, species = [cell for cell in cells if cell.lower() not in NO_VALUE] or [""]
    repeated = (
        genus and species[0].lower() == genus[0][0].lower() and (" " in species or "." in species)
    )
    return species if repeated else " ".join([*genus, species])


def find_isolate(layout: ResultLayout, patient: str | None) -> tuple[str | None, str | None]:
    """The column of ids, and that of the isolates' numbers within a specimen if they have any."""
    source = layout.source
    column = None if layout.count else ISOLATE.first([c for c in source.columns if c != patient])
    cells = source.sample(column, _FIRST_ROWS) if column else []
    if not column or len(cells) < _FEW_IDS or 2 * cells.count("1") <= len(cells):
        return column, None
    # Most are a specimen's first isolate, and the specimen's own id stands before that number.
    before = source.columns[: source.columns.index(column)][-1:]
    ids = [each for each in before if each != patient and words(each).endswith(_ID_WORDS)]
    return (ids[0], column) if ids and not layout.drugs else (None, None)


def find_time(source: Source, given: str | None, period: Period) -> str | None:
    """The column of times, if there is one. "none" says that there is not."""
    if given is not None:
        absent = given == "none" and given not in source.columns
        return None if absent else source.column(given, "time")
    dates = [each for each in source.columns if period == "year" or TIME.rank(each) != 0]
    fitting = TIME.best(dates) or TIME.best(source.columns)
    if len(fitting) == 1:
        return fitting[0]
    # Pooled in silence, the years would hide a change, and a patient would have one first isolate.
    if possible := fitting or unnamed_times(source):
        raise InputError(
            f"In {source.name}, {listing(possible)} could say when the isolates were collected. "
            f"Choose with {named('time')}, or give {named('time', 'none')} to pool all times.",
            "time",
        )
    return None


def read_times(
    rows: Rows, column: str, period: Period, day_first: bool | None, problems: Problems
) -> tuple[Times | None, Flags]:
    """The times, if the column holds any, and the rows whose time cannot be read."""
    times, wrong = look_at_times(rows, column, period, day_first), np.zeros(len(rows), bool)
    if times is None or (np.isnan(times.periods[0]).all() and not times.faults):
        return None, wrong
    for fault in times.faults:
        if fault.ambiguous or (fault.option and fault.rows.mean() > _SLIPS):
            rows.refuse(fault.rows, column, fault.problem, fault.option)
        detail = f"It {fault.problem}. The row is left out."
        problems.add(UNREADABLE, rows, fault.rows & ~wrong, column, "", detail)
        wrong |= fault.rows
    return times, wrong


def with_periods(rows: Rows, column: str, times: Times, period: Period) -> Rows:
    """The rows with their periods in place of their dates, so that far more of them merge."""
    starts, codes = times.periods
    labels = ["" if np.isnan(each) else period_label(each, period) for each in starts.tolist()]
    return replace(
        rows,
        columns={**rows.columns, column: Column(pl.Series(labels, dtype=pl.String))},
        codes={**rows.codes, column: compact(codes)},
    )


def identities(rows: Rows, column: str) -> Integers:
    """A number for each id, and 0 for none. Ids are too many to be tidied one by one."""
    return rows.columns[column].derived(_identities)[rows.codes[column]]


def _identities(column: Column) -> Integers:
    written = as_text(column.values)
    if not written.cast(pl.UInt64, strict=False).has_nulls():  # plain digits need no tidying
        return np.arange(1, len(written) + 1)
    texts = written.str.strip_chars().str.to_lowercase()
    # Only a long column of floats has kept its repeats, but tidying may join other values too.
    unchanged = texts.equals(written) and not is_continuous(column.values)
    distinct = unchanged or all_differ(texts.hash())
    codes = np.arange(len(texts)) if distinct else encode(texts)[1]
    return np.where(texts.is_in(list(NO_VALUE)).to_numpy(), 0, codes + 1)


def list_duplicates(
    rows: Rows, column: str, species: Integers, drug: str, problems: Problems
) -> None:
    """One specimen can yield several species, so only an id repeated within a species counts."""
    isolate = identities(rows, column)
    if np.bincount(isolate)[1:].max(initial=0) <= 1:
        return
    members, group = distinct_rows(isolate, species)
    first = members[group]
    repeated = (isolate > 0) & (first != np.arange(len(rows)))

    def detail(index: int) -> str:
        return f"The same isolate is in {rows.place(first[index])}. Both are counted."

    problems.add(DUPLICATE, rows, repeated, column, drug, detail)
