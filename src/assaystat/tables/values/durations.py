"""Lengths of time as people type them: 7.6h, 2 days, 1h30min, 26:30."""

import re

_HOURS = {
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 1 / 60),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 1.0),
    **dict.fromkeys(["d", "day", "days"], 24.0),
    **dict.fromkeys(["w", "wk", "wks", "week", "weeks"], 168.0),
}
# A comma before three digits could mark thousands, so it is not read as a decimal comma.
_PART = r"(\d{1,9}(?:\.\d*|,\d\d?)?|\.\d+)\s*([a-z]+)\.?\s*"
_HOURS_AND_MINUTES = re.compile(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")


def parse_hours(text: str) -> float | None:
    """The hours in a duration, or None unless it is `h:mm` or each of its numbers has a unit."""
    text = text.strip().lower()
    if clock := _HOURS_AND_MINUTES.fullmatch(text):
        return int(clock[1]) + int(clock[2]) / 60 + float(clock[3] or 0) / 3600
    if not re.fullmatch(f"(?:{_PART}){{1,4}}", text):
        return None
    parts = [(number, unit_hours(unit)) for number, unit in re.findall(_PART, text)]
    units = [unit for _, unit in parts if unit]
    if len(units) < len(parts) or units != sorted(set(units), reverse=True):
        return None
    return sum(float(number.replace(",", ".")) * unit for number, unit in parts if unit)


def unit_hours(word: str) -> float | None:
    """The hours in one of a unit, such as "days"; None for any other word."""
    return _HOURS.get(word)


def header_hours(header: str) -> float | None:
    """The unit that a header ends with, in hours: `incubation_hours`, `Incubation (d)`."""
    found = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", header)
    return unit_hours(found[-1].lower()) if found else None
