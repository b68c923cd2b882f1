"""The foods, as tables and a forest plot, and the summary."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from assaystat.analyses.outbreak.investigate.exposures import Exposures, StratifiedExposure
from assaystat.analyses.outbreak.investigate.timing import Timing
from assaystat.core.relation import relations_of
from assaystat.core.result import Axis, Chart, Columns, Mark, Panel, Points, Rule, Segments, Table
from assaystat.models.outbreak.attack_rates import Exposure, Pooled, Ratio

_MOST_DRAWN = 30


def exposure_tables(exposures: Exposures) -> list[Table]:
    both = [*exposures.requested, *(*pair for pair in exposures.rivals)]
    adjusted = list({(each.exposure.name, each.by): each for each in both}.values())
    return [
        Table(
            "exposures",
            "Exposures, the best evidence of harm first",
            partial(_crude, exposures),
            "The exposed are those who had it. Limits are 95% and p is from Fisher's exact test. "
            "An infinite ratio or limit is empty.",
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


def _crude(exposures: Exposures) -> Columns:
    ranked = exposures.ranked
    return {
        "exposure": [each.name for each in ranked],
        **_fourfold_columns(exposures, ranked),
    }


def _pooled(exposures: Exposures, adjusted: list[StratifiedExposure]) -> Columns:
    return {
        "exposure": [each.exposure.name for each in adjusted],
        "stratified_by": [each.by for each in adjusted],
        **_ratio_columns(exposures, [each.pooled for each in adjusted]),
        "n": [int(each.tables.sum()) for each in adjusted],
    }


def _each_stratum(exposures: Exposures, adjusted: list[StratifiedExposure]) -> Columns:
    tables = [*each.tables for each in adjusted]
    # Small strata repeat, and an empty cell's limits are slow to find.
    distinct = {table.tobytes(): Exposure("", table) for table in tables}
    alone = [distinct[table.tobytes()] for table in tables]
    return {
        "exposure": [each.exposure.name for each in adjusted for _ in each.levels],
        "stratified_by": [each.by for each in adjusted for _ in each.levels],
        "stratum": [*each.levels for each in adjusted],
        **_fourfold_columns(exposures, alone),
    }


def _ratio_columns(exposures: Exposures, found: Sequence[Exposure | Pooled]) -> dict[str, Any]:
    """`relation` qualifies the leading ratio. Cases and controls say nothing about risks."""
    risks = [Ratio() if exposures.case_control else each.risk_ratio for each in found]
    risk = dict(zip(("risk_ratio", "lower", "upper"), np.reshape(risks, (-1, 3)).T, strict=True))
    odds = np.reshape([each.odds_ratio for each in found], (-1, 3)).T
    named = dict(zip(("odds_ratio", "odds_lower", "odds_upper"), odds, strict=True))
    leading = [exposures.ratio(each).estimate for each in found]
    return {
        **(named | risk if exposures.case_control else risk | named),
        "p_value": np.array([each.p_value for each in found], dtype=float),
        "relation": relations_of(leading).tolist(),
    }


def _fourfold_columns(exposures: Exposures, found: list[Exposure]) -> dict[str, Any]:
    """In the order in which investigators read them: counts, attack rates, then ratios."""
    a, b, c, d = np.reshape([each.table for each in found], (-1, 4)).T.astype(np.intp)
    counts: dict[str, Any] = {}
    shares = {}
    with np.errstate(invalid="ignore"):
        for side, ill, total in (("exposed", a, a + b), ("unexposed", c, c + d)):
            counts |= {f"{side}_ill": ill, side: total}
            if not exposures.case_control:
                counts[f"attack_rate_{side}"] = ill / total
        if exposures.case_control:
            shares["controls_exposed"] = b / (b + d)
        shares["cases_exposed"] = a / (a + c)
    return counts | _ratio_columns(exposures, found) | shares


def summary_table(exposures: Exposures, timing: Timing) -> Table:
    people = exposures.people
    columns: Columns = {
        "n": [people.number(people.ill >= 0)],
        "cases": [people.number(people.cases)],
        "design": ["case-control" if exposures.case_control else "cohort"],
        "leading_exposure": [next((each.name for each in exposures.suspects), None)],
        "mean_incubation": np.array([timing.sure_mean], dtype=float),
    }
    return Table("summary", "Summary", lambda: columns)


def exposure_charts(exposures: Exposures) -> list[Chart]:
    shown = exposures.tested[:_MOST_DRAWN]
    title = f"{exposures.measure.capitalize()}s with 95% limits"
    caption = "A line that runs to the edge has no limit on that side."
    chart = Chart("exposures", title, lambda: [_forest(exposures, shown)], caption)
    return [chart] if shown else []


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
