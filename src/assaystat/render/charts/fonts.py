"""The installed fonts that have a text's characters."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from matplotlib.font_manager import (
    FontEntry,
    FontProperties,
    findfont,
    findSystemFonts,
    fontManager,
)
from matplotlib.ft2font import FT2Font

_OWN = "DejaVu Sans"  # comes with matplotlib


def fonts_for(text: str) -> tuple[list[str], set[str]]:
    """The families to try in turn, and the characters that none of them has."""
    families, missing = [_OWN], set[str]()
    for weight in ("normal", "bold"):
        missing |= _lacking(
            FT2Font(findfont(FontProperties(family=_OWN, weight=weight))), set(text)
        )
    # The fewest fonts, so that one script is not set in a mixture, and of those a plain one.
    fonts = list(_having(missing)) if missing else []
    while fonts and missing:
        lacking, path = min(fonts, key=lambda font: len(font[0] & missing))
        if missing <= lacking:
            break
        families.append(_as_family(path))
        missing &= lacking
    return families, missing


def _having(characters: set[str]) -> Iterator[tuple[set[str], str]]:
    """What each font lacks, and its file. matplotlib's own list misses fonts installed since."""
    for path in sorted(findSystemFonts(), key=_plain_first):
        with suppress(OSError, RuntimeError):  # a file that is no font
            font = FT2Font(path)
            # macOS's LastResort has a box for every character.
            if font.scalable and "LastResort" not in font.family_name.replace(" ", ""):
                yield _lacking(font, characters), path


@cache
def _as_family(path: str) -> str:
    """The file is its own family and serves for bold too, since few such fonts have a bold face."""
    for weight in (400, 700):
        fontManager.ttflist.append(FontEntry(path, name=path, weight=weight, size="scalable"))
    return path


def _plain_first(path: str) -> tuple[bool, int, str]:
    """A family's regular face has the shortest name."""
    return "sans" not in path.lower(), len(path.replace("Regular", "")), path


def _lacking(font: FT2Font, characters: set[str]) -> set[str]:
    return {each for each in characters if not font.get_char_index(ord(each))}
