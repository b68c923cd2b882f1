"""The charts of dose-response tests."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache, partial

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.result import Axis, Band, Chart, Line, Mark, Panel, Points, Rule
from assaystat.models.dose.methods import METHODS
from assaystat.models.dose.study import DoseStudy

_GRID = 150
_MOST_TICKS = 8
_BLOCK = 25
type _Panels = Callable[[], list[Panel]]


class DoseCharts:
    """The charts of a batch of tests. `labels` name the dose and the response."""

    def __init__(self, study: DoseStudy, labels: tuple[str, str]) -> None:
        self._study, self._labels = study, labels
        # A test's charts are drawn one after the other, so only the latest fits are kept.
        self._alone = lru_cache(1)(lambda test: study.part(np.array([test])))
        self._bands = lru_cache(1)(self._bands_of_block)

    def of(self, test: int, group: str) -> list[Chart]:
        study = self._study

        def drawn(panels: Callable[[DoseStudy, tuple[str, str]], list[Panel]]) -> _Panels:
            return lambda: panels(self._alone(test), self._labels)

        caption = (
            "Each point is a replicate, and each band holds 95%. The control stands at the left."
        )
        found = [
            Chart("curves", "Data and fitted curves", partial(self._curves, test), caption, group)
        ]
        if not self._study.has_curve[test]:
            return found
        if "nec" in study.curves or "nec-bayes" in study.bayesian:
            caption = "How well each threshold agrees with the data, against the best one."
            found.append(
                Chart("threshold", "Where the threshold lies", drawn(_threshold), caption, group)
            )
        if study.curves:
            caption = "A pattern means the wrong shape; many beyond 2 mean overdispersion."
            found.append(Chart("residuals", "Residuals", drawn(_residuals), caption, group))
        return found

    def _curves(self, test: int) -> list[Panel]:
        bands = None
        if self._study.has_curve[test]:
            block, place = divmod(int(self._study.has_curve[:test].sum()), _BLOCK)
            bands = {name: band[:, place] for name, band in self._bands(block).items()}
        return _curves(self._alone(test), bands, self._labels)

    def _bands_of_block(self, block: int) -> dict[str, Floats]:
        """Each curve's band [2, tests, doses]. In a block, a test costs a tenth of one alone."""
        study = self._study.part(np.flatnonzero(self._study.has_curve)[block * _BLOCK :][:_BLOCK])
        grids = np.array([_LogAxis(study, "", at).grid for at in range(len(study.series))])
        return {
            name: np.array(study.curve(name).band(grids, study.fitted(name).spread))
            for name in study.curves
            if METHODS[name].averaged
        }


class _LogAxis:
    """Log doses, with the control set apart at the left."""

    def __init__(self, study: DoseStudy, label: str, test: int = 0) -> None:
        series = study.series
        lowest = math.log10(series.lowest[test])
        self._control = lowest - max(0.2 * -lowest, 0.15)
        self._start = (lowest + self._control) / 2
        self.grid = np.append(0, np.logspace(self._start, 0, _GRID))
        ticks = {self._control: "control"} if series.has_control[test] else {}
        for share, dose in zip(series.assays.dose[test], series.doses[test], strict=True):
            if share and all(
                math.log10(share) - at > -self._control / _MOST_TICKS / 1.5 for at in ticks
            ):
                ticks[math.log10(share)] = f"{dose:.3g}" if dose < 999 else f"{dose:.0f}"
        self.axis = Axis(label, ticks=ticks)

    def place(self, shares: Floats) -> Floats:
        return np.where(shares > 0, np.log10(np.maximum(shares, 1e-300)), self._control)


def _curves(
    study: DoseStudy, bands: Mapping[str, Floats] | None, labels: tuple[str, str]
) -> list[Panel]:
    """Without `bands`, the test shows no curve."""
    series, log = study.series, _LogAxis(study, labels[0])
    x, unit = log.place(log.grid), series.response_unit[0]
    data = Points(
        log.place(series.replicates_of(0)[0]), series.response / series.total, label="observed"
    )
    survival = series.traits.quantal
    y_axis = Axis("Survival", "percent", limits=(-0.04, 1.04)) if survival else Axis(labels[1])
    if bands is None:
        return [Panel(log.axis, y_axis, [data])]
    panels = []
    for name in (*study.curves, *study.bayesian):
        if name in study.bayesian:
            mean, *band = study.posteriors(name)[0][1].curve(0, log.grid)
        else:
            mean, band = study.curve(name).predict(log.grid[None])[0], [*bands.get(name, ())]
        marks: list[Mark] = [Band(x, band[0] * unit, band[1] * unit, colour="fit")] if band else []
        marks += [Line(x, mean * unit, label="fitted", colour="fit"), data]
        panels.append(Panel(log.axis, y_axis, marks, name))
    return panels or [Panel(log.axis, y_axis, [data])]


def _threshold(study: DoseStudy, labels: tuple[str, str]) -> list[Panel]:
    top = study.series.highest[0]
    curves: dict[str, tuple[Floats, Floats]] = {}
    if "nec" in study.curves:
        grid = np.union1d(np.linspace(0, 1, 2 * _GRID) ** 2, study.assays.dose[0])
        fitted = study.fitted("nec")
        drop = study.curve("nec").profile(grid[None])[0] - fitted.curve.loglik[0]
        curves["profile likelihood"] = (
            grid,
            np.exp(np.minimum(drop, 0) / fitted.spread.dispersion[0]),
        )
    if "nec-bayes" in study.bayesian:
        grid, density = study.posteriors("nec-bayes")[0][1].location_density(0)
        curves["posterior"] = (
            grid,
            np.minimum(density / density[grid > 1e-3 * study.series.lowest[0]].max(), 1),
        )
    end = max(grid[support > 0.002].max(initial=0.01) for grid, support in curves.values())
    marks = [
        Line(grid * top, support, label=label, colour=index)
        for index, (label, (grid, support)) in enumerate(curves.items())
    ]
    x_axis = Axis(labels[0], limits=(0, min(1.2 * end, 1) * top))
    return [Panel(x_axis, Axis("Relative support", limits=(0, 1.05)), marks)]


def _residuals(study: DoseStudy, labels: tuple[str, str]) -> list[Panel]:
    series, log = study.series, _LogAxis(study, labels[0])
    x, panels = log.place(series.replicates_of(0)[0]), []
    for name in study.curves:
        fitted = study.fitted(name)
        residuals = series.residuals(fitted.mean)
        if not series.traits.quantal:
            residuals = residuals / np.sqrt(fitted.spread.dispersion[0])
        marks = [Rule("y", 0, colour="muted"), Points(x, residuals)]
        panels.append(Panel(log.axis, Axis("Pearson residual"), marks, name))
    return panels
