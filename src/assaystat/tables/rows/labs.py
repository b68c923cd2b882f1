"""The column that names the laboratories, when the user has not.

Years, wards and sources divide the rows just as laboratories do. So a column must have their
structure, and its header or its cells must also speak of laboratories.
"""

import re
from collections.abc import Collection, Sequence

import numpy as np

from assaystat.tables.columns.first_rows import first_rows
from assaystat.tables.columns.outcomes import holds_findings
from assaystat.tables.columns.roles import TIME, Role
from assaystat.tables.files.source import Source
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import words

MOST_LABS = 1_000
_SMALLEST_DISTRIBUTION = 10  # isolates; the rows of one accession number are fewer
_MOST_UNNAMED = 0.1  # of the isolates, which pooling by laboratory would lose

_LAB = r"labs?|labo|labor(?! (?:and|ward|room))|\w*laborato(?:ry|ries|ire|rio|rium)|laboratório"
_WHOSE = r"(?:test|testing|reporting|submitting|performing|participating|reference|source|ast|mic)"
_LABEL = r"(?: ?(?:name|id|code|no|nr|number))?"
_PLACE = (
    "cent(?:re|er|ro)|zentrum|site|institut(?:e|ion)?|einrichtung|facility|contributor|participant"
)
_LABS = Role(
    "lab",
    "the laboratories",
    (rf"(?:{_WHOSE} |name of )?(?:{_LAB}){_LABEL}|test(?:ing)? (?:{_PLACE})",),
)
_PLACES = Role("lab", "the laboratories", (rf"(?:study )?(?:{_PLACE}){_LABEL}",))
_NAMES_LAB = re.compile(rf"\b(?:{_LAB})(?:\b|\d)")
# A site may be a wound or a ward, but those are not called "B" or "site 3".
_CODE = re.compile(rf"(?:(?:{_LAB}|{_PLACE}) ?)?(?:[a-z]|[a-z]? ?\d{{1,3}})")


def likely_labs(source: Source, used: Collection[str]) -> str | None:
    """The unused column that is likeliest to, going by the headers and the first rows."""
    hints = {}
    for column, glimpse in first_rows(source).items():
        labels = glimpse.filled.keys()
        if column in used or not labels or 2 * len(labels) > len(glimpse.codes):
            continue
        if (hint := _hint(column, labels)) and TIME.rank(column) is None:
            hints[column] = hint
    return max(hints, key=hints.__getitem__, default=None)


def holds_distributions(rows: Rows, column: str, by: Sequence[str]) -> bool:
    """Whether the column divides nearly all the isolates into sets that are distributions."""
    names, codes = rows.text(column)
    if not 2 <= len(names) <= MOST_LABS:
        return False
    sizes = np.bincount(rows.group_codes([*by, column])[1], rows.count)
    named = rows.count[codes < 0].sum() <= _MOST_UNNAMED * sizes.sum()
    return bool(named and 2 * sizes[sizes >= _SMALLEST_DISTRIBUTION].sum() > sizes.sum())


def _hint(header: str, labels: Collection[str]) -> int:
    """How plainly the column speaks of laboratories, if at all."""
    if _LABS.rank(header) is not None:
        return 0 if holds_findings(header, labels) else 3
    cells = [words(label) for label in labels]
    # One phrase such as "laboratory method" names no laboratory, but "lab 3" does.
    named = [cell for cell in cells if _NAMES_LAB.search(cell)]
    if 2 * len(named) > len(cells) and (len(named) > 1 or _CODE.fullmatch(named[0])):
        return 2
    return int(_PLACES.rank(header) is not None and all(map(_CODE.fullmatch, cells)))
