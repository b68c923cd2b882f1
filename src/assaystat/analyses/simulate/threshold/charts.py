"""The figures of a threshold study."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from assaystat.analyses.simulate.threshold.cells import SMOOTH, STRONG
from assaystat.analyses.simulate.threshold.tables import CellOutcome, StudyRow, ThresholdTables
from assaystat.core.result import Axis, Chart, Line, Mark, Panel, Points, Rule, Segments
from assaystat.models.dose.simulation import TrueCurve
from assaystat.numerics import sums

_MEDIANS = (
    "Medians with 95% highest-density intervals, at the middle control level. "
    "Dashes mark the truth."
)
_RATIOS = "Each point is a cell, coloured by slope. Above 1 favours the denominator."


def charts_of(found: ThresholdTables) -> tuple[Chart, ...]:
    estimates, chosen = partial(_estimates, found), partial(_dots, found.selection)
    charts = [
        Chart("effects", "Estimates of the ECx", lambda: estimates(False), _MEDIANS),
        Chart("thresholds", "Estimates of the threshold", lambda: estimates(True), _MEDIANS),
        Chart("curves", "True curves", lambda: _curves(found)),
    ]
    if found.thresholds:
        ratios = "RMSE ratios between methods"
        strong = f"Threshold model with a weight of {STRONG:.0%}"
        charts += [
            Chart("method_ratios", ratios, lambda: _dots(found.method_ratios), _RATIOS),
            Chart("selection", "Threshold model chosen", lambda: chosen("lowest")),
            Chart("strong_selection", strong, lambda: chosen("strong")),
        ]
    if len(found.designs) > 1:
        title = f"RMSE of the design {found.designs[0].name} over the others"
        charts.append(Chart("design_ratios", title, lambda: _dots(found.design_ratios), _RATIOS))
    return tuple(charts)


def _shown(found: ThresholdTables) -> dict[TrueCurve, list[CellOutcome]]:
    """Of the curves that differ only in their control level, the middle one."""
    alike: dict[tuple[str, float], list[TrueCurve]] = {}
    for truth in dict.fromkeys(each.cell.truth for each in found.outcomes):
        alike.setdefault((truth.shape, truth.slope), []).append(truth)
    middle = [truths[len(truths) // 2] for truths in alike.values()]
    return {truth: [e for e in found.outcomes if e.cell.truth == truth] for truth in middle}


def _estimates(found: ThresholdTables, thresholds: bool) -> list[Panel]:
    rows = [(at, row) for at, row in enumerate(found.rows) if (row[1] == "NEC") == thresholds]
    axis = Axis(ticks={place: row[not thresholds] for place, (_, row) in enumerate(rows)})
    panels = []
    for truth, outcomes in _shown(found).items():
        places, true = np.arange(len(rows)), np.array([truth.values[row[1]] for _, row in rows])
        marks: list[Mark] = [Segments(places - 0.4, true, places + 0.4, true, colour="muted")]
        for index, each in enumerate(outcomes):
            counts = [each.totals["kept"][at] for at, _ in rows]
            figures = [(sums.quantile(c, 0.5), *sums.densest(c)) for c in counts]
            median, lower, upper = np.array([[f.value for f in own] for own in figures]).T * true
            x = places + _dodge(index, len(outcomes))
            marks.append(Segments(x, lower, x, upper, colour=index))
            marks.append(Points(x, median, label=each.cell.design.name, colour=index))
        title = f"{truth.shape}, slope {truth.slope:.3g}"
        panels.append(Panel(axis, Axis("Concentration", limits=(0, None)), marks, title))
    return panels


def _curves(found: ThresholdTables) -> list[Panel]:
    dose = np.linspace(0, max(max(design.doses) for design in found.designs), 200)
    lines: dict[str, list[Mark]] = {}
    for truth in _shown(found):
        own = lines.setdefault(truth.shape, [])
        own.append(Line(dose, truth.mean(dose), label=f"slope {truth.slope:.3g}", colour=len(own)))
    axes = Axis("Concentration"), Axis("Response")
    return [Panel(*axes, marks, shape) for shape, marks in lines.items()]


def _dots(table: Callable[[], Iterable[StudyRow]], column: str = "ratio") -> list[Panel]:
    """A panel for each truth and design, a place for each method, a colour for each slope."""
    rows, y_axis, even = list(table()), Axis("RMSE ratio", "log"), 1.0
    if column != "ratio":
        y_axis, even = Axis("Tests", "percent", limits=(0, 1)), 0.5
    names = [row["quantity"] if row["method"] == SMOOTH else row["method"] for row in rows]
    places, slopes = list(dict.fromkeys(names)), sorted({row["slope"] for row in rows})
    panels: dict[str, list[Mark]] = {}
    for row, name in zip(rows, names, strict=True):
        colour, title = slopes.index(row["slope"]), f"{row['truth']}, {row['design']}"
        x = places.index(name) + _dodge(colour, len(slopes))
        y, margin = row[column], 2 * row[f"{column}_mc_error"]
        marks = panels.setdefault(title, [Rule("y", even, colour="muted")])
        marks.append(Segments([x], [y - margin], [x], [y + margin], colour=colour))
        marks.append(Points([x], [y], label=f"slope {row['slope']:.3g}", colour=colour))
    x_axis = Axis(ticks=dict(enumerate(places)))
    return [Panel(x_axis, y_axis, marks, title) for title, marks in panels.items()]


def _dodge(index: int, count: int) -> float:
    """The offset that sets one of several marks beside the others."""
    return 0.6 * ((index + 0.5) / count - 0.5)
