"""The figures of a threshold study."""

import numpy as np

from assaystat.analyses.simulate import sums
from assaystat.analyses.simulate.threshold.cells import Truth
from assaystat.analyses.simulate.threshold.results import Outcome, Results, Row
from assaystat.core.result import Axis, Chart, Line, Mark, Panel, Points, Rule, Segments


def charts(results: Results) -> tuple[Chart, ...]:
    caption = (
        "Medians with 95% highest-density intervals, at the middle control level. "
        "Dashes mark the truth."
    )
    ratios = "Each point is a cell, coloured by slope. Above 1 favours the denominator."
    found = [
        Chart("effects", "Estimates of the ECx", lambda: _estimates(results, False), caption),
        Chart(
            "thresholds", "Estimates of the threshold", lambda: _estimates(results, True), caption
        ),
        Chart("curves", "True curves", lambda: _curves(results)),
    ]
    if results.outcomes[0].cell.thresholds:
        found += [
            Chart(
                "method_ratios",
                "RMSE ratios between methods",
                lambda: _dots(list(results.method_ratios()), "ratio", 1),
                ratios,
            ),
            Chart(
                "selection",
                "Threshold model chosen",
                lambda: _dots(list(results.selection()), "lowest", 0.5),
            ),
            Chart(
                "strong_selection",
                "Threshold model with a weight of 0.9",
                lambda: _dots(list(results.selection()), "strong", 0.5),
            ),
        ]
    if len(results.designs) > 1:
        title = f"RMSE of the design {results.designs[0].name} over the others"
        found.append(
            Chart(
                "design_ratios",
                title,
                lambda: _dots(list(results.design_ratios()), "ratio", 1),
                ratios,
            )
        )
    return tuple(found)


def _shown(results: Results) -> dict[Truth, list[Outcome]]:
    """Of the curves that differ only in their control level, the middle one."""
    alike: dict[tuple[str, float], list[Truth]] = {}
    for truth in dict.fromkeys(each.cell.truth for each in results.outcomes):
        alike.setdefault((truth.shape, truth.slope), []).append(truth)
    middle = [truths[len(truths) // 2] for truths in alike.values()]
    return {truth: [e for e in results.outcomes if e.cell.truth == truth] for truth in middle}


def _estimates(results: Results, thresholds: bool) -> list[Panel]:
    rows = [(at, row) for at, row in enumerate(results.rows) if (row[1] == "NEC") == thresholds]
    axis = Axis(ticks={place: row[not thresholds] for place, (_, row) in enumerate(rows)})
    panels = []
    for truth, outcomes in _shown(results).items():
        places, true = np.arange(len(rows)), np.array([truth.values[row[1]] for _, row in rows])
        marks: list[Mark] = [Segments(places - 0.4, true, places + 0.4, true, colour="muted")]
        for index, each in enumerate(outcomes):
            counts = [each.totals["kept"][at] for at, _ in rows]
            x = places + 0.6 * ((index + 0.5) / len(outcomes) - 0.5)
            lower, upper = (
                np.array([[end.value for end in sums.densest(c)] for c in counts]).T * true
            )
            median = np.array([sums.quantile(c, 0.5).value for c in counts]) * true
            marks += [
                Segments(x, lower, x, upper, colour=index),
                Points(x, median, label=each.cell.design.name, colour=index),
            ]
        panels.append(Panel(axis, Axis("Concentration", limits=(0, None)), marks, _name(truth)))
    return panels


def _curves(results: Results) -> list[Panel]:
    dose = np.linspace(0, max(max(design.doses) for design in results.designs), 200)
    lines: dict[str, list[Mark]] = {}
    for truth in _shown(results):
        own = lines.setdefault(truth.shape, [])
        own.append(Line(dose, truth.mean(dose), label=f"slope {truth.slope:.3g}", colour=len(own)))
    return [
        Panel(Axis("Concentration"), Axis("Response"), marks, shape)
        for shape, marks in lines.items()
    ]


def _name(truth: Truth) -> str:
    return f"{truth.shape}, slope {truth.slope:.3g}"


def _dots(rows: list[Row], column: str, rule: float) -> list[Panel]:
    """A panel for each truth and design, a place for each method, a colour for each slope."""
    names = [row["quantity"] if row["method"] == "log-logistic" else row["method"] for row in rows]
    places, slopes = list(dict.fromkeys(names)), sorted({row["slope"] for row in rows})
    panels: dict[str, list[Mark]] = {}
    for row, name in zip(rows, names, strict=True):
        colour = slopes.index(row["slope"])
        x, y, margin = (
            places.index(name) + 0.6 * ((colour + 0.5) / len(slopes) - 0.5),
            row[column],
            2 * row[f"{column}_mc_error"],
        )
        marks = panels.setdefault(
            f"{row['truth']}, {row['design']}", [Rule("y", rule, colour="muted")]
        )
        marks.append(Segments([x], [y - margin], [x], [y + margin], colour=colour))
        marks.append(Points([x], [y], label=f"slope {row['slope']:.3g}", colour=colour))
    y_axis = (
        Axis("RMSE ratio", "log") if column == "ratio" else Axis("Tests", "percent", limits=(0, 1))
    )
    return [
        Panel(Axis(ticks=dict(enumerate(places))), y_axis, marks, title)
        for title, marks in panels.items()
    ]
