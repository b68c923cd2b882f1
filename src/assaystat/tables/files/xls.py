"""What calamine does not tell of an xls workbook: which cells are percentages."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path

import xlrd

from assaystat.tables.files.xlsx import is_percentage


def percentages(path: Path, sheet: str) -> Iterator[tuple[int, int]]:
    """The row and column of each cell that is shown as a percentage."""
    try:
        with xlrd.open_workbook(
            file_contents=path.read_bytes(),
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
        ) as book:
            shown = {
                style.xf_index
                for style in book.xf_list
                if not style.is_style
                and is_percentage(book.format_map[style.format_key].format_str)
            }
            for row, cells in enumerate(book.sheet_by_name(sheet).get_rows() if shown else ()):
                for column, cell in enumerate(cells):
                    if cell.ctype == xlrd.XL_CELL_NUMBER and cell.xf_index in shown:
                        yield row, column
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError) as error:
        raise ValueError(f"its cells' formats are unreadable: {error}") from error
