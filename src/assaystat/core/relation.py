"""The `relation` beside an estimate says how to read it. It is derived and written only here."""

from typing import Literal

lazy import numpy as np
lazy from numpy.typing import ArrayLike, NDArray

type Relation = Literal["=", "<", "<=", ">", ">=", "between", "+inf", "-inf", "not estimable"]

BOUNDS = frozenset({">", ">=", "<", "<="})
_WORDS = frozendict({"-inf": "-infinity", "+inf": "+infinity", "not estimable": "not estimable"})


def relations_of(estimates: ArrayLike) -> NDArray[np.object_]:
    """Each is "=" for a number, "+inf" or "-inf" at infinity, and "not estimable" for NaN."""
    values = np.asarray(estimates, dtype=float)
    kinds = np.array(["=", "not estimable", "+inf", "-inf"], dtype=object)
    return kinds[np.isnan(values) + 2 * np.isinf(values) + (values == -np.inf), ...]


def relations_within(
    estimates: ArrayLike, least: ArrayLike, most: ArrayLike, below: Relation = "<"
) -> NDArray[np.object_]:
    """The same for estimates that outside the tested range are only bounds: `below`, or ">"."""
    values = np.asarray(estimates, dtype=float)
    outside = [values > np.asarray(most), values < np.asarray(least)]
    return np.select(outside, [">", below], relations_of(estimates))


def qualified(relation: str, estimate: str, lower: str = "", upper: str = "") -> str:
    """An estimate as people read it, from its numbers already written."""
    if relation == "between":
        return f"{lower} to {upper}"
    if relation in BOUNDS:
        return f"{relation} {estimate}"
    return _WORDS.get(relation, estimate)
