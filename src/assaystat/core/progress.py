"""Long loops report here, and whichever interface is running decides what to show."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

type Tracker = Callable[[Collection[Any], str], Iterable[Any]]

_tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


def track[Item](items: Collection[Item], description: str) -> Iterable[Item]:
    """The items, with their progress shown if anyone is watching."""
    tracker = _tracker.get()
    return tracker(items, description) if tracker else items


@contextmanager
def tracked_by(tracker: Tracker) -> Iterator[None]:
    """Hand every `track` call in this block to `tracker`."""
    with _tracker.set(tracker):
        yield
