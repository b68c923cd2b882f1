"""The size and interval of a wild type's drift that runs off the lower end of the panel."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import assaystat
from benchmarks import mics
from benchmarks.measure import rate

HEADER = (
    "Wild type", "Isolates a year", "First mean", "Drift a year", "Median estimate",
    "Drift covered", "Only a bound",
)  # fmt: skip
RUNS = 200
YEARS, SCATTER, LOWEST = 8, 0.1, -6
DESIGNS = (
    ("normal", 0.7, 300, 0, -0.2),
    ("normal", 0.7, 50, 0, -0.2),
    ("normal", 0.5, 1000, 1, -0.4),
    ("normal", 1.0, 300, -1.5, 0.2),
    ("logistic", 0.7, 300, 0, -0.2),
)


def run() -> Iterator[tuple[str, ...]]:
    for shape, sd, size, start, drift in DESIGNS:
        random, found = np.random.default_rng(1), []
        year = np.repeat(np.arange(YEARS), size)
        scale = sd if shape == "normal" else sd * np.sqrt(3) / np.pi
        for _ in range(RUNS):
            mean = LOWEST + start + drift * year + random.normal(0, SCATTER, YEARS)[year]
            mic = mics.reported(getattr(random, shape)(mean, scale), LOWEST, 2)
            parts = assaystat.trend(pl.DataFrame({"year": 2010 + year, "mic": mic}), ecoff=0.25)
            found.append(parts["parts"]["change", "lower", "upper"].to_numpy()[0])
        change, lower, upper = np.transpose(found)
        covered = ~(lower > drift) & ~(upper < drift) & np.isfinite(change)
        design = f"{shape.capitalize()}, sd {sd}", f"{size:,}", f"{start:+}", f"{drift:+}"
        yield *design, f"{np.median(change):+.3f}", rate(covered), rate(np.isnan(lower + upper))
