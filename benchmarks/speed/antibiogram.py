"""The antibiogram's command on a million rows, against reading and counting them with polars."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import measure, mics

HEADER = measure.SPEED_HEADER
ROWS, DRUGS = 1_000_000, 10


def run() -> Iterator[tuple[str, ...]]:
    random = np.random.default_rng(0)
    wide = mics.export(random, ROWS, DRUGS)
    long = wide.head(ROWS // DRUGS).unpivot(
        index=["isolate", "year", "species"], variable_name="drug", value_name="mic"
    )
    tables = (
        ("one drug", mics.isolates(random, ROWS), [["year", "mic"]]),
        (f"{DRUGS} drugs down", long, [["year", "species", "drug", "mic"]]),
        (f"{DRUGS} drugs across", wide, [["year", "species", drug] for drug in wide.columns[3:]]),
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.csv")
        for name, table, counted in tables:
            table.write_csv(path)
            floor = _read_and_count(path, counted)
            ours = measure.process(measure.COMMAND, "antibiogram", path, repeats=3).seconds
            work = f"Command on 1M rows, {name}"
            yield measure.within(work, ours, "polars read and count", floor, 2)


def _read_and_count(path: Path, counted: list[list[str]]) -> float:
    """As `measure.read_and_count`, with a count for each drug."""
    read = f"import polars as pl; table = pl.read_csv({str(path)!r}, infer_schema=False)"
    count = f"[table.group_by(columns).len() for columns in {counted}]"
    return measure.process(sys.executable, "-c", f"{read}; {count}").seconds
