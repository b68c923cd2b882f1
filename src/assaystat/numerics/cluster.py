"""Run tasks on a dask cluster. joblib's backend for dask waits for ever if the cluster is lost."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import partial
from importlib import import_module
from typing import Any

lazy from distributed import Client, KilledWorker
lazy from distributed.client import ClosedClientError
lazy from distributed.utils import silence_logging_cmgr

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.version import __version__

PATIENCE = 10.0  # seconds, as joblib waits for a cluster's first worker
_IN_FLIGHT = 1_000  # tasks; enough for a large cluster, and their results fit in its memory


def on_cluster[Task, Done](
    work: Callable[[Task], Done], tasks: Sequence[Task], address: str
) -> Iterator[Done]:
    """The results in the tasks' order."""
    client = _connected(address)
    # dask would log each failure with its traceback, before the one message that explains it.
    with silence_logging_cmgr(logging.CRITICAL + 1), client:
        futures: deque[Any] = deque()
        try:
            _check_installed(client, address)
            for order, task in enumerate(tasks):
                futures.append(client.submit(partial(work, task), pure=False, priority=-order))
                if futures[0].done() or len(futures) == _IN_FLIGHT:
                    yield _result(futures.popleft(), client, address)
            while futures:
                yield _result(futures.popleft(), client, address)
        except (OSError, CancelledError, ClosedClientError, KilledWorker) as error:
            raise _failure(f"the cluster at {address} was lost during the run") from error


def _connected(address: str) -> Any:
    try:
        return Client(address, timeout=PATIENCE, set_as_default=False)
    except ImportError:
        raise _failure('install dask first, with pip install ".[dask]"') from None
    except (OSError, ValueError) as error:
        raise _failure(f"cannot reach a dask scheduler at {address}") from error


def _check_installed(client: Any, address: str) -> None:
    """Other code would fail obscurely, or give other results without a word."""

    def version() -> str | None:  # nested, so that it travels whole and needs no import to arrive
        try:
            return str(import_module("assaystat").__version__)
        except ImportError:
            return None

    if {client.run_on_scheduler(version), *client.run(version).values()} != {__version__}:
        raise _failure(f"every machine of the cluster at {address} needs assaystat {__version__}")


def _result(future: Any, client: Any, address: str) -> Any:
    """Wait while there are workers. Looking twice gives one that is restarting time to return."""
    looks_without_workers = 0
    while looks_without_workers < 2:
        try:
            return future.result(timeout=PATIENCE / 2)
        except TimeoutError:
            workers = client.nthreads(callback_timeout=PATIENCE)
            looks_without_workers = 0 if workers else looks_without_workers + 1
    raise _failure(f"the cluster at {address} has no workers")


def _failure(reason: str) -> InputError:
    return InputError(f"{named('scheduler')}: {reason}.", "scheduler")
