"""The names behind an export's codes, such as ampicillin for AMP."""

from dataclasses import replace
from itertools import takewhile

import polars as pl

from assaystat.core.result import Table
from assaystat.tables.values.antimicrobials import coded_antimicrobial
from assaystat.tables.values.organisms import coded_organism


def drug_name(label: str) -> str:
    """A measure in brackets stays behind the name."""
    code, bracket, measure = label.partition(" (")
    return f"{coded_antimicrobial(code) or code}{bracket}{measure}"


def species_name(label: str) -> str:
    return coded_organism(label) or label


def with_names(table: Table) -> Table:
    """Codes stay as they are, for joining to the export. Their names follow the leading text."""

    def build() -> pl.DataFrame:
        frame = table.frame
        leading = [*takewhile(lambda column: column.dtype == pl.String, frame)]
        named = []
        for column in leading:
            if name := {"drug": drug_name, "species": species_name}.get(column.name):
                full = column.replace({label: name(label) for label in column.unique()})
                named += [] if full.equals(column) else [full.alias(f"{column.name}_name")]
        return pl.DataFrame([*leading, *named, *frame.get_columns()[len(leading) :]])

    return replace(table, build=build)
