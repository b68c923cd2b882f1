"""How often a screen of data without any trend flags a drug, and finds a planted one.

Only the p-values are computed, which spares the candidate models and the wording. One screen of
each file checks that they are those of `assaystat.screen`.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

import assaystat
from assaystat.analyses.cutoffs import Cutoffs
from assaystat.analyses.screen.fit import first_round
from assaystat.analyses.screen.read import tasks_of
from assaystat.models.trend.parts import Parts
from assaystat.numerics.tails import LEVEL, false_discovery_adjusted
from assaystat.tables.files.source import open_table
from assaystat.tables.surveillance.export import read_export
from benchmarks import years

HEADER = ("Screens that flag a drug", *(f"{window} years" for window in years.WINDOWS))
RUNS = 15
_LONG = 8  # years; from here on false flags are commonest, so these have three times the runs
_PLANTED = 0.2  # of the last year's isolates

type Outcomes = dict[int, list[bool]]


def run() -> Iterator[tuple[str, ...]]:
    files = [file for file in years.real_files() if file.results["drug"].n_unique() > 1]
    ours: Outcomes = {window: [] for window in years.WINDOWS}
    armitage: Outcomes = {window: [] for window in years.WINDOWS}
    for file in files:
        _check(file)
        own: Outcomes = {}
        for window in (w for w in years.WINDOWS if w <= file.results["year"].n_unique()):
            random, own[window] = np.random.default_rng(window), []
            for _ in range(RUNS * (3 if window >= _LONG else 1)):
                drugs = _parts(years.in_random_order(random, file.results, window), file.log2)
                own[window].append(bool(_flagged(_p_values(drugs))))
                plain = {drug: parts.share.score_test.p_value for drug, parts in drugs.items()}
                armitage[window].append(bool(_flagged(plain)))
            ours[window] += own[window]
        yield _row(file.name, own)
    yield _row("**All real files**", ours)
    yield _row("The same, by Cochran-Armitage", armitage)

    random = np.random.default_rng(0)

    def screens(export, window: int) -> list[list[str]]:
        return [_flagged(_p_values(_parts(export(random, window)))) for _ in range(RUNS)]

    clones = {w: list(map(bool, screens(_with_clones, w))) for w in years.WINDOWS}
    yield _row("Ten simulated drugs, clones in 30% of years", clones)
    found = {w: ["GEN" in drugs for drugs in screens(_with_a_rise, w)] for w in years.WINDOWS}
    yield _row("A planted rise is found", found)


def _with_clones(random: np.random.Generator, window: int) -> pl.DataFrame:
    return pl.concat(
        years.simulated(random, window, clones=0.3).with_columns(drug=pl.lit(f"drug {drug}"))
        for drug in range(10)
    )


def _with_a_rise(random: np.random.Generator, window: int) -> pl.DataFrame:
    """NARMS years in random order, in which ever more isolates are made to resist gentamicin."""
    export = years.in_random_order(random, years.real_files()[0].results, window)
    own = export.filter(drug="GEN")
    chance = _PLANTED * (own["year"] - own["year"].min()) / (window - 1)
    moved = pl.Series(random.binomial(own["count"], chance), dtype=own["count"].dtype)
    kept = own.with_columns(count=own["count"] - moved)
    resistant = own.with_columns(mic=pl.lit(">16"), count=moved)
    return pl.concat([export.remove(drug="GEN"), kept, resistant]).filter(pl.col("count") > 0)


def _parts(export: pl.DataFrame, log2: bool = False) -> dict[str, Parts]:
    read = read_export(open_table(export, None), log2=log2)
    tasks = tasks_of(read, Cutoffs(None), [], None, [], "year", None, log2)
    batches = first_round(tasks, scatters=True, jobs=1, scheduler=None)[1]
    return {key[0]: drug.study.parts for batch in batches for key, drug in batch.items()}


def _p_values(drugs: dict[str, Parts]) -> dict[str, float]:
    return {drug: parts.p_value for drug, parts in drugs.items()}


def _flagged(p_values: dict[str, float]) -> list[str]:
    adjusted = false_discovery_adjusted(np.array([*p_values.values()]))
    return [drug for drug, p in zip(p_values, adjusted, strict=True) if p < LEVEL]


def _check(file: years.RealFile) -> None:
    export = years.in_random_order(np.random.default_rng(0), file.results, 5)
    summary = assaystat.screen(export, log2=file.log2, jobs=1)["summary"]
    quick = _p_values(_parts(export, file.log2))
    expected = [quick.get(drug, np.nan) for drug in summary["drug"]]
    np.testing.assert_allclose(summary["p_value"].to_numpy(), expected, rtol=1e-6)


def _row(data: str, outcomes: Outcomes) -> tuple[str, ...]:
    return data, *(_count(outcomes.get(window, ())) for window in years.WINDOWS)


def _count(hits: Sequence[bool]) -> str:
    return f"{sum(hits)} of {len(hits)}" if hits else ""
