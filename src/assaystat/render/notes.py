"""Notes as the outputs arrange them."""

from collections import defaultdict
from collections.abc import Iterable

from assaystat.core.result import Note, Result


def labelled(note: Note) -> str:
    """The text, led by its group if it has one."""
    return f"{note.group}: {note.text}" if note.group else note.text


def at_level(notes: Iterable[Note], level: str) -> list[Note]:
    return [note for note in notes if note.level == level]


def without_repeats(result: Result) -> list[Note]:
    """The notes, with a warning or remark that all answered groups share said only once."""
    groups = {note.group for note in at_level(result.notes, "answer")} - {""}
    sharers = defaultdict(set)
    for note in result.notes:
        sharers[note.level, note.text].add(note.group)

    def merged(note: Note) -> Note:
        shared = len(groups) > 1 and sharers[note.level, note.text] >= groups
        if shared and note.level != "answer":
            return Note(note.level, f"In every group: {note.text}")
        return note

    return list(dict.fromkeys(map(merged, result.notes)))
