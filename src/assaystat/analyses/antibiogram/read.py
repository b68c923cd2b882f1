"""From an export to each drug's results with their calls."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from assaystat.analyses.cutoffs import Cutoffs
from assaystat.analyses.groups import Key
from assaystat.core.arrays import Flags, Integers
from assaystat.core.counts import Counts
from assaystat.core.errors import InputError
from assaystat.core.result import Note
from assaystat.models.calls import UNDETERMINED, Breakpoint
from assaystat.models.ecoff.division import divide
from assaystat.models.ecoff.study import EcoffStudy
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.surveillance.export import Export
from assaystat.tables.surveillance.results import DrugResults

type CallSource = Literal["breakpoints", "export", "given cut-off", "local cut-off", "none"]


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


def read_panel(export: Export, by: list[str], cutoffs: Cutoffs, log2: bool) -> DrugPanel:
    with_mics = {each.drug for each in export.results if not each.layout.zones}
    drugs, notes = [], list(export.notes)
    for each in export.results:
        scale = each.layout.scale
        given = cutoffs.find(
            each.layout.drug or each.drug, each.species, scale, each.drug in with_mics
        )
        try:
            found = read_measurements(each.rows, each.layout, log2, pool_species=True)
        except InputError as error:
            notes.append(Note("warning", f"{each.drug} is left out. {error}"))
            continue
        counts, used = (
            Counts(*scale.working(found.low, found.high), found.count, scale),
            ~np.isnan(found.low),
        )
        source: CallSource = "given cut-off" if given else "local cut-off"
        try:
            cutoff = (given or divide(EcoffStudy(counts[used]), "cutoffs")).bin
        except InputError:
            drugs.append(
                CalledResults(each, counts, np.full(len(counts), UNDETERMINED), used, "none", None)
            )
            continue
        edges = Breakpoint(cutoff, cutoff)
        drugs.append(CalledResults(each, counts, edges.calls(counts), used, source, edges))
    return DrugPanel(export, by, drugs, notes)
