"""A result as a workbook: the notes, a sheet for each table, and the provenance."""

from io import BytesIO
from typing import Any

import polars as pl
from xlsxwriter import Workbook

from assaystat.core.errors import InputError
from assaystat.core.result import Result
from assaystat.render.notes import at_level, labelled
from assaystat.render.provenance import facts

MOST_ROWS = 1_048_575


def to_excel(result: Result) -> bytes:
    notes = [
        (level, labelled(note))
        for level in ("answer", "warning", "info")
        for note in at_level(result.notes, level)
    ]
    if result.methods:
        notes.append(("methods", result.methods))
    sheets = {
        "notes": pl.DataFrame(notes, ["level", "text"], orient="row"),
        **{table.name: table.frame for table in result.tables},
        "provenance": pl.DataFrame(list(facts(result.provenance)), ["name", "value"], orient="row"),
    }
    output = BytesIO()
    options = {"in_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd"}
    with Workbook(output, options) as book:
        for name, frame in sheets.items():
            _add_sheet(book, name, frame)
    return output.getvalue()


def _add_sheet(book: Workbook, name: str, frame: pl.DataFrame) -> None:
    if frame.height > MOST_ROWS:
        message = f"Table {name} has {frame.height} rows, too many for Excel. Save it as CSV."
        raise InputError(message, "out")
    sheet = book.add_worksheet(name)
    sheet.add_write_handler(str, _write_text)
    sheet.freeze_panes(1, 0)
    sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True, "bottom": 1}))
    wrapping = book.add_format({"text_wrap": True, "valign": "top"})
    for position, column in enumerate(frame):
        values = column.to_list()
        longest = max([10, len(column.name), *(len(v) for v in values if isinstance(v, str))])
        style = wrapping if column.dtype == pl.String else None
        sheet.set_column(position, position, min(longest + 2, 100), style)
        sheet.write_column(1, position, values)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Write text as it is, where XlsxWriter would look for formulas and links in it."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes this shape for its own markup, unless it comes in pieces.
        return sheet.write_rich_string(row, column, "<", "r", text[2:], *filter(None, style))
    return sheet.write_string(row, column, text, *style)
