"""The species sensitivity distribution, as users call it."""

from collections.abc import Sequence
from typing import Annotated, Literal

from assaystat.analyses import options as shared
from assaystat.analyses.definition import (
    TOXICITY,
    Listing,
    analysis,
    from_source,
)
from assaystat.analyses.headings import limits_of_shares
from assaystat.analyses.rehearsal import before_fit, taking
from assaystat.core.errors import InputError
from assaystat.core.options import Label, Within, named
lazy from assaystat.analyses.groups import attempted, combined
lazy from assaystat.analyses.ssd.layout import find_layout
lazy from assaystat.analyses.ssd.read import SpeciesValues, read_species
lazy from assaystat.analyses.ssd.result import results_of
lazy from assaystat.core.result import Result
lazy from assaystat.models.ssd.fit import FAMILIES
lazy from assaystat.tables.files.source import open_table
lazy from assaystat.tables.rows.rows import Rows
lazy from assaystat.tables.rows.tally import tally

type SpeciesModel = Literal[
    "gamma", "log-gumbel", "log-logistic", "log-normal", "log-normal-mixture", "weibull"
]


@analysis(Listing(TOXICITY, 4, {"data": ["species_values.csv"]}), limits_of_shares("affected"))
def ssd(
    data: shared.TableOption,
    *,
    value: shared.ColumnName = None,
    species: shared.ColumnName = None,
    hc: Annotated[Sequence[float], Within(0.1, 99.9), Label("Species affected, in %")] = (5,),
    at: Annotated[Sequence[float], Within(1e-15, 1e15), Label("At concentration")] = (),
    model: Sequence[SpeciesModel] = (),
    by: shared.By = (),
    where: shared.Where = (),
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    fill_down: shared.FillDown = (),
    as_written: shared.AsWritten = False,
) -> Result:
    """Which concentration protects most species?

    Fits the species sensitivity distribution, and gives the concentration that affects only 5% of
    species (HC5).

    Args:
        value: Column of toxicity values, such as EC10s or NOECs. In dose's results, the EC10.
        species: Column of species, if its header does not make it plain.
        hc: Give the concentration that affects this percentage of species. May be repeated.
        at: Give the share of species that this concentration affects. May be repeated.
        model: A distribution to average. Otherwise all six. May be repeated.
    """
    if not hc:
        raise InputError(f"Give at least one {named('hc')}.", "hc")
    source = open_table(data, sheet, encoding, fill_down, as_written, of_report="results")
    layout, by = find_layout(source, value, species), source.each_column(by, "by")
    taking(source, layout.taken)
    rows = tally(source, list(dict.fromkeys([*layout.columns, *by])), where=where, noun="value")

    def read(group: Rows) -> SpeciesValues:
        values = read_species(group, layout)
        before_fit(values.notes)
        return values

    chemicals = attempted(by, rows, read)
    models = list(dict.fromkeys(model or FAMILIES))
    results = results_of(chemicals, models, list(dict.fromkeys(hc)), at)
    return from_source(combined(by, rows, results), source, layout.taken)
