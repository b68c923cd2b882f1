"""A whole surveillance export, as the results of each drug and species in it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from assaystat.core.arrays import Flags, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import Period, named
from assaystat.core.result import Note
from assaystat.core.wording import counted, listing
from assaystat.tables.columns.content import Content
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.columns.mic_columns import drug_filter
from assaystat.tables.files.source import Source
from assaystat.tables.rows.groupings import grouping_columns
from assaystat.tables.rows.pooling import dividers
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import passing, select
from assaystat.tables.rows.time import Times
from assaystat.tables.spelling import words
from assaystat.tables.surveillance import isolates
from assaystat.tables.surveillance.layouts import GivenColumns, describe
from assaystat.tables.surveillance.problems import DUPLICATE, Problem, Problems
from assaystat.tables.surveillance.results import DrugResults, Splitter
from assaystat.tables.surveillance.selection import IsolateChoice, exact_repeats, later_isolates
from assaystat.tables.surveillance.store import any_repeated, occurrences

_UNTIMED = "with an unreadable time"
_PLAIN_HEADERS = GivenColumns()
_EVERY_ISOLATE = IsolateChoice()


@dataclass(frozen=True)
class Export:
    """`taken` has the column of each role, and `keep` the header of each name that was given."""

    results: list[DrugResults]
    problems: list[Problem]
    notes: list[Note]
    source: Source
    time: str | None
    taken: dict[str, str | None]
    keep: dict[str, str]
    unused: list[str]  # columns that group the isolates, if they were asked for
    rows: Rows  # unmerged, as `DrugResults.unmerged` counts them
    isolate: str | None  # the column of isolates' names

    @property
    def roles(self) -> dict[str, str | list[str] | None]:
        """`taken`, with the columns that each hold one drug's results."""
        wide = [each.layout for each in self.results if not each.layout.drugs]
        return self.taken | {
            "drug": None,
            "drug_column": self.taken["drug"],
            "results": [each.value for each in wide],
            "signs": [each.sign for each in wide if each.sign],
            "isolate": self.isolate,
        }


def read_export(
    source: Source,
    *,
    time: str | None = None,
    species: str | None = None,
    drugs: Sequence[str] = (),
    keep: Mapping[str, Sequence[str]] = frozendict(),
    choice: IsolateChoice = _EVERY_ISOLATE,
    period: Period = "year",
    day_first: bool | None = None,
    log2: bool = False,
    where: Iterable[str] = (),
    count: str | None = None,
    columns: GivenColumns = _PLAIN_HEADERS,
    read_unused: bool = False,
    calls: bool = False,
) -> Export:
    """`keep` lists, under the option that named them, the columns that the results carry along.

    In the results, the column of time holds each row's period, unless it is among those kept.
    With `calls`, the layouts have the export's own calls, and a call alone counts as a result.
    """
    spoken_for = [time, species, choice.patient, choice.weight, count, *chain(*keep.values())]
    found = describe(source, columns, drugs, count, [*filter(None, spoken_for)], calls)
    layouts = [choice.weighted(layout) for layout in found.layouts]
    source, first = found.store.source, layouts[0]
    column = isolates.find_time(source, time, period)
    # With no column of its own, "year" stands for the year of each date.
    by_dates = period in keep.get("by", ()) and period not in map(words, source.columns)
    dated: dict[str, str] = {period: column} if column and by_dates else {}
    kept = {
        name: source.column(name, option)
        for option, names in keep.items()
        for name in names
        if option != "by" or name not in dated
    }
    naming = isolates.find_species(source, species)
    patient = choice.patients(source)
    isolate, ordinal = isolates.find_isolate(first, patient)

    filters = source.conditions(where)
    if drugs and first.drugs:
        filters.append(drug_filter(source, first.drugs, drugs))
    needed = [column, *naming, patient, isolate, ordinal, first.count, *kept.values()]
    needed += [*layout.columns for layout in layouts]
    # The column of species may hold serovars too.
    used = [each for each in needed if each not in (*naming[-1:], first.serovars)]
    unused = grouping_columns(source, used) if read_unused and column else []
    if len(layouts) == 1 and not (first.drugs and naming):
        known = [each for each in needed if each and each not in (isolate, patient, first.count)]
        if doubt := next(dividers(first, known, tuple(where)), None):
            options = f"{named('drug_column')}, {named('species')} or {named('adjust')}"
            raise InputError(f"{doubt[1]} Name it with {options}.", "drug_column")
    rows = found.store.rows([*needed, *unused, *(each.column for each in filters)])
    problems, times = Problems(), None
    notes: list[Note] = []
    repeating = isolate and _repeats(rows, [isolate, first.drugs])
    aside = exact_repeats(first, patient) if repeating and not choice.keep_repeats else {}
    chosen = passing(rows, filters)[0]
    for repeats in aside.values():
        detail = "The row repeats an earlier one in every cell, and is left out."
        problems.add(DUPLICATE, rows, chosen & repeats, isolate or "", "", detail)
        chosen = chosen & ~repeats
    if patient:
        later = later_isolates(
            found.store, first, patient, choice.episode, where, naming, time, period, day_first
        )
        if choice.firsts_only:
            aside |= later
        else:
            notes += _repeated_patients(patient, later, chosen)
    rows = select(rows, filters, first.count, replace(source, set_aside=aside))
    if not log2:
        _refuse_logarithms(rows, layouts)

    left_out: dict[str, Flags] = {}
    if column:
        times, left_out[_UNTIMED] = isolates.read_times(rows, column, period, day_first, problems)
        if times is None and time is None:
            advice = f"Name one that does with {named('time')}."
            text = f'Column "{column}" holds no years or dates. {advice}'
            column, notes = None, [*notes, Note("warning", text)]
    periods = _periods(rows, column, times)
    if times and column and column not in kept.values():
        rows = isolates.with_periods(rows, column, times, period)
    labels = isolates.read_species(rows, naming, first.serovars)
    usable, account = rows.usable({}, left_out)
    if not usable.all():
        rows, periods = rows.take(usable), periods[usable]
        labels = replace(labels, codes=labels.codes[usable])
    if isolate and not first.drugs:
        apart = distinct_rows(labels.codes, rows.codes[ordinal])[1] if ordinal else labels.codes
        isolates.list_duplicates(rows, isolate, apart, "", problems)

    carried = [*([column] if column else []), *kept.values()]
    twice = (
        isolate if isolate and first.drugs and _tested_twice(rows, isolate, first.drugs) else None
    )
    splitter = Splitter(rows, labels, periods, carried, twice, log2, problems, unused)
    results = [*splitter.split(layouts)]
    if not results:
        values = listing(layout.value for layout in layouts)
        raise InputError(f"{source.name} has no MIC or zone that can be read in {values}.")
    if passed := "; ".join(f"{n:,} {reason}" for reason, n in sorted(splitter.words.items()) if n):
        notes.append(Note("info", f"Cells passed over: {passed}."))
    if not naming:
        text = "No column names the species, so all are taken as one."
        notes.append(Note("info", f"{text} Name one with {named('species')}."))
    taken = {
        "time": column,
        "genus": naming[0] if len(naming) > 1 else None,
        "species": naming[-1] if naming else None,
        "drug": first.drugs,
        **{each.scale.name: each.value for each in layouts if each.drugs},
        "sign": first.sign if first.drugs else None,
        "count": first.count,
        "patient": patient if choice.firsts_only else None,
        "weight": first.weight,
    }
    notes = [account, *found.notes, *notes, *splitter.notes, *problems.notes]
    return Export(
        _told_apart(results),
        problems.listed,
        notes,
        source,
        column,
        taken,
        dated | kept,
        unused,
        rows,
        isolate,
    )


def _repeats(rows: Rows, columns: Sequence[str | None]) -> bool:
    """Whether two rows agree in these columns. If not, the file need not be read for repeats."""
    rows = rows.narrowed(columns)
    if any(len(column.values) == len(rows) for column in rows.columns.values()):
        return False
    return any_repeated(*rows.codes.values())


def _tested_twice(rows: Rows, isolate: str, drugs: str) -> bool:
    return any_repeated(isolates.identities(rows, isolate), rows.text(drugs)[1] + 1)


def _periods(rows: Rows, column: str | None, times: Times | None) -> Integers:
    if times:
        return times.periods[1]
    return rows.group_codes([column] if column else [])[1]


def _repeated_patients(patient: str, later: Mapping[str, Flags], among: Flags) -> list[Note]:
    return [
        Note(
            "warning",
            f'Patients in column "{patient}" repeat: {counted(number, "row")} came {reason}. '
            f"Give {named('first_isolate', True)} to leave them out.",
        )
        for reason, rows in later.items()
        if (number := int((rows & among).sum()))
    ]


def _refuse_logarithms(rows: Rows, layouts: list[ResultLayout]) -> None:
    cells = {each.value: occurrences(rows, each.value) for each in layouts if not each.zones}
    if Content(sum(cells.values(), Counter())).are_logarithms:
        lowest = min(min(Content(each).numbers, default=0) for each in cells.values())
        raise InputError(
            f"The MICs of {rows.name} are not in mg/L: in {listing(cells, 4)} they are small whole "
            f"numbers, down to {lowest:g}. If they are already log2, give {named('log2', True)}.",
            "log2",
        )


def _told_apart(results: list[DrugResults]) -> list[DrugResults]:
    """Two columns of one drug, such as a broth MIC and a strip's, go by their headers."""
    keys = [(each.drug.lower(), each.species, each.potency, each.layout.zones) for each in results]
    repeats = Counter(keys)
    return [
        each if repeats[key] == 1 else replace(each, drug=_with_header(each))
        for key, each in zip(keys, results, strict=True)
    ]


def _with_header(results: DrugResults) -> str:
    header = results.layout.value
    return header if results.drug in header else f"{results.drug} ({header})"
