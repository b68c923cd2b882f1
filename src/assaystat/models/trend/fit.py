"""The chosen trend model, as Python users get it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.fit import Fit
from assaystat.core.wording import listing
from assaystat.models.trend.coefficients import estimates
from assaystat.models.trend.fitted import shares_at, with_empty_dilutions
from assaystat.models.trend.study import TrendStudy


@dataclass(frozen=True)
class TrendPrediction:
    """One value for each time: the share in each dilution, and the resistant share with limits."""

    shares: dict[str, Floats]
    resistant: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class TrendFit(Fit):
    _study: TrendStudy = field(repr=False)

    @classmethod
    def of(cls, study: TrendStudy, adjustments: Mapping[str, float] = frozendict()) -> TrendFit:
        terms, intervals, vcov = estimates(study, adjustments)
        coefficients = dict(zip(terms, intervals.estimate.tolist(), strict=True))
        return cls(study.chosen.candidate.name, coefficients, vcov, study.chosen.fit.loglik, study)

    def predict(self, times: ArrayLike | Sequence[str], /) -> TrendPrediction:
        """At years, numbers or levels, for the whole sample's mix of the adjusting columns.

        This is the chosen model of the whole distribution. The report's `share` table is fitted to
        the share alone, so it can show a step, or a slope where the chosen model has none.
        """
        study, at = self._study, self._on_timeline(times)
        used = {term.effect for term in study.chosen.candidate.terms}
        blocks = [
            study.timeline.columns(name, study.cycle, at)[1] / effect.scale
            if name in used
            else np.zeros((len(at), len(effect.names)))
            for name, effect in study.effects.items()
        ]
        effects = np.hstack(blocks)
        slopes = [self.coefficients[name] for slope in study.chosen.slopes for name in slope.names]
        if not np.isfinite(slopes).all():
            # Away from the data, such a slope would give only where the solver stopped.
            effects[~np.isin(at, study.timeline.values)] = np.nan
        shares, odds = shares_at(study, effects)
        labels, shares = with_empty_dilutions(study, shares)
        return TrendPrediction(dict(zip(labels, shares.T, strict=True)), *odds.as_shares())

    def _on_timeline(self, times: ArrayLike | Sequence[str]) -> Floats:
        timeline, given = self._study.timeline, np.ravel(times)
        known = dict(zip(timeline.labels, timeline.values[timeline.shown], strict=True))
        if len(given) and all(str(time) in known for time in given):
            return np.array([known[str(time)] for time in given])
        numeric = timeline.kind != "levels"
        if numeric and len(given) and given.dtype.kind in "iuf" and np.isfinite(given).all():
            return given.astype(float)
        raise InputError(f"predict takes {'numbers, or ' * numeric}some of {listing(known)}.")
