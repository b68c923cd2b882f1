"""The unused columns that divide the rows into a few groups, such as serovar, source or lab.

Results, calls and genes divide them too, but are outcomes, and are passed over.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Integers
from assaystat.tables.columns.first_rows import first_rows
from assaystat.tables.columns.outcomes import holds_findings, names_finding, names_origin
from assaystat.tables.columns.roles import ISOLATE, PATIENT, TIME
from assaystat.tables.files.source import Source
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.variables import MOST_CODES
from assaystat.tables.spelling import parse_number

_MOST_GROUPS = 12  # the rarer levels are pooled
_MOST_POOLED = 0.5  # beyond this share of the isolates, the column is more like an id
OTHERS = "(others)"


@dataclass(frozen=True)
class Grouping:
    """`codes` give each row's place in `labels`, the largest group first, and -1 for a blank."""

    column: str
    labels: list[str]
    codes: Integers
    levels: int  # before the rare ones were pooled
    origin: bool  # it plainly says where the isolates came from


def grouping_columns(source: Source, used: Iterable[str | None]) -> list[str]:
    """The columns worth reading in full, going by their headers and first rows."""
    taken = set(used)
    unused = [
        column
        for column in source.columns
        if column not in taken
        and not names_finding(column)
        and all(role.rank(column) is None for role in (TIME, ISOLATE, PATIENT))
    ]
    worth = []
    for column in unused:
        filled = first_rows(source)[column].filled
        labels = filled.keys()
        repeats = len(labels) <= max(_MOST_GROUPS, filled.total() / 2)
        if repeats and (_are_groups(column, labels) if labels else names_origin(column)):
            worth.append(column)
    return worth


def read_groupings(rows: Rows, columns: Iterable[str]) -> Iterator[Grouping]:
    for column in columns:
        labels, codes = rows.text(column)
        sizes = np.bincount(codes + 1, rows.count, len(labels) + 1)[1:]
        order = np.argsort(-sizes, kind="stable")
        own, rare = order[:_MOST_GROUPS], order[_MOST_GROUPS:]
        names = [labels[at] for at in own]
        folded = {label.lower() for label in labels}
        if len(own) < 2 or sizes[rare].sum() > _MOST_POOLED * sizes.sum():
            continue
        if _are_groups(column, folded):
            place = np.append(np.minimum(np.argsort(order), _MOST_GROUPS), -1)
            names += [OTHERS] * bool(len(rare))
            yield Grouping(column, names, place[codes], len(labels), names_origin(column, folded))


def _are_groups(header: str, labels: Collection[str]) -> bool:
    numbers = sum(
        parse_number(label.lstrip("<>= ").partition("/")[0]) is not None for label in labels
    )
    if 2 * numbers > len(labels):  # another drug's results, unless the header says otherwise
        return names_origin(header) and len(labels) <= MOST_CODES
    return not holds_findings(header, labels)
