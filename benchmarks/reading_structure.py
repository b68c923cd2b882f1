"""How often is a tidy table misread by coincidence, and how often is a table of counts found?

python benchmarks/reading_structure.py
"""

from collections import Counter

import numpy as np
import polars as pl

from assaystat import InputError
from assaystat.tables.columns.layout import find_measurements
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.lone import lone_values
from assaystat.tables.rows.pooling import tally_results
from assaystat.tables.rows.variables import Variable

TABLES = 100


def isolates(rng, size):
    """One row an isolate, under headers that say nothing. Every other table is sorted."""
    steps = np.round(rng.normal(0, rng.uniform(0.5, 1.5), size) + 4 * (rng.random(size) < 0.2))
    table = pl.DataFrame(
        {
            "year": 2015 + rng.integers(0, rng.integers(1, 9), size),
            "a": rng.choice(list("pqruvw")[: rng.integers(2, 6)], size),
            "b": rng.integers(1, 90, size),
            "c": rng.lognormal(2, rng.uniform(0.5, 2), size).round().astype(int),
            "mic": 2.0**steps,
        }
    )
    return table.sort("year", "mic") if rng.random() < 0.5 else table


def counts(rng, size):
    table = isolates(rng, size).group_by("year", "mic").len("n?x").sort("year", "mic")
    return table.with_columns(note=rng.choice(list("pqruvw"), len(table)))


def outcome(table):
    try:
        layout = find_measurements(open_table(table))
        columns = [*layout.columns, "year", *(["c"] if "c" in table.columns else [])]
        rows = tally_results(layout, columns, (), (), pooled=False)
    except InputError:
        return "asked"
    if lone_values(rows, [Variable.read(rows, each) for each in columns[1:]]).left_out:
        return "a value left out"
    return "read as counts" if layout.count else "read as isolates"


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for make, sizes in ((isolates, (8, 12, 20, 50, 200)), (counts, (30, 100, 1_000))):
        for size in sizes:
            found = Counter(outcome(make(rng, size)) for _ in range(TABLES))
            print(f"{make.__name__}, {size} isolates: {dict(found)}")
