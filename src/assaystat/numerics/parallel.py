"""Run many tasks on one core, on all of them, or on a dask cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

lazy from distributed import Client
lazy from joblib import Parallel, delayed, parallel_config

from assaystat.core.errors import InputError
from assaystat.core.options import Spelling, current_spelling, named, spelled_by
from assaystat.core.progress import track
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
    results = _results(partial(_as_at_home, current_spelling(), work), tasks, jobs, scheduler)
    for _ in track(tasks, description):
        yield next(results)
    yield from results  # lets the workers shut down


def _as_at_home[Task, Done](spelling: Spelling, work: Callable[[Task], Done], task: Task) -> Done:
    """A worker process inherits neither the analysis's hold on BLAS nor its caller's terms."""
    with one_thread(), spelled_by(spelling):
        return work(task)


def _results[Task, Done](
    work: Callable[[Task], Done], tasks: Sequence[Task], jobs: int | None, scheduler: str | None
) -> Iterator[Done]:
    done, start = 0, time.monotonic()
    while done < len(tasks) and not scheduler and jobs in (None, 1):
        spent = time.monotonic() - start
        if jobs is None and spent > 1 and spent / done * (len(tasks) - done) > _WORTH_WORKERS:
            break
        yield work(tasks[done])
        done += 1
    if done < len(tasks):
        with _backend(scheduler):
            parallel = Parallel(jobs or -1, return_as="generator")
            yield from parallel(map(delayed(work), tasks[done:]))


@contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    if not scheduler:
        yield
        return
    option = named("scheduler")
    try:
        client = Client(scheduler, timeout=10)
    except ImportError:
        raise InputError(f'{option} needs dask: pip install ".[dask]"', "scheduler") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{option}: cannot reach {scheduler}: {error}", "scheduler") from None
    with client, parallel_config(backend="dask"):
        yield
