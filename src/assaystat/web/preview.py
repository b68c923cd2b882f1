"""What a run would read: the analysis itself is run, and stopped before its fit."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy from python_calamine import CalamineError, CalamineWorkbook

from assaystat.analyses.rehearsal import Rehearsal, rehearsing
from assaystat.commands import load
from assaystat.core.errors import InputError
from assaystat.core.options import Picked, spelled_by
from assaystat.core.wording import counted, shortened
from assaystat.web import catalogue
from assaystat.web.fields import Entries, Form, label_of
lazy from assaystat.tables.files.sheets import ALL_SHEETS
lazy from assaystat.tables.files.source import Source, open_table, reading

_ROWS, _SHOWN_COLUMNS, _CELL_LENGTH, _MOST_WARNINGS = 5, 60, 40, 5


@dataclass(frozen=True)
class Preview:
    """`guesses` and `picks` are by option, and `roles` by column. `problem` would stop the run."""

    sheets: Sequence[str] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    guesses: Mapping[str, Sequence[str]] = frozendict()
    picks: Mapping[str, Sequence[str]] = frozendict()
    roles: Mapping[str, str] = frozendict()
    unused: Sequence[str] = ()
    counted: str = ""
    left_out: Sequence[str] = ()
    warnings: Sequence[str] = ()
    problem: InputError | None = None


def preview(command: str, files: Mapping[str, Path], entries: Entries) -> Preview:
    form, path = catalogue.form(command), files["data"]
    options = form.options_for_preview(entries)
    with spelled_by(form.as_label):
        try:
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
        read, problem = _rehearsed(command, files, entries)
    taken = {role.lower(): columns for role, columns in read.roles.items() if columns}
    fields = {name for name, field in form.fields.items() if field.kind == "column"}
    named = {name: entries[name] for name in form.fields if name in fields and name in entries}
    return Preview(
        _sheets(path) if "sheet" in options else (),
        source.columns,
        list(zip(*(map(_cell_text, cells[column]) for column in shown), strict=True)),
        guesses={
            name: found
            for name, columns in taken.items()
            if name in fields
            if (found := [c for c in columns if c in shown and c not in named.get(name, ())])
        },
        picks=_picks(form, source, options),
        roles=_roles(form, [*taken.items(), *named.items()]),
        unused=sorted(read.unused),
        counted=counted(read.used, read.noun) if read.noun and not problem else "",
        left_out=[f"{number:,} {reason}" for reason, number in read.left_out.items()],
        warnings=list(dict.fromkeys(read.warnings))[:_MOST_WARNINGS],
        problem=problem,
    )


def _rehearsed(
    command: str, files: Mapping[str, Path], entries: Entries
) -> tuple[Rehearsal, InputError | None]:
    """With a wrong or missing entry, the others still show as many roles as they can."""
    form, read, problem = catalogue.form(command), Rehearsal(), None
    needed = {name: () for name, field in form.fields.items() if field.required}
    try:
        options = form.options(entries)
    except InputError as error:
        options, problem = needed | form.options_for_preview(entries), error
    try:
        with rehearsing(read):
            load(command)(**{**options, **files})
    except InputError as error:
        problem = problem or error
    return read, problem


def _roles(form: Form, taken: Sequence[tuple[str, Sequence[str]]]) -> dict[str, str]:
    labels: dict[str, list[str]] = {}
    for role, columns in taken:
        label = form.fields[role].label if role in form.fields else label_of(role)
        for column in columns:
            labels.setdefault(column, []).append(label)
    return {column: ", ".join(dict.fromkeys(own)) for column, own in labels.items()}


def _picks(form: Form, source: Source, options: Mapping[str, Any]) -> dict[str, Sequence[str]]:
    picks = {}
    for name, field in form.fields.items():
        if picked := field.marker(Picked):
            # Where none can be found, the field is a box to type in.
            with suppress(InputError), reading(source.name):
                picks[name] = picked.among(source, options)
    return picks


def _sheets(path: Path) -> list[str]:
    with suppress(CalamineError), path.open("rb") as stream:
        names = CalamineWorkbook.from_filelike(stream).sheet_names
        return [*dict.fromkeys([*names, ALL_SHEETS])] if len(names) > 1 else names
    return []


def _cell_text(cell: object) -> str:
    """A workbook holds whole numbers as floats, but does not show them so."""
    text = "" if cell is None else str(cell)
    return shortened(re.sub(r"^(-?\d+)\.0$", r"\1", text), _CELL_LENGTH)
