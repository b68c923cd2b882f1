"""Coverage with sampling weights, where a large stratum is sampled thinly."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import assaystat
from benchmarks.measure import rate

HEADER = (
    "Resistant in the thin and the dense stratum", "Share covered", "Without weights",
    "No trend covered", "No effect covered in `regress`",
)  # fmt: skip
RUNS = 150
_CUTOFFS = pl.DataFrame({"drug": ["CIP"], "value": [2]})


def sample(random: np.random.Generator, thin: float, dense: float, n: int = 900) -> pl.DataFrame:
    """A fifth of the isolates stand for three quarters of the population."""
    heavy = random.random(n) < 0.2
    resistant = random.random(n) < np.where(heavy, thin, dense)
    dilution = np.ceil(random.normal(np.where(resistant, 4, -2), 0.7))
    return pl.DataFrame(
        {
            "year": random.integers(2018, 2024, n),
            "x": random.normal(size=n).round(1),
            "CIP MIC": 2.0**dilution,
            "w": np.where(heavy, 12, 1),
        }
    )


def run() -> Iterator[tuple[str, ...]]:
    for thin, dense in ((0.2, 0.2), (0.3, 0.02), (0.05, 0.5)):
        random, truth = np.random.default_rng(0), 100 * (0.75 * thin + 0.25 * dense)
        outcomes = [_covered(sample(random, thin, dense), truth) for _ in range(RUNS)]
        yield f"{thin:.0%}, {dense:.0%}", *map(rate, zip(*outcomes, strict=True))


def _covered(data: pl.DataFrame, truth: float) -> list[bool]:
    shares = (
        assaystat.antibiogram(data, cutoffs=_CUTOFFS, weight=weight)["distribution"]
        for weight in ("w", None)
    )
    parts = assaystat.trend(data, ecoff=2, weight="w", scatter="none")["parts"]
    effects = assaystat.regress(data, on="x", weight="w", cluster="none")["estimates"]
    limits = [(each, truth) for each in shares]
    limits += [(parts.filter(part="resistant share"), 0), (effects.filter(term="x"), 0)]
    return [table["lower"][0] <= value <= table["upper"][0] for table, value in limits]
