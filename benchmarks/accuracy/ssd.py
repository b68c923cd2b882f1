"""How often the HC5's 95% interval holds the truth, beside the plain parametric bootstrap."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from assaystat.models.ssd.fit import FAMILIES, SensitivityFit, fit_in_batches
from benchmarks.measure import rate

RUNS = 200
HEADER = ("Truth", "Species", "Covers", "Truth below", "Truth above", "Bootstrap covers")
TRUTHS = {
    "gamma": stats.loggamma(2),
    "log-gumbel": stats.gumbel_r(),
    "log-logistic": stats.logistic(),
    "log-normal": stats.norm(),
    "weibull": stats.gumbel_l(scale=1.5),
}
BOOTSTRAPPED, SAMPLES = 40, 200  # data sets in a cell, and samples from each


def run() -> Iterator[tuple[str, ...]]:
    rng, found = np.random.default_rng(0), []
    for name, truth in TRUTHS.items():
        for species in (8, 15, 30):
            logs, hc5 = truth.rvs((RUNS, species), random_state=rng), np.exp(truth.ppf(0.05))
            fits = fit_in_batches([np.array([each, each]) for each in logs])
            lower, upper = np.hstack([fit.hazardous(0.05)[1:, 0] for _, fit in fits])
            least, most = np.transpose([_bootstrap(each, rng) for each in logs[:BOOTSTRAPPED]])
            covers = (lower <= hc5) & (hc5 <= upper)
            found.append((covers, hc5 < lower, hc5 > upper, (least <= hc5) & (hc5 <= most)))
            yield name, str(species), *map(rate, found[-1])
    yield "All", "", *(rate(np.concatenate(each)) for each in zip(*found, strict=True))


def _bootstrap(logs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each single distribution is refitted to samples of its own, in number as its weight."""
    edges, figures = np.array([logs, logs])[:, None], []
    names = list(TRUTHS)
    sizes = np.rint(SensitivityFit(edges, names).weights[:, 0] * SAMPLES).astype(int)
    for name, size in zip(names, sizes, strict=True):
        if size:
            family = FAMILIES[name]
            best = family.fit(edges).parameters[:, None]
            drawn = family.quantile(best, rng.random((size, len(logs), 1)))
            refitted = family.fit(np.array([drawn, drawn])).parameters[:, None]
            figures.append(family.quantile(refitted, 0.05)[:, 0])
    return np.exp(np.quantile(np.concatenate(figures), (0.025, 0.975)))
