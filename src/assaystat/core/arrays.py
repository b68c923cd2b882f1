"""Array types and the few array helpers that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]


def distinct_rows(*columns: NDArray[Any]) -> tuple[Integers, Integers]:
    """The first of each distinct row, in sorted order, and each row's place in that order.

    Columns of integers or flags are codes, and must not be negative.
    """
    size = len(columns[0])
    key, keys = None, 1
    for column in columns:
        codes = (
            np.unique(column, return_inverse=True)[1]
            if column.dtype.kind == "f"
            else column.astype(np.intp, copy=False)
        )
        if key is not None and keys > 2**31:  # renumbering keeps the product from overflowing
            key, keys = np.unique(key, return_inverse=True)[1], size
        levels = int(codes.max(initial=0)) + 1
        key, keys = codes if key is None else key * levels + codes, keys * levels
    assert key is not None
    if keys > 4 * size + 1_000:
        return np.unique(key, return_index=True, return_inverse=True)[1:]
    # With few possible keys, a table of them is faster than a sort.
    first = np.full(keys, size)
    np.minimum.at(first, key, np.arange(size))
    present = first < size
    return first[present], (present.cumsum() - 1)[key]


def cross_tabulate(
    rows: Integers, columns: Integers, weights: Floats, shape: tuple[int, int]
) -> Floats:
    """The sum of `weights` in each cell of a table."""
    cells = np.bincount(rows * shape[1] + columns, weights, shape[0] * shape[1])
    return cells.reshape(shape).astype(float, copy=False)


def sum_by(groups: Integers, values: Floats, size: int) -> Floats:
    """The rows of `values`, summed within each of `size` groups."""
    return np.column_stack([np.bincount(groups, column, size) for column in values.T])


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """The quotient, taken as zero where there is nothing to divide by."""
    return numerator / np.where(denominator > 0, denominator, np.inf)
