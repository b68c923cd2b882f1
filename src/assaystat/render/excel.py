"""A result as a workbook: the notes, a sheet for each table, and the provenance."""

import math
from collections.abc import Callable
from functools import cache, partial
from io import BytesIO
from itertools import starmap, zip_longest
from typing import Any

import polars as pl
from xlsxwriter import Workbook

from assaystat.core.errors import InputError
from assaystat.core.result import CellStyle, Headings, Result, Table
from assaystat.core.wording import p_cell, plain_number, share_cell
from assaystat.render.cells import BOUNDS, decimals_shown, relations, styled_columns, writer
from assaystat.render.headings import heading_of
from assaystat.render.notes import at_level, labelled
from assaystat.render.provenance import facts
from assaystat.render.sheet_cells import filled, rows_xml

MOST_ROWS = 1_048_575
_BORDERS = frozendict({"": 0, "single": 1, "double": 6})  # XlsxWriter's numbers
_LONGEST_HEADING = 200  # Excel refuses a format of over 255 characters
_SHADE = "#d9dde1"
_TALL = ' ht="45" customHeight="1"'  # three lines, for the headings that wrap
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
    with Workbook(output, {"in_memory": True}) as book:
        formatted = cache(lambda **properties: book.add_format(properties))
        sheets = [(table.frame, _add_sheet(book, table, formatted)) for table in tables]
    return filled(output, sheets)


def _add_sheet(book: Workbook, table: Table, formatted: Callable[..., Any]) -> str:
    """Lay out an empty sheet, and return the rows that belong in it."""
    name, frame, style = table.name, table.frame, table.style()
    if frame.height > MOST_ROWS:
        message = f"Table {name} has {frame.height} rows, too many for Excel. Save it as CSV."
        raise InputError(message, "out")
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 2 if style.dense else 0)
    # XlsxWriter has no public name for the number by which a cell refers to its format.
    numbered = cache(lambda **look: formatted(**look)._get_xf_index())
    joined = relations(frame)
    signs = {name: frame[relation] for relation, name in joined.items()}
    names, heading_formats, formats = [], [], []
    for position, column in enumerate(frame):
        heading, is_text = heading_of(column.name, table.headings), column.dtype == pl.String
        texts = column.drop_nulls().unique().to_list() if is_text else []
        longest = max([10, len(heading), *map(len, texts)])
        # A relation that its number shows in full stays only for programs.
        hidden = column.name in joined and {*texts} <= {*BOUNDS, "="}
        sheet.set_column(position, position, min(longest + 2, 100), None, {"hidden": hidden})
        own = style.headings.get(column.name)
        look = _heading_look(own or column.name, own or heading)
        body: dict[str, Any] = {"text_wrap": True, "valign": "top"} if is_text else {}
        if style.dense:
            body = {"align": "left" if is_text else "right", "indent": +is_text}
            look |= {"text_wrap": True, **body}
        names.append(own or column.name)
        heading_formats.append(pl.Series([numbered(**look)]))
        shown = partial(numbered, **body)
        cells = _cell_formats(column, signs.get(column.name), table.headings, shown)
        for row, cell in enumerate(style.cells.get(column.name, ())):
            if look := _look(column[row], cell):
                cells[row] = numbered(**look)
        formats.append(pl.Series(cells, dtype=pl.Int32))
    if style.dense:
        _fit_to_page(sheet, table)
    header = pl.DataFrame([names], orient="row")
    return rows_xml(header, heading_formats, 1, _TALL * style.dense) + rows_xml(frame, formats, 2)


def _cell_formats(
    column: pl.Series, signs: pl.Series | None, headings: Headings, numbered: Callable[..., int]
) -> list[int]:
    if column.dtype.is_temporal():
        return [numbered(num_format="yyyy-mm-dd")] * len(column)
    if not column.dtype.is_float():
        return [numbered()] * len(column)
    write = writer(column, headings)

    @cache
    def shown(value: float | None, sign: str | None) -> int:
        if value is None or not math.isfinite(value):
            return numbered()
        return numbered(num_format=_number_format(write, value, sign))

    return list(starmap(shown, zip_longest(column.to_list(), () if signs is None else signs)))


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


def _fit_to_page(sheet: Any, table: Table) -> None:
    for position, column in enumerate(styled_columns(table, _MEASURED_ROWS)):
        longest = max(map(len, [*column.name.split(), *column.cells]))
        sheet.set_column(position, position, longest + (1 if column.numeric else 3))
    # In a box, so that a program which reads the sheet finds only the table.
    box = {"width": 900, "height": 90, "line": {"none": True}, "font": {"size": 9}}
    sheet.insert_textbox(table.frame.height + 2, 0, table.caption, box)
    sheet.set_landscape()
    sheet.fit_to_pages(math.ceil(table.frame.width / _COLUMNS_PER_PAGE), 0)
    sheet.repeat_rows(0)
    sheet.repeat_columns(0, 1)
