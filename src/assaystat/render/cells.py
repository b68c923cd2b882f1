"""Tables as people read them. The terminal and the HTML report both format through here."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import polars as pl

from assaystat.core.relation import BOUNDS, qualified
from assaystat.core.result import CellStyle, Headings, Share, Table
from assaystat.core.wording import (
    is_short,
    number_cell,
    p_cell,
    plain_number,
    share_cell,
    with_limits,
)
from assaystat.render.characters import printable
from assaystat.render.headings import heading_of


@dataclass(frozen=True)
class ReadableColumn:
    name: str
    cells: list[str]
    numeric: bool
    styles: Sequence[CellStyle] = ()


def styled_columns(table: Table, most_rows: int) -> list[ReadableColumn]:
    """The first rows of a table, headed and written as it says."""
    frame, style = table.frame.head(most_rows), table.style()
    headings = {**table.headings, **style.headings}
    columns = []
    for name, cells in readable_cells(frame, headings).items():
        if styles := style.cells.get(name, ())[:most_rows]:
            cells = list(map(_styled, frame[name], cells, styles, strict=True))
        numeric = frame[name].dtype.is_numeric() or name == "estimate"
        heading = printable(heading_of(name, headings))
        columns.append(ReadableColumn(heading, cells, numeric, styles))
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


def readable_cells(frame: pl.DataFrame, headings: Headings = frozendict()) -> dict[str, list[str]]:
    """Every cell as text, with each relation joined to its number."""
    cells = {series.name: _cells(series, headings) for series in frame}
    for names in _intervals(frame, headings):
        for row, (lower, upper) in enumerate(zip(cells[names[1]], cells[names[2]], strict=True)):
            if lower and lower == upper:
                values = [frame[row, name] for name in names]
                if None not in values and not math.isclose(values[1], values[2], rel_tol=1e-7):
                    for name, text in zip(names, with_limits(values, 3), strict=True):
                        cells[name][row] = text
    for relation, name in relations(frame).items():
        del cells[relation]
        rows = zip(frame.iter_rows(named=True), cells[name], strict=True)
        prefix = relation.removesuffix("relation")
        cells[name] = [_qualified(row, name, prefix, text) for row, text in rows]
    return cells


def relations(frame: pl.DataFrame) -> dict[str, str]:
    """What each qualifies: `X_relation` X, and `relation` the estimate or the leading figure."""
    names = frame.columns
    found = {f"{name}_relation": name for name in names if f"{name}_relation" in names}
    leading = [name for name in names if name == "estimate" or name.endswith("_ratio")]
    leading += [name for name, after in pairwise(names) if after == "lower" and name != "relation"]
    return found | ({"relation": leading[0]} if "relation" in names and leading else {})


def _intervals(frame: pl.DataFrame, headings: Headings) -> Iterator[tuple[str, str, str]]:
    """The names of each figure that is followed by its limits, and of those limits."""
    names = [
        name
        for name, kind in frame.schema.items()
        if kind.is_float() and name != "se" and not isinstance(headings.get(name), Share)
    ]
    for figure, lower, upper in zip(names, names[1:], names[2:], strict=False):
        if lower.endswith("lower") and upper.endswith("upper"):
            yield figure, lower, upper


def writer(series: pl.Series, headings: Headings) -> Callable[[float], str]:
    """How the numbers of a column are written."""
    if isinstance(headings.get(series.name), Share):
        return share_cell
    if series.name.endswith("p_value"):
        return p_cell
    if all(map(is_short, series.filter(series.is_finite()).unique())):
        return plain_number
    return number_cell


def _cells(series: pl.Series, headings: Headings) -> list[str]:
    if not series.dtype.is_float():
        return list(map(cache(_word), series.to_list()))
    write, values = cache(writer(series, headings)), series.to_list()
    return ["" if value is None or not math.isfinite(value) else write(value) for value in values]


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else printable(str(value))


def _qualified(row: dict[str, Any], name: str, prefix: str, estimate: str) -> str:
    relation = row[f"{prefix}relation"]
    if relation == "between":
        limits = (plain_number(row[prefix + end]) for end in ("lower", "upper"))
        return qualified(relation, estimate, *limits)
    return qualified(relation, plain_number(row[name]) if relation in BOUNDS else estimate)
