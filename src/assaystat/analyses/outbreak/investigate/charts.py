"""The forest plot of the foods."""

import math

import numpy as np

from assaystat.analyses.outbreak.investigate.exposures import Exposures
from assaystat.core.result import Axis, Chart, Mark, Panel, Points, Rule, Segments
from assaystat.models.outbreak.attack_rates import Exposure

_MOST_DRAWN = 30


def exposure_charts(exposures: Exposures) -> list[Chart]:
    shown = [each for each in exposures.ranked if not math.isnan(each.log_p)][:_MOST_DRAWN]
    title = f"{exposures.measure.capitalize()}s with 95% limits"
    caption = "A line that runs to the edge has no limit on that side."
    return (
        [Chart("exposures", title, lambda: [_forest(exposures, shown)], caption)] if shown else []
    )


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
