"""The accuracy that training states, against what its saved model achieves on new outbreaks."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import assaystat
from assaystat.analyses.outbreak.model_file import load_model
from assaystat.models.multinomial import probabilities
from benchmarks import outbreaks

HEADER = ("Outbreaks", "Merging", "Stated", "On new outbreaks", "Penalised fits")
RUNS = 12


def run() -> Iterator[tuple[str, ...]]:
    random = np.random.default_rng(0)
    new = outbreaks.simulated(random, 2_116).rename({"incubation_hours": "incubation"})
    for size in (100, 529):
        sets = [outbreaks.simulated(random, size) for _ in range(RUNS)]
        for merging, fewest in [("Default", None), ("Under 25", 25)][: 1 + (size < 529)]:
            means = np.mean([_scores(each, fewest, new) for each in sets], axis=0)
            yield str(size), merging, *(f"{share:.0%}" for share in means)


def _scores(past: pl.DataFrame, fewest: int | None, new: pl.DataFrame) -> tuple[float, ...]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        summary = assaystat.outbreak.train(past, min_outbreaks=fewest, save=path)["summary"]
        model = load_model(path)
    features = np.column_stack([np.ones(len(new)), *(new[name] for name in model.predictors)])
    first = np.array(model.classes)[probabilities(features, model.coefficients).argmax(axis=1)]
    right = np.mean(first == new["agent"].to_numpy())
    return summary["agreement"][0], right, summary["penalised"][0]
