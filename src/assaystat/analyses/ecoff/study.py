"""One group's distribution: its point masses, its laboratories and the cut-off that it gives."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.analyses.ecoff.estimators import (
    FEWEST_WILD_TYPE,
    Cutoff,
    Estimator,
    Method,
    Settings,
)
from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.errors import InputError
from assaystat.core.scale import DISK, Scale
from assaystat.models.categories import position
from assaystat.models.ecoff.histogram import Distribution
from assaystat.models.ecoff.wild_type import calibration_for
from assaystat.numerics.tails import critical_value
from assaystat.tables.spelling import fold
from assaystat.tables.values.cutoff import cutoff_bin


@dataclass(frozen=True)
class Labs:
    names: list[str]
    codes: Integers


class Study:
    """Results (low, high] on the working scale. `point_masses` are the bins to set aside."""

    def __init__(
        self,
        low: Floats,
        high: Floats,
        count: Floats,
        scale: Scale,
        settings: Settings,
        point_masses: Sequence[float] = (),
        labs: Labs | None = None,
    ) -> None:
        self.scale, self.settings, self.n = scale, settings, float(count.sum())
        self.all = Distribution.of(low, high, count)
        place = position(low, high)
        self.point_masses = {at: float(count[place == at].sum()) for at in point_masses}
        kept = ~np.isin(place, point_masses)

        def distribution(rows: Flags) -> Distribution:
            return Distribution.of(low[rows], high[rows], count[rows])

        self.pooled = Estimator(distribution(kept), scale, settings)
        self.labs = {
            name: Estimator(
                distribution(kept & (labs.codes == code)), scale, settings, FEWEST_WILD_TYPE
            )
            for code, name in enumerate(labs.names if labs else [])
            if labs
        }

    @cached_property
    def cutoff(self) -> Cutoff:
        pooled = self.pooled.with_interval(self.settings.method)
        across = self._across_labs(self.settings.method)
        if across is None:
            return pooled
        # Laboratories that happen to agree are still no surer than their isolates allow.
        margin = float(np.fmax(across.upper - across.point, (pooled.upper - pooled.lower) / 2))
        return Cutoff(across.point, None, across.point - margin, across.point + margin)

    def cutoff_by(self, method: Method) -> Cutoff:
        return self._across_labs(method) or self.pooled.cutoff(method)

    def lab_cutoff(self, name: str, method: Method) -> Cutoff:
        if name in self.aberrant_labs:
            return Cutoff(reason="its peak lies far from those of the other laboratories")
        return self.labs[name].cutoff(method)

    @cached_property
    def aberrant_labs(self) -> list[str]:
        centres = {name: lab.core.centre[0] for name, lab in self.labs.items() if not lab.obstacle}
        if len(centres) < 3:
            return []
        middle, reach = (
            np.median(list(centres.values())),
            2 * calibration_for(self.scale).usual_spread,
        )
        return [name for name, centre in centres.items() if abs(centre - middle) > reach]

    def lab_points(self, method: Method) -> Floats:
        points = np.array([self.lab_cutoff(name, method).point for name in self.labs])
        return points[np.isfinite(points)]

    @property
    def status(self) -> str | None:
        """What a committee could make of the data, by its number of usable distributions."""
        if self.cutoff.reason:
            return None
        labs = len(self.lab_points(self.settings.method))
        return "ECOFF" if labs >= 5 else "tentative" if labs >= 3 else "local"

    @property
    def wild_type_share(self) -> float:
        if self.cutoff.reason:
            return math.nan
        point = self.cutoff.point
        aside = sum(count for at, count in self.point_masses.items() if at <= math.ceil(point))
        return (self.pooled.wild_type_count(point) + aside) / self.n

    def _across_labs(self, method: Method) -> Cutoff | None:
        """Each laboratory counts once, so that the largest cannot set the cut-off alone."""
        points = self.lab_points(method)
        if len(points) < 2:
            return None
        margin = critical_value(len(points) - 1) * points.std(ddof=1) / math.sqrt(len(points))
        return Cutoff(points.mean(), None, points.mean() - margin, points.mean() + margin)


def local_cutoff(low: Floats, high: Floats, count: Floats, scale: Scale) -> int:
    """The default method's cut-off on the working scale, for an analysis that was given none."""
    study = Study(low, high, count, scale, Settings(draws=0), point_mass_bins(scale))
    if study.cutoff.reason:
        raise InputError(
            f"No cut-off can be estimated: {study.cutoff.reason}. Give one with --ecoff.", "ecoff"
        )
    return math.ceil(study.cutoff.point)


def point_mass_bins(scale: Scale, values: Sequence[str | float] = ()) -> list[float]:
    """The bins that the user's values name."""
    given = values or ([DISK] if scale.zones else [])
    return [cutoff_bin(each, scale, "point_mass") for each in given if fold(each) != "none"]
