"""From an export to each drug's results with their calls."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from assaystat.analyses.antibiogram.breakpoints import Breakpoints
from assaystat.analyses.cutoffs import Cutoffs
from assaystat.analyses.groups import Key
from assaystat.analyses.selection import small_parts
from assaystat.core.arrays import Flags, Integers
from assaystat.core.calls import NO_CALL, RESISTANT, SUSCEPTIBLE, UNDETERMINED
from assaystat.core.counts import Counts
from assaystat.core.errors import InputError
from assaystat.core.result import Note
from assaystat.core.wording import counted, listing
from assaystat.models.calls import Breakpoint
from assaystat.models.ecoff.division import Division, divide
from assaystat.models.ecoff.study import EcoffStudy
from assaystat.models.revision import Revision, find_revision
from assaystat.tables.rows.calls import read_calls
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.surveillance.export import Export
from assaystat.tables.surveillance.results import DrugResults

type CallSource = Literal["breakpoints", "export", "given cut-off", "local cut-off", "none"]

_MOST_STRAY_ROWS = 12  # more unused rows than this are a whole standard's, and no slips


@dataclass(frozen=True)
class CalledResults:
    """One drug and species. `counts` and `calls` have an entry for each of `results.rows`."""

    results: DrugResults
    counts: Counts  # on the working scale; NaN where a row has no MIC or zone
    calls: Integers  # places in CALLS
    used: Flags  # the rows with a result or a call
    source: CallSource
    breakpoint: Breakpoint | None

    @property
    def key(self) -> Key:
        results = self.results
        return results.drug, results.species, f"{self.counts.scale.name} {results.potency}".strip()

    @property
    def clinical(self) -> bool:
        """Whether the calls say susceptible and resistant, and not only wild type or not."""
        return self.source in ("breakpoints", "export")

    @property
    def size(self) -> int:
        return int(self.results.rows.count[self.used].sum())

    @property
    def own(self) -> Integers:
        """The export's calls, whatever the source."""
        return _own_calls(self.results)

    @property
    def allowed(self) -> Flags:
        """Whether each result could be susceptible, intermediate and resistant: a row for each."""
        if self.breakpoint:
            return self.breakpoint.allows(self.counts)
        allowed = (self.calls == np.arange(RESISTANT + 1)[:, None]) | (self.calls == UNDETERMINED)
        allowed[SUSCEPTIBLE] &= self.own != UNDETERMINED  # "not susceptible"
        return allowed

    def revision(self, time: str | None) -> Revision | None:
        """A change over the periods in how the export calls the same result."""
        if not time or self.source != "export":
            return None
        period = self.results.rows.text(time)[1]
        timed = period >= 0
        return find_revision(self.counts[timed], self.calls[timed], period[timed])

    def groups(self, by: list[str]) -> list[tuple[Key, Flags]]:
        """The used rows of each group, after its whole key."""
        keys, codes = self.results.rows.group_codes(by)
        return [((*self.key, *key), self.used & (codes == at)) for at, key in enumerate(keys)]


@dataclass(frozen=True)
class DrugPanel:
    export: Export
    by: list[str]
    drugs: list[CalledResults]
    notes: list[Note]

    @property
    def leading(self) -> list[str]:
        return ["drug", "species", "measure", *self.by]


def read_panel(
    export: Export, by: list[str], breakpoints: Breakpoints, cutoffs: Cutoffs, log2: bool
) -> DrugPanel:
    """Each drug is called by its breakpoints, else by the export, else by a cut-off."""
    with_mics = {each.drug for each in export.results if not each.layout.zones}
    drugs, notes = [], list(export.notes)
    for each, small_part in zip(export.results, small_parts(export), strict=True):
        name, scale = each.layout.drug or each.drug, each.layout.scale
        edges = given = None
        if not each.layout.calls_only:
            edges = breakpoints.find(name, each.species, scale, each.potency)
            given = cutoffs.find(name, each.species, scale, each.drug in with_mics, each.potency)
        try:
            counts = _counts(each, log2)
        except InputError as error:
            notes.append(Note("warning", f"{each.drug} is left out. {error}"))
            continue
        if (called := _called(each, counts, edges, given, bool(small_part))).size:
            drugs.append(called)
    if not drugs:
        reasons = " ".join(note.text for note in notes[len(export.notes) :][:1])
        raise InputError(f"No result of {export.source.name} can be used. {reasons}".strip())
    for noun, source, unused in (
        ("breakpoint", "breakpoints", breakpoints.unused),
        ("cut-off", "given cut-off", cutoffs.unused),
    ):
        if unused:
            text = f"{counted(len(unused), noun)} matched no results: {listing(unused)}."
            whole = len(unused) > _MOST_STRAY_ROWS and any(each.source == source for each in drugs)
            notes.append(Note("info" if whole else "warning", text))
    return DrugPanel(export, by, drugs, notes)


def _counts(results: DrugResults, log2: bool) -> Counts:
    rows, layout = results.rows, results.layout
    if layout.calls_only:
        nothing = np.full(len(rows), np.nan)
        return Counts(nothing, nothing, 1.0 * rows.count, layout.scale)
    found = read_measurements(rows, layout, log2, pool_species=True)
    return Counts(*layout.scale.working(found.low, found.high), found.count, layout.scale)


def _own_calls(results: DrugResults) -> Integers:
    column = results.layout.calls
    return read_calls(results.rows, column) if column else np.full(len(results.rows), NO_CALL)


def _called(
    results: DrugResults,
    counts: Counts,
    edges: Breakpoint | None,
    given: Division | None,
    selected: bool,
) -> CalledResults:
    measured, own = ~np.isnan(counts.low), _own_calls(results)
    called = partial(CalledResults, results, counts)
    used, has_call = measured | (own != NO_CALL), own != NO_CALL
    if edges and measured.any():
        return called(edges.calls(counts), used, "breakpoints", edges)
    # A stray "R" among the numbers does not make the column one of calls.
    stray = results.layout.calls == results.layout.value and (
        counts[has_call].total < counts[measured & ~has_call].total
    )
    if has_call.any() and not stray:
        return called(np.where(has_call, own, UNDETERMINED), used, "export", None)
    # The first peak of selected isolates need not be the wild type.
    division = given or (None if selected else _local(counts[measured]))
    if division is None:
        return called(np.full(len(counts), UNDETERMINED), measured, "none", None)
    edges = Breakpoint(division.bin, division.bin)
    source: CallSource = "given cut-off" if given else "local cut-off"
    return called(edges.calls(counts), measured, source, edges)


def _local(results: Counts) -> Division | None:
    """The end of a panel says nothing about the end of the wild type."""
    try:
        found = divide(EcoffStudy(results), "cutoffs") if results.total else None
    except InputError:
        return None
    return found if found and found.source != "panel" else None
