"""The sentences, tables and chart of a comparison, set before those of the single tests."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from assaystat.analyses.dose.axes import DoseAxis, response_axis
from assaystat.analyses.dose.comparison import (
    PLACED,
    POTENCY,
    DoseRatio,
    LevelCurve,
    LevelPair,
    PotencyComparison,
)
from assaystat.analyses.groups import group_name, led_by
from assaystat.core.relation import qualified
from assaystat.core.result import Chart, Line, Mark, Note, Panel, Points, Result, Table, as_frame
from assaystat.core.wording import counted, listed, p_equals, with_limits
from assaystat.numerics.tails import LEVEL

_MOST_SENTENCES = 8
_COLOURS = 6  # more levels than can be told apart get a panel each
_MOST_PANELS = 24


def with_comparison(result: Result, found: PotencyComparison) -> Result:
    caption = f"Each point is a dose's mean, and each line a level's own {found.shape} curve."
    if any(len(curves) - 1 > _MOST_PANELS for curves in found.groups.values()):
        caption += f" Only the first {_MOST_PANELS} levels are drawn."
    charts = [
        Chart(
            "comparison",
            "The curves compared",
            partial(_panels, found, list(curves.values())),
            caption,
            group_name(found.by, group),
        )
        for group, curves in found.groups.items()
        if len(curves) > 1 and found.reference in curves
    ]
    methods = (
        f"Each level was compared with the reference by {found.shape} curves fitted together, "
        "with profile-likelihood limits for the ratios and likelihood-ratio and score tests of "
        "parallelism, of which the larger p-value counts. P-values were adjusted for the number "
        "of levels by Holm's method; the limits were not."
    )
    return replace(
        result,
        notes=(*_notes(found), *result.notes),
        tables=(*_tables(found), *result.tables),
        charts=(*charts, *result.charts),
        methods=f"{result.methods} {methods}",
    )


def _notes(found: PotencyComparison) -> Iterator[Note]:
    pairs, reference = found.pairs, f"{found.column} {found.reference}"
    if len(pairs) > _MOST_SENTENCES:
        clear = [ratio for pair in pairs if (ratio := pair.ratios[found.leading]).differs]
        more, less = sum(r.lower > 1 for r in clear), sum(r.upper < 1 for r in clear)
        yield Note(
            "answer",
            f"Of {counted(len(pairs), 'comparison')} with {reference}, the potency at the "
            f"{found.leading} is clearly higher in {more:,} and lower "
            f"in {less:,}. The curves clearly differ in shape in "
            f"{sum(pair.adjusted_p_value < LEVEL for pair in pairs) or 'none'}.",
        )
    else:
        for pair in pairs:
            where = f"For {group_name(found.by, pair.group)}: " if found.by else ""
            yield Note("answer", where + _sentence(found, pair))
    if pairs:
        yield Note(
            "answer",
            f"A potency of 2 means that half the dose has the same effect. The potencies rest on "
            f"{found.shape} curves, whose figures can differ from those reported for each test.",
        )
    for group, curves in found.groups.items():
        name = group_name(found.by, group)
        if found.reference not in curves or len(curves) == 1:
            text = f"Nothing was compared: that needs results for {reference} and another level."
            yield Note("warning", text, name)
        elif poor := [level for level, curve in curves.items() if _misfits(found, curve)]:
            text = f"The {found.shape} curve fits {found.column} {listed(poor)} poorly"
            yield Note("warning", f"{text}, so take the comparison as rough.", name)
    if any(pair.shared_control for pair in pairs):
        yield Note("info", "Levels with the same control results were taken to share one control.")


def _misfits(found: PotencyComparison, curve: LevelCurve) -> bool:
    study = curve.estimates.anchored.study
    return curve.has_curve and study.lack_of_fit(found.shape).p_value[curve.place] < LEVEL


def _sentence(found: PotencyComparison, pair: LevelPair) -> str:
    other, reference = (f"{found.column} {side.level}" for side in (pair.other, pair.reference))
    if pair.opposed:
        return f"{other} and {reference} cannot be compared: one response rises, the other falls."
    if (potency := pair.ratios[POTENCY]).relation != "not estimable":
        doubt = ", so they may be equally potent" if potency.lower <= 1 <= potency.upper else ""
        doubt = doubt or _by_chance(potency)
        return (
            f"{other} is {_times(potency, f' as potent as {reference}')}{doubt}. The curves can "
            f"be taken as parallel ({p_equals(pair.p_value)})."
        )
    quantities = dict.fromkeys(q for q in (found.leading, "EC10") if q in pair.ratios)
    spoken = pair.other.terms.spoken
    known = [
        f"{_times(pair.ratios[quantity], ' as potent')} at the {spoken(quantity)}"
        + _by_chance(pair.ratios[quantity])
        for quantity in quantities
        if pair.ratios[quantity].relation != "not estimable"
    ]
    said = f"Against {reference}, {other} is {', and '.join(known)}."
    if not known:
        said = f"The potency of {other} against {reference} is not estimable."
    unplaced = [
        f"{found.column} {side.level}"
        for side in (pair.reference, pair.other)
        if found.figure(side, found.leading).relation not in PLACED
    ]
    if unplaced:
        said += f" The doses tested do not place the {spoken(found.leading)} of {listed(unplaced)}."
    if pair.parallel is False and pair.adjusted_p_value >= LEVEL:
        said += (
            f" The curves may not be parallel ({p_equals(pair.p_value)}, but adjusted "
            f"{p_equals(pair.adjusted_p_value)}), so no one ratio is given."
        )
    elif pair.parallel is False:
        said += f" The curves are not parallel ({p_equals(pair.p_value)}), so no one ratio holds."
    return said


def _by_chance(ratio: DoseRatio) -> str:
    """For limits that exclude 1, but no more than the number of comparisons can explain."""
    if ratio.differs or ratio.lower <= 1 <= ratio.upper:
        return ""
    return (
        ", though among this many comparisons that could be chance "
        f"(adjusted {p_equals(ratio.adjusted_p_value)})"
    )


def _times(ratio: DoseRatio, what: str) -> str:
    estimate, lower, upper = with_limits(ratio[1:4], 3)
    if ratio.relation != "=":
        stated = qualified(ratio.relation, estimate, lower, upper)
        return f"{stated.replace('>', 'more than').replace('<', 'less than')} times{what}"
    limits = f"{lower} to {upper}" if np.isfinite(ratio.upper) else f"from {lower}, open above"
    return f"{estimate} times{what} (95% interval {limits})"


def _tables(found: PotencyComparison) -> list[Table]:
    def led(pairs: Sequence[LevelPair], columns: dict[str, list[object]]) -> pl.DataFrame:
        frame = as_frame({"reference": [found.reference] * len(pairs)} | columns)
        return led_by([*found.by, found.column], [(*p.group, p.other.level) for p in pairs], frame)

    def ratios() -> pl.DataFrame:
        rows = [(pair, *each) for pair in found.pairs for each in pair.ratios.items()]
        pairs, quantities, values = zip(*rows, strict=True)
        columns = dict(zip(DoseRatio._fields, map(list, zip(*values, strict=True)), strict=True))
        numbers = {name: [*map(float, columns[name])] for name in DoseRatio._fields[1:]}
        return led(pairs, {"quantity": list(quantities), **columns, **numbers})

    def tests() -> pl.DataFrame:
        names = ("statistic", "df", "p_value", "adjusted_p_value", "parallel", "shared_control")
        return led(found.pairs, {n: [getattr(pair, n) for pair in found.pairs] for n in names})

    ratio = (
        "The reference's concentration over the level's, with 95% limits: above 1, the level is "
        "more potent. The row potency is the one ratio of parallel curves. The p-values test "
        "a ratio of 1, and the adjusted ones allow for the number of levels."
    )
    test = "With a small p-value, the curves differ in shape by more than chance."
    tables = [
        Table("potency", "Relative potency", ratios, ratio, main=True),
        Table("parallel", "Test of parallel curves", tests, test),
    ]
    return tables if found.pairs else []


def _panels(found: PotencyComparison, curves: list[LevelCurve]) -> list[Panel]:
    log = DoseAxis(np.unique(np.concatenate([c.estimates.series.doses[c.place] for c in curves])))

    def marks(curve: LevelCurve, colour: int, label: str) -> Iterator[Mark]:
        series, at = curve.estimates.series, curve.place
        tested = series.sizes[at] > 0
        if curve.has_curve:
            grid = log.grid(series, at)[1:]
            study = curve.estimates.anchored.study.part(np.array([at]))
            [mean] = study.curve(found.shape).predict(grid[None])
            x = log.place(grid * series.highest[at] / log.highest)
            yield Line(x, series.turned(mean * series.response_unit[at], at), colour=colour)
        x = log.place(series.doses[at, tested] / log.highest)
        yield Points(x, series.measured_mean[at, tested], label=label, colour=colour)

    [reference] = (curve for curve in curves if curve.level == found.reference)
    terms, others = reference.terms, [curve for curve in curves if curve is not reference]
    axes = log.labelled(terms.dose), response_axis(terms, reference.estimates.series)
    drawn = [*marks(reference, 0, f"{reference.level} (reference)")]
    if len(curves) <= _COLOURS:
        drawn += [*marks(curve, at, curve.level) for at, curve in enumerate(others, 1)]
        return [Panel(*axes, drawn)]
    return [
        Panel(*axes, [*drawn, *marks(curve, 1, f"the {found.column} named above")], curve.level)
        for curve in others[:_MOST_PANELS]
    ]
