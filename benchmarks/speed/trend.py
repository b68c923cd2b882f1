"""The trend analysis against mixed models and VGAM, and on a million rows."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import assaystat
from benchmarks import measure, mics

HEADER = measure.SPEED_HEADER
GROUPS, LABS = 100, 50

# VGAM has no censored multinomial, so the peer runs on the table whose panel never changed.
VGAM_SETUP = """
    library(VGAM)
    d <- read.csv("{path}")
    y <- unclass(xtabs(count ~ year + factor(mic, c("<=0.25", "0.5", "1", "2", "4", "8", ">8")), d))
    t <- 0:6
    scores <- list("(Intercept)" = diag(6), t = cbind(c(-3, -2, -1, 0, 0, 0)))
"""
VGAM_FIT = "confintvglm(vglm(y ~ t, multinomial(refLevel = 4), constraints = scores))"

# The same three parts, each with a random year, from counts and with Wald intervals.
MIXED_SETUP = """
    library(glmmTMB); library(ordinal)
    d <- subset(read.csv("{path}"), count > 0)
    d$t <- d$year - min(d$year); d$year <- factor(d$year)
    d$mic <- factor(d$mic, c("<=0.25", "0.5", "1", "2", "4", "8", ">8"), ordered = TRUE)
    sides <- lapply(split(d, d$mic > "2"), droplevels)
    d$yes <- d$count * (d$mic > "2"); d$no <- d$count - d$yes
    share <- aggregate(cbind(yes, no) ~ year + t, d, sum)
"""
MIXED_FIT = """
    confint(glmmTMB(cbind(yes, no) ~ t + (1 | year), share, binomial))
    for (side in sides) confint(clmm(mic ~ t + (1 | year), side, weights = count))
"""


def run() -> Iterator[tuple[str, ...]]:
    path = measure.EXAMPLES / "salmonella_ceftiofur.csv"
    table = pl.read_csv(path)
    vgam = measure.r_seconds(VGAM_SETUP.format(path=path), VGAM_FIT)

    def analyse(*tables: str, data: pl.DataFrame = table, **options: str) -> list[pl.DataFrame]:
        report = assaystat.trend(data, ecoff=2, **options)
        return [report[name] for name in tables]

    mixed = measure.r_seconds(MIXED_SETUP.format(path=path), MIXED_FIT, 5)
    ours = measure.cpu_seconds(lambda: analyse("summary", "parts", "share", "events", "estimates"))
    yield measure.faster("A default analysis", ours, "`glmmTMB` and two `clmm`", mixed, 5)

    published = partial(analyse, "summary", "models", "estimates", scatter="none")
    models = len(published()[1])
    ours = measure.cpu_seconds(published) / models
    yield measure.faster(f"Per model of {models}, with `--scatter none`", ours, "`vglm`", vgam, 20)

    random = np.random.default_rng(0)
    groups = pl.concat(
        table.with_columns(count=pl.Series(random.poisson(table["count"])), lab=pl.lit(f"lab {at}"))
        for at in range(GROUPS)
    )
    by_lab = partial(published, data=groups, by="lab")
    ours = measure.cpu_seconds(by_lab, 2) / len(by_lab()[1])
    yield measure.faster(f"The same, for {GROUPS} groups in one call", ours, "`vglm`", vgam, 50)

    small = (measure.COMMAND, "trend", path, "--ecoff", 2)
    script = f'library(survival); survreg(Surv(count) ~ year, read.csv("{path}"))'
    peer = measure.process("Rscript", "-e", script).seconds
    ours = measure.process(*small).seconds
    yield measure.faster("Small command", ours, "`Rscript`", peer, 2.5)
    for flag in ("--help", "--version"):
        usage = measure.process(measure.COMMAND, flag)
        yield measure.within(f"`{flag}`", usage.seconds, "the small command", ours, 0.5)

    with tempfile.TemporaryDirectory() as folder:
        report = measure.process(*small, "--out", Path(folder, "report.html"))
        yield "The same with an HTML report", measure.duration(report.seconds), "", "", ""
        yield from _adjusted(Path(folder, "labs.csv"))
        large = Path(folder, "large.csv")
        mics.isolates(np.random.default_rng(0), 1_000_000).write_csv(large)
        floor = measure.read_and_count(large, "year", "mic", "source").seconds
        usage = measure.process(
            measure.COMMAND, "trend", large, "--ecoff", 0.06, "--adjust", "source"
        )
        yield measure.within("Command on 1M rows", usage.seconds, "polars read and count", floor, 2)
        yield measure.memory("Its peak memory", usage, 500)


def _adjusted(path: Path) -> Iterator[tuple[str, ...]]:
    """The wild type drifts clearly, so that every candidate model has to be fitted."""
    random, size = np.random.default_rng(0), 20_000
    isolates, lab = mics.isolates(random, size), random.integers(LABS, size=size)
    year = isolates["year"].to_numpy()
    true = mics.surveillance(random, year, 0.03 * (year - 2005) + random.normal(0, 0.2, LABS)[lab])
    mic = mics.reported(true, np.where(year < 2012, -4, -7), 2)
    isolates.with_columns(mic, lab="lab " + pl.Series(lab).cast(str)).write_csv(path)
    command = (measure.COMMAND, "trend", path, "--ecoff", 0.06)
    plain = measure.process(*command, repeats=3).seconds
    usage = measure.process(*command, "--adjust", "lab", "--adjust", "source", repeats=3)
    work = f"`--adjust` with {LABS} labs and a second column, {size:,} rows"
    yield measure.within(work, usage.seconds, "the command without it", plain, 5)
    yield measure.memory("Its peak memory", usage, 300)
