"""The user's table of cut-offs, which may be EUCAST's table of distributions."""

from assaystat.analyses.drug_table import DrugRow, DrugTable, drug_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.scale import Scale
from assaystat.models.ecoff.division import Division
from assaystat.tables.columns.reshape import dilution_headers, zone_headers
from assaystat.tables.columns.roles import DRUG, Role, containing
from assaystat.tables.columns.unnamed import drugs_column
from assaystat.tables.files.source import Source
from assaystat.tables.values.cutoff import cutoff_bin

_VALUE = Role(
    "cutoffs",
    "the cut-offs",
    ("(?:t ?)?ecoff", containing("value|t?ecoff|ecv|cut ?off|breakpoint")),
)


class Cutoffs:
    def __init__(self, source: Source | None) -> None:
        self._table = DrugTable([] if source is None else _read(source), "cutoffs", "cut-offs")

    def find(
        self, drug: str, species: str, scale: Scale, both: bool, potency: str = ""
    ) -> Division | None:
        def parse(row: DrugRow) -> Division:
            return Division(cutoff_bin(row.values[0], scale, "cutoffs"))

        return self._table.find(drug, species, scale, both, potency, parse)

    @property
    def unused(self) -> list[str]:
        return self._table.unused


def _read(source: Source) -> list[DrugRow]:
    drug, value = drugs_column(source), _VALUE.best(source.columns)
    if not drug or len(DRUG.best(source.columns)) > 1 or len(value) != 1:
        raise InputError(
            f"{named('cutoffs')} needs a column drug and a column value, and may have species "
            f"and unit. {source.describe_columns()}",
            "cutoffs",
        )
    rows = [*drug_rows(source, drug, value)]
    # A table of distributions shows by its headers whether it is of MICs or zones.
    if (zones := bool(zone_headers(source.columns))) or dilution_headers(source.columns):
        for row in rows:
            row.zones = zones
    return rows
