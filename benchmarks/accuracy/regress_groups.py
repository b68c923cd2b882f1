"""False alarms and power of a regression whose rows fall in groups that the user did not name."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

import assaystat
from benchmarks import mics

HEADER = ("Groups", "False alarms, sd 0.15", "sd 0.4", "Power, sd 0", "With `--cluster none`")
RUNS = 400
ISOLATES = 800
EFFECT = 0.2  # of the isolates' sd, which 800 independent ones show about three times in four


def run() -> Iterator[tuple[str, ...]]:
    for groups in (8, 20, 50):
        random = np.random.default_rng(groups)
        weak, strong, alike = (
            [_table(random, groups, sd, effect) for _ in range(RUNS)]
            for sd, effect in ((0.15, 0), (0.4, 0), (0, EFFECT))
        )
        yield (
            str(groups),
            *map(_significant, (weak, strong, alike)),
            _significant(alike, cluster="none"),
        )


def _table(random: np.random.Generator, groups: int, sd: float, effect: float) -> pl.DataFrame:
    shares = np.linspace(1, 3, groups)
    group = random.choice(groups, ISOLATES, p=shares / shares.sum())
    true = random.normal(effect * (group % 2) + random.normal(0, sd, groups)[group])
    return pl.DataFrame({"g": group, "x": group % 2, "mic": mics.reported(true, -2, 3)})


def _significant(tables: list[pl.DataFrame], **options: Any) -> str:
    reports = (assaystat.regress(each, on="x", as_written=True, **options) for each in tables)
    return f"{np.mean([each['estimates']['p_value'][1] < 0.05 for each in reports]):.1%}"
