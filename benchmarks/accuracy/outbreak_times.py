"""The error of the mean incubation time when onsets lack their clock times."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from assaystat.outbreak import investigate

HEADER = ("True mean", "No clock in a random half", "Clock for the first date only", "Dates only")
RUNS, CASES, SHAPE = 60, 40, 6


def run() -> Iterator[tuple[str, ...]]:
    for mean in (4, 12, 36, 72):
        random, errors = np.random.default_rng(mean), []
        for at in range(RUNS):
            meal = datetime(2024, 6, 15, (12, 19)[at % 2])
            hours = random.gamma(SHAPE, mean / SHAPE, CASES)
            onsets = [meal + timedelta(hours=each) for each in hours]
            first = [each.date() == min(onsets).date() for each in onsets]
            clocks = random.random(CASES) < 0.5, first, [False] * CASES
            errors.append([_mean(meal, onsets, each) / hours.mean() - 1 for each in clocks])
        used = (each[~np.isnan(each)] for each in np.transpose(errors))
        yield f"{mean} h", *(f"{e.mean():+.1%} ({e.std():.1%}), in {len(e)}" for e in used)


def _mean(meal, onsets, clocks) -> float:
    forms = ("%Y-%m-%d %H:%M" if clock else "%Y-%m-%d" for clock in clocks)
    written = list(map(datetime.strftime, onsets, forms, strict=True))
    cases = pl.DataFrame({"onset": written, "ill": "yes"})
    summary = investigate(cases, served=f"{meal:%Y-%m-%d %H:%M}").as_polars()["summary"]
    return summary["mean_incubation"][0] or np.nan
