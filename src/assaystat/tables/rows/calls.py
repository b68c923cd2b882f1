"""The calls that a column holds."""

import numpy as np

from assaystat.core.arrays import Integers
from assaystat.core.calls import INTERMEDIATE, NO_CALL, RESISTANT, SUSCEPTIBLE
from assaystat.core.result import Note
from assaystat.core.scale import CALL_SCALE, CALLED_AT
from assaystat.core.wording import listing
from assaystat.tables.rows.readings import Measurements
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import fold
from assaystat.tables.values.calls import is_understood, parse_call
from assaystat.tables.values.column import Column


def read_calls(rows: Rows, column: str) -> Integers:
    """Each row's place in CALLS, or NO_CALL."""
    return rows.columns[column].derived(_calls)[rows.codes[column]]


def read_resistance(rows: Rows, column: str) -> Measurements:
    """The calls as results on either side of one cut-off, for the resistant share."""
    calls = read_calls(rows, column)
    low = np.select([calls == NO_CALL, calls == RESISTANT], [np.nan, CALLED_AT], -np.inf)
    below = np.isin(calls, (SUSCEPTIBLE, INTERMEDIATE))
    high = np.select([calls == NO_CALL, below], [np.nan, CALLED_AT], np.inf)
    odd = [
        label for label in rows.labels(column, calls == NO_CALL) if not is_understood(fold(label))
    ]
    notes = [Note("warning", f"Not understood, and taken as no call: {listing(odd)}.")] * bool(odd)
    left_out = {"with no call": calls == NO_CALL}
    return Measurements(low, high, 1.0 * rows.count, CALL_SCALE, left_out=left_out, notes=notes)


def _calls(column: Column) -> Integers:
    return np.array([parse_call(label.lower()) for label in column.labels], np.int8)
