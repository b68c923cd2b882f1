"""What a saved report adds to a command, on results of many groups, columns or rows."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import measure, mics, outbreaks

HEADER = ("Command", "Terminal", "`--json`", "HTML", "Excel", "At most 3x")
GROUPS = 200
TARGET = 3


def run() -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for work, table, command, options in inputs():
            table.write_csv(path := folder / "input.csv")
            words = [measure.COMMAND, *command.split(), path, *options]
            terminal, json, html, excel = (
                measure.process(*words, *output, repeats=3).seconds
                for output in (
                    [],
                    ["--json"],
                    *(["--out", folder / n] for n in ("r.html", "r.xlsx")),
                )
            )
            yield (
                f"`{command}`, {work}",
                measure.duration(terminal),
                *(f"{seconds / terminal:.1f}x" for seconds in (json, html, excel)),
                "met" if max(html, excel) <= TARGET * terminal else "missed",
            )


def inputs() -> Iterator[tuple[str, pl.DataFrame, str, list[str]]]:
    random = np.random.default_rng(0)

    def grouped(table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(site=pl.format("site {}", pl.row_index() % GROUPS))

    many, by = f"{GROUPS} groups", ["--by", "site"]
    isolates = grouped(mics.isolates(random, 1_000 * GROUPS).drop("source"))
    yield many, isolates, "trend", [*by, "--ecoff", "0.06"]
    yield many, isolates, "ecoff", by
    patients = grouped(mics.patients(random, 500 * GROUPS))
    yield many, patients, "regress", [*by, "--on", "age", "--on", "beds", "--on", "stay"]
    species = [f"species {row // GROUPS}" for row in range(15 * GROUPS)]
    values = pl.DataFrame({"species": species, "EC10": random.lognormal(1, 1.5, len(species))})
    yield many, grouped(values), "ssd", by
    export = mics.export(random, 5_000, GROUPS // 2)
    yield f"{GROUPS // 2} drugs in 2 species", export, "antibiogram", []
    yield f"{GROUPS // 2} drugs in 2 species", export, "screen", ["--jobs", "1"]
    genes = {f"gene{at}": random.binomial(1, 0.2, 3_000) for at in range(300)}
    true = random.normal(sum(list(genes.values())[:5]), 1)
    wide = pl.DataFrame({**genes, "mic": mics.reported(true, -2, 5)})
    yield "300 columns", wide, "regress", [f"--on={gene}" for gene in genes]
    yield "20,000 outbreaks", outbreaks.simulated(random, 20_000), "outbreak predict", []
