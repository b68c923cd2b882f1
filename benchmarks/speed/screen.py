"""The screen against a loop over VGAM, and on a million isolates."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import assaystat
from benchmarks import measure, mics

HEADER = measure.SPEED_HEADER
DRUGS = 30

# VGAM has no censored multinomial, so it takes each result as recorded and has the easier job.
SETUP = """
    library(VGAM)
    d <- read.csv("{path}", check.names = FALSE); models <- c({models})
    year <- as.integer(substr(d[["Data Year"]], 1, 4))
"""
LOOP = """
    for (drug in names(models)) {
        y <- unclass(table(year, d[[paste(drug, "Rslt")]])); y <- y[rowSums(y) > 0, , drop = FALSE]
        t <- as.integer(rownames(y)) - min(year); k <- ncol(y) - 1
        if (k > 0) for (model in seq_len(models[drug])) try(silent = TRUE, vglm(y ~ t, multinomial,
            constraints = list("(Intercept)" = diag(k), t = cbind(pmin(k:1, 1 + model %% k)))))
    }
"""


def run() -> Iterator[tuple[str, ...]]:
    narms = measure.validation_folder() / "data/mic/narms_now_ecoli_ccby.csv"
    fitted = assaystat.screen(narms)["models"].filter(~pl.col("model").str.starts_with("naive"))
    models = ", ".join(f"{drug} = {count}" for drug, count in fitted.group_by("drug").len().rows())
    vgam = measure.r_seconds(SETUP.format(path=narms, models=models), LOOP, 1)
    ours = measure.cpu_seconds(lambda: assaystat.screen(narms, jobs=1)["summary"], 2)
    yield measure.faster(f"The NARMS export, {len(fitted)} models", ours, "`vglm` loop", vgam, 20)

    with tempfile.TemporaryDirectory() as folder:
        path, usages = Path(folder, "export.csv"), []
        for isolates in (100_000, 1_000_000):
            mics.export(np.random.default_rng(0), isolates, DRUGS).write_csv(path)
            usages.append(measure.process(measure.COMMAND, "screen", path, "--jobs", 1, repeats=1))
    tenth, whole = usages
    work = f"Command on 1M isolates and {DRUGS} drugs"
    yield measure.within(work, whole.seconds, "a tenth of the rows", tenth.seconds, 10)
    yield measure.memory("Its peak memory", whole, 4_000)
