"""The charts of dose-response tests."""

from collections.abc import Callable
from functools import partial

import numpy as np

from assaystat.analyses.dose.axes import DoseAxis, response_axis
from assaystat.analyses.dose.estimates import DoseEstimates
from assaystat.analyses.dose.figures import DoseFigure
from assaystat.analyses.dose.terms import DoseTerms, dose_text
from assaystat.core.arrays import Floats
from assaystat.core.relation import qualified
from assaystat.core.result import Axis, Band, Chart, Line, Mark, Panel, Points, Rule, Segments
from assaystat.models.dose.series import Series
from assaystat.models.dose.traces import CurveTraces

_MARKED = {"EC10": 2, "EC50": 6, "NOEC": 3}  # with their places in the palette
_POINTS = "Each point is {}, and the control stands at the left."


class DoseCharts:
    """The charts of a batch of tests."""

    def __init__(self, estimates: DoseEstimates, terms: DoseTerms) -> None:
        self._estimates, self._study, self._terms = estimates, estimates.study, terms
        self._traces = CurveTraces(estimates.study, _grids)
        anchored = estimates.anchored.study
        self._anchored = self._traces if anchored is self._study else CurveTraces(anchored, _grids)

    def of(self, test: int, group: str) -> list[Chart]:
        study = self._study

        def chart(name: str, title: str, draw: Callable[[int], list[Panel]], caption: str) -> Chart:
            return Chart(
                name, title, partial(draw, test), caption, group, detail=name != "reported"
            )

        points = _POINTS.format("a dose's mean" if self._shows_means(test) else "one result")
        caption = f"{points} The band and the bars are 95% limits."
        found = [chart("reported", "The reported curve and figures", self._reported, caption)]
        if not study.has_curve[test]:
            return [*found, chart("curves", "Data", self._curves, points)]
        caption = f"{points} Each band holds 95%."
        found.append(chart("curves", "Data and fitted curves", self._curves, caption))
        if "nec" in study.curves or "nec-bayes" in study.bayesian:
            caption = "How well each threshold agrees with the data, against the best one."
            found.append(chart("threshold", "Where the threshold lies", self._threshold, caption))
        if study.curves and not study.series.summarised:
            caption = "A pattern means the wrong shape; many beyond 2 mean overdispersion."
            found.append(chart("residuals", "Residuals", self._residuals, caption))
        return found

    def _reported(self, test: int) -> list[Panel]:
        study, figures = self._anchored.study, self._estimates.reported
        (log, x), marks = self._axis(test), []
        name = self._estimates.reported_curve(test) if study.has_curve[test] else None
        trace = self._anchored.of(name, test) if name else None
        if trace is not None:
            marks = _curve(x, trace, f"fitted ({name})")
        marks.append(self._observed(log, test))
        marked = [figure for figure in figures if figure.quantity in _MARKED]
        for figure in marked:
            marks += self._figure(figure, test, log, x, trace)
        return [self._panel(log, marks)]

    def _figure(
        self, figure: DoseFigure, test: int, log: DoseAxis, x: Floats, trace: Floats | None
    ) -> list[Mark]:
        """A rule at the figure, and a bar for its limits at the level of its effect."""
        relation, colour = figure.relation[test], _MARKED[figure.quantity]
        if relation == "not estimable":
            return []
        values = np.array([figure.estimate[test], figure.lower[test], figure.upper[test]])
        stated = qualified(relation, *map(dose_text, values))
        label = f"{self._terms.spoken(figure.quantity)} {stated} {self._terms.unit}".rstrip()
        at, lower, upper = log.place(values / log.highest).clip(x[1], 0)
        marks: list[Mark] = [Rule("x", at, label=label, colour=colour)]
        if trace is not None and relation in ("=", "between") and figure.quantity != "NOEC":
            series = self._study.series
            # A step passes every level at one dose, so the curve is read only without a control.
            height = np.interp(at, x, trace[0])
            if series.has_control[test] or series.traits.quantal:
                control = 1 if self._study.settings.absolute else series.turned(trace[0], test)[0]
                left = np.array([control * (1 - float(figure.quantity[2:]) / 100)])
                [height] = series.turned(left, test)
            marks.append(Segments(lower, height, upper, height, colour=colour))
        return marks

    def _curves(self, test: int) -> list[Panel]:
        study, (log, x) = self._study, self._axis(test)
        data = self._observed(log, test)
        names = self._traces.names(test) if study.has_curve[test] else ()
        panels = [
            self._panel(log, [*_curve(x, self._traces.of(name, test), "fitted"), data], name)
            for name in names
        ]
        return panels or [self._panel(log, [data])]

    def _axis(self, test: int) -> tuple[DoseAxis, Floats]:
        """With the places of the curves' points on it."""
        series = self._study.series
        log = DoseAxis(series.doses[test])
        return log, log.place(log.grid(series, test))

    def _shows_means(self, test: int) -> bool:
        """Organisms that were kept singly would all stand at 0% or 100%."""
        series = self._study.series
        total = series.replicates_of(test)[2]
        return series.summarised or (total is not None and bool(total.max() == 1))

    def _observed(self, log: DoseAxis, test: int) -> Points:
        series = self._study.series
        if self._shows_means(test):
            tested, means = series.sizes[test] > 0, series.measured_mean[test]
            return Points(log.place(series.assays.dose[test, tested]), means[tested], label="mean")
        dose, response, total = series.replicates_of(test)
        shown = series.turned(response, test) if total is None else response / total
        return Points(log.place(dose), shown, label="observed")

    def _panel(self, log: DoseAxis, marks: list[Mark], title: str = "") -> Panel:
        y_axis = response_axis(self._terms, self._study.series)
        return Panel(log.labelled(self._terms.dose), y_axis, marks, title)

    def _threshold(self, test: int) -> list[Panel]:
        top, curves = self._study.series.highest[test], self._traces.threshold_support(test)
        end = max(grid[support > 0.002].max(initial=0.01) for grid, support in curves.values())
        marks = [
            Line(grid * top, support, label=label, colour=index)
            for index, (label, (grid, support)) in enumerate(curves.items())
        ]
        x_axis = Axis(self._terms.dose, limits=(0, min(1.2 * end, 1) * top))
        return [Panel(x_axis, Axis("Relative support", limits=(0, 1.05)), marks)]

    def _residuals(self, test: int) -> list[Panel]:
        log = DoseAxis(self._study.series.doses[test])
        x = log.place(self._study.series.replicates_of(test)[0])
        axes = log.labelled(self._terms.dose), Axis("Pearson residual")
        zero = Rule("y", 0, colour="muted")
        return [
            Panel(*axes, [zero, Points(x, self._traces.residuals(name, test))], name)
            for name in self._study.curves
        ]


def _grids(series: Series) -> Floats:
    return np.array([DoseAxis(doses).grid(series, test) for test, doses in enumerate(series.doses)])


def _curve(x: Floats, trace: Floats, label: str) -> list[Mark]:
    mean, lower, upper = trace
    band = [Band(x, lower, upper, colour="fit")] if np.isfinite(lower).any() else []
    return [*band, Line(x, mean, label=label, colour="fit")]
