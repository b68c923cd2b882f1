"""How often a regression on real years in random order says that the year matters."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

import assaystat
from assaystat import InputError
from benchmarks import years

HEADER = ("NARMS years in random order", "Default", "`--scatter none`", "and `--cluster year`")
RUNS = 120
OPTIONS: tuple[dict[str, Any], ...] = (
    {},
    {"scatter": "none"},
    {"scatter": "none", "cluster": "year"},
)


def run() -> Iterator[tuple[str, ...]]:
    drugs = [
        (results.drop("drug"), file.log2)
        for file in years.real_files()
        if file.name.startswith("NARMS")
        for results in file.results.partition_by("drug")
    ]
    for window in (3, 5, 8, 12):
        random, found = np.random.default_rng(window), []
        long_enough = [each for each in drugs if each[0]["year"].n_unique() >= window]
        for at in range(RUNS):
            results, log2 = long_enough[at % len(long_enough)]
            shuffled = years.in_random_order(random, results, window)
            found.append([_alarm(shuffled, log2=log2, **options) for options in OPTIONS])
        yield f"{window} years", *(f"{share:.1%}" for share in np.nanmean(found, axis=0))


def _alarm(results: pl.DataFrame, **options: Any) -> float:
    """Whether the answer claims any effect: on the MIC, the odds or the wild type."""
    try:
        answer = assaystat.regress(results, on="year", as_written=True, **options).answer
    except InputError:
        return np.nan
    return float("Each year" in answer or "all the same" in answer)
