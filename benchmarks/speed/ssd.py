"""The HC5 with its interval, against fitdistrplus's bootstrap of five distributions."""

from collections.abc import Iterator

import polars as pl

import assaystat
from benchmarks import measure

HEADER = measure.SPEED_HEADER
_SETUP = """
    library(fitdistrplus)
    x <- subset(read.csv("{path}"), Chemical == "Boron")$Conc
    dgumbel <- function(x, a, b) exp((a - x) / b - exp((a - x) / b)) / b
    pgumbel <- function(q, a, b) exp(-exp((a - q) / b))
    qgumbel <- function(p, a, b) a - b * log(-log(p))
    rgumbel <- function(n, a, b) qgumbel(runif(n), a, b)
"""
_WORK = """
    fits <- list(
        fitdist(x, "gamma"), fitdist(x, "lnorm"), fitdist(x, "weibull"), fitdist(log(x), "logis"),
        fitdist(log(x), "gumbel", start = list(a = 2, b = 1))
    )
    for (fit in fits) quantile(bootdist(fit, niter = 1000), probs = 0.05)
"""


def run() -> Iterator[tuple[str, ...]]:
    path = measure.validation_folder() / "data/ssd/ccme.csv"
    table = pl.read_csv(path, infer_schema_length=None)
    boron = table.filter(Chemical="Boron")
    ours = measure.cpu_seconds(lambda: assaystat.ssd(boron)["estimates"])
    theirs = measure.r_seconds(_SETUP.format(path=path), _WORK, 1)
    peer = "fitdistrplus, five distributions with 1,000 samples each"
    yield measure.faster(
        "Boron's HC5 with its interval, six distributions", ours, peer, theirs, 100
    )
