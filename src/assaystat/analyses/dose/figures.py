"""Concentrations as they are reported: in the user's unit, and never beyond what was tested."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assaystat.core.arrays import Flags, Floats
from assaystat.core.relation import Relation, relations_of
from assaystat.models.dose.assays import Concentrations
from assaystat.models.dose.series import Series

ON_DOSE = 1e-5  # a limit that a search found this near a dose, as a share of it, is that dose


@dataclass(frozen=True)
class DoseFigure:
    """One quantity by one method, for each test. `relation` says how to read the numbers."""

    model: NDArray[np.object_]
    quantity: str
    relation: NDArray[np.object_]
    estimate: Floats
    lower: Floats
    upper: Floats
    extrapolated: Floats

    @classmethod
    def of(
        cls,
        model: str,
        quantity: str,
        found: Concentrations,
        series: Series,
        from_zero: bool = False,
    ) -> DoseFigure:
        """`from_zero` is for a method that runs linearly from the control to the lowest dose."""
        top, estimate = series.highest, found.estimate
        figure = cls(
            np.full(len(top), model, dtype=object),
            quantity,
            relations_of(estimate),
            estimate * top,
            _on_doses(found.lower * top, series),
            _on_doses(found.upper * top, series),
            np.full(len(top), np.nan),
        )
        above = estimate > 1 + 1e-9
        below = estimate < np.where(
            from_zero & series.has_control, 1e-9, series.lowest * (1 - 1e-9)
        )
        outside = np.where((above | below) & (estimate > 0), estimate * top, np.nan)
        figure = figure.bound(above, ">", top).bound(below, "<", series.lowest_dose)
        return replace(figure, extrapolated=outside)

    @cached_property
    def numbers(self) -> list[list[float]]:
        """Each test's estimate and limits, as the floats that sentences are quick to make of."""
        return np.column_stack([self.estimate, self.lower, self.upper]).tolist()

    def columns(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def bound(self, tests: Flags, relation: Relation, value: Floats | float) -> DoseFigure:
        return replace(
            self,
            relation=np.where(tests, relation, self.relation),
            estimate=np.where(tests, value, self.estimate),
            extrapolated=np.where(tests, np.nan, self.extrapolated),
        )

    def with_limits(self, tests: Flags, lower: Floats | float, upper: Floats | float) -> DoseFigure:
        lower, upper = np.where(tests, lower, self.lower), np.where(tests, upper, self.upper)
        return replace(self, lower=lower, upper=upper)

    def unknown(self, tests: Flags) -> DoseFigure:
        """With neither an estimate nor limits."""
        return self.bound(tests, "not estimable", np.nan).with_limits(tests, np.nan, np.nan)

    def bracketed(self, tests: Flags, start: Floats, end: Floats, series: Series) -> DoseFigure:
        """Placed only between two doses; the limits widen to hold them.

        An upper limit that is open, as above a plateau, stays so, and there is then no bracket.
        With both limits open, the middle of the gap would be a guess.
        """
        inside = tests & (start > 0) & np.isfinite(end)
        middle = np.sqrt(np.where(inside, start, 0)) * np.sqrt(np.where(inside, end, 0))
        lower = np.where(self.lower < start * (1 - ON_DOSE), self.lower, start)
        upper = np.where(self.upper > end * (1 + ON_DOSE), self.upper, end)
        return (
            self.bound(inside, "between", middle)
            .bound(inside & np.isinf(upper), "=", middle)
            .bound(inside & np.isinf(upper) & (lower == 0), "not estimable", np.nan)
            .with_limits(inside, lower, upper)
            .bound(tests & (start == 0), "<", series.lowest_dose)
            .bound(tests & np.isinf(end), ">", series.highest)
        )

    def backed(self, tests: Flags) -> DoseFigure:
        """A bound that its own interval crosses may well be false, so it moves to that limit.

        Nothing is left to state if that limit is open.
        """
        below, above = self.relation == "<", self.relation == ">"
        moved = tests & below & (self.upper > self.estimate * (1 + ON_DOSE))
        moved |= tests & above & (self.lower < self.estimate * (1 - ON_DOSE))
        limit = np.where(below, self.upper, self.lower)
        unknown = moved & ((limit == 0) | np.isinf(limit))
        figure = replace(self, estimate=np.where(moved, limit, self.estimate))
        return figure.bound(unknown, "not estimable", np.nan)

    def choose(self, tests: Flags, other: DoseFigure) -> DoseFigure:
        names = ("model", "relation", "estimate", "lower", "upper", "extrapolated")
        return replace(
            self, **{n: np.where(tests, getattr(other, n), getattr(self, n)) for n in names}
        )


def _on_doses(limits: Floats, series: Series) -> Floats:
    near = np.abs(limits[:, None] - series.doses) <= ON_DOSE * series.doses
    return np.where(near.any(axis=1), (near * series.doses).max(axis=1), limits)
