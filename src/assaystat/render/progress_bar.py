"""A progress bar that appears only once the work has proved slow."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, Thread
from typing import Any

lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.progress_bar import ProgressBar
lazy from rich.table import Table
lazy from rich.text import Text

from assaystat.core.progress import tracked_by

DELAY_SECONDS = 2.0


@dataclass(eq=False)
class _Loop:
    description: str
    total: int | None
    done: int = 0


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show the loops tracked in this block on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    loops: list[_Loop] = []

    def tracker(items: Collection[Any], description: str) -> Iterator[Any]:
        loop = _Loop(description, len(items))
        loops.append(loop)
        try:
            for item in items:
                yield item
                loop.done += 1
        finally:
            loops.remove(loop)

    # A thread draws, so that the bar also appears in the middle of one long step.
    finished = Event()
    painter = Thread(target=_paint, args=(loops, finished), daemon=True)
    painter.start()
    try:
        with tracked_by(tracker):
            yield
    finally:
        finished.set()
        painter.join()


def _paint(loops: list[_Loop], finished: Event) -> None:
    if finished.wait(DELAY_SECONDS):
        return

    def bars() -> Table:
        grid = Table.grid(padding=(0, 1))
        for loop in list(loops) or [_Loop("Working", None)]:
            count = f"{loop.done}/{loop.total}" if loop.total else ""
            grid.add_row(Text(loop.description), ProgressBar(loop.total, loop.done, 30), count)
        return grid

    console = Console(stderr=True)
    with Live(console=console, get_renderable=bars, transient=True, redirect_stdout=False):
        finished.wait()
