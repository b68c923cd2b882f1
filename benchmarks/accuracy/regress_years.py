"""How often a regression on real years in random order says that the year matters."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

import assaystat
from assaystat import InputError
from benchmarks import years

HEADER = ("NARMS years", "First sentence", "Anywhere in the answer", "Cluster errors alone")
RUNS = 120
CLAIMS = ("with year", "Each year")


def run() -> Iterator[tuple[str, ...]]:
    drugs = [
        (results.drop("drug"), file.log2)
        for file in years.real_files()
        if file.name.startswith("NARMS")
        for results in file.results.partition_by("drug")
    ]
    for window in (3, 5, 8):
        random, found = np.random.default_rng(window), []
        long_enough = [each for each in drugs if each[0]["year"].n_unique() >= window]
        for at in range(RUNS):
            results, log2 = long_enough[at % len(long_enough)]
            shuffled = years.in_random_order(random, results, window)
            with suppress(InputError):
                default = _answer(shuffled, log2=log2)
                clustered = _answer(shuffled, log2=log2, scatter="none", cluster="year")
                texts = (default.splitlines()[0], default, clustered.splitlines()[0])
                found.append([any(claim in text for claim in CLAIMS) for text in texts])
        yield str(window), *(f"{share:.1%}" for share in np.mean(found, axis=0))


def _answer(results: pl.DataFrame, **options: Any) -> str:
    return assaystat.regress(results, on="year", as_written=True, **options).answer
