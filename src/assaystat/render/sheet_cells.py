"""A sheet's cells as XML, a column at a time. XlsxWriter takes ten times as long, cell by cell."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
from xlsxwriter.utility import xl_col_to_name, xl_range

_LONGEST_TEXT = 32_767  # Excel's limit for a cell
_DAY_OF_1970 = 25_569  # as Excel counts
_MILLISECONDS_A_DAY = 86_400_000
# Excel reads _x001B_ as that character, so text of that shape has its underscore spelled too.
_SPELLED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def rows_xml(
    frame: pl.DataFrame, formats: Sequence[pl.Series], first_row: int, attributes: str = ""
) -> str:
    """`formats` has, for each column, the workbook's number for the format of each cell."""
    row = pl.int_range(first_row, first_row + frame.height, eager=True).cast(pl.String)
    cells = [
        pl.format(f'<c r="{xl_col_to_name(at)}{{}}" s="{{}}"{{}}', row, own, _content(column))
        for at, (column, own) in enumerate(zip(frame, formats, strict=True))
    ]
    rows = pl.concat_str(pl.format(f'<row r="{{}}"{attributes}>', row), *cells, pl.lit("</row>"))
    return str(pl.select(rows.str.join()).item())


def _content(column: pl.Series) -> pl.Expr:
    """The rest of each cell's element. Text is never taken for a formula or a link."""
    value, kind = pl.lit(column), ""
    if column.dtype == pl.Boolean:
        value, kind = value.cast(pl.UInt8), ' t="b"'
    elif column.dtype in (pl.Date, pl.Datetime):
        value = value.dt.replace_time_zone(None) if column.dtype == pl.Datetime else value
        value = value.dt.epoch("ms") / _MILLISECONDS_A_DAY + _DAY_OF_1970
    elif column.dtype.is_numeric():
        value = pl.when(value.is_finite()).then(value)
    else:
        texts = column.cast(pl.String)
        written = {text: _text(text) for text in texts.drop_nulls().unique()}
        return pl.lit(texts.replace(written)).fill_null("/>")
    digits = value.cast(pl.String).str.strip_suffix(".0")
    return pl.format(f"{kind}><v>{{}}</v></c>", digits).fill_null("/>")


def _text(text: str) -> str:
    spelled = _SPELLED.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:_LONGEST_TEXT])
    return f' t="inlineStr"><is><t xml:space="preserve">{escape(spelled, quote=False)}</t></is></c>'


def filled(workbook: BytesIO, sheets: Iterable[tuple[pl.DataFrame, str]]) -> bytes:
    """A workbook of empty sheets, with the rows of each one's table put in."""
    with ZipFile(workbook) as empty:
        parts = {name: empty.read(name).decode() for name in empty.namelist()}
    for number, (frame, rows) in enumerate(sheets, 1):
        name = f"xl/worksheets/sheet{number}.xml"
        before, after = parts[name].split("<sheetData/>")
        extent = xl_range(0, 0, frame.height, max(frame.width - 1, 0))
        before = before.replace('<dimension ref="A1"/>', f'<dimension ref="{extent}"/>')
        parts[name] = f"{before}<sheetData>{rows}</sheetData>{after}"
    output = BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as full:
        for name, text in parts.items():
            full.writestr(name, text)
    return output.getvalue()
