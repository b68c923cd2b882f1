"""The columns of an export that a run would take, for the page's preview."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from assaystat.analyses.definition import Taken
from assaystat.core.errors import InputError
from assaystat.tables.columns import roles
from assaystat.tables.files.source import Source
from assaystat.tables.surveillance.isolates import find_species


def guessed_columns(source: Source, _: Mapping[str, Any]) -> Taken:
    for role in (roles.TIME, roles.PATIENT):
        with suppress(InputError):
            yield role.option, roles.find_column(source, role, None, required=False)
    yield from (("species", column) for column in find_species(source, None)[-1:])
