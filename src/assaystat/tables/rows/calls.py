"""The calls that a column holds."""

import numpy as np

from assaystat.core.arrays import Integers
from assaystat.tables.rows.rows import Rows
from assaystat.tables.values.calls import parse_call
from assaystat.tables.values.column import Column


def read_calls(rows: Rows, column: str) -> Integers:
    """Each row's place in CALLS, or NO_CALL."""
    return rows.columns[column].derived(_calls)[rows.codes[column]]


def _calls(column: Column) -> Integers:
    return np.array([parse_call(label.lower()) for label in column.labels], np.int8)
