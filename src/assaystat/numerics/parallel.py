"""Run many tasks on one core, on all of them, or on a dask cluster."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from threading import Thread
lazy from multiprocessing import Pipe
lazy from multiprocessing.connection import Connection

lazy from joblib import Parallel, delayed

from assaystat.core.options import Spelling, current_spelling, spelled_by
from assaystat.core.progress import track
lazy from assaystat.numerics.cluster import on_cluster
lazy from assaystat.numerics.threads import one_thread

_WORTH_WORKERS = 5.0  # seconds of work left; starting the workers takes about one


def run_all[Task, Done](
    work: Callable[[Task], Done],
    tasks: Sequence[Task],
    description: str,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Done]:
    """The results in the tasks' order. Without `jobs`, the cores are used once that would pay."""
    work = partial(_as_at_home, current_spelling(), work)
    results = on_cluster(work, tasks, scheduler) if scheduler else _on_cores(work, tasks, jobs)
    for _ in track(tasks, description):
        yield next(results)
    yield from results  # lets the workers shut down


def _as_at_home[Task, Done](spelling: Spelling, work: Callable[[Task], Done], task: Task) -> Done:
    """A worker process inherits neither the analysis's hold on BLAS nor its caller's terms."""
    with one_thread(), spelled_by(spelling):
        return work(task)


def _on_cores[Task, Done](
    work: Callable[[Task], Done], tasks: Sequence[Task], jobs: int | None
) -> Iterator[Done]:
    done, start = 0, time.monotonic()
    while done < len(tasks) and jobs in (None, 1):
        spent = time.monotonic() - start
        if jobs is None and spent > 1 and spent / done * (len(tasks) - done) > _WORTH_WORKERS:
            break
        yield work(tasks[done])
        done += 1
    if done < len(tasks):
        parallel = Parallel(
            jobs or -1, return_as="generator", initializer=_end_with, initargs=_lifeline()[:1]
        )
        yield from parallel(map(delayed(work), tasks[done:]))


@cache
def _lifeline() -> tuple[Connection, Connection]:
    """Only this process holds the second end, so the system closes it however the process dies."""
    return Pipe(duplex=False)


def _end_with(lifeline: Connection) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    Thread(target=watch, daemon=True).start()
