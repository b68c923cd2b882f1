"""How a dose, a percentage or a control is written, in a cell or a header."""

import re
from enum import IntEnum

import numpy as np
import polars as pl

from assaystat.core.arrays import Floats
from assaystat.tables.spelling import NUMBER, fold
from assaystat.tables.values.column import Column


class Treatment(IntEnum):
    """What a row was given: a dose of the test substance, or one of the kinds of control."""

    DOSED = 0
    CONTROL = 1
    SOLVENT = 2
    REFERENCE = 3
    BLANK = 4
    UNDETECTED = 5  # a measured concentration below the method's limit


WITH_UNIT = re.compile(rf"(-?{NUMBER}) ?(%|pp[mbt]|[mnµup]?(?:g|m|mol|l)(?: ?/ ?\w+)?)?")

_CONTROL = r"(?:controls?|ctrl|ctl|untreated|kontrolle|témoin)"
_SOLVENT = r"(?:solv\w*|vehicle|carrier|dmso|dmf|acetone|\w*anol)"
_SUBSTANCE = r"(?:item|substance|toxicant|compound|chemical|standard|reference|control)"
# In each table the first that fits counts. Among doses, a word or a code says enough.
_AMONG_DOSES = {
    Treatment.REFERENCE: r".*\b(?:pos|positive|ref|reference|toxic)\b.*|pc",
    Treatment.UNDETECTED: r"(?:<|below) ?(?:l?lo[qd]|m?dl|ql|rl)\b.*|b(?:lq|lo[qd]|[dq]l)",
    Treatment.BLANK: rf"(?!.*{_CONTROL}).*\bblanks?\b.*",
    Treatment.SOLVENT: rf".*(?<!no )(?<!without )\b{_SOLVENT}\b(?!.free).*|sc",
    Treatment.CONTROL: rf"(?:.* )?{_CONTROL}\b.*|c0?|nc",
}
# Any other column may hold remarks or replicates' letters, so only the whole name counts.
_ANYWHERE = {
    Treatment.REFERENCE: rf"(?:pos\.?|positive) {_CONTROL}|(?:ref\.?|reference|toxic) {_SUBSTANCE}",
    Treatment.BLANK: r"(?:\w+ )?blanks?",
    Treatment.SOLVENT: rf"{_SOLVENT} {_CONTROL}",
    Treatment.CONTROL: rf"(?:(?:neg\.?|negative|water|untreated|blank) )?{_CONTROL}",
}
_DOT_THOUSANDS = r"^\s*[1-9]\d{0,2}\.\d{3}\s*$"


def treatment_among_doses(label: str) -> Treatment:
    text = fold(label)
    fitting = (kind for kind, pattern in _AMONG_DOSES.items() if re.fullmatch(pattern, text))
    return next(fitting, Treatment.DOSED)


def treatment_named(label: str) -> Treatment:
    """The control that a label names in full, perhaps with a number or a remark in brackets."""
    text = re.sub(r" ?(?:\(.*\)|\d+)$", "", re.sub("[-_]", " ", fold(label)))
    fitting = (kind for kind, pattern in _ANYWHERE.items() if re.fullmatch(pattern, text))
    return next(fitting, Treatment.DOSED)


def is_dose(label: str) -> bool:
    return bool(WITH_UNIT.fullmatch(fold(label)) or treatment_among_doses(label))


def amounts(column: Column) -> tuple[Floats, dict[int, str]]:
    """As `Column.numbers`, for numbers that may have a unit, and the units by their places."""
    bare, units = {}, {}
    for index in np.flatnonzero(np.isinf(column.numbers)).tolist():
        label = column.labels[index]
        if (match := WITH_UNIT.fullmatch(fold(label))) and match[2]:
            bare[index], units[index] = match[1], label[-len(match[2]) :]
    if bare:
        # Whether the comma of "1,000 mg/L" marks thousands is for the whole column to show.
        column = Column(pl.Series([bare.get(at, label) for at, label in enumerate(column.labels)]))
    return _with_thousands(column), units


def _with_thousands(column: Column) -> Floats:
    """Beside 250 and 500, `1.000` is a thousand. It is infinite where that is open."""
    numbers = column.numbers.copy()
    if column.values.dtype != pl.String:
        return numbers
    dotted = column.values.str.contains(_DOT_THOUSANDS).fill_null(False).to_numpy()
    dotted = dotted & (numbers < 1000)
    plain = np.isfinite(numbers) & ~dotted
    if not dotted.any() or column.values.filter(plain).str.contains(".", literal=True).any():
        return numbers
    # Whoever writes 500 without decimals does not pad 1 to 1.000.
    padded = np.round(numbers[dotted] * 1000) % 10 == 0
    small, whole = numbers[dotted], numbers[plain & (numbers > 0)]
    if not len(whole):
        numbers[dotted & plain.any() & padded.all()] = np.inf
        return numbers
    as_decimals, as_thousands = (np.ptp(np.log10([*whole, *small * by])) for by in (1, 1000))
    if padded.any() and (as_thousands < as_decimals or np.isin(small, whole).any()):
        numbers[dotted] = np.round(small * 1000)
    elif padded.any() or as_thousands < as_decimals - 1:
        numbers[dotted] = np.inf
    return numbers
