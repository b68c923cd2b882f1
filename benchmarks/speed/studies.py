"""The simulation studies against a loop over survreg, and an extrapolation for R and JAGS."""

from collections.abc import Iterator

from benchmarks import measure
from benchmarks.studies import study

HEADER = measure.SPEED_HEADER

SETUP = """
    library(survival)
    pairs <- rbind(c(-5, 2), as.matrix(expand.grid(-4:-2, 0:4)), cbind(-1, 1:4), cbind(0, 2:4),
                   c(1, 3), c(2, 3), c(2, 4))
"""
LOOP = """
    for (set in 1:200) {
        age <- factor(sample(5, 500, TRUE)); beds <- factor(sample(4, 500, TRUE))
        mean <- 0.8 + c(0, 0.8, 1.2, 0.7, 0.6)[age] + c(0, -1.1, -0.1, 1.1)[beds]
        y <- round(rnorm(500, mean, 1.9))
        for (p in 1:26) {
            low <- ifelse(y <= pairs[p, 1], NA, pmin(y - 1, pairs[p, 2]) + 0.5)
            high <- ifelse(y > pairs[p, 2], NA, pmax(y, pairs[p, 1]) + 0.5)
            survreg(Surv(low, high, type = "interval2") ~ age + beds, dist = "gaussian")
        }
    }
"""


def run() -> Iterator[tuple[str, ...]]:
    survreg = measure.r_seconds(SETUP, LOOP, 1)
    work = "Censoring study, 5,200 fits and their shortcuts"
    yield measure.faster(work, study("censoring")[1], "`survreg` alone", survreg, 26)
    work = "Threshold study, 36,000 tests by every method (from a tenth of them)"
    ours = 10 * study("threshold", replicates=100)[1]
    yield measure.faster(work, ours, "R and JAGS (extrapolated)", 100 * 3600, 1800)
