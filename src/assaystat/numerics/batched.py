"""A cached property that is worked out for many objects at once, on the solver's batch axis."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, overload


class Batched[Owner, Value]:
    """`compute` gives a value for each of some owners, so that one owner is the batch of one.

    Reading an owner's value also computes those of its `companions`, which include itself.
    """

    def __init__(
        self,
        compute: Callable[[Sequence[Owner]], Iterable[Value]],
        companions: Callable[[Owner], Iterable[Owner]] = lambda owner: [owner],
    ) -> None:
        self._compute, self._companions = compute, companions

    def __set_name__(self, kind: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, owner: None, kind: type) -> Self: ...
    @overload
    def __get__(self, owner: Owner, kind: type) -> Value: ...
    def __get__(self, owner: Any, kind: type) -> Any:
        if owner is None:
            return self
        self.fill(self._companions(owner))
        return vars(owner)[self._name]

    def fill(self, owners: Iterable[Owner]) -> None:
        """Compute the values of just these owners, where they have none yet."""
        if missing := [owner for owner in owners if self._name not in vars(owner)]:
            for owner, value in zip(missing, self._compute(missing), strict=True):
                vars(owner)[self._name] = value
