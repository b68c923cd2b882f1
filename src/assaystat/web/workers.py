"""Processes that stay loaded between runs.

A process can be stopped in the middle of any step, and leaves the server standing if a file takes
it down.
"""

import asyncio
import multiprocessing
import signal
import sys
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from multiprocessing.connection import Connection
from pkgutil import walk_packages
from typing import Any

from assaystat import analyses
from assaystat.core.errors import InputError
from assaystat.core.progress import tracked_by

MOST_WORKERS = 4
_MOST_IDLE = 2


@dataclass(frozen=True)
class Progress:
    description: str = "Working"
    done: int = 0
    total: int = 0


class Workers:
    def __init__(self) -> None:
        self._idle = [_Worker()]
        self._places = asyncio.Semaphore(MOST_WORKERS)

    async def call[Done](
        self, task: Callable[[], Done], watch: Callable[[Progress], None] = lambda _: None
    ) -> Done:
        """The task's result. Cancelling the call ends its process."""
        async with self._places:
            worker = self._idle.pop() if self._idle else _Worker()
            try:
                outcome = await worker.outcome(task, watch)
            except BaseException as error:
                self._idle = self._idle or [_Worker()]
                await asyncio.to_thread(worker.stop)
                if isinstance(error, EOFError | OSError):
                    raise InputError("The work stopped, perhaps for lack of memory.") from error
                raise
            self._idle.append(worker)
            if len(self._idle) > _MOST_IDLE:
                await asyncio.to_thread(self._idle.pop(0).stop)
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    def close(self) -> None:
        for worker in self._idle:
            worker.stop()


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs,))
        self._process.start()
        theirs.close()

    async def outcome(self, task: Callable[[], Any], watch: Callable[[Progress], None]) -> Any:
        await asyncio.to_thread(self._connection.send, task)
        while isinstance(message := await asyncio.to_thread(self._connection.recv), Progress):
            watch(message)
        return message

    def stop(self) -> None:
        self._process.terminate()
        self._process.join(3)
        self._process.kill()
        self._process.join()


def _work(connection: Connection) -> None:
    # Ctrl-C is the server's to handle. An orderly exit also ends a simulation's own processes.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    # Until there is work, load what a run would otherwise import lazily.
    insides = (module.name for module in walk_packages(analyses.__path__, "assaystat.analyses."))
    for name in chain(["assaystat.web.tasks", "assaystat.render.html"], insides):
        if connection.poll():
            break
        import_module(name)
    with suppress(EOFError, ConnectionError), tracked_by(_Reporter(connection)):
        while True:
            connection.send(_attempt(connection.recv()))


def _attempt(task: Callable[[], Any]) -> Any:
    try:
        return task()
    except InputError as error:
        return error
    except Exception:
        traceback.print_exc()
        return InputError("assaystat failed here. The window that it was started in says more.")


@dataclass
class _Reporter:
    """Sends the progress of the outermost loop, at most ten times a second."""

    connection: Connection
    busy: bool = False

    def __call__(self, items: Collection[Any], description: str) -> Iterator[Any]:
        if self.busy:
            yield from items
            return
        self.busy, due = True, 0.0
        try:
            for done, item in enumerate(items):
                if time.monotonic() >= due:
                    self.connection.send(Progress(description, done, len(items)))
                    due = time.monotonic() + 0.1
                yield item
        finally:
            self.busy = False
        self.connection.send(Progress())
