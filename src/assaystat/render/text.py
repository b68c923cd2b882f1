"""A result as plain text. Laid out by hand, since importing rich's tables would slow each run."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from assaystat.core.result import Note, Result, Table, has_many_groups
from assaystat.render.cells import ReadableColumn, styled_columns
from assaystat.render.characters import display_width, printable
from assaystat.render.notes import at_level, labelled, without_repeats

MOST_ROWS = 25
# What leads each level's notes, and how many of many groups get one.
_LEVELS = {"answer": ("", 10), "warning": ("Warning: ", 5), "info": ("Note: ", 0)}
_WIDEST_PROSE = 100
_NARROWEST_HEADING = 11  # longer ones wrap, unless their cells are as wide
_GAP = "  "


def to_text(result: Result, *, brief: bool = False) -> str:
    """The answer, warnings, main tables and remarks; if `brief`, only the first two."""
    width = max(shutil.get_terminal_size().columns, 40)
    notes = without_repeats(result)
    blocks = [
        _notes(notes, "answer", width),
        _notes(notes, "warning", width),
    ]
    if not brief:
        main = [table for table in result.tables if table.main]
        blocks += [_table(table, width) for table in (main[:1] if has_many_groups(notes) else main)]
        blocks.append(_notes(notes, "info", width))
    return "\n\n".join(filter(None, map("\n".join, blocks)))


def _notes(notes: Sequence[Note], level: str, width: int) -> Iterator[str]:
    prefix, most_grouped = _LEVELS[level]
    shown = wanted = at_level(notes, level)
    if has_many_groups(notes):
        # With many groups, the first of them get one note each.
        firsts: dict[str, Note] = {}
        for note in wanted:
            firsts.setdefault(note.group, note)
        grouped = [note for note in firsts.values() if note.group]
        # A result with an answer of its own has summed up their answers already.
        summed_up = level == "answer" and any(not note.group for note in wanted)
        shown = [note for note in wanted if not note.group]
        shown += [] if summed_up else grouped[:most_grouped]
    for note in shown:
        indent = "  " if prefix or note.group else ""
        yield from _wrapped(prefix + printable(labelled(note)), width, indent)
    if len(shown) < len(wanted):
        yield f"{prefix}(Save the report as HTML to read more on each group.)"


def _wrapped(text: str, width: int, indent: str = "") -> list[str]:
    # Words stay whole, so that no number is broken across lines.
    return textwrap.wrap(
        text,
        min(width, _WIDEST_PROSE),
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _table(table: Table, width: int) -> Iterator[str]:
    yield from _wrapped(printable(table.title), width)
    frame = table.frame
    if frame.is_empty():
        yield "(No rows.)"
        return
    columns = [column for column in styled_columns(table, MOST_ROWS) if any(column.cells)]
    for number, block in enumerate(_blocks([_padded(column, width) for column in columns], width)):
        if number:
            yield ""
        for row in zip(*block, strict=True):
            for line in zip_longest(*row):
                cells = (
                    text or " " * display_width(cell[0])
                    for text, cell in zip(line, row, strict=True)
                )
                yield _GAP.join(cells).rstrip()
    if frame.height > MOST_ROWS:
        yield f"(First {MOST_ROWS} of {frame.height} rows; a saved table has them all.)"


# A column as equally wide lines of text: its heading, a rule, then each cell.
type _Padded = list[list[str]]


def _padded(column: ReadableColumn, width: int) -> _Padded:
    body = [
        [text] if column.numeric else _wrapped(text, width // 2) or [""] for text in column.cells
    ]
    room = max(_NARROWEST_HEADING, *(display_width(line) for cell in body for line in cell))
    cells = [_wrapped(column.name, room) or [""], *body]
    widest = max(1, *(display_width(line) for cell in cells for line in cell))
    cells.insert(1, ["-" * widest])

    def pad(line: str) -> str:
        space = " " * (widest - display_width(line))
        return space + line if column.numeric else line + space

    return [[pad(line) for line in cell] for cell in cells]


def _blocks(columns: list[_Padded], width: int) -> Iterator[list[_Padded]]:
    """Columns that do not fit continue below, led again by those that tell the rows apart."""

    def span(block: list[_Padded]) -> int:
        return display_width(_GAP.join(column[0][0] for column in block))

    keys: list[_Padded] = []
    for column in columns:
        rows = {str(row) for row in list(zip(*keys, strict=True))[2:]}
        if max(len(rows), 1) == len(column) - 2 or span([*keys, column]) > width * 0.6:
            break
        keys.append(column)
    block = list(keys)
    for column in columns[len(keys) :]:
        if len(block) > len(keys) and span([*block, column]) > width:
            yield block
            block = list(keys)
        block.append(column)
    yield block
