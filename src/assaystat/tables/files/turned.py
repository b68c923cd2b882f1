"""A sheet whose names run down its first column, with a column for each result."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby

from assaystat.tables.files.header import VALUE, Row
from assaystat.tables.spelling import NO_RESULT, NO_VALUE, words

_LONGEST_NAME_LIST = 50
_FEWEST_BLOCKS = 3
_FAR_WIDER = 10  # than it is long, and than its first row has names
# A hint for the sheets in which every cell is a number, and no two columns are alike.
_USUAL_NAME = re.compile(
    r"years?|date|mics?|zones?|counts?|doses?|conc(?:entration)?|exposed|dead|alive|survivors"
)


def turned_rows(sample: Sequence[Row]) -> list[int]:
    """The places of the table's rows if it is transposed, and otherwise none.

    Each of them is then a name, and cells of one kind: all values, or all words.
    """
    width = max((sum(map(bool, row)) for row in sample), default=0)
    broad = [at for at, row in enumerate(sample) if sum(map(bool, row)) > max(width / 2, 3)]
    if not broad:
        return []
    first = broad[0]
    while first and _is_named(sample[first - 1]) and sum(map(bool, sample[first - 1])) > 2:
        first -= 1  # a key that is written once a block
    places = [at for at in range(first, len(sample)) if any(sample[at][1:])]
    rows = [sample[at] for at in places]
    names = [row[0].lower() for row in rows]
    if not (2 <= len(rows) <= _LONGEST_NAME_LIST and all(map(_is_named, rows))):
        return []
    cells = [_known(row[1:]) for row in rows]
    kinds = [_holds_values(row) for row in cells]
    if len(set(names)) < len(names) or True not in kinds:
        return []
    usual = sum(bool(_USUAL_NAME.fullmatch(words(name))) for name in names)
    if usual >= 2 and 2 * usual >= len(names):
        return places
    if None in kinds:
        return []
    if any(_is_key(row[1:], width - 1) for row, kind in zip(rows, kinds, strict=True) if kind):
        return places
    if _holds_a_constant(names[1:], cells[1:]):
        return places
    if width > _FAR_WIDER * len(rows) and _FAR_WIDER * len(set(cells[0])) < width:
        return places
    if len(cells[0]) <= len(rows):
        return []
    # A header names each column once, and no row of words lies among the values under it.
    repeated = [3 * len(set(row)) <= 2 * len(row) for row in cells]
    values_again = kinds[0] and repeated[0]
    words_again = any(
        not kinds[at] and repeated[at] and True in kinds[:at] for at in range(len(rows))
    )
    return places if values_again or words_again else []


def could_be_names(cells: Row) -> bool:
    """A first look at a table's first column, which spares most tables the rest."""
    few = 0 < len(cells) <= _LONGEST_NAME_LIST and len(set(cells)) == len(cells)
    return few and all(_is_named([cell]) for cell in cells)


def _is_key(cells: Row, width: int) -> bool:
    """Whether years or doses run along the row in blocks, written throughout or once a block."""
    padded: list[str] = [*cells, *[""] * width][:width]
    filled: Iterable[str] = accumulate(padded, lambda before, cell: cell or before)
    blocks = [(key, len([*run])) for key, run in groupby(filled)]
    keys = {key for key, length in blocks if key and length > 1}
    return len(keys) == len(blocks) >= _FEWEST_BLOCKS


def _holds_a_constant(names: Row, rows: Sequence[Row]) -> bool:
    """Whether one number fills a row, as the number exposed does. A replicate's may, too."""
    stems = [re.sub(r"\d+|\b\w$", "", name) for name in names]
    return any(
        len(row) > _FEWEST_BLOCKS
        and len(set(row)) == 1
        and re.fullmatch(r"[1-9]\d*", row[0])
        and stems.count(stem) == 1 < len(stems)
        for stem, row in zip(stems, rows, strict=True)
    )


def _is_named(row: Row) -> bool:
    return bool(row and row[0] and not VALUE.fullmatch(row[0]))


def _known(cells: Row) -> list[str]:
    folded = (cell.lower() for cell in cells)
    return [cell for cell in folded if cell not in NO_VALUE and not NO_RESULT.fullmatch(cell)]


def _holds_values(cells: Row) -> bool | None:
    """None for a mixture. A control may stand among the doses."""
    share = sum(bool(VALUE.fullmatch(cell)) for cell in cells) / max(len(cells), 1)
    return True if share > 0.7 or not cells else False if share == 0 else None
