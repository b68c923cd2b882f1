"""Each food against illness, alone and within strata, with its tables and chart."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from assaystat.analyses.outbreak.investigate.people import People
from assaystat.core.arrays import Floats, Integers, cross_tabulate
from assaystat.core.result import Axis, Chart, Columns, Mark, Panel, Points, Rule, Segments, Table
from assaystat.models.outbreak import attack_rates
from assaystat.models.outbreak.attack_rates import Pooled, Ratio
from assaystat.numerics.tails import LEVEL

Strata = tuple[list[str], Integers]

_MOST_DRAWN = 30


@dataclass(frozen=True)
class Exposure:
    name: str
    table: Floats
    risk_ratio: Ratio
    odds_ratio: Ratio
    log_p: float

    @property
    def p_value(self) -> float:
        return math.exp(self.log_p)

    @property
    def harmful(self) -> bool:
        return self.odds_ratio.estimate > 1

    @property
    def rank(self) -> tuple[bool, bool, float, float]:
        """The best evidence of harm first. A ratio alone would favour foods that few ate."""
        if math.isnan(self.log_p):
            return True, True, 0, 0
        evidence = self.log_p if self.harmful else -self.log_p
        return False, not self.harmful, round(evidence, 9), -self.odds_ratio.estimate


@dataclass(frozen=True)
class Adjusted:
    exposure: Exposure
    by: str
    levels: list[str]
    tables: Floats
    pooled: Pooled


@dataclass(frozen=True)
class Exposures:
    people: People
    case_control: bool
    strata: dict[str, Strata]

    @cached_property
    def ranked(self) -> list[Exposure]:
        found = []
        for name, eaten in self.people.foods.items():
            table = attack_rates.fourfold(eaten, self.people.ill, self.people.count)
            ratios = attack_rates.risk_ratio(table), attack_rates.odds_ratio(table)
            found.append(Exposure(name, table, *ratios, attack_rates.log_fisher(table)))
        return sorted(found, key=lambda exposure: exposure.rank)

    @property
    def suspects(self) -> list[Exposure]:
        return [each for each in self.ranked if each.harmful and each.p_value < LEVEL]

    @cached_property
    def rivals(self) -> list[tuple[Adjusted, Adjusted]]:
        """Each further suspect allowing for the first, and the first allowing for it."""
        first, *rest = self.suspects or self.ranked[:1]
        return [(self._given(each, first), self._given(first, each)) for each in rest]

    @cached_property
    def requested(self) -> list[Adjusted]:
        return [
            self._adjusted(each, by, strata)
            for by, strata in self.strata.items()
            for each in self.ranked
            if each.name != by
        ]

    @property
    def measure(self) -> str:
        return "odds ratio" if self.case_control else "risk ratio"

    def ratio(self, of: Exposure | Pooled) -> Ratio:
        return of.odds_ratio if self.case_control else of.risk_ratio

    def _given(self, exposure: Exposure, other: Exposure) -> Adjusted:
        return self._adjusted(exposure, other.name, answer_strata(self.people.foods[other.name]))

    def _adjusted(self, exposure: Exposure, by: str, strata: Strata) -> Adjusted:
        levels, codes = strata
        cell = 3 - 2 * self.people.foods[exposure.name] - self.people.ill
        known = ~np.isnan(cell) & (codes >= 0)
        cells, count = cell[known].astype(np.intp), self.people.count[known]
        tables = cross_tabulate(codes[known], cells, count, (len(levels), 4))
        return Adjusted(exposure, by, levels, tables, attack_rates.mantel_haenszel(tables))


def answer_strata(answers: Floats) -> Strata:
    return ["no", "yes"], np.nan_to_num(answers, nan=-1).astype(np.intp)


def exposure_tables(exposures: Exposures) -> list[Table]:
    pairs = [each for pair in exposures.rivals for each in pair] if exposures.ranked else []
    adjusted = list(
        {(each.exposure.name, each.by): each for each in [*exposures.requested, *pairs]}.values()
    )
    return [
        Table(
            "exposures",
            "Exposures, the best evidence of harm first",
            partial(_crude, exposures),
            "Limits are 95% and p is from Fisher's exact test. An infinite ratio or limit "
            "is empty.",
            main=bool(exposures.ranked),
        ),
        Table(
            "stratified",
            "Mantel-Haenszel ratios",
            partial(_pooled, exposures, adjusted),
            main=bool(exposures.requested),
        ),
        Table("strata", "Each stratum", partial(_each_stratum, exposures, adjusted)),
    ]


def exposure_charts(exposures: Exposures) -> list[Chart]:
    shown = [each for each in exposures.ranked if not math.isnan(each.log_p)][:_MOST_DRAWN]
    title = f"{exposures.measure.capitalize()}s with 95% limits"
    caption = "A line that runs to the edge has no limit on that side."
    return (
        [Chart("exposures", title, lambda: [_forest(exposures, shown)], caption)] if shown else []
    )


def _crude(exposures: Exposures) -> Columns:
    ranked = exposures.ranked
    return {
        "exposure": [each.name for each in ranked],
        **_ratio_columns(exposures, ranked),
        **_count_columns(exposures, [each.table for each in ranked]),
    }


def _pooled(exposures: Exposures, adjusted: list[Adjusted]) -> Columns:
    return {
        "exposure": [each.exposure.name for each in adjusted],
        "stratified_by": [each.by for each in adjusted],
        **_ratio_columns(exposures, [each.pooled for each in adjusted]),
        "n": [int(each.tables.sum()) for each in adjusted],
    }


def _each_stratum(exposures: Exposures, adjusted: list[Adjusted]) -> Columns:
    tables = [table for each in adjusted for table in each.tables]
    alone = [
        Pooled(
            attack_rates.risk_ratio(table),
            attack_rates.odds_ratio(table),
            math.exp(attack_rates.log_fisher(table)),
        )
        for table in tables
    ]
    return {
        "exposure": [each.exposure.name for each in adjusted for _ in each.levels],
        "stratified_by": [each.by for each in adjusted for _ in each.levels],
        "stratum": [level for each in adjusted for level in each.levels],
        **_ratio_columns(exposures, alone),
        **_count_columns(exposures, tables),
    }


def _ratio_columns(exposures: Exposures, found: list[Exposure] | list[Pooled]) -> dict[str, Any]:
    """`relation` qualifies the leading ratio. Cases and controls say nothing about risks."""
    risks = [Ratio() if exposures.case_control else each.risk_ratio for each in found]
    risk = dict(zip(("risk_ratio", "lower", "upper"), np.reshape(risks, (-1, 3)).T, strict=True))
    odds = np.reshape([each.odds_ratio for each in found], (-1, 3)).T
    named = dict(zip(("odds_ratio", "odds_lower", "odds_upper"), odds, strict=True))
    leading = [exposures.ratio(each).estimate for each in found]
    return {
        **(named | risk if exposures.case_control else risk | named),
        "p_value": np.array([each.p_value for each in found], dtype=float),
        "relation": [
            "not estimable" if math.isnan(value) else "+inf" if math.isinf(value) else "="
            for value in leading
        ],
    }


def _count_columns(exposures: Exposures, tables: list[Floats]) -> dict[str, Any]:
    a, b, c, d = np.reshape(tables, (-1, 4)).T.astype(np.intp)
    with np.errstate(invalid="ignore"):
        rates = {"attack_rate_exposed": a / (a + b), "attack_rate_unexposed": c / (c + d)}
        return {
            "exposed_ill": a,
            "exposed": a + b,
            "unexposed_ill": c,
            "unexposed": c + d,
            **({"controls_exposed": b / (b + d)} if exposures.case_control else rates),
            "cases_exposed": a / (a + c),
        }


def _forest(exposures: Exposures, shown: list[Exposure]) -> Panel:
    ratios = np.array([exposures.ratio(each) for each in shown])
    finite = np.append(ratios[np.isfinite(ratios) & (ratios > 0)], 1)
    left, right = finite.min() / 1.5, finite.max() * 1.5
    y = -np.arange(len(shown), dtype=float)
    lower, upper = np.clip(ratios[:, 1:], left, right).T
    marks: list[Mark] = [
        Rule("x", 1, colour="cutoff"),
        Segments(lower, y, upper, y),
        Points(ratios[:, 0], y),
    ]
    names = {float(at): each.name for at, each in zip(y, shown, strict=True)}
    x = Axis(exposures.measure.capitalize(), "log", limits=(left, right))
    return Panel(x, Axis(ticks=names, limits=(y[-1] - 0.7, 0.7)), marks)
