"""The odds of a result above a cut-off:  log odds = design @ coefficients.

That is censored regression of the two sides with logistic errors of scale 1, so it allows for
clusters just as the regression does. Where a factor separates the sides, the fit is Firth's.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.counts import Counts
from assaystat.core.errors import InputError
from assaystat.core.scale import Scale
from assaystat.models.distributions import LOGISTIC
from assaystat.models.ecoff.division import Division, divide, wild_type_end
from assaystat.models.ecoff.estimator import make_companions
from assaystat.models.ecoff.study import EcoffStudy
from assaystat.models.regression.firth import FirthLogistic
from assaystat.models.regression.fit import CensoredFit
from assaystat.models.regression.sample import RegressionSample
from assaystat.numerics.inference import Intervals, leans_on
from assaystat.numerics.tails import chi_squared_tail

_MOST_PROFILED = 300_000_000  # distinct rows x terms^3, which takes some seconds


@dataclass(frozen=True)
class Cutoff:
    """Results above `edge`, on the scale as read, are above the cut-off."""

    edge: float
    division: Division | None = None  # unless the user gave it
    moved: bool = False  # into the range that the panels share

    def point(self, scale: Scale) -> float:
        """On the working scale."""
        return _mirrored(self.edge, scale)

    def wild_type(self, results: Counts) -> Flags:
        """The results on the susceptible side, short of any second peak that begins there."""
        working, one_period = results.working(), np.zeros(len(results), dtype=np.intp)
        cutoff = math.floor(self.point(results.scale))
        return working.high <= wild_type_end(working, one_period, cutoff)


def _mirrored(place: float, scale: Scale) -> float:
    """From the scale as read to the working one, or back."""
    return 0.5 - place if scale.zones else place


def found_cutoffs(
    results: Sequence[Counts], shared_ranges: Sequence[tuple[float, float]]
) -> list[Cutoff | None]:
    """By the rule for a missing cut-off, but where every panel tells the two sides apart."""
    found: list[Cutoff | None] = [None] * len(results)
    if results[0].scale.kind == "value":
        return found
    studies = [EcoffStudy(each.working()) for each in results]
    make_companions(study.pooled for study in studies)
    for at, (study, (lowest, highest)) in enumerate(zip(studies, shared_ranges, strict=True)):
        with suppress(InputError):
            division = divide(study, "cutoff")
            edge = _mirrored(division.bin, study.scale)
            shared = max(min(edge, highest), lowest)
            found[at] = Cutoff(shared, division, shared != edge)
    return found


class OddsFit:
    """Of the results that lie on a known side of `edge`. There have to be some on each."""

    def __init__(self, sample: RegressionSample, edge: float) -> None:
        below = sample.results.high <= edge
        known = below | (sample.results.low >= edge)
        self._sample, self._above = sample.take(known), ~below[known]
        count = self._sample.results.count
        self.n, self.n_above = count.sum(), count @ self._above
        self.unpenalised = _logistic(self._sample, self._above, count)

    @cached_property
    def separated(self) -> bool:
        # The scale, being held, is always one of the flat directions.
        return bool(self.unpenalised.plain.flat.shape[1] - 1 > self.unpenalised.aliased.shape[1])

    @property
    def profiled(self) -> bool:
        width = self.unpenalised.width
        return self.separated and len(self._firth.design) * width**3 <= _MOST_PROFILED

    @cached_property
    def fit(self) -> CensoredFit:
        return self._padded() if self.separated else self.unpenalised

    def intervals(self, units: Floats) -> Intervals:
        """Of the log odds ratios, with each coefficient times its `units`."""
        found = self.fit.intervals(np.diag(units))[1]
        if not self.profiled:
            return found
        each = np.eye(len(units), len(self.unpenalised.parameters))
        terms = np.flatnonzero(~leans_on(each, self.unpenalised.aliased)[1:]) + 1
        lower, upper, p_value = np.full((3, len(units)), np.nan)
        if len(terms):
            lower[terms], upper[terms] = self._firth.limits(terms) * units[terms]
            p_value[terms] = [chi_squared_tail(each, 1) for each in self._firth.ratios(terms)]
        if self.fit.estimate.jackknife or self._sample.years is not None:
            # The profile ignores clusters and years, and Wald limits a separation: take the wider.
            lower, upper = np.minimum(lower, found.lower), np.maximum(upper, found.upper)
            p_value = np.maximum(p_value, found.p_value)
        return replace(found, lower=lower, upper=upper, p_value=p_value)

    @cached_property
    def _patterns(self) -> tuple[Integers, Integers]:
        return distinct_rows(*self._sample.design.T)

    @cached_property
    def _firth(self) -> FirthLogistic:
        (first, pattern), count = self._patterns, self._sample.results.count
        events, total = (np.bincount(pattern, each) * 1.0 for each in (count * self._above, count))
        return FirthLogistic(self._sample.design[first], events, total)

    def _padded(self) -> CensoredFit:
        """The plain fit that has Firth's estimates, with each row's padding in its own cluster."""
        pattern, count = self._patterns[1], self._sample.results.count
        padding = count * (self._firth.padding / self._firth.count)[pattern]
        twice = self._sample.take(np.tile(np.arange(len(count)), 2))
        return _logistic(
            twice, np.append(self._above, ~self._above), np.append(count + padding, padding)
        )


def _logistic(sample: RegressionSample, above: Flags, count: Floats) -> CensoredFit:
    sides = Counts(np.where(above, 0.0, -np.inf), np.where(above, np.inf, 0.0), count)
    return CensoredFit(replace(sample, results=sides), LOGISTIC, scale=1.0)
