"""Which isolates count: one record of each, and if asked only a patient's first.

The choice is made on the whole table before any drug is picked, so every analysis has the same.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import Period, named
from assaystat.core.wording import counted
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.columns.roles import PATIENT, TIME, find_column
from assaystat.tables.files.source import Source, reading
from assaystat.tables.files.texts import all_differ
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import passing
from assaystat.tables.rows.time import Times
from assaystat.tables.spelling import NO_VALUE
from assaystat.tables.surveillance import isolates
from assaystat.tables.surveillance.problems import Problems
from assaystat.tables.surveillance.store import ColumnStore

# A file pasted in three times has this many rows for each id. With more, the column names
# something else, such as a reference strain or a farm, and equal rows are separate results.
_MOST_ROWS_AN_ID = 3
_POSITION = "\0position"


@dataclass(frozen=True)
class IsolateChoice:
    """The options that say which isolates count, and for how much."""

    first_isolate: bool = False
    patient: str | None = None
    episode: int | None = None
    keep_repeats: bool = False
    weight: str | None = None

    @property
    def firsts_only(self) -> bool:
        return self.first_isolate or self.episode is not None

    def patients(self, source: Source) -> str | None:
        if self.patient or self.firsts_only:
            return find_column(source, PATIENT, self.patient)
        return PATIENT.first(source.columns)

    def weighted(self, layout: ResultLayout) -> ResultLayout:
        if self.weight is None:
            return layout
        weight = layout.source.column(self.weight, "weight")
        return replace(
            layout, weight=weight, count=None if layout.count == weight else layout.count
        )


def with_chosen_isolates(
    layout: ResultLayout,
    choice: IsolateChoice,
    where: Iterable[str],
    time: str | None,
    day_first: bool | None,
    period: Period = "year",
) -> ResultLayout:
    """One drug's layout, whose source sets aside the rows that a whole export would."""
    layout = choice.weighted(layout)
    source, patient = layout.source, choice.patients(layout.source)
    aside = {} if choice.keep_repeats else exact_repeats(layout, patient)
    if patient and choice.firsts_only:
        store, naming = ColumnStore(source), isolates.find_species(source, None)
        aside |= later_isolates(
            store, layout, patient, choice.episode, where, naming, time, period, day_first
        )
        layout = replace(layout, patient=patient)
    return replace(layout, source=replace(source, set_aside=aside)) if aside else layout


def exact_repeats(layout: ResultLayout, patient: str | None) -> dict[str, Flags]:
    """The rows that have an id and equal an earlier row in every cell, under their reason."""
    source, isolate = layout.source, isolates.find_isolate(layout, patient)[0]
    if not isolate:
        return {}
    cells, keys = source.cells, [isolate, *filter(None, [layout.drugs])]
    with reading(source.name):
        hashed = cells.as_query(cells.read(keys)).select(pl.struct(keys).hash())
        hashes = hashed.collect(engine="streaming").to_series()
        if all_differ(hashes):
            return {}
        name = pl.col(isolate).cast(pl.String).str.strip_chars().str.to_lowercase()
        records = (
            cells.as_query(cells.read(source.columns))
            .with_row_index(_POSITION)
            .filter(~name.is_in(list(NO_VALUE)))
            .select(_POSITION, record=pl.struct(source.columns).hash())
            .collect(engine="streaming")
        )
    if len(records) > _MOST_ROWS_AN_ID * hashes.gather(records[_POSITION]).n_unique():
        return {}
    repeats = np.zeros(len(hashes), bool)
    repeats[records.filter(~pl.col("record").is_first_distinct())[_POSITION].to_numpy()] = True
    reason = f"as an exact repeat of an isolate's row ({named('keep_repeats', True)} keeps those)"
    return {reason: repeats} if repeats.any() else {}


def later_isolates(
    store: ColumnStore,
    layout: ResultLayout,
    patient: str,
    episode: int | None,
    where: Iterable[str],
    naming: list[str],
    time: str | None,
    period: Period,
    day_first: bool | None,
) -> dict[str, Flags]:
    """The rows after a patient's first isolate of a species, under their reason."""
    source, isolate = store.source, isolates.find_isolate(layout, patient)[0]
    filters = [each for each in source.conditions(where) if each.column != layout.drugs]
    tests = [each for each in (layout.drugs, layout.unit, layout.potency) if each and layout.drugs]
    columns = [patient, isolate, *naming, layout.serovars, *tests, *(f.column for f in filters)]
    rows = store.rows(columns)
    among = passing(rows, filters)[0]
    rows, nothing = rows.take(among), np.zeros(among.sum(), np.intp)
    patients = isolates.identities(rows, patient)
    strata = [isolates.read_species(rows, naming, layout.serovars).codes]

    def times_in(column: str | None, length: Period) -> Times | None:
        if column is None:
            return None
        cells = store.rows([column]).take(among)
        return isolates.read_times(cells, column, length, day_first, Problems())[0]

    column = isolates.find_time(source, time, period)
    periods = times_in(column, period)
    if periods is None or np.isnan(periods.day).all():
        column = None if time == "none" else _dates_column(source)
    dates = times_in(column, "year")
    if episode is not None:
        # Read by month, dates whose day and month could be swapped are refused.
        dates = times_in(column, "month") if dates and not np.isnan(dates.day).all() else None
        if dates is None:
            raise InputError(
                f"{named('episode')} needs the day of each isolate, and {source.name} has no "
                f"column that plainly holds it. Name one with {named('time')}.",
                "episode",
            )
        span, day = f"species within {counted(episode, 'day')}", _days(dates, rows, patient)
    elif periods := periods or times_in(column, period):
        # An isolate with no date comes after those that have one.
        span, day = f"species and {period}", np.nan_to_num((dates or periods).order, nan=np.inf)
        strata.append(periods.periods[1])
        patients = patients * ~periods.faulty  # a row that is lost must not displace a good one
    else:
        span, day = "species", 1.0 * nothing
    ids = isolates.identities(rows, isolate) if isolate else nothing
    later = np.zeros_like(among)
    later[among] = ~first_isolates(patients, strata, day, ids, rows.group_codes(tests)[1], episode)
    return {f"after a patient's first isolate of that {span}": later}


def _dates_column(source: Source) -> str | None:
    """The dates that order the isolates, where the periods come from another column."""
    fitting = TIME.best([each for each in source.columns if TIME.rank(each) != 0])
    return fitting[0] if len(fitting) == 1 else None


def _days(dates: Times, rows: Rows, patient: str) -> Floats:
    """A day is needed wherever a patient has another row that it could come before or after."""
    own, day = isolates.identities(rows, patient), dates.day
    undated = np.isnan(day) & (own > 0)
    problem = f"has an isolate with no readable day, which {named('episode')} needs"
    rows.refuse(undated & np.isin(own, own[~undated]), patient, problem, "episode")
    return np.nan_to_num(day)


def first_isolates(
    patient: Integers,
    strata: Sequence[Integers],
    day: Floats,
    isolate: Integers,
    test: Integers,
    episode: int | None = None,
) -> Flags:
    """The rows of the isolates that open an episode; ties go by the file's order.

    An episode lasts so many days from its first isolate, or else for the whole stratum. An isolate
    has a row for each `test` in a long table. Where it has no id, its day stands in.
    """
    group = distinct_rows(patient, *strata)[1].astype(np.intp)
    order = np.lexsort((day, group))
    group, day, isolate = group[order], day[order], isolate[order]
    opens = np.diff(group, prepend=-1) > 0
    if episode is not None:
        # One line of days for all, on which no episode reaches the next patient.
        line = day + group * (np.ptp(day) + episode + 1)
        following, newest = np.searchsorted(line, line + episode), np.flatnonzero(opens)
        while len(newest):
            newest = following[newest]
            newest = newest[newest < len(line)]
            newest = newest[~opens[newest]]
            opens[newest] = True
    number = opens.cumsum() - 1
    first = np.flatnonzero(opens)[number]
    same = (isolate == isolate[first]) & ((isolate[first] > 0) | (day == day[first]))
    kept = patient == 0
    kept[order[same][distinct_rows(number[same], test[order][same])[0]]] = True
    return kept
