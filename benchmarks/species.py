"""Simulated survival tests of one chemical on twelve species, which are the examples for `ssd`."""

import numpy as np
import polars as pl

SPECIES = (
    "Ceriodaphnia dubia",
    "Chironomus riparius",
    "Cloeon dipterum",
    "Danio rerio",
    "Daphnia magna",
    "Gammarus pulex",
    "Hyalella azteca",
    "Lumbriculus variegatus",
    "Lymnaea stagnalis",
    "Oncorhynchus mykiss",
    "Pimephales promelas",
    "Xenopus laevis",
)


def simulated(seed: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The counts, and each species' true EC10. These are log-normal, with an HC5 of 1.93."""
    rng = np.random.default_rng(seed)
    ec10 = 10 * rng.lognormal(0, 1, len(SPECIES))
    ec50 = ec10 * 9 ** (1 / 3)
    rows = [
        (name, dose, 20, int(rng.binomial(20, 0.97 / (1 + (dose / middle) ** 3))))
        for name, middle in zip(SPECIES, ec50, strict=True)
        for dose in np.repeat([0, 0.5, 1, 2, 4, 8, 16, 32, 64, 128], 3).tolist()
    ]
    counts = pl.DataFrame(rows, ["species", "conc (mg/L)", "total", "alive"], orient="row")
    return counts, pl.DataFrame({"species": SPECIES, "EC10 (mg/L)": ec10.round(2)})
