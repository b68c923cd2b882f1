"""What is wrong with single rows of an export, listed so that each can be found and mended."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.result import Note
from assaystat.tables.rows.rows import Rows

UNREADABLE = "unreadable cell"
NOT_A_DILUTION = "not a dilution"
STRIPPED = "stripped signs"
DUPLICATE = "duplicate"
STRAY = "stray panel"

MOST_LISTED = 50
# A stray limit is on at most this share of the results, and is outnumbered this many times in
# its own period by results that no panel with that limit could give.
_STRAY_SHARE = 0.01
_OUTNUMBERED = 10


@dataclass(frozen=True)
class Problem:
    """`drug` is empty where the whole row is concerned."""

    kind: str
    row: int | None
    column: str
    value: str
    drug: str
    detail: str


class Problems:
    """Lists the first problems of each kind for each drug, and counts the rest."""

    def __init__(self) -> None:
        self.listed: list[Problem] = []
        self._found: Counter[tuple[str, str]] = Counter()

    def add(
        self,
        kind: str,
        rows: Rows,
        chosen: Flags,
        column: str,
        drug: str,
        detail: str | Callable[[int], str],
    ) -> None:
        """`detail` may depend on the index of the row."""
        indices = np.flatnonzero(chosen)
        for index in indices[: max(MOST_LISTED - self._found[kind, drug], 0)].tolist():
            text = detail if isinstance(detail, str) else detail(index)
            text += f" See {rows.place(index)}." if rows.sheets else ""
            row, value = int(rows.row_number[index]), rows.cell(index, column)[:80]
            self.listed.append(Problem(kind, row, column, value, drug, text))
        self._found[kind, drug] += len(indices)

    @property
    def notes(self) -> list[Note]:
        unlisted: Counter[str] = Counter()
        for (kind, _), found in self._found.items():
            unlisted[kind] += max(found - MOST_LISTED, 0)
        rest = "; ".join(f"{kind}, {number:,}" for kind, number in unlisted.items() if number)
        text = (
            f"Only the first {MOST_LISTED} problems of a kind are listed for a drug. Not "
            f"listed: {rest}."
        )
        return [Note("info", text)] if rest else []


def stray_limits(low: Floats, high: Floats, count: Integers, period: Integers) -> Flags:
    """The censored results whose limit is rare and at odds with the panel of their period.

    A rare `>32` at the top of the usual panel is only a rare result.
    """
    return _stray_floors(low, high, count, period) | _stray_floors(-high, -low, count, period)


def _stray_floors(low: Floats, high: Floats, count: Integers, period: Integers) -> Flags:
    censored = np.isneginf(low)
    stray = np.zeros_like(censored)
    for limit in np.unique(high[censored]):
        own = censored & (high == limit)
        if count[own].sum() <= _STRAY_SHARE * count.sum():
            others = ~own & (censored | (high <= limit))
            owned, opposed = (np.bincount(period, count * each) for each in (own, others))
            stray |= own & (opposed >= _OUTNUMBERED * owned)[period]
    return stray
