"""Coverage of the log-logistic ECx where the variance follows the mean, or a response rises."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import assaystat

HEADER = ("Response", "Variance", "EC10 true", "EC50 true")
RUNS = 400
DOSES = np.repeat([0, 1, 2, 4, 8, 16, 32], 4)
LEFT = 1 / (1 + (DOSES / 4) ** 3)
# The header, the means and standard deviations, and the share of the whole change that is 100%.
RESPONSES = {
    "Falls, with a CV of 12%": ("weight", 10 * LEFT, 1.2 * LEFT, 1),
    "Falls, with one variance": ("weight", 10 * LEFT, 0.7, 1),
    "Percent inhibition": ("inhibition", 100 * (1 - LEFT), 7, 1),
    "Rises by 80%": ("enzyme", 18 - 8 * LEFT, 0.7, 1.25),
    "Rises by 60%, with more noise": ("enzyme", 16 - 6 * LEFT, 1, 1 / 0.6),
    "Rises tenfold": ("enzyme", 100 - 90 * LEFT, 5, 1),
}


def run() -> Iterator[tuple[str, ...]]:
    test = np.arange(RUNS).repeat(len(DOSES))
    for name, (header, mean, sd, whole) in RESPONSES.items():
        values = np.random.default_rng(1).normal(mean, sd, (RUNS, len(DOSES))).ravel()
        data = pl.DataFrame({"test": test, "conc": np.tile(DOSES, RUNS), header: values})
        for variance in ("auto", "constant") if header == "weight" else ("auto",):
            options = {"model": ["log-logistic"], "ec": [10, 50], "variance": variance}
            rows, covered = assaystat.dose(data, by="test", **options)["reported"], []
            for percent in (10, 50):
                share = whole * percent / 100
                truth = 4 * (share / (1 - share)) ** (1 / 3)
                own = rows.filter(quantity=f"EC{percent}")
                inside = (own["lower"] <= truth) & (own["upper"].fill_null(np.inf) >= truth)
                covered.append(f"{inside.fill_null(False).mean():.1%}")
            yield name, variance, *covered
