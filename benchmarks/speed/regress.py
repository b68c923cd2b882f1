"""Censored regression against survreg, and on a million rows."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import assaystat
from benchmarks import measure, mics

HEADER = measure.SPEED_HEADER

SETUP = """
    library(survival)
    d <- read.csv("{path}", stringsAsFactors = TRUE)
    well <- log2(as.numeric(sub("[<>=]+", "", d$mic)))
    below <- startsWith(as.character(d$mic), "<"); above <- startsWith(as.character(d$mic), ">")
    d$y <- Surv(ifelse(below, NA, well - !above), ifelse(above, NA, well), type = "interval2")
"""
GROUPS = 200


def run() -> Iterator[tuple[str, ...]]:
    random, two = np.random.default_rng(0), ["age", "beds"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "isolates.csv")
        small = mics.patients(random, 500)
        theirs = _survreg(small, two, path, 200)
        ours = measure.cpu_seconds(lambda: assaystat.regress(small, on=two)["estimates"], 200)
        yield measure.faster("500 rows, two factors", ours, "`survreg`", theirs, 2)

        many = mics.patients(random, 500 * GROUPS).with_columns(group=pl.row_index() // 500)
        theirs = _survreg(many, two, path, 3)
        ours = measure.cpu_seconds(
            lambda: assaystat.regress(many, on=two, by="group")["estimates"], 3
        )
        yield measure.faster(f"{GROUPS} such groups in one call", ours, "`survreg`", theirs, 10)

        large = mics.patients(random, 1_000_000)
        theirs = _survreg(large, [*two, "stay"], path, 1)
        command = (measure.COMMAND, "regress", path, "--on", *two)
        usage = measure.process(*command, "stay", repeats=3)
        work = "Command on 1M rows, two factors and a number"
        yield measure.faster(work, usage.seconds, "`survreg`'s fit alone", theirs, 6)
        yield measure.memory("Its memory", usage, 1000)

        large.drop("stay").write_csv(path)
        floor = measure.read_and_count(path, *two, "mic").seconds
        work, ours = "Command on 1M rows, two factors", measure.process(*command).seconds
        yield measure.within(work, ours, "polars read and count", floor, 2)


def _survreg(table: pl.DataFrame, on: list[str], path: Path, repeats: int) -> float:
    """Its time to fit every group of the table, which is left at `path`."""
    table.write_csv(path)
    parts = "split(d, d$group)" if "group" in table.columns else "list(d)"
    fit = f'confint(survreg(y ~ {" + ".join(on)}, part, dist = "gaussian"))'
    setup = f"{SETUP.format(path=path)}parts <- {parts}"
    return measure.r_seconds(setup, f"for (part in parts) {fit}", repeats)
