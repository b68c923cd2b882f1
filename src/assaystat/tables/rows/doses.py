"""A column of doses and controls."""

import re

import numpy as np
import polars as pl

from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.core.wording import listing
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import fold
from assaystat.tables.values.column import Column
from assaystat.tables.values.dose import CONTROL, REFERENCE, SOLVENT, WITH_UNIT


def read_doses(rows: Rows, column: str) -> tuple[Floats, str]:
    """Each row's dose, NaN where missing or a positive control, and any unit that is given."""
    values, codes = rows.columns[column], rows.codes[column]
    doses = values.numbers.copy()
    units, bare = set(), {}
    for index in np.intersect1d(np.flatnonzero(np.isinf(doses)), codes).tolist():
        label = values.labels[index]
        if REFERENCE.search(fold(label)):
            doses[index] = np.nan
        elif CONTROL.fullmatch(fold(label)):
            doses[index] = 0
        elif (match := WITH_UNIT.fullmatch(fold(label))) and match[2]:
            bare[index] = match[1]
            units.add(label[-len(match[2]) :])
        else:
            problem = 'is not a dose: a plain number, or "Control"'
            rows.refuse(codes == index, column, problem, "dose")
    if bare:
        # Whether the comma of "1,000 mg/L" marks thousands is for the whole column to show.
        numbers = [bare.get(index, label) for index, label in enumerate(values.labels)]
        doses[list(bare)] = Column(pl.Series(numbers)).numbers[list(bare)]
        problem = "is not plainly one number. Write it with no thousands comma"
        rows.refuse(np.isinf(doses[codes]), column, problem, "dose")
    if len({fold(unit) for unit in units}) > 1:
        raise InputError(
            f'Column "{column}" of {rows.name} mixes units: {listing(sorted(units))}.', "dose"
        )
    in_header = re.search(r"[(\[](.+)[)\]]", column)
    return doses[codes], min(units) if units else in_header[1] if in_header else ""


def solvent_controls(rows: Rows, column: str) -> Flags:
    values = rows.columns[column]
    solvent = np.isinf(values.numbers)
    solvent[solvent] = [
        bool(SOLVENT.search(fold(values.labels[at]))) for at in np.flatnonzero(solvent)
    ]
    return solvent[rows.codes[column]]
