"""A table's first rows, and the columns that an analysis would take if none were named."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from assaystat.analyses.outbreak.investigate.columns import find_layout
from assaystat.analyses.outbreak.predict.many_outbreaks import ROLES
from assaystat.analyses.outbreak.train.records import Layout
from assaystat.core.errors import InputError
from assaystat.tables.columns import roles
from assaystat.tables.columns.dose_layout import DOSE, TOTAL, find_doses
from assaystat.tables.columns.layout import find_measurements
from assaystat.tables.files.source import Source, open_table, reading
from assaystat.tables.surveillance.isolates import find_species

_ROWS, _SHOWN_COLUMNS, _CELL_LENGTH = 5, 60, 40
# The roles that are found from the header alone. A layout then has the last word.
_PLAIN_ROLES = {
    "trend": (roles.TIME, roles.LOWEST, roles.HIGHEST),
    "screen": (roles.TIME, roles.PATIENT),
    "dose": (DOSE, TOTAL),
    "outbreak predict": tuple(ROLES.values()),
}


@dataclass(frozen=True)
class Preview:
    """`guesses` are by option. `problem` says why the table cannot be read."""

    sheets: Sequence[str] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    guesses: Mapping[str, Sequence[str]] = field(default_factory=dict)
    problem: InputError | None = None


def preview(command: str, path: Path, sheet: str | None, drug: str | None) -> Preview:
    try:
        source = open_table(path, sheet)
        shown = source.columns[:_SHOWN_COLUMNS]
        with reading(source.name):
            cells = source.cells.collect(shown, _ROWS)
    except InputError as error:
        sheets = _sheets(path) if error.option == "sheet" else ()
        return Preview(sheets, problem=InputError(str(error), error.option or "data"))
    guesses = {}
    for role in _PLAIN_ROLES.get(command, ()):
        with suppress(InputError):
            guesses[role.option] = [roles.find_column(source, role, None, required=False)]
    # What cannot be guessed is left open, and the run says what is missing.
    with suppress(InputError):
        guesses |= {option: list(found) for option, found in _by_layout(command, source, drug)}
    rows = zip(*(map(_shortened, cells[column]) for column in shown), strict=True)
    return Preview(
        _sheets(path) if sheet else (),
        source.columns,
        list(rows),
        {
            option: real
            for option, found in guesses.items()
            if (real := [column for column in found if column and column in source.columns])
        },
    )


def _by_layout(
    command: str, source: Source, drug: str | None
) -> Iterator[tuple[str, Sequence[str | None]]]:
    taken: Mapping[str, str | None] = {}
    if command in ("trend", "ecoff", "regress"):
        taken = find_measurements(source, drug=drug).taken
    elif command == "screen":
        yield "species", find_species(source, None)[-1:]
    elif command == "dose":
        taken = find_doses(source, None, None, {}, None).taken
    elif command == "outbreak train":
        taken = Layout.of(source, {}, (), (), None).columns
    elif command == "outbreak investigate":
        unnamed: dict[str, Any] = dict.fromkeys(("ill", "attended", "incubation"))
        unnamed |= dict.fromkeys(("meal", "onset", "symptom", "case", "food", "ignore"), ())
        found = find_layout(source, **unnamed)
        taken = {"ill": found.ill, "attended": found.attended, "incubation": found.incubation}
        yield from {"meal": found.meal, "onset": found.onset, "symptom": [*found.symptoms]}.items()
    yield from ((role.lower(), [column]) for role, column in taken.items() if role != "drug")


def _sheets(path: Path) -> list[str]:
    with suppress(CalamineError), path.open("rb") as stream:
        return CalamineWorkbook.from_filelike(stream).sheet_names
    return []


def _shortened(cell: object) -> str:
    text = "" if cell is None else str(cell)
    return text if len(text) <= _CELL_LENGTH else text[: _CELL_LENGTH - 1] + "…"
