"""False alarms and coverage of censored regression."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import assaystat
from benchmarks import mics
from benchmarks.accuracy.trend import streptomycin_without_trend

HEADER = ("Data, 400 runs each", "Figure", "Result")
RUNS = 400


def run() -> Iterator[tuple[str, ...]]:
    simulate = streptomycin_without_trend()
    for name in ("tested", "auto"):
        random = np.random.default_rng(1)
        rows = [
            assaystat.regress(simulate(random), on="year", range=name)["estimates"][1]
            for _ in range(RUNS)
        ]
        p_values = pl.concat(rows)["p_value"]
        data = f"Real streptomycin MICs on random years, `--range {name}`"
        yield data, "False alarms at 5%", f"{(p_values < 0.05).sum() / RUNS:.1%}"
    yield "", "Runs that gave an estimate", f"{p_values.count() / RUNS:.1%}"

    for data, size, hospitals, spread, options in (
        ("500 independent isolates", 500, 40, 0, {}),
        ("50 independent isolates", 50, 10, 0, {}),
        ("40 unequal hospitals, `--cluster`", 800, 40, 0.8, {"cluster": "hospital"}),
        ("10 unequal hospitals, `--cluster`", 500, 10, 0.8, {"cluster": "hospital"}),
        ("20 unequal hospitals, `--random`", 400, 20, 0.8, {"random": "hospital"}),
    ):
        random, covered = np.random.default_rng(1), []
        for _ in range(RUNS):
            table = _hospitals(random, size, hospitals, spread)
            rows = assaystat.regress(table, on=["stay", "large"], **options)["estimates"][1:]
            truth = pl.Series([0.3, 1.0])
            # A limit past the panel is open, but a row with no estimate is a miss.
            lower, upper = rows["lower"].fill_null(-np.inf), rows["upper"].fill_null(np.inf)
            covered.append((lower < truth) & (truth < upper) & rows["estimate"].is_not_null())
        patient, hospital = np.mean(covered, axis=0)
        yield (
            data,
            "Coverage for a patient's and a hospital's factor",
            f"{patient:.1%}, {hospital:.1%}",
        )


def _hospitals(random: np.random.Generator, size: int, count: int, spread: float) -> pl.DataFrame:
    shares = np.linspace(1, 4, count)
    hospital, stay = random.choice(count, size, p=shares / shares.sum()), random.normal(size=size)
    mean = 0.5 + 0.3 * stay + hospital % 2 + random.normal(0, spread, count)[hospital]
    mic = mics.reported(random.normal(mean, 1.7), -1, 3)
    return pl.DataFrame({"hospital": hospital, "stay": stay, "large": hospital % 2, "mic": mic})
