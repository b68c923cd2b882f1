"""Measured values with detection limits, such as concentrations and colony counts."""

from typing import Any

import numpy as np
import polars as pl

from assaystat.core.arrays import Floats
from assaystat.core.options import named
from assaystat.core.scale import Scale
from assaystat.tables.rows.readings import Measurements
from assaystat.tables.rows.rows import Rows
from assaystat.tables.values.column import Column, without_percent_signs

_BELOW, _ABOVE = r"^\s*=?[<≤≦]", r"^\s*=?[>≥≧]"
_SIGN = r"^[\s<>=≤≥≦≧]+"
_NO_LIMIT = r"(?i)^\s*(nd|n\.d\.|not detected|[<b] ?(lod|loq|dl|lq)|tntc)\s*$"


def read_values(rows: Rows, column: str, sign: str | None, log: bool) -> Measurements:
    """Each row's value as an interval, which is a point unless censored; in log10 if `log`."""
    numbers, below, above, vague = (
        each[rows.codes[column]] for each in rows.columns[column].derived(_parsed)
    )
    if sign:
        signs = rows.columns[sign].values.cast(pl.String)
        below, above = (
            own | signs.str.contains(pattern).to_numpy()[rows.codes[sign]]
            for own, pattern in ((below, _BELOW), (above, _ABOVE))
        )
    rows.refuse(vague, column, "gives no limit. Write it with one, such as <0.5 or >300")
    rows.refuse(np.isinf(numbers), column, "is not a number, with or without < or >", "value")
    rows.refuse(below & above, column, "has opposed signs", "sign")
    problem = f"has no logarithm. Write <LIMIT, or give {named('log', False)}"
    rows.refuse(log & (numbers <= 0), column, problem, "log")
    values: Floats = np.log10(numbers) if log else numbers
    missing = np.isnan(values)
    low = np.where(below & ~missing, -np.inf, values)
    high = np.where(above & ~missing, np.inf, values)
    scale, left_out = Scale("value", 10 if log else None), {"with no value": missing}
    return Measurements(low, high, 1.0 * rows.count, scale, left_out=left_out, notes=[])


def _parsed(column: Column) -> tuple[Any, ...]:
    text = column.values
    if text.dtype != pl.String:
        return column.numbers, *np.zeros((3, len(text)), dtype=bool)
    flags = (text.str.contains(pattern).to_numpy() for pattern in (_BELOW, _ABOVE, _NO_LIMIT))
    return without_percent_signs(Column(text.str.replace(_SIGN, ""))).numbers, *flags
