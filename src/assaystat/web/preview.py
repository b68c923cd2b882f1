"""A table's first rows, and the columns that an analysis would take if none were named."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

lazy from python_calamine import CalamineError, CalamineWorkbook

from assaystat.core.errors import InputError
from assaystat.core.options import spelled_by
from assaystat.core.wording import shortened
from assaystat.web import catalogue
from assaystat.web.fields import Entries
lazy from assaystat.tables.files.source import open_table, reading

_ROWS, _SHOWN_COLUMNS, _CELL_LENGTH = 5, 60, 40


@dataclass(frozen=True)
class Preview:
    """`guesses` are by option. `problem` says why the table cannot be read."""

    sheets: Sequence[str] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    guesses: Mapping[str, Sequence[str]] = frozendict()
    problem: InputError | None = None


def preview(command: str, path: Path, entries: Entries) -> Preview:
    form, columns_taken = catalogue.form(command), catalogue.listing(command).columns
    options = form.options_for_preview(entries)
    try:
        with spelled_by(form.as_label):
            source = open_table(
                path,
                options.get("sheet"),
                options.get("encoding"),
                options.get("fill_down") or (),
                bool(options.get("as_written")),
            )
            shown = source.columns[:_SHOWN_COLUMNS]
            with reading(source.name):
                cells = source.cells.collect(shown, _ROWS)
    except InputError as error:
        sheets = _sheets(path) if error.option == "sheet" else ()
        return Preview(sheets, problem=InputError(str(error), error.option or "data"))
    guesses: dict[str, list[str]] = {}
    # What cannot be guessed is left open, and the run says what is missing.
    with suppress(InputError):
        for option, column in columns_taken(source, options) if columns_taken else ():
            if column and column in source.columns and column not in guesses.get(option, ()):
                guesses.setdefault(option, []).append(column)
    rows = zip(*(map(_cell_text, cells[column]) for column in shown), strict=True)
    return Preview(_sheets(path) if "sheet" in options else (), source.columns, list(rows), guesses)


def _sheets(path: Path) -> list[str]:
    with suppress(CalamineError), path.open("rb") as stream:
        return CalamineWorkbook.from_filelike(stream).sheet_names
    return []


def _cell_text(cell: object) -> str:
    return "" if cell is None else shortened(str(cell), _CELL_LENGTH)
