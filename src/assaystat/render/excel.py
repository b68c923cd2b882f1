"""A result as a workbook: the notes, a sheet for each table, and the provenance."""

import math
from collections.abc import Callable
from functools import cache, partial
from io import BytesIO
from itertools import zip_longest
from typing import Any

import polars as pl
from xlsxwriter import Workbook

from assaystat.core.errors import InputError
from assaystat.core.relation import BOUNDS
from assaystat.core.result import CellStyle, Result, Table
from assaystat.core.wording import p_cell, plain_number, share_cell
from assaystat.render.cells import decimals_shown, relations, styled_columns, writer
from assaystat.render.headings import heading_of
from assaystat.render.notes import at_level, labelled
from assaystat.render.provenance import facts

MOST_ROWS = 1_048_575
_BORDERS = frozendict({"": 0, "single": 1, "double": 6})  # XlsxWriter's numbers
_LONGEST_HEADING = 200  # Excel refuses a format of over 255 characters
_SHADE = "#d9dde1"
_MEASURED_ROWS = 1000  # for the widths of a dense table
_COLUMNS_PER_PAGE = 36  # more are too small to read


def to_excel(result: Result) -> bytes:
    notes = [
        (level, labelled(note))
        for level in ("answer", "warning", "info")
        for note in at_level(result.notes, level)
    ]
    if result.methods:
        notes.append(("methods", result.methods))
    provenance = list(facts(result.provenance))
    tables = [
        Table("notes", "", lambda: pl.DataFrame(notes, ["level", "text"], orient="row")),
        *result.tables,
        Table("provenance", "", lambda: pl.DataFrame(provenance, ["name", "value"], orient="row")),
    ]
    output = BytesIO()
    dates = {"default_date_format": "yyyy-mm-dd", "remove_timezone": True}
    with Workbook(output, {"in_memory": True, "nan_inf_to_errors": True, **dates}) as book:
        formatted = cache(lambda **properties: book.add_format(properties))
        for table in tables:
            _add_sheet(book, table, formatted)
    return output.getvalue()


def _add_sheet(book: Workbook, table: Table, formatted: Callable[..., Any]) -> None:
    name, frame, style = table.name, table.frame, table.style()
    if frame.height > MOST_ROWS:
        message = f"Table {name} has {frame.height} rows, too many for Excel. Save it as CSV."
        raise InputError(message, "out")
    sheet = book.add_worksheet(name)
    sheet.add_write_handler(str, _write_text)
    sheet.freeze_panes(1, 2 if style.dense else 0)
    wrapping = formatted(text_wrap=True, valign="top")
    joined = relations(frame)
    signs = {name: frame[relation] for relation, name in joined.items()}
    for position, column in enumerate(frame):
        values, heading = column.to_list(), heading_of(column.name, table.headings)
        longest = max([10, len(heading), *(len(v) for v in values if isinstance(v, str))])
        is_text = column.dtype == pl.String
        # A relation that its number shows in full stays only for programs.
        hidden = column.name in joined and {*values} <= {*BOUNDS, "=", None}
        body = wrapping if is_text else None
        sheet.set_column(position, position, min(longest + 2, 100), body, {"hidden": hidden})
        own = style.headings.get(column.name)
        look = _heading_look(own or column.name, own or heading)
        if style.dense:
            look |= {"text_wrap": True, "align": "left" if is_text else "right", "indent": +is_text}
        sheet.write(0, position, own or column.name, formatted(**look))
        if column.dtype.is_float():
            shown = cache(partial(_number_format, writer(column, table.headings)))
            for row, (value, sign) in enumerate(zip_longest(values, signs.get(column.name, ())), 1):
                if value is not None and math.isfinite(value):
                    look_of_number = formatted(num_format=shown(value, sign))
                    sheet.write_number(row, position, value, look_of_number)
        else:
            sheet.write_column(1, position, values)
        for row, cell in enumerate(style.cells.get(column.name, ())):
            if look := _look(values[row], cell):
                sheet.write(row + 1, position, values[row], formatted(**look))
    if style.dense:
        _fit_to_page(sheet, table, formatted)


def _heading_look(name: str, heading: str) -> dict[str, Any]:
    """The words are the cell's format, so that a program which reads it still finds the name."""
    words = heading[:_LONGEST_HEADING].replace('"', "'")
    return {"bold": True, "bottom": 1} | (
        {"num_format": f';;;"{words}"'} if heading != name else {}
    )


def _number_format(write: Callable[[float], str], value: float, relation: str | None) -> str:
    """Shows a number much as the HTML report does."""
    if write is p_cell:
        return '[<0.0001]"<0.0001";0.0000'
    if write is share_cell:
        return f"{0:.{decimals_shown(100 * value, 1)}f}%" if value > 1e-8 else "0.0%"
    text = plain_number(value) if relation in BOUNDS else write(value)
    digits = "0.00E+00" if "^" in text else f"{0:.{len(text.partition('.')[2])}f}"
    return f'"{relation} "{digits};"{relation} -"{digits}' if relation in BOUNDS else digits


def _look(value: Any, style: CellStyle) -> dict[str, Any]:
    """The signs are part of the number's format, so that the cell still holds a number."""
    look: dict[str, Any] = {}
    if style.decimals is not None and value is not None:
        digits = f"{0:.{decimals_shown(value, style.decimals)}f}"
        blank = style.blank_zero and value == 0
        look["num_format"] = ";;" if blank else f'"{style.before}"{digits}"{style.after}"'
    if style.shaded:
        look["bg_color"] = _SHADE
    if style.bar:
        look["right"] = _BORDERS[style.bar]
    return look


def _fit_to_page(sheet: Any, table: Table, formatted: Callable[..., Any]) -> None:
    for position, column in enumerate(styled_columns(table, _MEASURED_ROWS)):
        longest = max(map(len, [*column.name.split(), *column.cells]))
        align = "right" if column.numeric else "left"
        body = formatted(align=align, indent=int(not column.numeric))
        sheet.set_column(position, position, longest + (1 if column.numeric else 3), body)
    # In a box, so that a program which reads the sheet finds only the table.
    box = {"width": 900, "height": 90, "line": {"none": True}, "font": {"size": 9}}
    sheet.insert_textbox(table.frame.height + 2, 0, table.caption, box)
    sheet.set_row(0, 45)  # three lines, for the headings that wrap
    sheet.set_landscape()
    sheet.fit_to_pages(math.ceil(table.frame.width / _COLUMNS_PER_PAGE), 0)
    sheet.repeat_rows(0)
    sheet.repeat_columns(0, 1)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Write text as it is, where XlsxWriter would look for formulas and links in it."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes this shape for its own markup, unless it comes in pieces.
        return sheet.write_rich_string(row, column, "<", "r", text[2:], *filter(None, style))
    return sheet.write_string(row, column, text, *style)
