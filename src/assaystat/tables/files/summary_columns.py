"""Columns that only summarise the others, whatever their headers."""

from collections.abc import Sequence
from itertools import compress, product
from typing import NamedTuple

import numpy as np

from assaystat.tables.files.arithmetic import BEYOND_CHANCE, Figures, agreements, never_differ
from assaystat.tables.files.summary_labels import MOST_IN_A_RUN, is_usual_label
from assaystat.tables.files.texts import TextColumn

_ROWS_TRIED = 300
_MOST_KEYS = 4  # columns of numbers before the results


class SummaryColumn(NamedTuple):
    """`statistic` is "sum", "mean", "standard deviation" or the like."""

    statistic: str
    parts: tuple[str, ...]


def summary_columns(names: Sequence[str], texts: Sequence[TextColumn]) -> dict[str, SummaryColumn]:
    """The columns that summarise a run of other columns of numbers."""
    whole = Figures.of(texts).turned()
    numeric = np.flatnonzero(2 * np.isfinite(whole.values).sum(axis=1) > len(texts[0]))
    # A few rows from all over the table rule out most matches, and the rest are tried on them all.
    figures = whole.at(slice(None), slice(None, None, len(texts[0]) // _ROWS_TRIED + 1))
    size = len(numeric)
    found: dict[str, tuple[float, SummaryColumn]] = {}
    for start, end in product(range(_MOST_KEYS + 1), range(size, size - MOST_IN_A_RUN, -1)):
        parts, others = numeric[start:end], [*numeric[:start], *numeric[end:]]
        if end - start < 2 or not others:
            continue
        others = list(compress(others, never_differ(figures.at(others), figures.at(parts))))
        fits = agreements(whole.at(others), whole.at(parts), exact=True) if others else []
        for at, fit in zip(others, fits, strict=True):
            # The number of replicates is also the number of organisms in many a test.
            if not fit or fit.statistic == "number" or is_usual_label(names[int(parts[-1])]):
                continue
            chance = fit.chance * (BEYOND_CHANCE / 2 if is_usual_label(names[at]) else 1)
            if chance < found.get(names[at], (BEYOND_CHANCE,))[0]:
                summary = SummaryColumn(fit.statistic, tuple(names[int(each)] for each in parts))
                found[names[at]] = chance, summary
    # Beside their mean, a replicate can be the median of the rest: a part is no summary.
    surest: dict[str, SummaryColumn] = {}
    for name, (_, summary) in sorted(found.items(), key=lambda item: item[1][0]):
        if not any(name in other.parts and each in summary.parts for each, other in surest.items()):
            surest[name] = summary
    return surest
