"""From one column of an export to the results of each drug and species in it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Integers, distinct_rows
from assaystat.core.calls import NO_CALL
from assaystat.core.errors import InputError
from assaystat.core.result import Note
from assaystat.core.scale import MICS
from assaystat.core.wording import counted
from assaystat.tables.columns.content import Content
from assaystat.tables.columns.headings import heading
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.rows.calls import read_calls
from assaystat.tables.rows.mics import mic_parser, read_mics
from assaystat.tables.rows.readings import ColumnReadings, attempt_cells
from assaystat.tables.rows.rows import Rows, places_of
from assaystat.tables.spelling import fold
from assaystat.tables.surveillance import problems as kinds
from assaystat.tables.surveillance.distinct import DistinctRows
from assaystat.tables.surveillance.isolates import Labels, list_duplicates
from assaystat.tables.surveillance.problems import Problems, stray_limits
from assaystat.tables.surveillance.store import compact, occurrences
from assaystat.tables.values.mic import NOT_MICS, OFF_SERIES, OTHER_UNIT, ZERO, parse_mic
from assaystat.tables.values.reading import CellReading
from assaystat.tables.values.zone import NOT_ZONES, parse_zone

_NOT_DILUTIONS = (OFF_SERIES, ZERO, OTHER_UNIT)
# Cells are seldom unreadable at random, so losing this share of them can bias the rest.
_MANY_LOST = 0.05


@dataclass(frozen=True)
class DrugResults:
    """One drug, species, kind of measurement and disk potency. Empty text means unknown."""

    drug: str
    species: str
    potency: str
    layout: ResultLayout
    rows: Rows
    with_unused: Rows  # the same isolates, also told apart by the export's unused columns
    cells: DistinctRows  # the distinct rows of the export that these were taken from
    chosen: Integers  # which of those
    place: Integers  # for each one chosen, its place in `rows`

    @cached_property
    def unmerged(self) -> tuple[Integers, Integers]:
        """The export's rows that hold a result, and the place of each in `rows`."""
        places = self.cells.originals(self.chosen)
        return places, np.repeat(self.place, self.cells.repeats[self.chosen])


@dataclass
class Splitter:
    """`rows` are the export's isolates; `species` and `period` have a code for each of them."""

    rows: Rows
    species: Labels
    period: Integers
    carried: Sequence[str]
    repeated_ids: str | None  # the column of ids, if one comes twice for a drug
    log2: bool
    problems: Problems
    unused: Sequence[str] = ()
    notes: list[Note] = field(default_factory=list)
    words: Counter[str] = field(default_factory=Counter)

    def split(self, layouts: Sequence[ResultLayout]) -> Iterator[DrugResults]:
        """A call with no result beside it counts once, with the first column that it is about."""
        for layout in layouts:
            sharing = [each for each in layouts if each.calls == layout.calls]
            bare = np.zeros(len(self.rows), bool)
            if layout.calls and layout is sharing[0]:
                bare = read_calls(self.rows, layout.calls) != NO_CALL
                for each in sharing:
                    bare &= self._read(self.rows, each).where(_is_blank)
            yield from self._results(layout, self._cells(layout, bare))

    @cached_property
    def _strata(self) -> Integers:
        others = self.rows.narrowed([*self.carried, *self.unused]).codes.values()
        return distinct_rows(self.species.codes, self.period, *others)[1]

    def _cells(self, layout: ResultLayout, bare: Flags) -> DistinctRows:
        """Counted first, so that the rest of the work follows the distinct rows."""
        own = self.rows.narrowed(layout.columns).codes.values()
        first, place = distinct_rows(self._strata, *own, *[bare] * bool(bare.any()))
        order = np.argsort(first)
        first, place = first[order], compact(np.argsort(order))[place]
        rows = self.rows.narrowed([*layout.columns, *self.carried, *self.unused]).take(first)
        count = np.bincount(place, self.rows.count if self.rows.count.max() > 1 else None)
        return DistinctRows(
            replace(rows, count=count.astype(np.intp)),
            replace(self.species, codes=self.species.codes[first]),
            self.period[first],
            bare[first],
            place,
        )

    def _results(
        self, layout: ResultLayout, cells: DistinctRows, among: Flags | None = None
    ) -> Iterator[DrugResults]:
        readings = self._read(cells.rows, layout)
        among = np.ones(len(cells.rows), bool) if among is None else among
        if not layout.zones and (zones := readings.marked(NOT_MICS)).any():
            yield from self._results(replace(layout, zones=True), cells, zones)
        present = cells.bare | readings.where(
            lambda one: bool(one.error) or one.left_out in ("", NOT_ZONES, *_NOT_DILUTIONS)
        )
        for reason in {one.left_out for one in readings.each if "in place of" in one.left_out}:
            passed = readings.marked(reason) & among & ~cells.bare
            self.words[reason] += int(cells.rows.count[passed].sum())
        for drug, chosen in self._drugs(layout, cells, np.flatnonzero(present & among)):
            chosen = self._readable(layout, drug, cells, readings, chosen)
            if layout.drugs and self.repeated_ids:
                places = np.sort(cells.originals(chosen))
                ids = self.rows.narrowed([self.repeated_ids]).take(places)
                species = self.species.codes[places]
                list_duplicates(ids, self.repeated_ids, species, drug, self.problems)
            for name, part in _parts(cells.species, chosen):
                for potency, disk in _disks(layout, cells.rows, part):
                    yield self._merged(layout, drug, name, potency, cells, disk)

    def _list(
        self,
        kind: str,
        cells: DistinctRows,
        chosen: Integers,
        column: str,
        drug: str,
        detail: Callable[[int], str],
    ) -> None:
        """Each of the export's rows behind the `chosen` ones. `detail` is told which that is."""
        if len(chosen):
            places = np.sort(cells.originals(chosen))
            rows, own = self.rows.narrowed([column]).take(places), cells.place[places]
            every = np.ones(len(rows), bool)
            self.problems.add(kind, rows, every, column, drug, lambda at: detail(int(own[at])))

    def _read(self, rows: Rows, layout: ResultLayout) -> ColumnReadings:
        if layout.calls_only:
            return attempt_cells(rows, layout.value, [], lambda _: parse_mic(""))
        if layout.zones:
            return attempt_cells(rows, layout.value, [layout.sign, layout.unit], parse_zone)
        return attempt_cells(rows, layout.value, *mic_parser(layout, self.log2))

    def _drugs(
        self, layout: ResultLayout, cells: DistinctRows, chosen: Integers
    ) -> Iterator[tuple[str, Integers]]:
        if not layout.drugs:
            yield from [(layout.drug or "", chosen)] if len(chosen) else []
            return
        names, codes = cells.rows.text(layout.drugs)
        detail = f'It has no drug in column "{layout.drugs}", and is left out.'
        unnamed = codes[chosen] < 0
        self._list(kinds.UNREADABLE, cells, chosen[unnamed], layout.value, "", lambda _: detail)
        yield from _parts(Labels(names, codes), chosen[~unnamed])

    def _readable(
        self,
        layout: ResultLayout,
        drug: str,
        cells: DistinctRows,
        readings: ColumnReadings,
        chosen: Integers,
    ) -> Integers:
        """Lists a drug's bad cells. Where it is wrong as a whole they stay, to give the reason."""
        kinds_of_cell, codes = np.unique_inverse(readings.codes[chosen])
        own = replace(readings, each=[readings.each[at] for at in kinds_of_cell], codes=codes)
        wrong = own.where(lambda one: bool(one.error) or one.left_out == NOT_ZONES)
        odd = own.where(lambda one: one.left_out in _NOT_DILUTIONS)

        def detail(index: int) -> str:
            one = readings.each[readings.codes[index]]
            return f"It {one.error}." if one.error else f"Left out, {one.left_out}."

        self._list(kinds.UNREADABLE, cells, chosen[wrong], layout.value, drug, detail)
        self._list(kinds.NOT_A_DILUTION, cells, chosen[odd], layout.value, drug, detail)
        rows = cells.rows.narrowed([layout.value]).take(chosen)
        lost, total = int(rows.count[wrong].sum()), int(rows.count.sum())
        if lost >= 3 and (
            2 * lost > total
            or Content(occurrences(rows, layout.value, cells.repeats[chosen])).are_logarithms
        ):
            return chosen
        if lost > _MANY_LOST * total:
            text = (
                f"{drug}: {lost:,} of {counted(total, 'result')} cannot be read and are left out, "
                f"which may bias the rest. The first is in {rows.place(rows.first(wrong))}."
            )
            self.notes.append(Note("warning", text))
        return chosen[~wrong]

    def _merged(
        self,
        layout: ResultLayout,
        drug: str,
        species: str,
        potency: str,
        cells: DistinctRows,
        chosen: Integers,
    ) -> DrugResults:
        layout = replace(
            layout,
            drug=layout.drug or drug,
            drugs=None,
            genus=None,
            species=None,
            serovars=None,
            potency=None,
        )
        rows = cells.rows.narrowed([*layout.columns, *self.carried]).take(chosen)
        period = cells.period[chosen]
        distinct, first, place = rows.merged(period, *rows.codes.values())
        with_unused = distinct
        if self.unused:
            wider = cells.rows.narrowed([*rows.codes, *self.unused]).take(chosen)
            with_unused = wider.merged(period, *wider.codes.values())[0]
        results = DrugResults(
            drug, species, potency, layout, distinct, with_unused, cells, chosen, place
        )
        if not (layout.zones or layout.calls_only):
            with suppress(InputError):  # the analysis gives this as the drug's reason
                self._check_panels(results, period[first])
        return results

    def _check_panels(self, results: DrugResults, period: Integers) -> None:
        rows, layout, drug = results.rows, results.layout, results.drug
        mics = read_mics(rows, layout, log2=self.log2, within=period)
        written = self._read(rows, layout).measurements(MICS) if mics.guessed else mics
        of = f" of {results.species}" if results.species else ""
        for bound, own, sign in ((mics.low, written.low, "<="), (mics.high, written.high, ">=")):
            if (pile := np.isinf(bound) & np.isfinite(own)).any():
                detail = (
                    f"The first of {counted(mics[pile].total, 'result')}{of} that pile up "
                    f'at an end of the panel with no sign. They are read with "{sign}".'
                )
                first = np.arange(len(rows)) == rows.first(pile)
                self.problems.add(kinds.STRIPPED, rows, first, layout.value, drug, detail)
        stray = stray_limits(written.low, written.high, rows.count, period)[results.place]

        def limit(index: int) -> str:
            low = written.low[results.place[np.searchsorted(results.chosen, index)]]
            side = "begins" if np.isinf(low) else "ends"
            return f"Few results{of} are from a panel that {side} here. It is used as written."

        self._list(kinds.STRAY, results.cells, results.chosen[stray], layout.value, drug, limit)


def _disks(layout: ResultLayout, rows: Rows, places: Integers) -> Iterator[tuple[str, Integers]]:
    own = heading(layout.value).potency if layout.zones else ""
    if own or not (layout.zones and layout.potency):
        yield own, places
        return
    labels, codes = rows.narrowed([layout.potency]).take(places).text(layout.potency)
    bare = [re.sub(r" ?(?:µg|ug|mcg)$", "", fold(label)) for label in (*labels, "")]
    names, merged = np.unique(bare, return_inverse=True)
    for potency, part in _parts(Labels(names.tolist(), merged[codes]), np.arange(len(places))):
        yield potency, places[part]


def _is_blank(reading: CellReading) -> bool:
    return reading.left_out.startswith("with no") or "in place of" in reading.left_out


def _parts(labels: Labels, places: Integers) -> Iterator[tuple[str, Integers]]:
    """The places that have each label, in the order given."""
    parts = zip(labels.names, places_of(labels.codes[places]), strict=False)
    return ((name, places[part]) for name, part in parts if len(part))
