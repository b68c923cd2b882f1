"""A table in parts that each fit a laptop's screen and a sheet of A4. Widths are in characters."""

import math
import re
from collections.abc import Sequence
from itertools import takewhile

from assaystat.render.cells import ReadableColumn

LONGEST_UNWRAPPED = 22
_WIDEST = 140  # across A4, this takes type of about 6 points
_PADDING = 2
_MOST_REPEATED = 3
_OF_THE_LAST_COLUMN = re.compile(r"\b(lower|upper|(standard|simulation) error)\b", re.IGNORECASE)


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
    rest, room = filled[len(leading) :], max(_WIDEST - least_width(leading), _WIDEST // 2)
    even_share = least_width(rest) / max(math.ceil(least_width(rest) / room), 1)
    parts: list[list[ReadableColumn]] = [[]]
    for run in _with_their_limits(rest):
        taken = least_width(parts[-1])
        if taken and (taken >= even_share or taken + least_width(run) > room):
            parts.append([])
        parts[-1] += run
    return [[*leading, *part] for part in parts]


def _with_their_limits(columns: Sequence[ReadableColumn]) -> list[list[ReadableColumn]]:
    runs: list[list[ReadableColumn]] = []
    for column in columns:
        if not (runs and _OF_THE_LAST_COLUMN.search(column.name)):
            runs.append([])
        runs[-1].append(column)
    return runs
