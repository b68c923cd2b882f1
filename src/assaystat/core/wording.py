"""Numbers and lists as they are written in sentences and labels."""

import math
import re
from collections.abc import Iterable, Sequence


def number(value: float, digits: int = 2) -> str:
    """Rounded to significant digits, never losing a digit before the point."""
    if not math.isfinite(value) or value == 0:
        return f"{value:g}"
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    return f"{value:,.{max(decimals, 0)}f}" if _plain(value) else _power(value, digits)


def with_limits(values: Iterable[float], digits: int = 2) -> list[str]:
    """Numbers that end in two limits, with more digits where those would read the same."""
    *_, lower, upper = values = list(values)
    while lower != upper and digits < 8 and number(lower, digits) == number(upper, digits):
        digits += 1
    return [number(value, digits) for value in values]


def from_to(lower: float, upper: float, digits: int = 2) -> str:
    return " to ".join(with_limits((lower, upper), digits))


def _plain(value: float) -> bool:
    """Whether its zeros are few enough to write out."""
    return 1e-10 <= abs(value) < 1e15


def _power(value: float, digits: int) -> str:
    if not math.isfinite(value):
        return str(value)
    leading, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{float(leading):g}\N{MULTIPLICATION SIGN}10^{int(exponent)}"


def percent(share: float) -> str:
    """A share that is not quite 0 or 1 is never shown as 0% or 100%."""
    if 1e-8 < share < 0.001:
        return f"{number(100 * share)}%"
    if 1e-8 < 1 - share < 0.001:
        return "over 99.9%"
    return f"{share:.1%}" if 1e-8 < min(share, 1 - share) < 0.0995 else f"{share:.0%}"


def p_equals(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {number(p_value)}"


def p_cell(p_value: float) -> str:
    return "<0.0001" if p_value < 1e-4 else f"{p_value:.4f}"


def share_cell(share: float) -> str:
    """As in `percent`, only none and all are 0% and 100%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 1e-12 < 1 - share <= 0.0005 else f"{share:.1%}"


def number_cell(value: float) -> str:
    """At least three significant digits, and two decimals so that AICs can be compared."""
    if value == 0:
        return "0"
    if not _plain(value):
        return _power(value, 3)
    text = f"{value:.{max(2, 2 - math.floor(math.log10(abs(value))))}f}"
    # Zeros stay only where they are significant digits of a rounded number.
    if math.isclose(float(text), value, rel_tol=1e-12):
        return text.rstrip("0").rstrip(".")
    return text.removesuffix(".00") if abs(float(text)) >= 10 else text


def plain_number(value: float) -> str:
    """A short decimal (a year, a dilution) as it is, and any other number rounded."""
    if not is_short(value):
        return number_cell(value)
    return f"{value + 0.0:.12f}".rstrip("0").rstrip(".") if abs(value) < 1 else f"{value:.12g}"


def is_short(value: float) -> bool:
    # Seven digits hold the twofold dilutions down to 0.001953125.
    plain = value == 0 or 1e-6 <= abs(value) < 1e12
    return plain and (value == int(value) or float(f"{value:.7g}") == value)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    *rest, last = words
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def some_listed(words: Sequence[str], most: int) -> str:
    """The first of them, and how many more there are."""
    return listed([*words[:most], f"{len(words) - most:,} more"] if len(words) > most else words)


def genus_as_initial(species: str) -> str:
    """Escherichia coli as E. coli, where a chart has little room."""
    return re.sub(r"^([A-Z])[a-z]+ (?=[A-Za-z]{4})", r"\1. ", species)


def only_shown(shown: int, every: int, things: str) -> str:
    """For a chart to say on itself, since it may be seen without its report. Empty if all are."""
    return f"Only {shown} of the {every:,} {things} are shown." if shown < every else ""


def listing(names: Iterable[str], most: int = 12) -> str:
    """Names in quotes, for a message."""
    quoted = [f'"{name}"' for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(number: float, thing: str) -> str:
    return f"{number:,.0f} {thing if number == 1 else plural(thing)}"


def plural(thing: str) -> str:
    return "people" if thing == "person" else f"{thing}s"
