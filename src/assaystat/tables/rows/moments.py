"""Dates and clock times of meals and onsets, in one column or in two."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.options import named
from assaystat.tables.rows.rows import Rows
from assaystat.tables.values.calendar import Calendar
from assaystat.tables.values.column import Column

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|\d{5}(?:[.,]\d+)?")
_HOUR = re.compile(r"(?:[01]?\d|2[0-4])(?:\.\d\d?)?")
_MIDNIGHTS_BY_CHANCE = 2  # even where no other two times are alike


@dataclass(frozen=True)
class Moments:
    """Each row's day, as an ordinal, and its hour on the clock. NaN where it is not given."""

    day: Floats
    clock: Floats


def read_moments(
    rows: Rows, columns: Sequence[str], calendar: Calendar, missing: Collection[str] = ()
) -> Moments:
    """The days and the clock times that the columns hold between them."""
    day, clock = np.full((2, len(rows)), np.nan)
    for column in columns:
        labels = _written(rows.columns[column], missing)
        parsed = [calendar.moment(label) for label in labels]
        wrong = np.array([each is None for each in parsed])[rows.codes[column]]
        problem = f"is not a date or a time. Correct it, or declare it with {named('missing')}"
        rows.refuse(wrong, column, problem, "missing")
        days, clocks = np.array([each or (math.nan, math.nan) for each in parsed]).T
        dated = ~np.isnan(days)
        if not (clocks[dated] > 0).any():
            clocks[dated] = np.nan  # a data frame adds midnight to plain dates
        elif all(_TIMESTAMP.fullmatch(labels[at]) for at in np.flatnonzero(dated)):
            people = np.bincount(rows.codes[column], rows.count, len(labels))
            midnight = dated & ~(clocks > 0)
            _, alike = np.unique(clocks[clocks > 0], return_inverse=True)
            commonest = np.bincount(alike, people[clocks > 0]).max()
            # A workbook or a frame holds a plain date and its midnight alike.
            too_many = people[midnight].sum() > max(commonest, _MIDNIGHTS_BY_CHANCE)
            clocks[midnight] = np.nan if too_many else 0
        day = np.where(np.isnan(day), days[rows.codes[column]], day)
        clock = np.where(np.isnan(clock), clocks[rows.codes[column]], clock)
    return Moments(day, clock)


def _written(column: Column, missing: Collection[str]) -> list[str]:
    """The labels, with the zeros that a time such as 15.00 or 23.30 has lost as a number.

    Hours with decimals would show in a fraction of .6 or more, or in nothing but quarters.
    """
    labels = ["" if label.lower() in missing else label for label in column.labels]
    numbers = {at: float(label) for at, label in enumerate(labels) if _HOUR.fullmatch(label)}
    hundredths = {round(100 * number) % 100 for number in numbers.values()}
    dotted = max(hundredths, default=0) < 60 and not hundredths <= {0, 25, 50}
    dotted &= max(numbers.values(), default=0) > 1  # or they are a spreadsheet's parts of a day
    for at, number in numbers.items():
        if dotted or str(column.values[at]).strip().endswith(".00"):
            labels[at] = f"{number:.2f}"
    return labels
