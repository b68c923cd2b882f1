"""Each row's result in a dose-response test: a response, or organisms out of a total."""

import re

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.options import named
from assaystat.tables.columns.dose_layout import DoseLayout, no_total
from assaystat.tables.columns.dose_roles import STANDARD_ERROR
from assaystat.tables.rows.doses import read_amounts
from assaystat.tables.rows.rows import Rows, with_remedies
from assaystat.tables.spelling import fold

PARENT_DIED = re.compile(r"(\d*) ?/? ?(?:x|d|dead|died|†) ?/? ?(\d*)")  # with that day's young
_PERCENT = re.compile("%|percent|pct", re.IGNORECASE)


def read_results(rows: Rows, layout: DoseLayout) -> tuple[Floats, Floats, str]:
    """The responses or numbers of organisms, their totals, and how they were written.

    That is "percentages", "shares", or nothing for plain numbers.
    """
    value, in_percent = _numbers(rows, layout.value, layout.outcome)
    if layout.outcome == "response":
        return value, np.ones(len(rows)), "percentages" if in_percent else ""
    if layout.dead:
        dead, dead_in_percent = _numbers(rows, layout.dead, "affected")
        marked = in_percent or dead_in_percent or _PERCENT.search(layout.value + layout.dead)
        if marked or np.nan_to_num([value % 1, dead % 1]).any():
            raise no_total(layout.source)
        return value, value + dead, ""
    total = _totals(rows, layout)
    known = np.isfinite(value) & (total > 0)
    headed = bool(_PERCENT.search(layout.value))
    whole = 100 if in_percent else _whole(value[known], total[known], headed)
    if whole is None:
        return value, total, ""
    # What lies out of range stays so, to be refused with its row.
    organisms = value * total / whole
    rounded = np.where((value < 0) | (value > whole), organisms, np.round(organisms))
    return rounded, total, "percentages" if whole == 100 else "shares"


def read_spreads(rows: Rows, layout: DoseLayout) -> tuple[Floats, Floats]:
    """Each mean's standard deviation, and its number of replicates."""
    assert layout.sd
    sd, size = _numbers(rows, layout.sd, "sd")[0], _totals(rows, layout)
    given = np.isfinite(_numbers(rows, layout.value, "response")[0])
    column = layout.total if isinstance(layout.total, str) else layout.value
    whole = (size >= 1) & (size % 1 == 0)
    rows.refuse(given & ~whole, column, "needs a whole, positive number of replicates", "total")
    rows.refuse(given & (size > 1) & ~(sd >= 0), layout.sd, "is not a standard deviation", "sd")
    size = np.where(given, size, 1)
    is_error = STANDARD_ERROR.rank(layout.sd) is not None
    return np.nan_to_num(sd) * (np.sqrt(size) if is_error else 1), size


def _totals(rows: Rows, layout: DoseLayout) -> Floats:
    total = layout.total
    return (
        _numbers(rows, total, "total")[0] if isinstance(total, str) else np.full(len(rows), total)
    )


def _numbers(rows: Rows, column: str, option: str) -> tuple[Floats, bool]:
    """A column's numbers, and whether they are written with a percent sign."""
    numbers, with_unit, unit = read_amounts(rows, column)
    if option == "response" and np.isinf(numbers).any():
        labels, level = rows.text(column)
        if PARENT_DIED.fullmatch(fold(labels[level[rows.first(np.isinf(numbers))]])):
            tests = f"{named('guideline', 'OECD 211')} or {named('guideline', 'EPA chronic')}"
            problem = f"is not a number. If it marks a parent that died, give {tests}"
            rows.refuse(np.isinf(numbers), column, problem, "guideline")
    rows.refuse(np.isinf(numbers), column, with_remedies("is not a number", option), option)
    if unit == "%":
        bare = ~with_unit & (np.nan_to_num(numbers) != 0)
        rows.refuse(bare, column, "has no percent sign, unlike others in its column")
    return numbers, unit == "%"


def _whole(value: Floats, total: Floats, headed: bool) -> int | None:
    """What stands for all of a row's organisms: 100, 1, or nothing if the values count them."""
    fractional = (value % 1 > 0).any()
    # A percentage is rounded to its last digit at worst, so it misses by half of that.
    digit = 0.1 if fractional else 1.0
    nearest = np.round(value * total / 100) * 100 / total
    fit_percent = (np.abs(value - nearest) <= digit / 2 + 1e-9).all()
    if (value <= 1).all() and (fractional or headed):
        return 100 if headed and fit_percent and (nearest > 0)[value > 0].all() else 1
    # One value above its total is a slip of the hand.
    too_many = len(np.unique(value[value > total])) > 1
    inferred = fit_percent and (fractional or too_many) and (value <= 100).all()
    return 100 if headed or inferred else None
