"""False alarms and coverage of censored regression."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl

import assaystat
from benchmarks import measure, mics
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

    random = np.random.default_rng(1)
    tables = (_hospitals(random, 800, 20, 0.8, effect=0).drop("large") for _ in range(RUNS))
    means = (assaystat.regress(table)["estimates"].row(0, named=True) for table in tables)
    yield "20 unequal hospitals, no options", "Coverage for the mean", _coverage(means, 0.5)

    for data, size, tail, options in (
        ("Panels that share one edge, `--range common`", 300, 0, {"range": "common"}),
        ("The same with a long tail, by default", 2000, 0.25, {}),
    ):
        random = np.random.default_rng(1)
        tables = (one_shared_edge(random, size, tail) for _ in range(RUNS))
        reports = (assaystat.regress(table, on="x", **options) for table in tables)
        effects = [report["estimates"].row(1, named=True) for report in reports]
        sized = [each for each in effects if each["relation"] == "="]
        coverage = _coverage(sized, 1) if sized else "none"
        yield data, "Runs with a size; their coverage", f"{len(sized) / RUNS:.1%}; {coverage}"


def _coverage(rows: Iterable[dict[str, Any]], truth: float) -> str:
    return measure.rate(row["lower"] < truth < row["upper"] for row in rows)


def one_shared_edge(random: np.random.Generator, size: int, tail: float) -> pl.DataFrame:
    """`x` doubles the MIC. One panel ends where the other begins, and a share lies in a `tail`."""
    panel, x = np.arange(size) % 2, np.arange(size) // 2 % 2
    true = random.normal(x - 0.5, 0.8) + random.exponential(2, size) * (random.random(size) < tail)
    return pl.DataFrame({"x": x, "mic": mics.reported(true, -5 * panel, 5 - 5 * panel)})


def _hospitals(
    random: np.random.Generator, size: int, count: int, spread: float, effect: float = 1
) -> pl.DataFrame:
    shares = np.linspace(1, 4, count)
    hospital, stay = random.choice(count, size, p=shares / shares.sum()), random.normal(size=size)
    mean = 0.5 + 0.3 * stay + effect * (hospital % 2) + random.normal(0, spread, count)[hospital]
    mic = mics.reported(random.normal(mean, 1.7), -1, 3)
    return pl.DataFrame({"hospital": hospital, "stay": stay, "large": hospital % 2, "mic": mic})
