"""Answers to a questionnaire: yes, no, portions, and the codes that stand for neither."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.tables.files.source import Source
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import NO_VALUE, fold, parse_number

_YES = "1|y|yes|true|t|x|✓|✔|j|ja|oui|si|sí|sim|wahr|vrai|ate|ill|sick|case|confirmed|probable"
_NO = "0|n|no|false|f|nein|nee|non|não|falsch|faux|none|did not eat|well|not ill|control|non-case"
_MOST_DISTINCT_PORTIONS = 10  # among more people than this, some ate the same amount
_UNSURE = {"dk", "don't know", "dont know", "do not know", "unsure", "not sure", "unk"}
_MEANINGS = (
    dict.fromkeys(NO_VALUE | _UNSURE, math.nan)
    | dict.fromkeys(_YES.split("|"), 1.0)
    | dict.fromkeys(_NO.split("|"), 0.0)
)


@dataclass(frozen=True)
class Codes:
    """What the user said that codes mean: 1, 0 or NaN, by column (None for all) and code."""

    meanings: dict[tuple[str | None, str], float]

    @classmethod
    def declared(
        cls, source: Source, yes: Sequence[str], no: Sequence[str], missing: Sequence[str]
    ) -> Codes:
        """Each is CODE or COLUMN=CODE. The code `blank` is an empty cell."""
        meanings: dict[tuple[str | None, str], float] = {}
        options = (("yes", yes, 1.0), ("no", no, 0.0), ("missing", missing, math.nan))
        for option, entries, meaning in options:
            for entry in entries:
                name, _, code = fold(entry).rpartition("=")
                key = source.column(name, option) if name else None, "" if code == "blank" else code
                if meanings.setdefault(key, meaning) is not meaning:
                    raise InputError(f'The code "{code}" is given two meanings.', option)
        return cls(meanings)

    def of(self, column: str | None) -> dict[str, float]:
        """The codes that were declared for this very column."""
        return {code: value for (name, code), value in self.meanings.items() if name == column}


@dataclass(frozen=True)
class Answers:
    """Each row's answer: 1, 0 or NaN. An `odd` one is an undeclared code, and is NaN too."""

    values: Floats
    odd: Flags
    blank: Flags
    portions: bool

    def are_answers(self, count: Floats) -> bool:
        """Whether the column is mostly yes and no, as ages and names are not."""
        return bool(count[~np.isnan(self.values)].sum() > count[self.odd].sum())


def is_answer(text: str) -> bool:
    """Whether a cell in lower case could be a yes, a no or a one-digit code."""
    return _MEANINGS.get(text, math.nan) >= 0 or (len(text) == 1 and text.isdigit())


def read_answers(rows: Rows, column: str, codes: Codes, *, portions: bool = False) -> Answers:
    """With `portions`, a column of amounts is read too: any amount above 0 is a yes."""
    meanings = _MEANINGS | codes.of(None) | codes.of(column)
    labels = [label.lower() for label in rows.columns[column].labels]
    numbers = {label: parse_number(label) for label in labels if label not in meanings}
    at = rows.codes[column]
    # Serial numbers may start at 0 too, but no two people share one.
    serial = np.count_nonzero(np.bincount(at)) == rows.count.sum() > _MOST_DISTINCT_PORTIONS
    amounts = _amounts(numbers) if portions and "0" in labels and not serial else []
    meanings |= dict.fromkeys(amounts, 1.0)
    return Answers(
        np.array([meanings.get(label, math.nan) for label in labels])[at],
        np.array([label not in meanings for label in labels])[at],
        np.array([not label and not meanings[label] >= 0 for label in labels])[at],
        bool(amounts),
    )


def _amounts(numbers: dict[str, float | None]) -> list[str]:
    """The labels that are portions. Codes such as 9 or 80 stand off from the rest, or are alone."""
    sizes = sorted({size for size in numbers.values() if size and size > 0})
    for below, size in pairwise([1.0, *sizes]):
        if size >= max(7, 3 * below) or (size == sizes[-1] and size in (9, 99)):
            sizes = [each for each in sizes if each < size]
            break
    kept = set(sizes) if len(sizes) > 1 else set()
    return [label for label, size in numbers.items() if size in kept]
