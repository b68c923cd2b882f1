"""The species along their curve, with its band and the hazardous concentrations."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from assaystat.analyses.ssd.read import SpeciesValues
from assaystat.core.arrays import Floats
from assaystat.core.result import Axis, Band, Chart, Line, Mark, Panel, PointNames, Points, Segments
from assaystat.core.wording import number
from assaystat.models.ssd.fit import SensitivityFit
from assaystat.numerics.newton import Optimum

_POINTS = 48  # along the curve
_MARGIN = 0.12  # of the logarithmic range that has to be shown


def chart_of(
    values: SpeciesValues,
    models: Sequence[str],
    best: Sequence[Optimum],
    marked: Mapping[str, tuple[float, float]],
) -> Chart:
    """`marked` gives the share and the concentration of each HC."""

    def panels() -> list[Panel]:
        shown = np.log([*values.concentrations, *(at for _, at in marked.values())])
        margin = _MARGIN * np.ptp(shown)
        x = np.exp(np.linspace(shown.min() - margin, shown.max() + margin, _POINTS))
        # The draws are made again, since keeping every chemical's would take too much memory.
        fit = SensitivityFit(values.edges[:, None], models, best)
        curve, lower, upper = fit.band(x)
        marks = [
            Band(x, lower, upper, label="95% limits", colour="fit"),
            Line(x, curve, label="Fitted distribution", colour="fit"),
            *(
                Line(
                    [x[0], at, at],
                    [share, share, 0],
                    dashed=True,
                    label=f"{name} = {number(at, 3)}",
                    colour="cutoff",
                )
                for name, (share, at) in marked.items()
            ),
            *_species(values, x, curve),
        ]
        label = (values.figure or "Concentration") + (f" ({values.unit})" if values.unit else "")
        across = Axis(label, "log", limits=(x[0], x[-1]))
        return [Panel(across, Axis("Species affected", "percent", limits=(0, 1)), marks)]

    return Chart("ssd", "Species sensitivity distribution", panels)


def _species(values: SpeciesValues, grid: Floats, curve: Floats) -> Iterator[Mark]:
    x, y = values.concentrations, (np.arange(len(values.names)) + 0.5) / len(values.names)
    low, high = np.exp(values.edges).clip(grid[0], grid[-1])
    if (bounded := low < high).any():
        ends = low[bounded], y[bounded], high[bounded], y[bounded]
        yield Segments(*ends, label="Only a bound", colour="muted")
    yield Points(x, y, label="Species")
    # Each name goes on the side with more room, and clear of the curve.
    before, on_curve = x > grid[len(grid) // 2], np.interp(y, curve, grid)
    beside = np.where(before, np.minimum(x, on_curve), np.maximum(x, on_curve))
    yield PointNames(beside, y, values.names, before.tolist())
