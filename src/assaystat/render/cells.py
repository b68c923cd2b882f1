"""Tables as people read them. The terminal and the HTML report both format through here."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl

from assaystat.render.characters import printable

_RELATION_WORDS = {"-inf": "-infinity", "+inf": "+infinity", "not estimable": "not estimable"}


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]
    numeric: bool


def readable_columns(frame: pl.DataFrame) -> list[Column]:
    """Every cell as text, with `relation` folded into the `estimate` that it qualifies."""
    cells = {series.name: _cells(series) for series in frame}
    if {"relation", "estimate"} <= cells.keys():
        del cells["relation"]
        cells["estimate"] = list(
            map(_qualified, frame.iter_rows(named=True), cells["estimate"], strict=True)
        )
    return [
        Column(printable(name), texts, frame[name].dtype.is_numeric() or name == "estimate")
        for name, texts in cells.items()
    ]


def plain_number(value: float) -> str:
    """A short decimal (a year, a dilution) as it is, and any other number rounded."""
    if not _is_short(value):
        return _rounded(value)
    return f"{value + 0.0:.12f}".rstrip("0").rstrip(".") if abs(value) < 1 else f"{value:.12g}"


def _is_short(value: float) -> bool:
    # Seven digits hold the twofold dilutions down to 0.001953125.
    plain = value == 0 or 1e-6 <= abs(value) < 1e12
    return plain and (value == int(value) or float(f"{value:.7g}") == value)


def _rounded(value: float) -> str:
    """At least three significant digits, and two decimals so that AICs can be compared."""
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.3g}"
    return f"{value:.{max(2, 2 - math.floor(math.log10(abs(value))))}f}"


def _p_value(value: float) -> str:
    return "<0.0001" if value < 1e-4 else f"{value:.4f}"


def _cells(series: pl.Series) -> list[str]:
    if not series.dtype.is_float():
        return [_word(value) for value in series]
    values = [None if value is None or not math.isfinite(value) else value for value in series]
    if series.name.endswith("p_value"):
        write = _p_value
    elif all(_is_short(value) for value in values if value is not None):
        write = plain_number
    else:
        write = _rounded
    return ["" if value is None else write(value) for value in values]


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else printable(str(value))


def _qualified(row: dict[str, Any], estimate: str) -> str:
    relation = row["relation"]
    if relation == "between":
        return f"{plain_number(row['lower'])} to {plain_number(row['upper'])}"
    if relation in {">", ">=", "<", "<="}:
        return f"{relation} {plain_number(row['estimate'])}"
    return _RELATION_WORDS.get(relation, estimate)
