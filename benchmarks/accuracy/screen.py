"""How often a screen of data without any trend flags a drug."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import assaystat
from benchmarks import years
from benchmarks.measure import rate

HEADER = ("Data", "Years", "Screens", "Any drug flagged", "Cochran-Armitage")
RUNS = 25


def run() -> Iterator[tuple[str, ...]]:
    pooled: dict[int, list] = {window: [] for window in years.WINDOWS}
    for file in years.real_files():
        windows = [w for w in years.WINDOWS if w <= file.results["year"].n_unique()]
        for window in windows if len(file.drugs) > 1 else []:
            random = np.random.default_rng(window)
            drawn = (years.in_random_order(random, file.results, window) for _ in range(RUNS))
            outcomes = [_outcome(export, file.log2) for export in drawn]
            pooled[window] += outcomes
            yield _row(file.name, window, outcomes)
    for window, outcomes in pooled.items():
        yield _row("**All real files**", window, outcomes)
    for window in years.WINDOWS:
        random = np.random.default_rng(window)
        outcomes = [_outcome(_with_clones(random, window)) for _ in range(RUNS)]
        yield _row("Ten drugs, clones in 30% of years", window, outcomes)


def _with_clones(random: np.random.Generator, window: int) -> pl.DataFrame:
    return pl.concat(
        years.simulated(random, window, clones=0.3).with_columns(drug=pl.lit(f"drug {drug}"))
        for drug in range(10)
    )


def _outcome(export: pl.DataFrame, log2: bool = False) -> tuple[bool, bool]:
    """Whether a drug is flagged by the screen, and by Cochran-Armitage with Benjamini-Hochberg."""
    report = assaystat.screen(export, log2=log2, jobs=1)
    armitage = report["share_tests"].filter(test="Cochran-Armitage")["p_value"].drop_nulls().sort()
    return (
        (report["summary"]["adjusted_p_value"] < 0.05).any(),
        any(p < 0.05 * rank / len(armitage) for rank, p in enumerate(armitage, 1)),
    )


def _row(data: str, window: int, outcomes: list[tuple[bool, bool]]) -> tuple[str, ...]:
    return data, str(window), f"{len(outcomes):,}", *map(rate, zip(*outcomes, strict=True))
