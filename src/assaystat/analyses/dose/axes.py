"""The axes that the charts of single tests and of a comparison share."""

import math

import numpy as np

from assaystat.analyses.dose.terms import DoseTerms
from assaystat.core.arrays import Floats
from assaystat.core.result import Axis
from assaystat.core.wording import plain_number
from assaystat.models.dose.series import Series

_GRID = 100
_CLOSEST_TICKS = 1 / 12  # of the axis


class DoseAxis:
    """Log doses as shares of the highest, with the control set apart at the left."""

    def __init__(self, doses: Floats) -> None:
        self._doses, self.highest = doses, doses[-1]
        lowest = math.log10(doses[doses > 0][0] / self.highest)
        self._control = lowest - max(0.2 * -lowest, 0.15)
        self._first_drawn = (lowest + self._control) / 2

    def place(self, shares: Floats) -> Floats:
        return np.where(shares == 0, self._control, np.log10(np.maximum(shares, 1e-300)))

    def grid(self, series: Series, test: int) -> Floats:
        """Where to draw a test's curves, as shares of its own highest dose, the control first."""
        first = self._first_drawn - math.log10(series.highest[test] / self.highest)
        grid = np.append(0, np.logspace(first, 0, _GRID))
        # Without a control, a response has no bound below the doses, and would dwarf the data.
        unbounded = series.traits.has_floor and not series.has_control[test]
        return np.maximum(grid, series.lowest[test] * unbounded)

    def labelled(self, label: str) -> Axis:
        ticks = {self._control: "control"} if self._doses[0] == 0 else {}
        for dose in self._doses[self._doses > 0].tolist():
            place = math.log10(dose / self.highest)
            if all(place - at > -self._control * _CLOSEST_TICKS for at in ticks):
                ticks[place] = plain_number(float(f"{dose:.3g}" if dose < 999 else f"{dose:.0f}"))
        return Axis(label, ticks=ticks)


def response_axis(terms: DoseTerms, series: Series) -> Axis:
    if series.traits.quantal:
        return Axis(terms.response, "percent", limits=(-0.04, 1.04))
    return Axis(terms.response)
