"""A column of lists of markers: whether it is one, and which isolates were sequenced."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assaystat.core.arrays import Flags
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import counted, listing
from assaystat.tables.columns.genotype_file import JOINED
from assaystat.tables.columns.roles import Role, containing
from assaystat.tables.files.texts import FEW_ROWS
from assaystat.tables.rows.rows import Rows
from assaystat.tables.values import markers

type Blank = Literal["none", "missing"]

_GENOTYPE = Role("on", "the markers", (containing("(?:determinant|genotype|gene|mutation)s?"),))


@dataclass(frozen=True)
class MarkerColumn:
    """`lists` holds the markers of each of the column's values, or None if not sequenced."""

    column: str
    lists: Sequence[Sequence[str] | None]
    notes: tuple[Note, ...]

    def unsequenced(self, rows: Rows) -> Flags:
        return np.array([each is None for each in self.lists])[rows.codes[self.column]]


def marker_columns(
    rows: Rows, columns: Sequence[str], blank: Blank | None, wanted: Sequence[str], joined: bool
) -> dict[str, MarkerColumn]:
    """Those of the columns that list markers. `joined` says that one came from a second table."""
    found = {}
    for column in columns:
        if (second := joined and column == JOINED) or _lists_markers(rows, column):
            found[column] = _read(rows, column, blank, wanted, second)
    if (wanted or blank) and not found:
        option = "marker" if wanted else "blank"
        problem = f"no column in {named('on')} holds lists of markers"
        raise InputError(f"{named(option)}: {problem}.", option)
    return found


def _lists_markers(rows: Rows, column: str) -> bool:
    """Whether names of genes recur in different lists, or stand beside "not sequenced"."""
    values, headed = rows.columns[column], _GENOTYPE.rank(column) is not None
    few = len(values.values) <= FEW_ROWS
    if few and not (headed or markers.could_hold_a_gene("|".join(values.labels))):
        return False
    if rows.is_numeric(column):
        return False
    cells = [*dict.fromkeys(values.labels)]
    lists = {frozenset(each) for each in markers.marker_lists(cells).values()}
    names = Counter(name for each in lists for name in each)
    several, recur = any(len(each) > 1 for each in lists), max(names.values(), default=0) > 1
    if markers.mostly_genes(names):
        unsequenced = any(markers.says_unsequenced(cell) and " " in cell for cell in cells)
        return recur or unsequenced or (several and headed)
    # "Type 1" and "Type 2" share a word too, but it never stands alone.
    return headed and any(len(one) == 1 and names[min(one)] > 1 for one in lists)


def _read(
    rows: Rows, column: str, blank: Blank | None, wanted: Sequence[str], joined: bool
) -> MarkerColumn:
    """With `wanted`, only markers that begin so."""
    cells, codes = rows.columns[column].labels, rows.codes[column]
    lists = markers.marker_lists(cells)
    names = sorted({*each for each in lists.values()})
    if markers.mostly_genes(names):
        remarks = [
            cell in lists and " " in cell and not any(map(markers.looks_like_gene, lists[cell]))
            for cell in cells
        ]
        problem = 'names no gene. Write "none" or "not sequenced" if it means one of those'
        rows.refuse(np.array(remarks)[codes], column, problem)
    starts = tuple(each.lower() for each in wanted)
    for start in starts:
        if not any(name.lower().startswith(start) for name in names):
            problem = f'none in "{column}" begins with "{start}". It has {listing(names, 30)}.'
            raise InputError(f"{named('marker')}: {problem}", "marker")

    notes: tuple[Note, ...] = ()
    if blanks := rows.count @ np.array([*map(markers.is_blank, cells)])[codes]:
        how = "with no row among the genotypes" if joined else f'with a blank "{column}"'
        subject = f"{counted(blanks, 'isolate')} {how}"
        blank = blank or _meaning_of_blank(() if joined else cells, subject)
        meaning = "having no marker" if blank == "none" else "not sequenced"
        notes = (Note("answer", f"Taken as {meaning}: {subject}."),)

    def carried(cell: str) -> list[str] | None:
        if markers.says_unsequenced(cell) or (markers.is_blank(cell) and blank != "none"):
            return None
        return [name for name in lists.get(cell, ()) if name.lower().startswith(starts or "")]

    return MarkerColumn(column, [*map(carried, cells)], notes)


def _meaning_of_blank(cells: Sequence[str], subject: str) -> Blank:
    """A column that spells out just one of the two meanings leaves the other to its blanks."""
    none, unsequenced = (any(map(s, cells)) for s in (markers.says_none, markers.says_unsequenced))
    if none != unsequenced:
        return "missing" if none else "none"
    raise InputError(
        f"Were the {subject} sequenced? If so, and no marker was found, give "
        f"{named('blank', 'none')}. If not, give {named('blank', 'missing')}.",
        "blank",
    )
