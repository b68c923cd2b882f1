"""A table in parts that each fit a laptop's screen and a sheet of A4. Widths are in characters."""

from collections.abc import Sequence
from itertools import takewhile

from assaystat.render.cells import ReadableColumn

LONGEST_UNWRAPPED = 22
_WIDEST = 140  # across A4, this takes type of about 6 points
_PADDING = 2
_MOST_REPEATED = 3


def least_width(columns: Sequence[ReadableColumn]) -> int:
    """With headings and long texts wrapped between their words."""
    return sum(map(_least_width, columns))


def _least_width(column: ReadableColumn) -> int:
    cells = max(map(len, column.cells), default=0)
    heading = max(map(len, column.name.split()), default=0)
    return _PADDING + max(heading, cells if column.numeric else min(cells, LONGEST_UNWRAPPED))


def in_parts(columns: Sequence[ReadableColumn]) -> list[list[ReadableColumn]]:
    """Empty columns are left out, and each part repeats the first ones, which name the rows."""
    filled = [each for each in columns if any(each.cells)] or list(columns)
    leading = [*takewhile(lambda each: not each.numeric, filled[:_MOST_REPEATED])] or filled[:1]
    parts = [list(leading)]
    for column in filled[len(leading) :]:
        if least_width([*parts[-1], column]) > _WIDEST:
            parts.append(list(leading))
        parts[-1].append(column)
    return parts
