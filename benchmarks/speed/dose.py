"""Dose-response fits against drc and JAGS."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

import assaystat
from benchmarks import measure, survival

HEADER = measure.SPEED_HEADER

LOG_LOGISTIC = """
    for (d in tests[1:100]) try({
        fit <- drm(alive / n ~ conc, weights = n, data = d, fct = LL.3(), type = "binomial")
        ED(fit, c(5, 10, 50), interval = "delta", display = FALSE)
    }, silent = TRUE)
"""
NEC = """
    for (d in tests[1:10]) for (start in c(0.03, 0.09, 0.18, 0.3, 0.4, 0.7)) try({
        confint(drm(alive / n ~ conc, weights = n, data = d, fct = NEC.3(), type = "binomial",
                    start = c(5, 0.9, start)))
    }, silent = TRUE)
"""
# Three chains, with 200,000 adapting and 100,000 kept iterations thinned by 10, as published.
BAYES = """
    text <- "model {
        for (i in 1:18) { alive[i] ~ dbin(l * exp(-m * (conc[i] - c) * step(conc[i] - c)), n[i]) }
        l ~ dunif(0, 1); m ~ dunif(0, 20); c ~ dgamma(0.001, 0.001)
    }"
    chains <- jags.model(textConnection(text), tests[[1]][c("alive", "conc", "n")], n.chains = 3,
                         inits = list(l = 0.9, m = 5, c = 0.2), n.adapt = 2e5, quiet = TRUE)
    coda.samples(chains, "c", 1e5, thin = 10, progress.bar = "none")
"""


def run() -> Iterator[tuple[str, ...]]:
    data = survival.tests("log-logistic", "categorical", 5, 0.9, 8000)
    singles = [data.filter(test=test).drop("test") for test in range(10)]

    def each(model: str) -> float:
        def analyse() -> list[pl.DataFrame]:
            return [assaystat.dose(one, model=model, ec=())["estimates"] for one in singles]

        return measure.cpu_seconds(analyse, 3) / len(singles)

    def command(path: Path, *options: object) -> float:
        return measure.process(measure.COMMAND, "dose", path, *options, repeats=3).seconds

    with tempfile.TemporaryDirectory() as folder:
        path, few = Path(folder, "tests.csv"), Path(folder, "few.csv")
        data.write_csv(path)
        data.filter(pl.col("test") < 100).write_csv(few)
        setup = f'library(drc); library(rjags); d <- read.csv("{few}"); tests <- split(d, d$test)'
        options = "--by test --model log-logistic --ec 5 --ec 10 --ec 50 --json"
        ours, drc = command(path, *options.split()), 80 * measure.r_seconds(setup, LOG_LOGISTIC, 1)
        work = "Log-logistic ECx, 8,000 tests, command with `--json`"
        yield measure.faster(work, ours, "drc (from 100 tests)", drc, 30)
        drc = measure.r_seconds(setup, NEC, 1) / 10
        work = "Global NEC with its interval, one test"
        yield measure.faster(work, each("nec"), "drc, six starts", drc, 6.6)
        jags = measure.r_seconds(setup, BAYES, 1)
        work = "Bayesian NEC with its interval, one test"
        yield measure.faster(work, each("nec-bayes"), "JAGS", jags, 1000)
        for count in (100, 200):
            data.filter(pl.col("test") < count).write_csv(few)
            terminal = command(few, "--by", "test")
            for kind, suffix in {"HTML": "html", "Excel": "xlsx"}.items():
                ours = command(few, "--by", "test", "--out", Path(folder, f"{count}.{suffix}"))
                work = f"{kind} for {count} survival tests, with every method"
                yield measure.within(work, ours, "terminal output", terminal, 3)
    cases = measure.ROOT / "tests/cases/dose"
    for kind, path in {
        "survival": measure.EXAMPLES / "effluent.csv",
        "a measurement with hormesis": cases / "hormesis.csv",
    }.items():
        yield f"Default command on one test of {kind}", measure.duration(command(path)), "", "", ""
