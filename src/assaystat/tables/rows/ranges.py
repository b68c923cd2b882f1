"""The rows in a range of numbers or dates: `18..65`, `2019..`, `2022-03..2022-06-15`."""

import re
from functools import cache

import numpy as np

from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.tables.columns.roles import TIME
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import NO_VALUE, fold, parse_number
from assaystat.tables.values.column import without_percent_signs
from assaystat.tables.values.dates import CLOCK, parse_moment

_OPEN = (-np.inf, np.inf)


def in_range(rows: Rows, column: str, written: str, among: Flags) -> Flags:
    """Both ends are included, and a missing value is in no range. Only `among` must be valid."""
    ends = [fold(end).rstrip(" %") for end in written.split("..", 1)]
    given = [end for end in ends if end]
    are_numbers = all(parse_number(end) is not None for end in given)
    are_times = all(np.isfinite([_span(end, True), _span(end, False)]).any() for end in given)
    if not given or "..." in written or not (are_numbers or are_times):
        raise InputError(
            f'{named("where")}: "{written}" is no range of numbers or dates, such as 2019..2023.',
            "where",
        )
    numbers = without_percent_signs(rows.columns[column]).numbers[rows.codes[column]]
    unreadable = among & np.isinf(numbers)
    # Dates can be written as numbers, such as 20220315, and then only the header tells.
    if are_times and (not are_numbers or unreadable.any() or TIME.rank(column) is not None):
        return _in_period(rows, column, ends, among)
    rows.refuse(unreadable, column, "is not a number, so it fits no range", "where")
    low, high = np.where(list(map(bool, ends)), np.array([*map(parse_number, ends)], float), _OPEN)
    return (numbers >= low) & (numbers <= high)


def _in_period(rows: Rows, column: str, ends: list[str], among: Flags) -> Flags:
    labels = [re.sub(CLOCK, "", label.lower()) for label in rows.columns[column].labels]
    codes, span = rows.codes[column], cache(_span)
    present = np.array([label not in NO_VALUE for label in labels])
    readings = []
    for day_first in (False, True):
        limits = np.array([span(end, day_first) if end else _OPEN for end in ends])
        spans: Floats = np.array([span(label, day_first) for label in labels])
        (first, last), low, high = spans.T, limits[0, 0], limits[1, 1]
        inside, outside = (first >= low) & (last <= high), (last < low) | (first > high)
        impossible = int(np.isnan(first).sum() + np.isnan(limits).sum())
        readings.append((impossible, inside[codes], (present & ~inside & ~outside)[codes], first))
    # As for a column of times, the order under which more dates exist is taken.
    (fewest, inside, undecided, first), (most, otherwise, *_) = sorted(readings, key=lambda r: r[0])
    undecided &= among
    problem = "is not a year or a date, so it fits no range"
    rows.refuse(undecided & np.isnan(first)[codes], column, problem, "where")
    rows.refuse(undecided, column, "lies only partly in the range", "where")
    if fewest == most:
        problem = (
            "is in the range or not, according to whether the day or the month comes first. "
            "Write dates as 2022-03-15"
        )
        rows.refuse(among & (inside != otherwise), column, problem, "where")
    return inside


def _span(text: str, day_first: bool) -> tuple[float, float]:
    """The first and the last day of a year, quarter, month or date, counting 31 to a month."""
    moment = parse_moment(text, day_first=day_first)
    if not (moment and moment.month):
        return np.nan, np.nan
    before = 31 * (12 * moment.year + moment.month)
    return before + (moment.day or 1), before + (moment.day or 31 * moment.months)
