"""What calamine does not tell of an ods workbook: percentages, merged cells and a sheet's size."""

import io
import re
from collections import Counter
from dataclasses import dataclass, field
from xml.parsers import expat
from zipfile import ZipFile

from assaystat.tables.files.grid import Merge

CONTENT = "content.xml"

_FORMATTED = (b'value-type="percentage"', b"number-rows-spanned=")
_MANY_ROWS = re.compile(rb'number-rows-repeated="\d{4}')
_START_TAG = re.compile(rb'(?:[^>"]|"[^"]*")*>')
_END_TAG = b"</table:table>"


@dataclass
class OdsSheet:
    """`start` is its place in the content, and `filled` counts the cells of each row."""

    start: int
    area: int = 0
    filled: Counter[int] = field(default_factory=Counter)
    percentages: list[tuple[range, range]] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)


def survey(content: bytes) -> dict[str, OdsSheet]:
    """The sheets by name, or none if a quick look shows that there is nothing to find."""
    if not (any(sign in content for sign in _FORMATTED) or _has_far_cell(content)):
        return {}
    sheets: dict[str, OdsSheet] = {}
    sheet, rows, columns, width = OdsSheet(0), range(0), range(0), 0

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, rows, columns, width
        if tag == "table:table":
            sheet = sheets[attributes.get("table:name", "")] = OdsSheet(parser.CurrentByteIndex)
            rows, width = range(0), 0
        elif tag == "table:table-row":
            rows = range(rows.stop, rows.stop + _number(attributes, "rows-repeated"))
            columns = range(0)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            columns = range(columns.stop, columns.stop + _number(attributes, "columns-repeated"))
            if kind := attributes.get("office:value-type"):
                width = max(width, columns.stop)
                sheet.area = width * rows.stop
                sheet.filled[rows.start] += len(columns)
                if kind == "percentage":
                    sheet.percentages.append((rows, columns))
                if "table:number-rows-spanned" in attributes:
                    bottom = rows.start + _number(attributes, "rows-spanned") - 1
                    right = columns.start + _number(attributes, "columns-spanned") - 1
                    sheet.merges.append(((rows.start, columns.start), (bottom, right)))

    parser = expat.ParserCreate()
    parser.StartElementHandler = visit
    parser.Parse(content, True)
    return sheets


def emptied(archive: ZipFile, content: bytes, sheets: list[OdsSheet]) -> io.BytesIO:
    """The workbook with nothing in some sheets, since calamine loads all of them at once."""
    for sheet in reversed(sheets):
        if tag := _START_TAG.match(content, sheet.start):
            content = content[: tag.end()] + content[content.index(_END_TAG, tag.end()) :]
    copy = io.BytesIO()
    with ZipFile(copy, "w") as target:
        for member in archive.namelist():
            target.writestr(member, content if member == CONTENT else archive.read(member))
    copy.seek(0)
    return copy


def _has_far_cell(content: bytes) -> bool:
    """Whether a value follows a thousand empty rows. Most sheets merely end with such a run."""
    at = 0
    while gap := _MANY_ROWS.search(content, at):
        at = content.find(_END_TAG, gap.end())
        if at < 0 or content.find(b"value-type", gap.end(), at) >= 0:
            return True
    return False


def _number(attributes: dict[str, str], of: str) -> int:
    return int(attributes.get(f"table:number-{of}", 1))
