"""Work that is done for every member of a batch as soon as one of them needs it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any


class Together[Member, Value]:
    """Like `cached_property`, but `compute` gives a value for each of the member's `batch`.

    A table of many groups reads the same thing of each, so their fits can share the solver.
    """

    def __init__(self, compute: Callable[[Sequence[Member]], Iterable[Value]]) -> None:
        self._compute = compute

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, member: Any, _: type) -> Value:
        for each, value in zip(member.batch, self._compute(member.batch), strict=True):
            vars(each)[self._name] = value
        found: Value = vars(member)[self._name]
        return found
