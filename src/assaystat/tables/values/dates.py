"""One year, quarter, month or date as written, to its place in the calendar."""

import re
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from assaystat.core.arrays import Flags, Floats
from assaystat.core.options import Period, named
from assaystat.tables.spelling import parse_number
from assaystat.tables.values.months import month_named

# Written for polars, which strips the clock from a whole column at once. No zone is applied.
CLOCK = r"(?i)[t ,]+\d{1,2}:\d\d.*$"

_YEARS = range(1900, 2101)
_EXCEL_SERIALS = range(20_000, 73_051)
_EXCEL_ORIGIN = date(1899, 12, 30)
_YEAR, _SHORT_YEAR = r"(?P<year>(?:19|20)\d\d)", r"(?P<year>\d{4}|\d\d)"
_NAME, _GAP = r"(?P<month>[^\W\d_]{3,12})", r"[-/., ]*(?:(?:del?|of) )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°)?"
# A year that is not over, or not final, often says so: 2024 (Jan-Sep).
REMARKED_YEAR = re.compile(
    rf"{_YEAR} ?(?:\((?!.*\d{{4}}).*\)|ytd|to date|so far|partial|provisional|preliminary)"
)
_FORMS = [
    re.compile(form)
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?{_SHORT_YEAR}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)?",
        rf"{_YEAR}[-/m](?P<month>\d\d?|\d{{4}})",
        rf"(?P<month>\d\d?)[-/.]{_YEAR}",
        rf"{_YEAR}{_GAP}q(?P<quarter>\d)",
        rf"q(?P<quarter>\d){_GAP}{_YEAR}",
        rf"{_NAME}{_GAP}{_SHORT_YEAR}",
        rf"{_YEAR}{_GAP}{_NAME}(?:{_GAP}{_DAY}\.?)?",
        rf"{_DAY}{_GAP}{_NAME}{_GAP}{_SHORT_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}[-/., ]+{_SHORT_YEAR}",
    )
]


class Moment(NamedTuple):
    """A stretch of `months` months. `month` is 0 for a date that does not exist.

    `day` is 0 where none is written.
    """

    year: int
    month: int
    months: int
    serial: bool = False
    day: int = 0


def parse_moment(text: str, *, day_first: bool) -> Moment | None:
    """The moment that lower-case text stands for, or None if it is not written like one."""
    if remarked := REMARKED_YEAR.fullmatch(text):
        return Moment(int(remarked["year"]), 1, 12)
    for form in _FORMS:
        if match := form.fullmatch(text):
            return _moment(match.groupdict(), day_first)
    # A spreadsheet's number format can give a year a thousands mark.
    number = parse_number(re.sub(r"^([12])[,. ]([09]\d\d)$", r"\1\2", text))
    if number is None or abs(number) > _EXCEL_SERIALS.stop:
        return None
    if int(number) in _YEARS:
        return Moment(int(number), 1, 12)
    if int(number) in _EXCEL_SERIALS:
        day = _EXCEL_ORIGIN + timedelta(int(number))
        return Moment(day.year, day.month, 1, serial=True, day=day.day)
    return None


def settle_order(readings: Floats, day_first: bool | None) -> tuple[bool, Flags]:
    """Whether the day comes first in a set of dates, and the dates that are left in doubt.

    `readings` has a row for the month first and one for the day first, NaN where there is no such
    date. Unless the user has said, the order under which more dates exist is taken.
    """
    impossible = np.isnan(readings).sum(axis=1)
    if day_first is None and impossible[0] == impossible[1]:
        return False, np.abs(readings[0] - readings[1]) > 0
    order = bool(impossible.argmin()) if day_first is None else day_first
    return order, np.zeros(readings.shape[1], bool)


def order_in_doubt() -> str:
    """Continues a sentence that begins with the date."""
    either = f"{named('day_first', True)} or {named('day_first', False)}"
    return f"could have the day or the month first. Give {either}"


def period_label(start: float, period: Period) -> str:
    """`2022`, `2022-Q2` or `2022-04`, for the period that starts at 2022.25."""
    year, month = divmod(round(12 * start), 12)
    suffix = {"year": "", "quarter": f"-Q{month // 3 + 1}", "month": f"-{month + 1:02}"}
    return f"{year}{suffix[period]}"


def _moment(parts: dict[str, str], day_first: bool) -> Moment | None:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if "quarter" in parts:
        quarter = int(parts["quarter"])
        return Moment(year, 3 * quarter - 2 if 1 <= quarter <= 4 else 0, 3)
    if "first" in parts:
        day, month = parts["first"], parts["second"]
        day, month = (day, month) if day_first else (month, day)
    else:
        day, month = parts.get("day") or "", parts["month"]
    number = int(month) if month.isdecimal() else month_named(month)
    if number is None:
        return None
    try:
        date(year, number, int(day or 1))
    except ValueError:
        # 2021-22 is a reporting year, not a month that went wrong.
        season = parts.keys() == {"year", "month"} and number in (year + 1, (year + 1) % 100)
        return Moment(year, 1, 12) if season else Moment(year, 0, 1)
    return Moment(year, number if year in _YEARS else 0, 1, day=int(day or 0))
