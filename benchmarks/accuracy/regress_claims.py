"""How often a regression's answer names an effect where there is none."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

import assaystat
from benchmarks import measure, mics
from benchmarks.accuracy.trend import streptomycin_without_trend

HEADER = ("Data without an effect, 300 runs each", "Answers that claim one")
RUNS = 300
CLAIMS = ("95% interval", "all the same", "as a whole")


def run() -> Iterator[tuple[str, ...]]:
    for isolates, levels in ((20, 4), (400, 50)):
        claims = _claims(partial(_wards, isolates, levels), on="ward")
        yield f"{isolates} isolates from {levels} wards", claims
    panels = streptomycin_without_trend()
    yield "A change of panel, `--range tested`", _claims(panels, on="year", range="tested")
    yield "The same, `--cutoff` on one panel only", _claims(panels, on="year", cutoff="16")


def _wards(isolates: int, levels: int, random: np.random.Generator) -> pl.DataFrame:
    mic = mics.reported(random.normal(1, 1.5, isolates), -2, 4)
    return pl.DataFrame({"ward": [f"ward {at % levels}" for at in range(isolates)], "mic": mic})


def _claims(simulate: Callable[[np.random.Generator], pl.DataFrame], **options: Any) -> str:
    random = np.random.default_rng(0)
    answers = (assaystat.regress(simulate(random), **options).answer for _ in range(RUNS))
    return measure.rate(any(claim in each for claim in CLAIMS) for each in answers)
