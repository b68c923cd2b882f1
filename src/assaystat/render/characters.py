"""Keeps users' text from acting on a terminal or breaking a document."""

import re
from unicodedata import category, east_asian_width

# Control characters, overrides of the writing direction, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out, such as `\\x1b`."""
    return _UNPRINTABLE.sub(_spelled, text)


def display_width(text: str) -> int:
    """In letters: two for an East Asian character, none for an accent."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(char) in "WF") for char in text if category(char) != "Mn")


def _spelled(match: re.Match[str]) -> str:
    return " " if match[0] in "\t\r\n" else ascii(match[0])[1:-1]
