"""The names behind an export's codes, such as ampicillin for AMP."""

from dataclasses import replace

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
    """A column of codes stays as it is, for joining to the export, and its names follow it."""

    def build() -> pl.DataFrame:
        columns = []
        for column in table.frame:
            columns.append(column)
            if name := {"drug": drug_name, "species": species_name}.get(column.name):
                names = {label: name(label) for label in column.unique()}
                if any(label != full for label, full in names.items()):
                    columns.append(column.replace(names).alias(f"{column.name}_name"))
        return pl.DataFrame(columns)

    return replace(table, build=build)
