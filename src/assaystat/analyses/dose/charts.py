"""The charts of dose-response tests."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from assaystat.analyses.dose.estimates import DoseEstimates
from assaystat.analyses.dose.figures import DoseFigure
from assaystat.analyses.dose.overview import dose_text, dose_tick
from assaystat.analyses.dose.terms import DoseTerms
from assaystat.core.arrays import Floats
from assaystat.core.relation import qualified
from assaystat.core.result import Axis, Band, Chart, Line, Mark, Panel, Points, Rule, Segments
from assaystat.models.dose.series import Series
from assaystat.models.dose.traces import CurveTraces

_GRID = 100
_MOST_TICKS = 8
_MARKED = {"EC10": 2, "EC50": 6, "NOEC": 3}  # with their places in the palette
_POINTS = "Each point is one result, and the control stands at the left."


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

        caption = f"{_POINTS} The band and the bars are 95% limits."
        found = [chart("reported", "The reported curve and figures", self._reported, caption)]
        if not study.has_curve[test]:
            return [*found, chart("curves", "Data", self._curves, _POINTS)]
        caption = f"{_POINTS} Each band holds 95%."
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
        log, marks = _LogAxis(self._study.series, test), []
        name = self._estimates.reported_curve(test) if study.has_curve[test] else None
        trace = self._anchored.of(name, test) if name else None
        if trace is not None:
            marks = _curve(log, trace, f"fitted ({name})")
        marks.append(self._observed(log, test))
        marked = [figure for figure in figures if figure.quantity in _MARKED]
        for figure in marked:
            marks += self._figure(figure, test, log, trace)
        return [self._panel(log, marks)]

    def _figure(
        self, figure: DoseFigure, test: int, log: _LogAxis, trace: Floats | None
    ) -> list[Mark]:
        """A rule at the figure, and a bar for its limits where that meets the curve."""
        relation, colour = figure.relation[test], _MARKED[figure.quantity]
        if relation == "not estimable":
            return []
        values = np.array([figure.estimate[test], figure.lower[test], figure.upper[test]])
        stated = qualified(relation, *map(dose_text, values))
        label = f"{self._terms.spoken(figure.quantity)} {stated} {self._terms.unit}".rstrip()
        at, lower, upper = log.place(np.clip(values / log.highest, log.grid[1], 1))
        marks: list[Mark] = [Rule("x", at, label=label, colour=colour)]
        if trace is not None and relation in ("=", "between"):
            height = np.interp(at, log.x, trace[0])
            marks.append(Segments(lower, height, upper, height, colour=colour))
        return marks

    def _curves(self, test: int) -> list[Panel]:
        study, log = self._study, _LogAxis(self._study.series, test)
        data = self._observed(log, test)
        names = self._traces.names(test) if study.has_curve[test] else ()
        panels = [
            self._panel(log, [*_curve(log, self._traces.of(name, test), "fitted"), data], name)
            for name in names
        ]
        return panels or [self._panel(log, [data])]

    def _observed(self, log: _LogAxis, test: int) -> Points:
        series = self._study.series
        if series.summarised:
            tested, means = series.sizes[test] > 0, series.measured_mean[test]
            return Points(log.place(series.assays.dose[test, tested]), means[tested], label="mean")
        dose, response, total = series.replicates_of(test)
        shown = series.turned(response, test) if total is None else response / total
        return Points(log.place(dose), shown, label="observed")

    def _panel(self, log: _LogAxis, marks: list[Mark], title: str = "") -> Panel:
        y_axis = Axis(self._terms.response)
        if self._study.series.traits.quantal:
            y_axis = Axis(self._terms.response, "percent", limits=(-0.04, 1.04))
        return Panel(log.axis(self._terms.dose), y_axis, marks, title)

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
        log = _LogAxis(self._study.series, test)
        x, axes = (
            self._observed(log, test).x,
            (log.axis(self._terms.dose), Axis("Pearson residual")),
        )
        zero = Rule("y", 0, colour="muted")
        return [
            Panel(*axes, [zero, Points(x, self._traces.residuals(name, test))], name)
            for name in self._study.curves
        ]


class _LogAxis:
    """Log doses as shares of the highest, with the control set apart at the left."""

    def __init__(self, series: Series, test: int) -> None:
        self._series, self._test, self.highest = series, test, series.highest[test]
        lowest = math.log10(series.lowest[test])
        self._control = lowest - max(0.2 * -lowest, 0.15)
        self.grid = np.append(0, np.logspace((lowest + self._control) / 2, 0, _GRID))
        if series.traits.has_floor and not series.has_control[test]:
            # Below the doses such a response has no bound, and would squash the data flat.
            self.grid = np.maximum(self.grid, series.lowest[test])
        self.x = self.place(self.grid)

    def place(self, shares: Floats) -> Floats:
        return np.where(shares == 0, self._control, np.log10(np.maximum(shares, 1e-300)))

    def axis(self, label: str) -> Axis:
        series, test = self._series, self._test
        ticks = {self._control: "control"} if series.has_control[test] else {}
        for share, dose in zip(series.assays.dose[test], series.doses[test], strict=True):
            if share and all(
                math.log10(share) - at > -self._control / _MOST_TICKS / 1.5 for at in ticks
            ):
                ticks[math.log10(share)] = dose_tick(dose)
        return Axis(label, ticks=ticks)


def _grids(series: Series) -> Floats:
    return np.array([_LogAxis(series, test).grid for test in range(len(series))])


def _curve(log: _LogAxis, trace: Floats, label: str) -> list[Mark]:
    mean, lower, upper = trace
    band = [Band(log.x, lower, upper, colour="fit")] if np.isfinite(lower).any() else []
    return [*band, Line(log.x, mean, label=label, colour="fit")]
