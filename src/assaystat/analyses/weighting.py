"""A group's sampling weights, and what the answer says of them."""

from dataclasses import dataclass

from assaystat.core.arrays import Floats, Integers
from assaystat.core.result import Note
from assaystat.core.wording import counted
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
    count = rows.count * each
    text = (
        f'Weighted by "{column}", the {counted(int(rows.count.sum()), "isolate")} tell at most as '
        f"much as {count.sum():,.0f} of equal weight. The other numbers of isolates are such "
        "effective numbers."
    )
    return Weighting(count, each, [Note("answer", text)])
