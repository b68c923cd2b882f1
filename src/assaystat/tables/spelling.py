"""How people write a single cell: padding, letter case, numbers and words for nothing."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_TYPOGRAPHY = str.maketrans(
    {chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)}  # the full-width forms
    | dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "-")
    | dict.fromkeys("\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}", "")
    | dict.fromkeys("≤≦⩽", "<=")
    | dict.fromkeys("≥≧⩾", ">=")
)
# Beside no other Greek letter, a mu stands for micro.
_MICRO = re.compile(r"(?<![\u0370-\u03ff])\N{GREEK SMALL LETTER MU}(?![\u0370-\u03ff])")
_DECORATED_NUMBER = re.compile(r"(-?\d+)[.,]0{1,2}|(\d{4}) ?[*†‡]+")

NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_SIGNED_NUMBER = re.compile(rf"[-+]?{NUMBER}", re.IGNORECASE)
AMBIGUOUS_COMMA = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")  # decimals, or thousands

# "None" and "-" are missing as measurements but not as labels: a gene may be "+" or "-".
NO_LABEL = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", "#value!", "#div/0!", "#ref!"}
)
NO_VALUE = NO_LABEL | {"-", "--", "---", ".", "?", "none", "missing", "unknown", "nd", "n/d"}
# What a laboratory writes where a measurement would be.
NO_RESULT = re.compile(
    r"n[./]?[rtd]\.?|trm|pos|neg|positive|negative|[sir]|susceptible|intermediate|resistant|x"
    r"|not (?:tested|done|determined|reported|available)|no (?:growth|result|data)|ng|contaminated"
)


def tidy(cell: object) -> str:
    """A cell as text, without padding or typographic variants. `2022.0` and `2022*` are `2022`."""
    text = "" if cell is None else str(cell)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
        text = _MICRO.sub("\N{MICRO SIGN}", text)
    text = " ".join(text.replace("\0", "").split())  # fixed-width exports pad with NUL
    number = _DECORATED_NUMBER.fullmatch(text)
    return (number[1] or number[2]) if number else text


def as_shown(cell: str) -> str:
    """A label as it was written but for its padding, so that it matches the sheet."""
    if parse_number(plain := tidy(cell)) is not None:
        return plain
    return " ".join(re.sub("[\0\u200b\ufeff]", "", cell).split())


def are_tidy(joined: str) -> bool:
    """Whether `tidy` surely leaves alone each of the cells that were joined with bars."""
    text = f"|{joined}|"
    if not (text.isascii() and text.isprintable()) or "*" in text or "," in text:
        return False
    padded = " " in text and ("  " in text or "| " in text or " |" in text)
    return not (padded or ("0|" in text and (".0|" in text or ".00|" in text)))


def tidy_all(cells: Sequence[object]) -> list[str]:
    texts = ["" if cell is None else str(cell) for cell in cells]
    if are_tidy("|".join(texts)):
        return texts
    tidied = {text: tidy(text) for text in set(texts)}
    return list(map(tidied.__getitem__, texts))


def fold(cell: object) -> str:
    """What two spellings of one label have in common."""
    return tidy(cell).lower()


def level_key(label: str) -> str:
    """What the spellings of one level share: `Norovirus.` is `norovirus`, but `.` stays."""
    return label.lower().rstrip(".") or label


@lru_cache(maxsize=8192)
def words(header: str) -> str:
    """A header as plain lower-case words: `ReceiveYear` and `RECEIVE_YEAR (n)` are the same."""
    text = re.sub(r"(?<=\S) ?[(\[].*?[)\]]", " ", tidy(header))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def parse_number(text: str) -> float | None:
    """A number with a decimal point or a decimal comma."""
    return float(text.replace(",", ".")) if _SIGNED_NUMBER.fullmatch(text) else None
