"""The course of both shares, on the drugs that were tested throughout."""

from functools import cached_property

import numpy as np

from assaystat.analyses.antibiogram.multidrug.read import IsolateSet
from assaystat.core.arrays import Flags
from assaystat.models.multidrug import MULTIDRUG, ResistanceProfiles
from assaystat.models.trend.parts import Part
from assaystat.models.trend.sample import TrendSample


class ShareTrends:
    """Fitted when first asked for."""

    def __init__(self, isolates: IsolateSet) -> None:
        self.isolates = isolates

    @property
    def has_periods(self) -> bool:
        period = self.isolates.profiles.period
        return len(np.unique(period[period >= 0])) > 1

    @cached_property
    def comparable(self) -> ResistanceProfiles:
        """A revised breakpoint would fake a trend as a new drug does."""
        return self.isolates.profiles.on(~self._revised).comparable

    @cached_property
    def fits(self) -> dict[str, tuple[TrendSample, Part]]:
        """Empty where too few classes or periods can be compared."""
        timeline = self.isolates.timeline
        if not (timeline and self.has_periods) or all(self._revised):
            return {}
        same = self.comparable
        if len(same.classes) < MULTIDRUG or len(np.unique(same.period)) < 2:
            return {}
        return {name: same.trend(surely, timeline) for name, (surely, _) in same.shares.items()}

    @property
    def _revised(self) -> Flags:
        return np.isin(self.isolates.profiles.drugs, self.isolates.revised)
