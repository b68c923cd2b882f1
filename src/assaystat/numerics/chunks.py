"""Long batches in parts, so that memory stays flat and arrays stay in the processor's cache."""

from collections.abc import Iterator

IN_CACHE = 2**14
"""Numbers in each of the many temporary arrays of a likelihood."""

IN_MEMORY = 2**20
"""Numbers in one large array, where NumPy's cost for each call matters more than the cache."""

# glibc gives freed arrays back to the system, so each chunk would fault its pages in again, which
# can double a run's time. It keeps those that are smaller than the largest block that it has freed,
# up to 32 MB. So free one such block. It is never touched, and costs nothing.
bytes(30_000_000)


def chunks(members: int, width: int, budget: int = IN_MEMORY) -> Iterator[slice]:
    """Slices of `members` that take `width` numbers each, with about `budget` numbers a slice."""
    size = max(budget // max(width, 1), 1)
    return (slice(start, start + size) for start in range(0, members, size))
