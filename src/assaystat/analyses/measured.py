"""The columns that an analysis of MICs or zones would take, for the page's preview."""

from collections.abc import Mapping
from typing import Any

from assaystat.analyses.definition import Taken
lazy from assaystat.tables.columns.layout import find_measurements
lazy from assaystat.tables.files.source import Source


def measured_columns(source: Source, options: Mapping[str, Any]) -> Taken:
    taken = find_measurements(source, drug=options.get("drug")).taken
    return [(role.lower(), column) for role, column in taken.items() if role != "drug"]
