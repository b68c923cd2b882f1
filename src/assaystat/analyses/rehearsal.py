"""An analysis run only as far as its fit, which is how the page previews it.

An analysis says what it has read with `taking` and `before_fit`. In a real run both do nothing.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

from assaystat.core.result import Note
lazy from assaystat.tables.files.source import Source
lazy from assaystat.tables.rows.rows import RowAccount


class ReadingDone(Exception):
    """Ends a rehearsal, or one group's part in it."""


@dataclass
class Rehearsal:
    """What was read. `roles` go by their options' names, where they have an option."""

    roles: dict[str, Sequence[str]] = field(default_factory=dict)
    noun: str = ""
    used: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    unused: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


_current: ContextVar[Rehearsal | None] = ContextVar("rehearsal", default=None)


@contextmanager
def rehearsing(rehearsal: Rehearsal) -> Iterator[None]:
    with _current.set(rehearsal), suppress(ReadingDone):
        yield


def taking(source: Source, roles: Mapping[str, str | Sequence[str] | None]) -> None:
    """Say which columns have which role. A stacked column stands for those that made it."""
    if not (rehearsal := _current.get()):
        return
    stacking = source.cells.stacking
    for role, given in roles.items():
        columns = [given] if isinstance(given, str) else list(given or ())
        if stacking and stacking.of_cells in columns:
            rehearsal.roles[f"{role} values"] = list(stacking.labels)
        elif not (stacking and stacking.of_labels in columns):
            rehearsal.roles[role] = columns


def before_fit(notes: Iterable[Note]) -> None:
    """End a rehearsal here, with the rows that the notes account for and their warnings."""
    if not (rehearsal := _current.get()):
        return
    for note in notes:
        if isinstance(note, RowAccount):
            rehearsal.noun = note.unit(long=any(map(rehearsal.roles.get, ("drug", "drug_column"))))
            rehearsal.used += note.used
            rehearsal.left_out.update(note.left_out)
            rehearsal.unused.update(note.unused)
            rehearsal.warnings += [each.text for each in note.remarks if each.level == "answer"]
        elif note.level == "warning":
            rehearsal.warnings.append(note.text)
    raise ReadingDone
