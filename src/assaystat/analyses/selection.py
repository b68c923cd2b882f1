"""The drugs that were tested on only a small part of a species' isolates."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from assaystat.tables.rows.rows import Rows
from assaystat.tables.surveillance.export import Export

# Second-line drugs are tested on the isolates that resist the first, which are a minority.
SMALL_PART = 0.2


def small_parts(export: Export) -> Sequence[float | None]:
    """For each set of results, the share of its species' isolates that it covers, if that is small.

    Only a drug's own periods count, since one that joined the panel late was not selected.
    """
    tested = [_per_period(each.rows, each.species, export.time) for each in export.results]
    isolates: Counter[tuple[str, ...]] = Counter()
    for each, own in zip(export.results, tested, strict=True):
        # Distributions with no time need not come from the same isolates.
        if export.time or not each.layout.count:
            isolates |= own
    shares = (own.total() / max(own.total(), sum(isolates[at] for at in own), 1) for own in tested)
    return [share if share < SMALL_PART else None for share in shares]


def _per_period(rows: Rows, species: str, time: str | None) -> Counter[tuple[str, ...]]:
    periods, codes = rows.group_codes([time] if time else [])
    sizes = np.bincount(codes, rows.count)
    return Counter({(species, *at): int(n) for at, n in zip(periods, sizes, strict=True)})
