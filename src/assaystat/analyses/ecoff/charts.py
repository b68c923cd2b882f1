"""The histogram with its fitted wild type and cut-off."""

import math
from functools import partial

import numpy as np

from assaystat.core.counts import Counts
from assaystat.core.result import Axis, Bars, Chart, Line, Mark, Panel, Rule
from assaystat.models.categories import position
from assaystat.models.ecoff.estimator import CutoffEstimator
from assaystat.models.ecoff.study import EcoffStudy

_MOST_LABS = 24


def charts_of(study: EcoffStudy) -> tuple[Chart, ...]:
    found = [histogram(study, study.cutoff.point)]
    if study.labs:
        many = len(study.labs) - len(study.left_out) > _MOST_LABS
        title = f"The {_MOST_LABS} largest laboratories" if many else "Each laboratory"
        found.append(Chart("labs", title, partial(_labs, study)))
    return tuple(found)


def histogram(study: EcoffStudy, cutoff: float) -> Chart:
    return Chart(
        "histogram",
        "Distribution and cut-off",
        lambda: [_panel(study, study.all, study.pooled, cutoff)],
        "A grey bar holds censored results, or a point mass that was set aside.",
    )


def _labs(study: EcoffStudy) -> list[Panel]:
    shown = [name for name in study.labs if name not in study.left_out]
    largest = sorted(shown, key=lambda name: -study.labs[name].n)[:_MOST_LABS]
    return [
        _panel(study, lab.results, lab, lab.cutoff(study.settings.method).point, name)
        for name, lab in study.labs.items()
        if name in largest and lab.n
    ]


def _panel(
    study: EcoffStudy, shown: Counts, fitted: CutoffEstimator, point: float, title: str = ""
) -> Panel:
    scale, method = study.scale, study.settings.method
    everything = position(study.all.low, study.all.high)
    bins = np.arange(everything.min() - 1, everything.max() + 2)
    in_bin = position(shown.low, shown.high)[:, None] == bins
    exact = ~shown.censored @ (in_bin * shown.count[:, None])
    exact *= ~np.isin(bins, list(study.point_masses))
    total, x = shown.count @ in_bin, scale.place(bins - 0.5)
    marks: list[Mark] = [Bars(x, exact, label="measured")]
    if (total > exact).any():
        marks.insert(0, Bars(x, total, label="censored or set aside", colour="muted"))
    if not fitted.cutoff(method).reason:
        grid = np.linspace(bins[0] - 1, bins[-1], 300)
        marks += [
            Line(scale.place(grid), curve(grid), label="wild type", colour="fit")
            if wild
            else Line(scale.place(grid), curve(grid), True, label="other components", colour="fit")
            for wild, curve in fitted.curves(method)
        ]
    if not math.isnan(point):
        edge = float(scale.place(np.ceil([point]))[0])
        marks.append(Rule("x", edge, label="cut-off", colour="cutoff"))
    return Panel(scale.axis(bins), Axis("Isolates", limits=(0, 1.15 * total.max())), marks, title)
