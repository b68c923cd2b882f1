"""How often a change in the resistant share is put down to a changed mix, rightly and wrongly."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import assaystat
from benchmarks import mics
from benchmarks.measure import rate

HEADER = ("Design", "Runs", "Runs with a change", "Of those, put down to the mix")
RUNS = 200
YEARS, ISOLATES, ECOFF = 8, 150, 0.125
# The rise in log odds over all the years, that for the second source, and its first and last share.
DESIGNS = {
    "A trend, and columns that are unrelated": (1.2, 0, (0.5, 0.5)),
    "A trend, and a mix that changes but does not matter": (1.2, 0, (0.1, 0.9)),
    "A trend, and a mix that matters but does not change": (1.2, 2, (0.5, 0.5)),
    "A trend that a changed mix adds a quarter to": (1.2, 0.6, (0.25, 0.75)),
    "No trend, and a changed mix with odds ratio 7": (0, 2, (0.2, 0.8)),
    "No trend, and a changed mix with odds ratio 3": (0, 1.1, (0.1, 0.9)),
}


def isolates(
    random: np.random.Generator, rise: float, effect: float, ends: tuple[float, float]
) -> pl.DataFrame:
    """Beside the source stand a lab whose mix changes, two unrelated columns, a call and a gene."""
    year = np.repeat(np.arange(YEARS), ISOLATES)
    time, size = year / (YEARS - 1), len(year)
    second = random.random(size) < np.interp(time, (0, 1), ends)
    odds = np.exp(-2.2 + rise * time + effect * second + random.normal(0, 0.15, YEARS)[year])
    resistant = random.random(size) < odds / (1 + odds)
    true = np.where(resistant, random.normal(-1, 0.7, size), random.normal(-6, 0.7, size))
    return pl.DataFrame(
        {
            "year": 2015 + year,
            "mic": mics.reported(true, -9, 3),
            "source": np.where(second, "poultry", "cattle"),
            "lab": np.array(list("ABCD"))[random.binomial(3, 0.2 + 0.6 * time)],
            "region": random.choice(["north", "east", "south", "west", "centre"], size),
            "sex": random.choice(["F", "M"], size),
            "x1": np.where(resistant, "R", "S"),
            "x2": np.where(resistant & (random.random(size) < 0.7), "qnrS1", "none"),
        }
    )


def run() -> Iterator[tuple[str, ...]]:
    for name, design in DESIGNS.items():
        random, claims = np.random.default_rng(1), []
        for _ in range(RUNS):
            report = assaystat.trend(isolates(random, *design), ecoff=ECOFF)
            if report["summary"]["p_value"][0] < 0.05:
                claims.append("changed mix" in report["events"]["kind"])
        yield name, f"{RUNS:,}", f"{len(claims):,}", rate(claims)
