"""A month's name or abbreviation in a European language, from Unicode's locale data."""

import unicodedata
from functools import cache

lazy from babel.dates import get_month_names

# English needs no library, which spares most files its import.
_ENGLISH = "january february march april may june july august september october november december"
# Croatian is left out: its "listopad" is October, and the Polish and Czech one is November.
_LANGUAGES = "bg cs da de de_AT el es fi fr hu it nb nl pl pt ro ru sk sl sv tr uk"
_NOT_IN_LOCALE_DATA = {("mrz", 3), ("maerz", 3)}


@cache
def month_named(name: str) -> int | None:
    """The one month that begins with this lower-case text, accents aside."""
    for number, month in enumerate(_ENGLISH.split(), 1):
        if month.startswith(name):
            return number
    name = _unaccented(name)
    whole = {number for month, number in _names() if month == name}
    fitting = whole or {number for month, number in _names() if month.startswith(name)}
    return fitting.pop() if len(fitting) == 1 else None


@cache
def _names() -> set[tuple[str, int]]:
    return _NOT_IN_LOCALE_DATA | {
        (_unaccented(name.rstrip(".")), number)
        for language in _LANGUAGES.split()
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }


def _unaccented(name: str) -> str:
    letters = unicodedata.normalize("NFD", name.upper().casefold())
    return "".join(each for each in letters if not unicodedata.combining(each))
