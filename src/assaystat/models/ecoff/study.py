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
    DEFAULT_SETTINGS,
    FEWEST_WILD_TYPE,
    CutoffEstimator,
    EcoffMethod,
    EcoffSettings,
    WildTypeEnd,
    make_companions,
)
from assaystat.models.ecoff.labs import FEWEST_POOLED, FULL_LABS, TENTATIVE_LABS, review_labs
from assaystat.numerics.tails import critical_value


class EcoffStudy:
    """Results on the working scale, with each one's place among the `labs`, if any, in `lab_of`.

    `point_masses` are the bins to set aside. Unless given, that is a disk without a zone.
    `n`, `all` and `pooled` are without the laboratories that are `left_out`.
    """

    def __init__(
        self,
        results: Counts,
        settings: EcoffSettings = DEFAULT_SETTINGS,
        point_masses: Sequence[float] | None = None,
        labs: Sequence[str] = (),
        lab_of: Integers | None = None,
    ) -> None:
        self.scale, self.settings = results.scale, settings
        if point_masses is None:
            point_masses = [1 - DISK] if self.scale.zones else []
        place = position(results.low, results.high)
        measured = ~np.isin(place, point_masses)
        self.labs = {
            name: CutoffEstimator(results[measured & (lab_of == code)], settings, FEWEST_WILD_TYPE)
            for code, name in enumerate(labs)
        }
        make_companions(self.labs.values())
        self.reviews = review_labs(self.labs)
        self.accepted = [name for name, review in self.reviews.items() if not review.fault]
        # A sound laboratory or two with a minority of the isolates cannot stand for them all.
        self.by_lab = len(self.accepted) >= TENTATIVE_LABS or (
            2 * sum(self.labs[name].n for name in self.accepted) > results[measured].total
        )
        self.left_out = [
            name
            for name, review in self.reviews.items()
            if review.fault == "mode" or (review.fault and self.by_lab)
        ]
        self.included = np.ones(len(results), dtype=bool)
        if lab_of is not None and self.left_out:
            self.included = ~np.isin(labs, self.left_out)[lab_of]
        results, place = results[self.included], place[self.included]
        self.n = results.total
        self.point_masses = {at: results[place == at].total for at in point_masses}
        self.pooled = CutoffEstimator(results[measured[self.included]], settings)
        self.all = results.distinct() if point_masses else self.pooled.results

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

    def lab_points(self, method: EcoffMethod) -> Floats:
        """The cut-offs that are averaged."""
        names = self.accepted if self.by_lab else []
        points = np.array([self.labs[name].cutoff(method).point for name in names])
        return points[np.isfinite(points)]

    @property
    def accepted_wild_type(self) -> int:
        return round(sum(self.reviews[name].wild for name in self.accepted))

    @property
    def status(self) -> str | None:
        """What a committee could make of the accepted distributions."""
        if self.cutoff.reason:
            return None
        labs = len(self.lab_points(self.settings.method))
        if labs < TENTATIVE_LABS or self.accepted_wild_type < FEWEST_POOLED:
            return "local"
        return "ECOFF" if labs >= FULL_LABS else "tentative"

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
