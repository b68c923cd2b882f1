"""Fold changes against what each real panel could show, and the coverage of odds ratios."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import assaystat
from benchmarks import years

HEADER = ("Data", "Figure", "Result")
RUNS = 300


def run() -> Iterator[tuple[str, ...]]:
    for file in years.real_files():
        drugs = file.results.partition_by("drug", include_key=False)
        refused, odds, past = np.sum([_on_year(drug, file.log2) for drug in drugs], axis=0)
        yield (
            f"{file.name}: each drug on year",
            "Drugs fitted; led by odds; with a fold change past the panel",
            f"{len(drugs) - refused}; {odds}; {past}",
        )
    for carriers, share in ((100, 0.3), (10, 0.95)):
        random = np.random.default_rng(1)
        covered = np.mean([_covers(random, carriers, share) for _ in range(RUNS)])
        data = f"{carriers} carriers, {share:.0%} resistant, against 200 at 5%; {RUNS} runs"
        yield data, "Coverage of the odds ratio", f"{covered:.1%}"


def _on_year(results: pl.DataFrame, log2: bool) -> tuple[bool, bool, bool]:
    try:
        report = assaystat.regress(results, on="year", log2=log2)
    except assaystat.InputError:
        return True, False, False
    dilutions = years.isolates(results, 1, log2)["log2"].drop_nulls().to_numpy()
    folds = report["fold_changes"].select("estimate", "lower", "upper").to_numpy().astype(float)
    past = np.abs(np.log2(folds)) > np.ptp(dilutions) + 1
    return False, "odds of a result" in report.answer.splitlines()[0], bool(past.any())


def _covers(random: np.random.Generator, carriers: int, share: float) -> bool:
    carrier = np.repeat([False, True], [200, carriers])
    resistant = random.random(len(carrier)) < np.where(carrier, share, 0.05)
    table = pl.DataFrame(
        {"gene": np.where(carrier, "present", "absent"), "mic": np.where(resistant, ">4", "<=4")}
    )
    row = assaystat.regress(table, on="gene")["odds_ratios"].row(0, named=True)
    return bool(row["lower"] < share / (1 - share) * 19 < row["upper"])
