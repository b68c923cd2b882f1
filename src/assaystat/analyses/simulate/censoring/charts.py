"""Each method's bias, coverage and standard error, against the censoring."""

from functools import partial

from assaystat.analyses.simulate.censoring.cells import CensoringStudy
from assaystat.core.arrays import Floats
from assaystat.core.result import Axis, Chart, Mark, Panel, Points, Rule, Segments
from assaystat.models.regression.censoring_study import METHODS, TERMS
from assaystat.numerics.sums import MonteCarlo

# Each figure's axis and ideal value. Two standard errors either side cover 95.4%.
_FIGURES = {
    "bias": (Axis("Bias (log2)"), 0.0),
    "coverage": (Axis("Coverage", "percent"), 0.954),
    "se": (Axis("Standard error"), None),
}


def charts_of(study: CensoringStudy) -> tuple[Chart, ...]:
    places = {
        "amount": (study.censored, Axis("Results censored", "percent")),
        "balance": (study.left_share, Axis("Censored on the left", "percent")),
    }
    return tuple(
        Chart(
            f"{name}_{against}",
            f"{y_axis.label} against the {against} of censoring",
            partial(_panels, study.figures[name], y_axis, ideal, *place),
            "A point for each pair of limits, with two Monte Carlo errors.",
        )
        for name, (y_axis, ideal) in _FIGURES.items()
        for against, place in places.items()
    )


def _panels(
    figure: MonteCarlo, y_axis: Axis, ideal: float | None, x: Floats, x_axis: Axis
) -> list[Panel]:
    found = []
    for term in (0, 1):
        marks: list[Mark] = [] if ideal is None else [Rule("y", ideal, colour="muted")]
        for index, method in enumerate(METHODS):
            y, margin = figure.value[:, index, term], 2 * figure.error[:, index, term]
            marks += [
                Segments(x, y - margin, x, y + margin, colour=index),
                Points(x, y, label=method, colour=index),
            ]
        found.append(Panel(x_axis, y_axis, marks, TERMS[term]))
    return found
