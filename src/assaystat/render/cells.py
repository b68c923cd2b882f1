"""Tables as people read them. The terminal and the HTML report both format through here."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from assaystat.core.result import CellStyle, Table
from assaystat.core.wording import is_short, number_cell, p_cell, plain_number
from assaystat.render.characters import printable

_RELATION_WORDS = {"-inf": "-infinity", "+inf": "+infinity", "not estimable": "not estimable"}


@dataclass(frozen=True)
class ReadableColumn:
    name: str
    cells: list[str]
    numeric: bool
    styles: Sequence[CellStyle] = ()


def styled_columns(table: Table, most_rows: int) -> list[ReadableColumn]:
    """The first rows of a table, written as its style says."""
    frame, style = table.frame.head(most_rows), table.style()
    columns = []
    for column in readable_columns(frame):
        cells, styles = column.cells, style.cells.get(column.name, ())[:most_rows]
        if styles:
            cells = list(map(_styled, frame[column.name], cells, styles, strict=True))
        heading = style.headings.get(column.name, column.name)
        columns.append(ReadableColumn(heading, cells, column.numeric, styles))
    return columns


def _styled(value: float | None, text: str, style: CellStyle) -> str:
    if style.decimals is None or value is None:
        return text
    if value == 0 and style.blank_zero:
        return ""
    return f"{style.before}{value:.{decimals_shown(value, style.decimals)}f}{style.after}"


def decimals_shown(value: float, decimals: int) -> int:
    """More than were asked for, where those would make a rare result look like none."""
    if value and not round(value, decimals):
        return -math.floor(math.log10(abs(value)))
    return decimals


def readable_columns(frame: pl.DataFrame) -> list[ReadableColumn]:
    """Every cell as text, with `relation` folded into `estimate`, and `X_relation` into `X`."""
    cells = {series.name: _cells(series) for series in frame}
    for name in frame.columns:
        prefix = "" if name == "estimate" else f"{name}_"
        if f"{prefix}relation" in cells:
            del cells[f"{prefix}relation"]
            rows = zip(frame.iter_rows(named=True), cells[name], strict=True)
            cells[name] = [_qualified(row, name, prefix, text) for row, text in rows]
    return [
        ReadableColumn(printable(name), texts, frame[name].dtype.is_numeric() or name == "estimate")
        for name, texts in cells.items()
    ]


def _cells(series: pl.Series) -> list[str]:
    if not series.dtype.is_float():
        return [_word(value) for value in series]
    values = [None if value is None or not math.isfinite(value) else value for value in series]
    if series.name.endswith("p_value"):
        write: Callable[[float], str] = p_cell
    elif all(is_short(value) for value in values if value is not None):
        write = plain_number
    else:
        write = number_cell
    return ["" if value is None else write(value) for value in values]


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else printable(str(value))


def _qualified(row: dict[str, Any], name: str, prefix: str, estimate: str) -> str:
    relation = row[f"{prefix}relation"]
    if relation == "between":
        return f"{plain_number(row[f'{prefix}lower'])} to {plain_number(row[f'{prefix}upper'])}"
    if relation in {">", ">=", "<", "<="}:
        return f"{relation} {plain_number(row[name])}"
    return _RELATION_WORDS.get(relation, estimate)
