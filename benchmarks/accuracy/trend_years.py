"""False trends when real years are put in random order, and when simulated years have clones."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import assaystat
from benchmarks import years
from benchmarks.measure import rate

HEADER = (
    "Data", "Years", "Runs", "Change claimed", "Wild type covered", "Share covered",
    "Tail covered", "A slope significant", "An unusual period", "`--scatter none`",
    "Cochran-Armitage",
)  # fmt: skip
RUNS = 100
PARTS = ("wild type", "resistant share", "resistant tail")


def run() -> Iterator[tuple[str, ...]]:
    pooled: dict[int, list] = {window: [] for window in years.WINDOWS}
    for file in years.real_files():
        for window in years.WINDOWS:
            drugs = [each for each in file.drugs if each[0]["year"].n_unique() >= window]
            if not drugs:
                continue
            random, outcomes = np.random.default_rng(window), []
            for at in np.resize(random.permutation(len(drugs)), RUNS):
                results, ecoff = drugs[at]
                shuffled = years.in_random_order(random, results, window)
                outcomes += _outcome(shuffled, ecoff=ecoff, log2=file.log2)
            pooled[window] += outcomes
            yield _row(file.name, window, outcomes)
    for window, outcomes in pooled.items():
        yield _row("**All real files**", window, outcomes)
    for window in years.WINDOWS:
        random = np.random.default_rng(window)
        drawn = (years.simulated(random, window, clones=0.3) for _ in range(RUNS))
        outcomes = [*_outcome(each, ecoff=years.ECOFF) for each in drawn]
        yield _row("Clones in 30% of years", window, outcomes)


def _claims_change(report: assaystat.Report) -> bool:
    """By the overall test, the finding or a step, whichever the reader looks at."""
    p_value, finding = report["summary"]["p_value", "finding"].row(0)
    return p_value < 0.05 or finding in ("rose", "fell") or "step" in report["events"]["kind"]


def _outcome(results: pl.DataFrame, **options: object) -> list[tuple[bool | None, ...]]:
    """What the reader is told, with None for what is not tested. A refusal gives no outcome."""
    try:
        report = assaystat.trend(results, **options)
    except assaystat.InputError:
        return []
    if report["summary"]["p_value"][0] is None:
        return []
    published = assaystat.trend(results, scatter="none", **options)
    # A bound has one limit, and it counts too.
    limited = report["parts"].remove(pl.col("lower").is_null(), pl.col("upper").is_null())
    holds = (pl.col("lower") <= 0).fill_null(True) & (pl.col("upper") >= 0).fill_null(True)
    covered = dict(limited.select("part", holds).rows())
    slopes = report["estimates"].filter(~pl.col("term").str.starts_with("intercept"))
    armitage = report["share_tests"].filter(test="Cochran-Armitage")["p_value"][0]
    return [
        (
            _claims_change(report),
            *map(covered.get, PARTS),
            (slopes["p_value"] < 0.05).any(),
            "unusual period" in report["events"]["kind"],
            (published["summary"]["p_value"] < 0.05).any(),
            None if armitage is None else armitage < 0.05,
        )
    ]


def _row(data: str, window: int, outcomes: list[tuple[bool | None, ...]]) -> tuple[str, ...]:
    return data, str(window), f"{len(outcomes):,}", *map(rate, zip(*outcomes, strict=True))
