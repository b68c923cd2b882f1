"""One date or clock time of a meal or an onset, to a day and an hour."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from statistics import median_high

import numpy as np

from assaystat.core.errors import InputError
from assaystat.tables.spelling import NO_VALUE, fold, parse_number
from assaystat.tables.values.dates import order_in_doubt, parse_moment, settle_order

_BUDDHIST_ERA = 543
# Dates with no year are placed in a common year, or in a leap year if one is 29 February.
_STAND_IN_YEARS = (1901, 1904)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(?:\d\d)?)?")
_MILITARY = re.compile(r"\d{3,4}")
_DOTTED_CLOCK = re.compile(r"(?<!\S)([01]?\d|2[0-4])\.([0-5]\d)(?= ?(?:h|hrs|uhr)?\s*$)", re.I)
_CLOCK = re.compile(
    r"(?:(?P<day>.*?)(?:[ ,]+(?:(?:at|um|à|a las|às|alle|ore|om|kl\.?) )?|(?<=\d)t))??"
    r"(?P<hour>\d\d?)(?=[:h]|(?:\.\d\d)? ?[ap]\.?m)"
    r"(?:[:h.](?P<minute>[0-5]\d)?(?::(?P<second>[0-5]\d(?:\.\d+)?))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?|h|hrs|uhr)? ?(?:z|utc|[-+]\d\d:?\d\d)?"
)


@dataclass(frozen=True)
class Calendar:
    """One way to read all the dates of a list. `year` goes to those that have none."""

    day_first: bool
    year: int

    @classmethod
    def settle(cls, texts: Collection[str], day_first: bool | None) -> Calendar:
        """The reading under which most dates exist. If both orders fit, the user must choose."""
        days = sorted({_split(text)[0] for text in texts} - NO_VALUE)
        dated = [parse_moment(day, day_first=first) for day in days for first in (False, True)]
        years = [each.year for each in dated if each and each.month and each.months == 1]
        outcomes = []
        for year in [median_high(years)] if years else _STAND_IN_YEARS:
            calendars = cls(False, year), cls(True, year)
            readings = np.array([[each.day(day) for day in days] for each in calendars], float)
            first, in_doubt = settle_order(readings, day_first)
            outcomes.append((np.isnan(readings[int(first)]).sum(), calendars[first], in_doubt))
        _, calendar, in_doubt = min(outcomes, key=lambda outcome: outcome[0])
        if in_doubt.any():
            day = days[in_doubt.argmax()]
            raise InputError(f'The date "{day}" {order_in_doubt()}.', "day_first")
        return calendar

    @property
    def has_year(self) -> bool:
        return self.year not in _STAND_IN_YEARS

    def day(self, text: str) -> int | None:
        """The ordinal of a date, or None if it is not one."""
        if len(re.findall(r"\d+|(?<!\w)[^\W\d]{3,}", text)) == 2 and not re.search(r"\d{3}", text):
            text = f"{text.rstrip('.')}/{self.year}"
        moment = parse_moment(text, day_first=self.day_first)
        if not (moment and moment.month and moment.day):
            return None
        return date(moment.year, moment.month, moment.day).toordinal()

    def moment(self, text: str) -> tuple[float, float] | None:
        """The day and the hour of a cell, NaN for either that it lacks; None if unreadable."""
        written, clock = _split(text)
        day = math.nan if written in NO_VALUE else self.day(written)
        return None if day is None else (day, clock)

    def label(self, hours: float, *, clock: bool = True) -> str:
        """A moment, counted in hours from the start of the ordinals, as a report writes it."""
        days, minutes = divmod(round(hours * 60), 24 * 60)
        time = f"{minutes // 60:02}:{minutes % 60:02}"
        if days < date(1900, 1, 1).toordinal():
            return time
        day = date.fromordinal(days)
        written = day.isoformat() if self.has_year else f"{day.day} {day:%b}"
        return f"{written} {time}" if clock else written


def _split(text: str) -> tuple[str, float]:
    """A cell's date as text, and its hour: NaN if it has none."""
    text = fold(_DOTTED_CLOCK.sub(r"\1:\2", text))  # in this order, or 15.00 would become 15
    text = _WEEKDAY.sub("", text).replace("noon", "12:00").replace("midnight", "0:00")
    if compact := _COMPACT.fullmatch(text):
        text = "{}-{}-{} {}:{}".format(*compact.groups("")).removesuffix(" :")
    elif re.fullmatch(r"0[.,]\d{3,}|\d{5}[.,]\d+", text):  # a spreadsheet's days
        days, part = divmod(parse_number(text) or 0, 1)
        return f"{days:.0f}" if days else "", round(part * 24 * 60) / 60
    elif _MILITARY.fullmatch(text):
        text = f"{text[:-2]}:{text[-2:]}"
    text = re.sub(r"\b2[45]\d\d\b", lambda year: str(int(year[0]) - _BUDDHIST_ERA), text)
    found = _CLOCK.fullmatch(text)
    if not found:
        return text, math.nan
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + 12 * (found["half"] == "p")
    clock = hour + int(found["minute"] or 0) / 60 + round(float(found["second"] or 0)) / 3600
    day = found["day"] or ""
    # A spreadsheet gives a bare clock time the date of its own origin.
    return (text, math.nan) if clock > 24 else ("" if day.startswith("1899-12-3") else day, clock)
