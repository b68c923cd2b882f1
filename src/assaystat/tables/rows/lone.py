"""Values far from all the others in their column: slips of the hand, and codes for missing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats
from assaystat.core.result import Note
from assaystat.core.wording import counted
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.variables import Variable

_CODE = re.compile(r"-?(?:9+|9{2,}[78]|7{3,}|8{3,})")
_FEWEST_ISOLATES = 10
_MOST_AT_AN_END = 3
_RARE_SHARE, _RARE_COUNT = 0.005, 2
_YEARS_APART = 8  # a survey may well skip fewer
_RANGES_APART = 3
# In a tail as heavy as Pareto's, the i-th gap between the logarithms, times i, is exponential. The
# first exceeds 15 times the mean of the next 10 with a chance of (1 + 15/10)^-10, or 1 in 10,000.
_TAIL, _CHANCE = 10, 1e-4


@dataclass(frozen=True)
class LoneValues:
    left_out: dict[str, Flags]
    notes: list[Note]


def lone_values(rows: Rows, variables: Iterable[Variable]) -> LoneValues:
    """The rows to leave out, by reason, and a sentence of the answer for each value."""
    left_out, notes = {}, []
    for variable in variables:
        far = [] if variable.labels is not None else _far_values(variable.values, rows)
        for value in far:
            chosen, column = variable.values == value, variable.column
            first, isolates = rows.first(chosen), int(rows.count[chosen].sum())
            text = (
                f'"{rows.cell(first, column)}" in column "{column}" '
                f"({'first in ' * (isolates > 1)}{rows.place(first)}) lies far from all "
                "other values, like a typing error or a code for missing. "
                f"Left out: {counted(isolates, rows.noun)}."
            )
            notes.append(Note("answer", text))
        if far:
            left_out[f'with a far-off "{variable.column}"'] = np.isin(variable.values, far)
    return LoneValues(left_out, notes)


def _far_values(numbers: Floats, rows: Rows) -> list[float]:
    known = ~np.isnan(numbers)
    # A plain sort is several times as fast as one that also says where each row went.
    values, lines = np.unique_counts(numbers[known])
    merged = known & (rows.count != 1)
    places = values.searchsorted(numbers[merged])
    sizes = lines + np.bincount(places, rows.count[merged] - 1, len(values))
    if sizes.sum() < _FEWEST_ISOLATES:
        return []
    rare = sizes <= max(_RARE_COUNT, _RARE_SHARE * sizes.sum())
    middle = values[np.searchsorted(sizes.cumsum(), sizes.sum() / 2)]
    if years := bool(1900 <= middle <= 2100 and np.ptp(np.quantile(values, [0.3, 0.7])) < 60):
        rare |= lines == 1  # one row of a table of counts
    inner = values[~rare] if years and (~rare).sum() > 1 else values[1:-1]
    far: list[float] = []
    for sign in (1, -1):
        ranked, scarce = sign * values[::-sign], rare[::-sign]
        for number in range(min(_MOST_AT_AN_END, len(values) - 2), 0, -1):
            ends, rest = ranked[:number], ranked[number:]
            gap = float(ends[-1] - rest[0])
            # The other end may hold a slip too.
            last = max(rest[-1], (sign * inner).min()) if len(rest) > 4 else rest[-1]
            span = float(rest[0] - last)
            if all(_CODE.fullmatch(f"{sign * each:g}") for each in ends):
                lone = bool(gap > span * (_RANGES_APART if abs(ends[-1]) < 99 else 1))
                lone |= bool(sign < 0 and rest[0] <= 0 < ends[-1])  # negative among positives
            elif years:
                lone = all(scarce[:number]) and gap > max(_YEARS_APART, span)
            else:
                lone = all(scarce[:number]) and gap > _RANGES_APART * span
                lone = lone and _beyond_the_tail(ends[-1] - rest[-1], rest[:-1] - rest[-1])
            if lone:
                far += (sign * ends).tolist()
                break
    return far


def _beyond_the_tail(value: float, rest: Floats) -> bool:
    """Whether not even a skewed column would reach so far. `rest` is positive and falls."""
    logs = np.log(rest[: min(_TAIL, len(rest) // 2) + 1])
    if not (gaps := len(logs) - 1):
        return False
    spread = -np.diff(logs) @ np.arange(2, gaps + 2)
    return bool((1 + (np.log(value) - logs[0]) / spread) ** -gaps < _CHANCE)
