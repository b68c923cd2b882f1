"""Workbooks: xlsx, xls and ods."""

import re
import zipfile
from collections.abc import Collection
from functools import partial, reduce
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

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
from assaystat.tables.files.cells import Cells
from assaystat.tables.files.grid import Merge, read_grid
from assaystat.tables.spelling import fold

_CHUNK_BYTES = 1 << 16
_DECLARED_END = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*><(?:v|is|f)\b')


class _Sheet(NamedTuple):
    cells: CalamineSheet
    merges: list[Merge]


def read_workbook(path: Path, sheet: str | None) -> Cells:
    try:
        _check_archive(path)
        # From a stream calamine goes by the content, so a wrong extension does no harm.
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        names = _sheet_names(path.name, book, sheet)
        chosen, merges = _only_table(path.name, [_load(book, name) for name in names])
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name} cannot be read as a workbook ({error}). "
            "It may be damaged, protected by a password, or have a stray cell far from the table."
        ) from error
    limits.check_size(path.name, chosen.total_width, limits.COLUMNS, "columns")
    _check_area(path.name, (chosen.total_width + 1) * (chosen.total_height + 1))
    return read_grid(path.name, chosen.to_python(skip_empty_area=False), merges)


def _check_archive(path: Path) -> None:
    """Before calamine, which sets memory aside for a sheet's whole area, however empty."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_size(path.name, size, limits.UNPACKED_BYTES, "bytes when unpacked")
        for member in archive.namelist():
            if member.startswith("xl/worksheets/"):
                with archive.open(member) as sheet:
                    _check_filled_area(path.name, sheet)


def _check_filled_area(name: str, sheet: IO[bytes]) -> None:
    head = sheet.read(_CHUNK_BYTES)
    # The declared area includes cells that are merely formatted, so it is only a hint.
    if _area(_DECLARED_END.findall(head)) <= limits.SHEET_CELLS:
        return
    ends: set[tuple[bytes, bytes]] = set()
    for chunk in chain([head], iter(partial(sheet.read, _CHUNK_BYTES), b"")):
        ends.update(dict(_FILLED_CELL.findall(chunk)).items())  # each column's last in the chunk
    _check_area(name, _area(ends))


def _area(cells: Collection[tuple[bytes, bytes]]) -> int:
    """From A1 to the last of the cells, each a column's letters and a row's number."""
    columns = (reduce(lambda at, letter: 26 * at + letter - 64, name, 0) for name, _ in cells)
    return max(columns, default=0) * max((int(row) for _, row in cells), default=0)


def _check_area(name: str, cells: int) -> None:
    limits.check_size(name, cells, limits.SHEET_CELLS, "cells in a sheet, from A1 to its last")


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


def _load(book: CalamineWorkbook, name: str) -> _Sheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # ods
        return _Sheet(book.get_sheet_by_name(name, load_merged_cells=False), [])
    return _Sheet(sheet, sheet.merged_cell_ranges)


def _only_table(name: str, sheets: list[_Sheet]) -> _Sheet:
    """Empty sheets and single columns of notes are passed over."""
    filled = [sheet for sheet in sheets if sheet.cells.height > 1]
    tables = [sheet for sheet in filled if sheet.cells.width > 1] or filled or sheets[:1]
    if len(tables) > 1:
        choices = listing(sheet.cells.name for sheet in tables)
        raise InputError(
            f"{name} has several sheets: {choices}. Choose with {named('sheet')}.", "sheet"
        )
    return tables[0]
