"""Sampling weights, as the effective counts that every table of the report then uses."""

from dataclasses import replace

from assaystat.analyses.antibiogram.read import CalledResults, DrugPanel
from assaystat.analyses.weighting import weights_note
from assaystat.core.calls import RESISTANT
from assaystat.models.weights import weights_for_share
from assaystat.tables.rows.measurements import read_weights


def weighted(panel: DrugPanel) -> DrugPanel:
    if not (column := panel.export.taken["weight"]):
        return panel
    drugs = [_weighted(each, column, panel.by) for each in panel.drugs]
    return replace(panel, drugs=drugs, notes=[weights_note(column), *panel.notes])


def _weighted(drug: CalledResults, column: str, by: list[str]) -> CalledResults:
    count, weight = drug.counts.count.copy(), read_weights(drug.results.rows, column)
    for _, rows in drug.groups(by):
        count[rows] *= weights_for_share(count[rows], weight[rows], drug.calls[rows] == RESISTANT)
    return replace(drug, counts=replace(drug.counts, count=count))
