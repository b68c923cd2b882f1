"""The rows that one regression is fitted to."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.counts import Counts
from assaystat.models.regression.pilot import pilot_rows
from assaystat.models.trend.scatter_prior import SHARE


@dataclass(frozen=True)
class RegressionSample:
    design: Floats
    results: Counts
    cluster: Integers | None = None
    random: bool = False  # the clusters have a random intercept
    years: Floats | None = None  # each row's calendar time, if the years may scatter
    part: str = SHARE  # the part of a trend whose years scatter as these do
    weight: Floats | None = None  # what one isolate adds to its row's count, with sampling weights

    @property
    def independent(self) -> bool:
        """Whether each result counts once and on its own, as a likelihood ratio assumes."""
        return self.cluster is None and self.weight is None

    def take(self, rows: Flags | Integers) -> RegressionSample:
        cluster = None if self.cluster is None else np.unique_inverse(self.cluster[rows])[1]
        years = None if self.years is None else self.years[rows]
        weight = None if self.weight is None else self.weight[rows]
        taken = replace(self, design=self.design[rows], results=self.results[rows])
        return replace(taken, cluster=cluster, years=years, weight=weight)

    def without(self, columns: Flags) -> RegressionSample:
        """With fewer terms. What has been worked out of its rows is kept."""
        smaller = replace(self, design=self.design[:, ~columns])
        vars(smaller)["standardised"] = self.standardised
        if pilot := vars(self).get("pilot"):
            vars(smaller)["pilot"] = pilot[0][:, ~columns], *pilot[1:]
        return smaller

    @cached_property
    def pilot(self) -> tuple[Floats, Floats, Floats]:
        return pilot_rows(self.design, self.standardised[2], self.results.count)

    @cached_property
    def standardised(self) -> tuple[float, float, Floats]:
        """The results' centre and spread, and their edges [2, rows] in those terms."""
        results = self.results
        edge = np.where(np.isinf(results.high), results.low, results.high)
        centre = float(results.count @ edge) / results.total
        unit = math.sqrt(results.count @ (edge - centre) ** 2 / results.total)
        unit = unit if unit > 1e-12 * abs(centre) else 1.0
        return centre, unit, (np.array([results.low, results.high]) - centre) / unit
