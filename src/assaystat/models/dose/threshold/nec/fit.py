"""The no-effect concentration (NEC) by maximum likelihood.

    mean = floor + (control - floor) * exp(-slope * max(dose - threshold, 0))

Survival has no floor. This is the model of Pires et al. as given in "Comparing statistical
analyses to estimate thresholds in ecotoxicology".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.assays import Assays, Concentrations, Effect, Spread, Target
from assaystat.models.dose.band import AllowedCurves, across
from assaystat.models.dose.threshold.curves import HingeCurves
from assaystat.models.dose.threshold.likelihood import HingeLikelihood
from assaystat.models.dose.threshold.limits import allowance
from assaystat.models.dose.threshold.nec import delta as nec_delta
from assaystat.models.dose.threshold.nec import effects as nec_effects
from assaystat.models.dose.threshold.search import HingeSearch, search

type NecInterval = Literal["profile", "delta"]

_BAND_THRESHOLDS = 20
_GENTLE, _SHEER = 0.001, 40.0  # falls in the log: unseen at the top dose, and total at the next


@dataclass(frozen=True)
class NecFit:
    """Where the likelihood is flat, the curve and its concentrations are one of those that tie."""

    found: HingeSearch

    @property
    def loglik(self) -> Floats:
        return self.found.best.loglik

    @property
    def parameters(self) -> int:
        return 3 + self.found.likelihood.has_floor

    @property
    def flat(self) -> tuple[Floats, Floats]:
        """The range of thresholds that share the maximum."""
        return self.found.threshold.flat

    @property
    def coefficients(self) -> dict[str, Floats]:
        """The slope is per highest dose: infinite for a step, NaN if only the top dose falls."""
        best, lower = self.found.best, self.flat[0]
        control = np.where(self.found.unanchored, np.nan, best.floor + np.exp(best.height))
        coefficients = {"control": control, "slope": self.found.slope}
        if self.found.likelihood.has_floor:
            unseen = np.isinf(lower) | np.isnan(self.found.slope)
            coefficients["floor"] = np.where(unseen, np.nan, best.floor)
        return coefficients

    def predict(self, dose: Floats) -> Floats:
        return self.found.best.mean(self.found.likelihood, dose)

    def band(self, dose: Floats, spread: Spread) -> tuple[Floats, Floats]:
        """Pointwise 95% profile limits for the mean.

        The delta method would jump at the threshold, and vanish where control survival is 1.
        """
        found, knots = self.found, self.found.threshold.profile.knots.T

        def form(tests: Integers, threshold: Floats, steepness: Floats, dose: Floats) -> Floats:
            ahead = knots[:, tests] - threshold
            steepest = _SHEER / np.where(ahead > 0, ahead, 1).min(axis=0)
            slope = _GENTLE * (steepest / _GENTLE) ** steepness
            return np.exp(np.clip(slope * (threshold - dose), -2 * _SHEER, 0))

        limits = found.threshold.interval(spread)
        low, high = np.nan_to_num(limits.lower), np.fmin(limits.upper, 1)
        peaks = np.clip(HingeCurves(*found.gaps).threshold.T, low, high)  # steps among them
        thresholds = np.vstack([across(low, high, _BAND_THRESHOLDS), peaks])
        allowed = AllowedCurves(found.likelihood.assays, form, self.loglik - allowance(spread))
        return allowed.envelope(thresholds, dose)

    def profile(self, thresholds: Floats) -> Floats:
        """The greatest log-likelihood at each of `thresholds` [tests, points]."""
        tests = np.arange(len(thresholds)).repeat(thresholds.shape[1])
        loglik = self.found.threshold.profile.evaluate(tests, thresholds.ravel())
        return loglik.reshape(thresholds.shape)

    def threshold(self, spread: Spread, interval: NecInterval = "profile") -> Concentrations:
        """The NEC, which is infinite where the response does not fall."""
        if interval == "delta":
            return nec_delta.interval(self.found, spread, None)
        return self.found.threshold.interval(spread)

    def effects(
        self, effects: Sequence[Effect], spread: Spread, interval: NecInterval = "profile"
    ) -> list[Concentrations]:
        if interval == "delta":
            return [nec_delta.interval(self.found, spread, e) for e in effects]
        # An absolute level bounds the control's, and one call of the solver has one set of bounds.
        apart = any(effect.absolute for effect in effects)
        batches = [[effect] for effect in effects] if apart else [effects]
        targets = (Target.of(batch, len(self.loglik)) for batch in batches)
        return [*nec_effects.intervals(self.found, allowance(spread), each) for each in targets]


def fit(assays: Assays) -> NecFit:
    return NecFit(search(HingeLikelihood(assays)))
