"""False alarms and power of a regression whose rows fall in groups that the user did not name."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

import assaystat
from benchmarks import mics

HEADER = ("Groups", "Their sd", "Effect", "Significant by default", "With `--cluster none`")
RUNS = 1000
ISOLATES = 800
EFFECT = 0.2  # of the isolates' sd, which 800 independent ones show about three times in four


def run() -> Iterator[tuple[str, ...]]:
    for groups in (8, 20, 50):
        for sd, effect in ((0.15, 0), (0.4, 0), (0, EFFECT)):
            random, found = np.random.default_rng(groups), []
            for _ in range(RUNS):
                table = _table(random, groups, sd, effect)
                found.append([_significant(table), _significant(table, cluster="none")])
            yield (
                str(groups),
                f"{sd:g}",
                f"{effect:g}",
                *(f"{x:.1%}" for x in np.mean(found, axis=0)),
            )


def _table(random: np.random.Generator, groups: int, sd: float, effect: float) -> pl.DataFrame:
    shares = np.linspace(1, 3, groups)
    group = random.choice(groups, ISOLATES, p=shares / shares.sum())
    true = random.normal(effect * (group % 2) + random.normal(0, sd, groups)[group])
    return pl.DataFrame({"g": group, "x": group % 2, "mic": mics.reported(true, -2, 3)})


def _significant(table: pl.DataFrame, **options: Any) -> bool:
    return bool(assaystat.regress(table, on="x", **options)["estimates"]["p_value"][1] < 0.05)
