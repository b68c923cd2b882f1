"""Where the threshold study differs from its publication: the same tests through drc and JAGS."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

import assaystat
from assaystat.analyses.simulate.threshold.designs import PUBLISHED_DESIGNS
from assaystat.models.dose.methods import DoseModel, DoseSettings
from assaystat.models.dose.series import Series
from assaystat.models.dose.simulation import TrueShape
from assaystat.models.dose.study import DoseStudy
from assaystat.numerics import sums
from benchmarks import measure, survival

PAGE = "studies.md"
HEADER = ("Steep curves, 90% control survival", "Published", "drc or JAGS", "Here")
RUNS = 500
SLOPE, CONTROL = 10, 0.9

# Each prints a test's estimate and the width of its delta interval.
DRC = """
    fit <- drm(alive / n ~ conc, weights = n, data = d, fct = {}.3(), type = "binomial")
    found <- {}
    cat(found[1], 2 * qnorm(0.975) * found[2], sep = ",")
"""
EC10 = DRC.format("LL", "ED(fit, 10, display = FALSE)")
NEC = DRC.format("NEC", "coef(summary(fit))[3, ]")
# The publication gives no priors for the log-logistic, so it gets those of the threshold curve.
# This prints 1 where the threshold curve has the lower DIC: by rjags' penalty, then by the usual.
JAGS = """
    means <- c("l * exp(-m * (conc - c) * step(conc - c))", "l / (1 + (conc / c)^m)")
    step <- function(x) x >= 0
    dics <- sapply(means, function(mean) {
        text <- sprintf("model {
            for (i in 1:18) { alive[i] ~ dbin(max(%s, 1e-12), n[i]) }
            l ~ dunif(0, 1); m ~ dunif(0, 20); c ~ dgamma(0.001, 0.001)
        }", gsub("conc", "conc[i]", mean))
        chains <- jags.model(textConnection(text), d[c("alive", "conc", "n")], n.chains = 2,
            inits = lapply(1:2, function(seed) list(l = 0.9, m = 8, c = 0.25,
                .RNG.name = "base::Mersenne-Twister", .RNG.seed = seed)), quiet = TRUE)
        own <- dic.samples(chains, 1000, progress.bar = "none")
        draws <- as.matrix(coda.samples(chains, c("l", "m", "c"), 1000, progress.bar = "none"))
        centre <- eval(str2lang(mean), c(as.list(colMeans(draws)), d))
        at_centre <- -2 * sum(dbinom(d$alive, d$n, pmax(centre, 1e-12), log = TRUE))
        sum(own$deviance) + c(sum(own$penalty), sum(own$deviance) - at_centre)
    })
    cat(1 * (dics[, 1] < dics[, 2]), sep = ",")
"""


def in_r(code: str, tests: pl.DataFrame) -> np.ndarray:
    """The two numbers [2, tests] that `code` prints for each test `d`; NaN where it fails."""
    with tempfile.TemporaryDirectory() as folder:
        tests.write_csv(path := Path(folder, "tests.csv"))
        script = f"""
            suppressMessages({{ library(drc); library(rjags) }})
            all <- read.csv("{path}")
            for (d in split(all, all$test)) {{
                tryCatch(suppressWarnings({{ {code} }}), error = function(e) cat("NA,NA"))
                cat("\\n")
            }}
        """
        return np.genfromtxt(io.StringIO(measure.r_output(script)), delimiter=",").T


def here(
    model: str, quantity: str, interval: Literal["profile", "delta"], tests: pl.DataFrame
) -> np.ndarray:
    """The estimates, and the widths of their intervals, as the study takes them."""
    dose, alive, total = tests.select("conc", "alive", "n").to_numpy().T
    series = Series.of(tests["test"].to_numpy(), dose, alive, total, "binomial")
    study = DoseStudy(series, DoseSettings((), [10], interval=interval))
    [found] = study.thresholds(model) if quantity == "NEC" else study.effects(model)
    return np.array([found.estimate, found.upper - found.lower])


def kept(found: np.ndarray) -> np.ndarray:
    """As published: the estimates whose interval is no wider than the range tested."""
    return found[0, np.isfinite(found[0]) & (found[1] <= 1)]


def design_ratio(true: float, six: np.ndarray, sixteen: np.ndarray) -> str:
    errors = (sums.root_mean(sums.moments((kept(each) - true) ** 2)) for each in (six, sixteen))
    ratio = sums.quotient(*errors)
    return f"{ratio.value:.2f} ± {ratio.error:.2f}"


def run() -> Iterator[tuple[str, ...]]:
    cases: list[tuple[TrueShape, str, str, str]] = [
        ("nec", "NEC", NEC, "under 1"),
        ("log-logistic", "EC10", EC10, "0.62 to 0.84"),
    ]
    for shape, quantity, code, published in cases:
        true = survival.curve(shape, SLOPE, CONTROL).values[quantity]
        designs = [survival.tests(shape, name, SLOPE, CONTROL, RUNS) for name in PUBLISHED_DESIGNS]
        theirs = [in_r(code, tests) for tests in designs]
        ours = [here(shape, quantity, "profile", tests) for tests in designs]
        ratios = (design_ratio(true, *found) for found in (theirs, ours))
        yield f"{quantity}: RMSE of categorical over continuous, {RUNS} tests", published, *ratios
        delta = here(shape, quantity, "delta", designs[0])
        shares = (f"{len(kept(found)) / RUNS:.0%}" for found in (theirs[0], delta))
        yield f"{quantity}: categorical fits kept with delta intervals", "", *shares

    tests = survival.tests("log-logistic", "categorical", SLOPE, CONTROL, RUNS // 16)
    own_penalty, usual = in_r(JAGS, tests).mean(axis=1)
    finding = f"Spurious threshold by DIC, published priors, {RUNS // 16} categorical tests"
    models: list[DoseModel] = ["nec-bayes", "log-logistic-bayes"]
    weights = assaystat.dose(tests, by="test", model=models, prior=["publication"])["models"]
    chosen = (weights.filter(model="nec-bayes")["weight"] > 0.5).mean()
    yield f"{finding}: usual penalty", "", f"{usual:.2f}", f"{chosen:.2f}"
    yield "The same with the penalty of rjags' `dic.samples`", "0.879", f"{own_penalty:.2f}", ""
