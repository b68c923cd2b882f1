"""One group's distribution: its point masses, its laboratories and the cut-off that it gives."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.core.counts import Counts
from assaystat.core.scale import DISK
from assaystat.models.categories import position
from assaystat.models.ecoff.estimator import (
    FEWEST_WILD_TYPE,
    CutoffEstimator,
    EcoffMethod,
    EcoffSettings,
    WildTypeEnd,
)
from assaystat.models.ecoff.wild_type import calibration_for
from assaystat.numerics.tails import critical_value

_ABERRANT = 2  # usual spreads from the laboratories' median peak
_FULL_LABS, _TENTATIVE_LABS = 5, 3
_DEFAULTS = EcoffSettings()


class EcoffStudy:
    """Results on the working scale, with each one's place among the `labs`, if any, in `lab_of`.

    `point_masses` are the bins to set aside. Unless given, that is a disk without a zone.
    """

    def __init__(
        self,
        results: Counts,
        settings: EcoffSettings = _DEFAULTS,
        point_masses: Sequence[float] | None = None,
        labs: Sequence[str] = (),
        lab_of: Integers | None = None,
    ) -> None:
        self.scale, self.settings, self.n = results.scale, settings, results.total
        self.all = results.distinct()
        if point_masses is None:
            point_masses = [1 - DISK] if self.scale.zones else []
        place = position(results.low, results.high)
        self.point_masses = {at: results[place == at].total for at in point_masses}
        kept = ~np.isin(place, point_masses)
        self.pooled = CutoffEstimator(results[kept], settings)
        self.labs = {
            name: CutoffEstimator(results[kept & (lab_of == code)], settings, FEWEST_WILD_TYPE)
            for code, name in enumerate(labs)
        }

    @cached_property
    def cutoff(self) -> WildTypeEnd:
        pooled = self.pooled.with_interval(self.settings.method)
        across = self._across_labs(self.settings.method)
        if across is None:
            return pooled
        # Laboratories that happen to agree are still no surer than their isolates allow.
        margin = float(np.fmax(across.upper - across.point, (pooled.upper - pooled.lower) / 2))
        return WildTypeEnd(across.point, None, across.point - margin, across.point + margin)

    def cutoff_by(self, method: EcoffMethod) -> WildTypeEnd:
        return self._across_labs(method) or self.pooled.cutoff(method)

    def lab_cutoff(self, name: str, method: EcoffMethod) -> WildTypeEnd:
        if name in self.aberrant_labs:
            return WildTypeEnd(reason="its peak lies far from those of the other laboratories")
        return self.labs[name].cutoff(method)

    @cached_property
    def aberrant_labs(self) -> list[str]:
        centres = {name: lab.core.centre[0] for name, lab in self.labs.items() if not lab.obstacle}
        if len(centres) < 3:
            return []
        middle = np.median(list(centres.values()))
        reach = _ABERRANT * calibration_for(self.scale).usual_spread
        return [name for name, centre in centres.items() if abs(centre - middle) > reach]

    def lab_points(self, method: EcoffMethod) -> Floats:
        points = np.array([self.lab_cutoff(name, method).point for name in self.labs])
        return points[np.isfinite(points)]

    @property
    def status(self) -> str | None:
        """What a committee could make of the data, by its number of usable distributions."""
        if self.cutoff.reason:
            return None
        labs = len(self.lab_points(self.settings.method))
        return (
            "ECOFF" if labs >= _FULL_LABS else "tentative" if labs >= _TENTATIVE_LABS else "local"
        )

    @property
    def wild_type_share(self) -> float:
        if self.cutoff.reason:
            return math.nan
        point = self.cutoff.point
        aside = sum(count for at, count in self.point_masses.items() if at <= math.ceil(point))
        return (self.pooled.wild_type_count(point) + aside) / self.n

    def _across_labs(self, method: EcoffMethod) -> WildTypeEnd | None:
        """Each laboratory counts once, so that the largest cannot set the cut-off alone."""
        points = self.lab_points(method)
        if len(points) < 2:
            return None
        margin = critical_value(len(points) - 1) * points.std(ddof=1) / math.sqrt(len(points))
        return WildTypeEnd(points.mean(), None, points.mean() - margin, points.mean() + margin)
