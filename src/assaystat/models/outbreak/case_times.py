"""The cases' times in hours, and which of them are too far from the rest to be believed.

robust sd = 1.4826 x median |log hours - median log hours|
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats

_SD_PER_MAD = 1.4826  # of a normal distribution
OUTLIER_SDS = 3.5
# Rounded times can have no spread at all, so an outlier must also be this many times longer or
# shorter than the median. Short ones move a mean less than long ones.
LONGER, SHORTER = 4, 10
# A wrong month or year moves an onset by over three weeks, and by many typical distances.
_STRAY_HOURS, _STRAY_DISTANCES = 3 * 168, 20


@dataclass(frozen=True)
class CaseTimes:
    """`count` people at each of the `hours`, which are NaN where unknown."""

    hours: Floats
    count: Floats

    @cached_property
    def known(self) -> Flags:
        return ~np.isnan(self.hours)

    @cached_property
    def number(self) -> int:
        return int(self.count[self.known].sum())

    @property
    def mean(self) -> float:
        return float(np.average(self.hours[self.known], weights=self.count[self.known]))

    @property
    def sd(self) -> float:
        return float(np.sqrt(CaseTimes((self.hours - self.mean) ** 2, self.count).mean))

    def quantile(self, share: float) -> float:
        each = np.repeat(self.hours[self.known], self.count[self.known].astype(np.intp))
        return float(np.quantile(each, share))

    def without(self, left_out: Flags) -> CaseTimes:
        return CaseTimes(np.where(left_out, np.nan, self.hours), self.count)

    def outliers(self, whole_days: bool) -> Flags:
        """Incubation times that are impossible, or far from the rest on the log scale."""
        impossible = self.hours < 0 if whole_days else self.hours <= 0
        # Half a day gives an onset on the day of the meal a logarithm.
        logs = CaseTimes(np.log(self.without(impossible).hours + 12 * whole_days), self.count)
        if logs.number < 3:
            return impossible
        distance, typical = logs._from_median()
        reach = OUTLIER_SDS * _SD_PER_MAD * typical
        longest, shortest = (max(reach, np.log(factor)) for factor in (LONGER, SHORTER))
        return np.asarray(impossible | (distance > longest) | (distance < -shortest))

    def strays(self) -> Flags:
        """Onsets far from the rest."""
        if not self.number:
            return np.zeros(len(self.hours), dtype=bool)
        distance, typical = self._from_median()
        return np.abs(distance) > max(_STRAY_HOURS, _STRAY_DISTANCES * typical)

    def _from_median(self) -> tuple[Floats, float]:
        """Each distance from the median, and the median of their sizes."""
        distance = self.hours - self.quantile(0.5)
        return distance, CaseTimes(np.abs(distance), self.count).quantile(0.5)
