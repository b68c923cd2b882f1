"""From one column of an export to the results of each drug and species in it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from assaystat.core.arrays import Flags, Integers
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
from assaystat.tables.surveillance.isolates import Labels, list_duplicates
from assaystat.tables.surveillance.problems import Problems, stray_limits
from assaystat.tables.surveillance.store import occurrences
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
    places: Integers  # the export's rows that hold a result
    merged: Integers  # for each of those, its place in `rows`


@dataclass
class Splitter:
    """`rows` are the export's isolates; `species` and `period` have a code for each of them."""

    rows: Rows
    species: Labels
    period: Integers
    carried: Sequence[str]
    isolate: str | None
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
            yield from self._results(layout, bare)

    def _results(
        self, layout: ResultLayout, bare: Flags, among: Flags | None = None
    ) -> Iterator[DrugResults]:
        readings = self._read(self.rows.narrowed(layout.columns), layout)
        among = np.ones(len(self.rows), bool) if among is None else among
        if not layout.zones and (zones := readings.marked(NOT_MICS)).any():
            yield from self._results(replace(layout, zones=True), bare, zones)
        present = bare | readings.where(
            lambda one: bool(one.error) or one.left_out in ("", NOT_ZONES, *_NOT_DILUTIONS)
        )
        for reason in {one.left_out for one in readings.each if "in place of" in one.left_out}:
            passed = readings.marked(reason) & among & ~bare
            self.words[reason] += int(self.rows.count[passed].sum())
        for drug, places in self._drugs(layout, np.flatnonzero(present & among)):
            places = places[self._readable(layout, drug, places)]
            if layout.drugs and self.isolate:
                ids = self.rows.narrowed([self.isolate]).take(places)
                list_duplicates(ids, self.isolate, self.species.codes[places], drug, self.problems)
            for species, part in _parts(self.species, places):
                for potency, disk in self._disks(layout, part):
                    yield self._merged(layout, drug, species, potency, disk)

    def _read(self, rows: Rows, layout: ResultLayout) -> ColumnReadings:
        if layout.calls_only:
            return attempt_cells(rows, layout.value, [], lambda _: parse_mic(""))
        if layout.zones:
            return attempt_cells(rows, layout.value, [layout.sign, layout.unit], parse_zone)
        return attempt_cells(rows, layout.value, *mic_parser(layout, self.log2))

    def _drugs(self, layout: ResultLayout, places: Integers) -> Iterator[tuple[str, Integers]]:
        if not layout.drugs:
            yield from [(layout.drug or "", places)] if len(places) else []
            return
        rows = self.rows.narrowed([layout.drugs, layout.value]).take(places)
        names, codes = rows.text(layout.drugs)
        detail = f'It has no drug in column "{layout.drugs}", and is left out.'
        self.problems.add(kinds.UNREADABLE, rows, codes < 0, layout.value, "", detail)
        for drug, part in _parts(Labels(names, codes), np.flatnonzero(codes >= 0)):
            yield drug, places[part]

    def _disks(self, layout: ResultLayout, places: Integers) -> Iterator[tuple[str, Integers]]:
        own = heading(layout.value).potency if layout.zones else ""
        if own or not (layout.zones and layout.potency):
            yield own, places
            return
        labels, codes = self.rows.narrowed([layout.potency]).take(places).text(layout.potency)
        bare = [re.sub(r" ?(?:µg|ug|mcg)$", "", fold(label)) for label in (*labels, "")]
        names, merged = np.unique(bare, return_inverse=True)
        for potency, part in _parts(Labels(names.tolist(), merged[codes]), np.arange(len(places))):
            yield potency, places[part]

    def _readable(self, layout: ResultLayout, drug: str, places: Integers) -> Flags:
        """Lists a drug's bad cells. Where it is wrong as a whole they stay, to give the reason."""
        rows = self.rows.narrowed(layout.columns).take(places)
        readings = self._read(rows, layout)
        wrong = readings.where(lambda one: bool(one.error) or one.left_out == NOT_ZONES)
        odd = readings.where(lambda one: one.left_out in _NOT_DILUTIONS)

        def detail(index: int) -> str:
            one = readings.each[readings.codes[index]]
            return f"It {one.error}." if one.error else f"Left out, {one.left_out}."

        self.problems.add(kinds.UNREADABLE, rows, wrong, layout.value, drug, detail)
        self.problems.add(kinds.NOT_A_DILUTION, rows, odd, layout.value, drug, detail)
        lost, total = int(rows.count[wrong].sum()), int(rows.count.sum())
        if lost >= 3 and (
            2 * lost > total or Content(occurrences(rows, layout.value)).are_logarithms
        ):
            return np.ones_like(wrong)
        if lost > _MANY_LOST * total:
            text = (
                f"{drug}: {lost:,} of {counted(total, 'result')} cannot be read and are left out, "
                "which may bias the rest. The first is in row "
                f"{rows.row_number[rows.first(wrong)]}."
            )
            self.notes.append(Note("warning", text))
        return ~wrong

    def _merged(
        self, layout: ResultLayout, drug: str, species: str, potency: str, places: Integers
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
        rows = self.rows.narrowed([*layout.columns, *self.carried]).take(places)
        period = self.period[places]
        distinct, first, merged = rows.merged(period, *rows.codes.values())
        with_unused = distinct
        if self.unused:
            wider = self.rows.narrowed([*rows.codes, *self.unused]).take(places)
            with_unused = wider.merged(period, *wider.codes.values())[0]
        results = DrugResults(drug, species, potency, layout, distinct, with_unused, places, merged)
        if not (layout.zones or layout.calls_only):
            with suppress(InputError):  # the analysis gives this as the drug's reason
                self._check_panels(results, period[first], rows, merged)
        return results

    def _check_panels(
        self, results: DrugResults, period: Integers, unmerged: Rows, merged: Integers
    ) -> None:
        rows, layout, drug = results.rows, results.layout, results.drug
        mics = read_mics(rows, layout, log2=self.log2, within=period)
        written = self._read(rows, layout).measurements(MICS)
        of = f" of {results.species}" if results.species else ""
        for bound, own, sign in ((mics.low, written.low, "<="), (mics.high, written.high, ">=")):
            if (pile := np.isinf(bound) & np.isfinite(own)).any():
                detail = (
                    f"The first of {counted(mics[pile].total, 'result')}{of} that pile up "
                    f'at an end of the panel with no sign. They are read with "{sign}".'
                )
                first = np.arange(len(rows)) == rows.first(pile)
                self.problems.add(kinds.STRIPPED, rows, first, layout.value, drug, detail)
        stray = stray_limits(written.low, written.high, rows.count, period)

        def limit(index: int) -> str:
            side = "begins" if np.isinf(written.low[merged[index]]) else "ends"
            return f"Few results{of} are from a panel that {side} here. It is used as written."

        self.problems.add(kinds.STRAY, unmerged, stray[merged], layout.value, drug, limit)


def _is_blank(reading: CellReading) -> bool:
    return reading.left_out.startswith("with no") or "in place of" in reading.left_out


def _parts(labels: Labels, places: Integers) -> Iterator[tuple[str, Integers]]:
    """The places that have each label, in the order given."""
    parts = zip(labels.names, places_of(labels.codes[places]), strict=False)
    return ((name, places[part]) for name, part in parts if len(part))
