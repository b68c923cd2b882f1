"""Whether regression on a genotype finds the markers that act, among many that do not."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import assaystat
from benchmarks.genotypes import EFFECTS, simulated

HEADER = (
    "Idle markers, 100 runs each",
    "Coverage",
    "Acting markers named",
    "Named ones that are idle",
)
RUNS = 100


def run() -> Iterator[tuple[str, ...]]:
    for idle in (1, 30):
        random, covered, found, false = np.random.default_rng(1), [], [], []
        others = {f"aadA{number}": 0.0 for number in range(1, idle)}
        for _ in range(RUNS):
            table = simulated(random).filter(pl.col("genes") != "not sequenced")
            carried = random.random((len(table), len(others))) < 0.3 / np.arange(1, idle)
            more = pl.Series([";".join(np.compress(own, list(others))) for own in carried])
            report = assaystat.regress(table.with_columns(pl.col("genes") + ";" + more), on="genes")
            limits = report["estimates"].select("term", "lower", "upper").rows_by_key("term")
            for name, truth in EFFECTS.items():
                lower, upper = limits[f"genes={name}"][0]
                covered.append(lower < truth < upper)
            named = [x for name, x in (EFFECTS | others).items() if f"={name} " in report.answer]
            found.append(np.count_nonzero(named) / np.count_nonzero(list(EFFECTS.values())))
            false.append(named.count(0) / max(len(named), 1))
        yield str(idle), *(f"{np.mean(each):.1%}" for each in (covered, found, false))
