"""The tables of multidrug resistance."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from assaystat.analyses.antibiogram.multidrug.trends import ShareTrends
from assaystat.analyses.groups import stacked
from assaystat.core.result import Columns, Table, as_frame
from assaystat.models.multidrug import MULTIDRUG
from assaystat.models.shares import wilson_limits

MOST_PATTERNS = 10


def share_tables(sets: Sequence[ShareTrends], by: list[str]) -> Iterator[Table]:
    table = partial(_table, sets, by)
    yield table(
        "multidrug",
        "Multidrug resistance",
        _shares,
        f"Isolates that resist {MULTIDRUG} or more classes, and those that resist none. With "
        "cut-offs, read non-wild type and wild type. `at_most` adds the undetermined isolates, and "
        "the 95% interval spans both ends.",
    )
    yield table(
        "resistance_patterns",
        "Commonest patterns of resistance",
        _patterns,
        "`incomplete` of the isolates have an undetermined or missing result in another class.",
    )
    yield table(
        "co_resistance",
        "Co-resistance between drugs",
        _pairs,
        "Of `n` isolates with a call for both drugs, `resistant` resist the first and `both` the "
        "other too. `share` is the second number over the first.",
    )


def trend_tables(sets: Sequence[ShareTrends], by: list[str]) -> Iterator[Table]:
    table = partial(_table, sets, by)
    if any(each.has_periods for each in sets):
        yield table(
            "multidrug_trend",
            "Trends in multidrug resistance",
            _trends,
            "The odds ratio for a year, with a 95% interval that allows for scatter between "
            "periods. Only the drugs that were tested throughout count.",
        )
        yield table(
            "multidrug_periods",
            "Multidrug resistance in each period",
            _periods,
            "On the drugs that were tested throughout, in the isolates with a call for each.",
        )


def _table(
    sets: Sequence[ShareTrends],
    by: list[str],
    name: str,
    title: str,
    rows: Callable[[ShareTrends], Columns],
    caption: str,
) -> Table:
    def build() -> pl.DataFrame:
        return stacked(["species", *by], {each.isolates.key: as_frame(rows(each)) for each in sets})

    return Table(name, title, build, caption)


def _shares(trends: ShareTrends) -> Columns:
    own, profiles = trends.isolates, trends.isolates.profiles
    surely, possibly = (np.array([*profiles.shares.values()]) @ profiles.count).T
    n = np.full(2, profiles.total)
    return {
        "outcome": [*profiles.shares],
        "n": n.round().astype(int),
        "isolates": surely.round().astype(int),
        "undetermined": (possibly - surely).round().astype(int),
        "share": surely / n,
        "at_most": possibly / n,
        "lower": wilson_limits(surely, n)[0],
        "upper": wilson_limits(possibly, n)[1],
        "classes": [len(profiles.classes)] * 2,
        "resisted_by_all": [", ".join(own.resisted_by_all)] * 2,
    }


def _patterns(trends: ShareTrends) -> Columns:
    profiles = trends.isolates.profiles
    patterns = profiles.patterns[:MOST_PATTERNS]
    n, incomplete = np.array([each[1:] for each in patterns]).reshape(-1, 2).T
    return {
        "pattern": [" + ".join(each[0]) for each in patterns],
        "classes": [len(each[0]) for each in patterns],
        "isolates": n.round().astype(int),
        "share": n / profiles.total,
        "incomplete": incomplete.round().astype(int),
    }


def _pairs(trends: ShareTrends) -> Columns:
    profiles = trends.isolates.profiles
    n, first, both = profiles.co_resistance
    pairs = np.nonzero((first > 0) & ~np.eye(len(n), dtype=bool))
    return {
        "drug": profiles.drugs[pairs[0]],
        "other_drug": profiles.drugs[pairs[1]],
        "n": n[pairs].round().astype(int),
        "resistant": first[pairs].round().astype(int),
        "both": both[pairs].round().astype(int),
        "share": both[pairs] / first[pairs],
    }


def _trends(trends: ShareTrends) -> Columns:
    samples = [sample for sample, _ in trends.fits.values()]
    parts = [part for _, part in trends.fits.values()]
    logs = np.array([(part.estimate, part.lower, part.upper) for part in parts]).reshape(-1, 3)
    with np.errstate(over="ignore"):
        ratios = dict(zip(("odds_ratio", "lower", "upper"), np.exp(logs.T), strict=True))
    return {
        "outcome": [*trends.fits],
        "n": [round(sample.total) for sample in samples],
        **ratios,
        "p_value": [part.p_value for part in parts],
        "drugs": [", ".join(trends.comparable.drugs) for _ in parts],
    }


def _periods(trends: ShareTrends) -> Columns:
    columns: dict[str, Any] = {"period": [], "n": []}
    for name, (sample, _) in trends.fits.items():
        n, found = sample.per_period(), sample.resistant(0)
        columns |= {"period": sample.timeline.labels, "n": n.round().astype(int)}
        columns |= {name: found.round().astype(int), f"share_{name}": found / n}
    return columns
