"""Counts in intervals, each at a time: what a trend is fitted to."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.counts import Counts
from assaystat.models.categories import straddles
from assaystat.models.trend.timeline import Timeline
from assaystat.models.weights import excess_variance


@dataclass(frozen=True, kw_only=True)
class TrendSample(Counts):
    """`time` indexes the timeline's values, and `pattern` the rows of `patterns`."""

    timeline: Timeline
    time: Integers
    pattern: Integers
    patterns: Floats = field(default_factory=lambda: np.ones((1, 1)))  # 1, then the adjustments
    cluster: Integers | None = None
    lowest: Floats | None = None  # the ends of each row's panel, where they are stated
    highest: Floats | None = None
    weight: Floats | None = None  # what one isolate adds to `count`, with sampling weights

    @classmethod
    def of(cls, counts: Counts, timeline: Timeline, time: Integers) -> TrendSample:
        """With nothing held fixed, no clusters, and the panels left to the signs."""
        results = counts.low, counts.high, counts.count, counts.scale
        return cls(*results, timeline=timeline, time=time, pattern=np.zeros_like(time))

    def __getitem__(self, chosen: Flags | Integers | slice) -> TrendSample:
        names = ("low", "high", "count", "time", "pattern", "cluster", "lowest", "highest")
        columns = {name: getattr(self, name) for name in (*names, "weight")}
        return replace(self, **{n: c[chosen] for n, c in columns.items() if c is not None})

    def no_surer_than_share(self, cutoff: float) -> TrendSample:
        """With sampling weights, counts that overstate nothing about the resistant share."""
        if self.weight is None:
            return self
        excess = excess_variance(self.count, self.weight, self.low >= cutoff, self.period)
        return replace(self, count=self.count / excess, weight=self.weight / excess)

    @cached_property
    def period(self) -> Integers:
        return self.timeline.period_of[self.time]

    @property
    def periods(self) -> int:
        return len(self.timeline.labels)

    @property
    def confounded(self) -> bool:
        """Whether time follows entirely from the adjusting columns."""
        if len(self.timeline.values) < 2:
            return False
        first = distinct_rows(self.pattern, self.time)[0]
        design = self.patterns[self.pattern[first]]
        time = self.timeline.linear[self.time[first]]
        return bool(np.abs(time - design @ np.linalg.lstsq(design, time)[0]).max() < 1e-8)

    def per_period(self, rows: Flags | bool = True) -> Floats:
        """The number of isolates in each period, among the chosen rows."""
        return np.bincount(self.period, self.count * rows, self.periods).astype(float)

    def resistant(self, cutoff: float) -> Floats:
        return self.per_period(self.low >= cutoff)

    def undetermined(self, cutoff: float) -> Floats:
        return self.per_period(straddles(self.low, self.high, cutoff))
