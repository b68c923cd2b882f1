"""What calamine does not tell of an xlsx workbook: percentages, and a sheet's size beforehand."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache, partial, reduce
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO
from warnings import catch_warnings
from zipfile import ZipFile
lazy from xml.etree import ElementTree

lazy import openpyxl

from assaystat.tables import limits

_CHUNK_BYTES = 1 << 16
_STYLES = "xl/styles.xml"
_DECLARED_END = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*><(?:v|is|f)\b')
# Formats 9 and 10 are the built-in percentages. Only those inside cellXfs are given to cells.
_PERCENT_FORMAT = re.compile(rb'formatCode="[^"]*%|numFmtId="(?:9|10)"')
_NAMED_STYLES = re.compile(rb"<cellStyleXfs.*</cellStyleXfs>", re.DOTALL)
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')


def oversized_sheets(archive: ZipFile) -> dict[str, Collection[int]]:
    """The sheets that are too large to load, each with the number of cells in its first rows."""
    found: dict[str, Collection[int]] = {}
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            with archive.open(member) as sheet:
                head = sheet.read(_CHUNK_BYTES)
                if _is_oversized(head, sheet):
                    filled = Counter(row for _, row in _FILLED_CELL.findall(head))
                    found |= dict.fromkeys(_names_of(archive, member), filled.values())
    return found


def has_percentages(archive: ZipFile) -> bool:
    """A quick look, which spares most workbooks the slow reading of their formats."""
    styles = archive.read(_STYLES) if _STYLES in archive.namelist() else b""
    return bool(_PERCENT_FORMAT.search(_NAMED_STYLES.sub(b"", styles)))


def percentages(path: Path, sheet: str, height: int) -> Iterator[tuple[int, int]]:
    """The row and column of each cell that is shown as a percentage."""
    # openpyxl warns of features that it would lose in saving.
    with path.open("rb") as stream, catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        cells = book[sheet]
        cells.reset_dimensions()  # some programs declare them wrongly
        for row in cells.iter_rows(max_row=height):
            for cell in row:
                if cell.value is not None and is_percentage(cell.number_format):
                    yield cell.row - 1, cell.column - 1


@cache
def is_percentage(number_format: str) -> bool:
    """A % in quotes, as in `0"%"`, is only a label, and does not scale the number."""
    return "%" in _LITERAL.sub("", number_format)


def _is_oversized(head: bytes, rest: IO[bytes]) -> bool:
    # The declared area includes cells that are merely formatted, so it is only a hint.
    if _area(_DECLARED_END.findall(head)) <= limits.SHEET_CELLS:
        return False
    ends: set[tuple[bytes, bytes]] = set()
    for chunk in chain([head], iter(partial(rest.read, _CHUNK_BYTES), b"")):
        ends.update(dict(_FILLED_CELL.findall(chunk)).items())  # each column's last in the chunk
    return _area(ends) > limits.SHEET_CELLS


def _area(cells: Collection[tuple[bytes, bytes]]) -> int:
    """From A1 to the last of the cells, each a column's letters and a row's number."""
    columns = (reduce(lambda at, letter: 26 * at + letter - 64, name, 0) for name, _ in cells)
    return max(columns, default=0) * max((int(row) for _, row in cells), default=0)


def _names_of(archive: ZipFile, member: str) -> list[str]:
    """The name of the sheet that a member of the archive holds, if it holds one."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    file = PurePosixPath(member).name
    ids = {link.get("Id") for link in links if PurePosixPath(link.get("Target", "")).name == file}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return [
        sheet.attrib["name"]
        for sheet in sheets
        if any(key.endswith("}id") and value in ids for key, value in sheet.items())
    ]
