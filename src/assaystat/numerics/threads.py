"""Keeps BLAS, which multiplies NumPy's matrices, to one thread.

It rounds differently on each number of threads, and its threads spin while they wait for each
other, which on a busy computer costs many times the work itself.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import numpy  # noqa: F401 (the controller finds only the libraries that are loaded)
from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)
_lock, _limit, _holders = Lock(), ExitStack(), 0


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is the whole process's, so it is lifted only when its last holder leaves."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()
