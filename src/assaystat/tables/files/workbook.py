"""Workbooks: xlsx, xls and ods, with each cell as the sheet shows it."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables import limits
from assaystat.tables.files import ods, xlsx
from assaystat.tables.files.cells import Cells
from assaystat.tables.files.grid import CellGrid, Merge, read_grid
from assaystat.tables.files.sheets import ALL_SHEETS, joined_sheets, repeats_others
from assaystat.tables.spelling import fold
lazy from assaystat.tables.files.xls import percentages as xls_percentages

# How calamine hands over an ods cell that holds 24 hours or more.
_ODS_DURATION = re.compile(r"PT(\d{1,6})H(\d\d)M(\d\d(?:\.\d+)?)S")


class _Book(NamedTuple):
    """`oversized` sheets are never loaded, since calamine sets memory aside for a whole area.

    Each comes with the number of cells in its first rows.
    """

    cells: CalamineWorkbook
    oversized: Mapping[str, Collection[int]] = frozendict()
    ods_sheets: Mapping[str, ods.OdsSheet] | None = None
    xlsx_percentages: bool = False


def read_workbook(path: Path, sheet: str | None, of_report: str | None) -> Cells:
    try:
        grids, passed_over = _read_sheets(path, sheet, of_report)
    except InputError:
        raise
    # openpyxl and the XML parsers have no error of their own for most kinds of damage.
    except (
        CalamineError,
        BadZipFile,
        ExpatError,
        SyntaxError,
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(
            f"{path.name} cannot be read as a workbook ({error}). "
            "It may be damaged, protected by a password, or have a stray cell far from the table."
        ) from error
    if len(grids) == 1 and not passed_over:
        return read_grid(path.name, *grids.popitem()[1])
    tables = {name: read_grid(f'{path.name}, sheet "{name}"', *own) for name, own in grids.items()}
    return joined_sheets(path.name, tables, passed_over)


def _read_sheets(
    path: Path, wanted: str | None, of_report: str | None
) -> tuple[dict[str, tuple[CellGrid, list[Merge]]], list[str]]:
    """The sheets to read, and those that would only repeat them."""
    book = _open(path)
    every = fold(wanted) == ALL_SHEETS and ALL_SHEETS not in map(fold, book.cells.sheet_names)
    if wanted is None and {of_report, "provenance"} <= set(map(fold, book.cells.sheet_names)):
        wanted = of_report

    @cache
    def load(name: str) -> CalamineSheet:
        with suppress(MergedCellsNotSupported):
            return book.cells.get_sheet_by_name(name, load_merged_cells=True)
        return book.cells.get_sheet_by_name(name, load_merged_cells=False)

    def filled(name: str) -> Iterable[int]:
        if name in book.oversized:
            return book.oversized[name]
        rows = load(name).iter_rows() if load(name).height else ()
        return (len(row) - row.count("") for row in rows)

    tables = _tables(_sheet_names(path.name, book.cells, None if every else wanted), filled)
    if len(tables) > 1 and not every:
        raise InputError(
            f"{path.name} has several sheets: {listing(tables)}. Choose with {named('sheet')}. If "
            f"they have the same columns, {named('sheet', ALL_SHEETS)} reads them as one table.",
            "sheet",
        )
    names, area = [name for name in tables if not repeats_others(name)] or tables, 0
    for name in names:
        if name in book.oversized:
            area += limits.SHEET_CELLS + 1
        else:
            limits.check_size(path.name, load(name).total_width, limits.COLUMNS, "columns")
            area += (load(name).total_width + 1) * (load(name).total_height + 1)
        what = "cells in these sheets" if names[1:] else "cells in a sheet, from A1 to its last"
        limits.check_size(path.name, area, limits.SHEET_CELLS, what)
    grids = {name: _as_shown(path, book, load(name)) for name in names}
    return grids, [name for name in tables if name not in grids]


def _as_shown(path: Path, book: _Book, sheet: CalamineSheet) -> tuple[CellGrid, list[Merge]]:
    name = sheet.name
    grid: CellGrid = sheet.to_python(skip_empty_area=False)
    _show_durations(grid, in_ods=book.ods_sheets is not None)
    _show_midnights(grid)
    if book.ods_sheets is None:
        if not is_zipfile(path):
            _show_percentages(grid, xls_percentages(path, name))
        elif book.xlsx_percentages:
            _show_percentages(grid, xlsx.percentages(path, name, len(grid)))
        return grid, sheet.merged_cell_ranges
    details = book.ods_sheets.get(name, ods.OdsSheet(0))
    _show_percentages(grid, (*product(*block) for block in details.percentages))
    return grid, details.merges


def _open(path: Path) -> _Book:
    # From a stream calamine goes by the content, so a wrong extension does no harm.
    with path.open("rb") as stream:
        if not is_zipfile(path):
            return _Book(CalamineWorkbook.from_filelike(stream))
        with ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.check_size(path.name, size, limits.UNPACKED_BYTES, "bytes when unpacked")
            if ods.CONTENT not in archive.namelist():
                cells = CalamineWorkbook.from_filelike(stream)
                return _Book(
                    cells, xlsx.oversized_sheets(archive), None, xlsx.has_percentages(archive)
                )
            content = archive.read(ods.CONTENT)
            sheets = ods.survey(content)
            large = {name: each for name, each in sheets.items() if each.area > limits.SHEET_CELLS}
            kept = ods.emptied(archive, content, [*large.values()]) if large else stream
            oversized = {name: each.filled.values() for name, each in large.items()}
            return _Book(CalamineWorkbook.from_filelike(kept), oversized, sheets)


def _sheet_names(name: str, book: CalamineWorkbook, wanted: str | None) -> list[str]:
    """The sheet asked for, or else all the visible ones."""
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
        and (
            fold(sheet.name) == fold(wanted)
            if wanted is not None
            else sheet.visible == SheetVisibleEnum.Visible
        )
    ]
    if not names:
        missing = "visible sheet" if wanted is None else f'sheet "{wanted}"'
        advice = f"Give {named('sheet')} one of {listing(book.sheet_names)}."
        raise InputError(f"{name} has no {missing}. {advice}", "sheet")
    return names


def _tables(sheets: list[str], filled: Callable[[str], Iterable[int]]) -> list[str]:
    """Empty sheets, stray cells and single columns of notes are passed over."""
    if len(sheets) == 1:
        return sheets
    for width in (2, 1):
        if tables := [sheet for sheet in sheets if _has_two_rows(filled(sheet), width)]:
            return tables
    return sheets[:1]


def _has_two_rows(filled: Iterable[int], width: int) -> bool:
    wide = (True for cells in filled if cells >= width)
    return next(wide, False) and next(wide, False)


def _show_percentages(grid: CellGrid, places: Iterable[tuple[int, int]]) -> None:
    """With all their digits: rounding for display would change a dose."""
    for row, column in places:
        if type(value := grid[row][column]) in (int, float):
            grid[row][column] = f"{100 * value:.12g}%"


def _show_midnights(grid: CellGrid) -> None:
    """Among timestamps, one at midnight arrives as a plain date."""
    if datetime not in map(type, chain.from_iterable(grid)):
        return
    timed = {place for row in grid for place, cell in enumerate(row) if type(cell) is datetime}
    for row, place in product(grid, timed):
        if type(cell := row[place]) is date:
            row[place] = datetime.combine(cell, time())


def _show_durations(grid: CellGrid, *, in_ods: bool) -> None:
    """As `26:30:00`. Python's own text for that is `1 day, 2:30:00`."""
    if not in_ods and timedelta not in map(type, chain.from_iterable(grid)):
        return
    for row in grid:
        for place, cell in enumerate(row):
            if (
                type(cell) is str
                and cell.startswith("PT")
                and (parts := _ODS_DURATION.fullmatch(cell))
            ):
                cell = timedelta(
                    hours=int(parts[1]), minutes=int(parts[2]), seconds=float(parts[3])
                )
            if type(cell) is timedelta:
                minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
                row[place] = (
                    f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
                )
