"""The piecewise logit, level up to its first breakpoint and falling from there.

    logit(survival) = height - sum of change * max(dose - breakpoint, 0)

Breakpoints and their limits come from the plain likelihood, and Firth's bias reduction then gives
the coefficients at those breakpoints. His penalty cannot choose between breakpoints: each has its
own hinge column, whose arbitrary scale shifts the penalty by any amount.
"""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.assays import Assays, Concentrations, Spread
from assaystat.models.dose.threshold.curves import hinge
from assaystat.models.dose.threshold.likelihood import HingeLikelihood, in_chunks, linear
from assaystat.models.dose.threshold.piecewise import firth as piecewise_firth
from assaystat.models.dose.threshold.piecewise import several as piecewise_several
from assaystat.models.dose.threshold.search import ThresholdEstimate, search

_SHEER_FALL = 5  # logits over a segment, as from 92% to 8%: with no partial kills, that is a step


@dataclass(frozen=True)
class PiecewiseFit:
    likelihood: HingeLikelihood
    found: list[ThresholdEstimate]
    places: Floats  # [tests, hinges]; a plain line has one hinge, at 0
    weights: Floats  # [tests, 1 + hinges]: the height, and each change in slope
    firth: bool

    @property
    def loglik(self) -> Floats:
        """Without Firth's penalty."""
        logit = self._logit(self.likelihood.assays.dose)
        return self.likelihood.terms(logit, np.arange(len(logit)))[0].sum(axis=1)

    @property
    def parameters(self) -> int:
        return self.weights.shape[1] + len(self.found)

    @property
    def flat(self) -> tuple[Floats, Floats]:
        """The range of first breakpoints that share the maximum; NaN for a plain line."""
        missing = np.full(len(self.places), np.nan)
        return self.found[0].flat if self.found else (missing, missing)

    @property
    def coefficients(self) -> dict[str, Floats]:
        """Control survival, and each segment's fall in the logit per highest dose.

        Without bias reduction a slope can be infinite, or NaN where the data do not fix it.
        """
        slopes = self.weights[:, 1:].cumsum(axis=1)
        if not self.firth:
            slopes = self._determined(slopes)
        names = ["slope", *(f"slope_{segment + 1}" for segment in range(1, slopes.shape[1]))]
        control = self.likelihood.unlink(self.weights[:, 0])
        return {"control": control, **dict(zip(names, slopes.T, strict=True))}

    def predict(self, dose: Floats) -> Floats:
        return self.likelihood.unlink(self._logit(dose))

    def thresholds(self, spread: Spread) -> list[Concentrations]:
        """Each breakpoint, with profile limits. A later one is NaN where the likelihood is flat."""
        return [threshold.interval(spread) for threshold in self.found]

    def _logit(self, dose: Floats) -> Floats:
        return (self.weights[:, None] @ _design(dose, self.places))[:, 0]

    def _determined(self, slopes: Floats) -> Floats:
        """A segment's slope needs two partial responses on it, counting a fixed level before it."""
        assays = self.likelihood.assays
        survival = self.predict(assays.dose)
        partial = (assays.total * survival * (1 - survival) > self.likelihood.resolution)[:, None]
        ends = np.pad(self.places[:, 1:], ((0, 0), (0, 1)), constant_values=1)
        dose = assays.dose[:, None]
        on = (dose >= self.places[..., None]) & (dose <= ends[..., None])
        on &= assays.total[:, None] > 0
        steep = (on & ~partial).any(axis=2) & (np.abs(slopes) * (ends - self.places) > _SHEER_FALL)
        known = ((on & partial).sum(axis=2) > 1) | (slopes == 0)
        return np.where(known, slopes, np.where(steep, np.copysign(np.inf, slopes), np.nan))


def fit(assays: Assays, breakpoints: int = 1, firth: bool = True) -> PiecewiseFit:
    """With no `breakpoints`, the plain logistic line in dose."""
    likelihood = HingeLikelihood(assays, logit=True)
    found: list[ThresholdEstimate] = []
    if breakpoints > 1:
        found, places, weights = piecewise_several.search(likelihood, breakpoints)
    elif breakpoints == 1:
        single = search(likelihood)
        found, places = [single.threshold], single.best.threshold[:, None]
        weights = np.column_stack([single.best.height, single.best.slope])
    else:
        places = np.zeros((len(assays), 1))
        line = linear(_design(assays.dose, places))
        weights = likelihood.climb(line, np.zeros((len(assays), 2)), np.array(-np.inf)).parameters
    if firth:
        weights = reduce_bias(likelihood, places, weights)
    return PiecewiseFit(likelihood, found, places, weights, firth)


def reduce_bias(likelihood: HingeLikelihood, places: Floats, weights: Floats) -> Floats:
    """Firth's height and changes in slope at fixed breakpoints, given the unpenalised ones."""

    def solve(tests: Integers) -> Floats:
        design = _design(likelihood.assays.dose[tests], places[tests])
        # The solver wants columns of moderate size, at the nearest dose and at the farthest.
        unit = np.sqrt(np.where(design != 0, np.abs(design), 1).min(axis=2))
        scaled = design / unit[..., None]
        return (piecewise_firth.fit(likelihood[tests], scaled, weights[tests] * unit) / unit).T

    return in_chunks(solve, likelihood.assays.dose.shape[1], np.arange(len(places))).T


def _design(dose: Floats, places: Floats) -> Floats:
    return np.concatenate([np.ones_like(dose)[:, None], -hinge(dose[:, None], places)], axis=1)
