"""A group's sampling weights, and what the answer says of them."""

from dataclasses import dataclass

from assaystat.core.arrays import Floats, Integers
from assaystat.core.result import Note
from assaystat.models.weights import effective_weights
from assaystat.tables.rows.measurements import read_weights
from assaystat.tables.rows.rows import Rows


@dataclass(frozen=True)
class Weighting:
    """`count` is each row's effective number of isolates, and `each` that of one of them."""

    count: Floats
    each: Floats | None
    notes: list[Note]


def weighting(rows: Rows, column: str | None, periods: Integers | None = None) -> Weighting:
    if column is None:
        return Weighting(rows.count.astype(float), None, [])
    each = effective_weights(rows.count, read_weights(rows, column), periods)
    return Weighting(rows.count * each, each, [weights_note(column)])


def weights_note(column: str) -> Note:
    return Note(
        "answer",
        f'The results are weighted by "{column}". Beside each result, the number of isolates is an '
        "effective one: that of an unweighted sample which would be as precise.",
    )
