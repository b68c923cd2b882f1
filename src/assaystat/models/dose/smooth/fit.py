"""Smooth dose-response curves by maximum likelihood, with their effect concentrations.

At dose x the mean is c + (d - c) / (1 + (x/e)^b) for the log-logistic, and
c + (d - c) exp(-(x/e)^b) for the Weibull, with b > 0. Survival has c = 0 and d <= 1.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, ratio
from assaystat.models.dose.assays import Assays, Concentrations, Effect, Spread, Target
from assaystat.models.dose.band import AllowedCurves, across
from assaystat.models.dose.smooth.curves import SHAPES, VERTICAL, ShapeName, Sigmoid
from assaystat.models.dose.smooth.likelihood import SmoothLikelihood
from assaystat.models.dose.smooth.limits import FAR, Region
from assaystat.models.dose.smooth.search import Maxima, search
from assaystat.numerics.chunks import IN_CACHE, chunks
from assaystat.numerics.roots import range_above
from assaystat.numerics.tails import LEVEL

_BAND_SLOPES = 14
_GENTLE, _STEEP = 0.02, 40.0  # changes of the level: unseen over all the doses, a step in one gap
_OFF_SCALE = 7.0  # a level beyond which a curve is flat at its top or its floor
_RUNAWAY = 100  # a top this many times the largest mean was on its way to infinity

# Limiting curves divide by zero and take logarithms of it by design, and the infinities are kept.
quietly = np.errstate(divide="ignore", invalid="ignore", over="ignore")


@quietly
def fit(assays: Assays, curve: ShapeName) -> SmoothFit:
    parts = [search(likelihood) for _, likelihood in _likelihoods(assays, SHAPES[curve])]
    return SmoothFit(assays, SHAPES[curve], Maxima.side_by_side(parts))


@dataclass(frozen=True)
class SmoothFit:
    """The best curve may be a step or have no slope. What such curves leave open is NaN."""

    assays: Assays
    shape: Sigmoid
    candidates: Maxima

    @property
    def parameters(self) -> int:
        return 3 + self.assays.traits.has_floor

    @property
    def loglik(self) -> Floats:
        return self.assays.loglik(self.predict(self.assays.dose)).sum(axis=1)

    @property
    @quietly
    def coefficients(self) -> dict[str, Floats]:
        """Above a floor the dose e is no EC50, so it is called "scale"."""
        curves, best = self.candidates.curves, self.candidates.best
        floored = self.assays.traits.has_floor
        location = "scale" if floored else self.shape.location
        scale = self._dose(self._log_dose(curves.anchor - curves.level / curves.slope))
        slope = np.where(curves.slope == VERTICAL, np.inf, curves.slope)
        values = {
            "control": np.where(self._runaway, np.inf, self._identified(_agreed(curves.top, best))),
            "slope": np.where(self._too_few_doses, np.nan, _agreed(slope, best)),
            location: np.where(self._runaway, 0, scale),
        }
        if floored:
            values["floor"] = self._identified(_agreed(curves.floor, best))
        return values

    def predict(self, dose: Floats) -> Floats:
        """The mean at doses [tests, doses]. A step inside a gap is drawn at its middle."""
        curves, best = self.candidates.curves, self.candidates.best
        first, tests = best.argmax(axis=0), np.arange(len(self.assays))
        second = np.where(self.candidates.regular, first, first + 1)
        chosen, following = curves[first, tests], curves[second, tests]
        in_gap = (chosen.slope == VERTICAL) & best[second, tests]
        in_gap &= (following.slope == VERTICAL) & np.isclose(chosen.top, following.top)
        anchor = np.where(in_gap, (chosen.anchor + following.anchor) / 2, chosen.anchor)
        return replace(chosen, anchor=anchor).mean(self.shape, dose.T).T

    @quietly
    def effects(
        self,
        effects: Sequence[Effect],
        spread: Spread,
        interval: Literal["profile", "delta"] = "profile",
    ) -> list[Concentrations]:
        """Delta limits are symmetric in log dose, and NaN unless the curve has a finite slope."""
        target = Target.of(effects, len(self.assays))
        if interval == "profile":
            return self._profile(target, spread)
        estimates = (self._estimate(target[row]) for row in range(len(effects)))
        arms = (spread.critical_value() * self.log_se(each, spread) for each in effects)
        return [
            Concentrations(estimate, estimate / np.exp(arm), estimate * np.exp(arm))
            for estimate, arm in zip(estimates, arms, strict=True)
        ]

    @quietly
    def log_se(self, effect: Effect, spread: Spread) -> Floats:
        """The standard error of an effect's log dose. Times the dose, it is that of the dose."""
        target = Target.of([effect], len(self.assays))[0]
        errors = [region.standard_error(target[tests]) for tests, region in self._regions(spread)]
        return np.where(np.isfinite(np.log(self._estimate(target))), np.hstack(errors), np.nan)

    @quietly
    def nsec(self, spread: Spread) -> Concentrations:
        """Where the curve falls to the one-sided 95% lower profile limit of its control level.

        That fall is some share of the control, and the limits are those of that effect's dose.
        """
        lowest = np.hstack([part.lowest_top() for _, part in self._regions(spread, 2 * LEVEL)])
        kept = lowest / self.candidates.first_best().top
        known = np.isfinite(self.coefficients["control"]) & np.isfinite(kept)
        kept = np.clip(np.where(known, kept, 0.5), 1e-9, 1 - 1e-9)
        [found] = self._profile(Target(kept[None], False), spread)
        return Concentrations(
            *(np.where(known, each, np.nan) for each in (found.estimate, found.lower, found.upper))
        )

    @quietly
    def band(self, dose: Floats, spread: Spread) -> tuple[Floats, Floats]:
        """Pointwise 95% profile limits of the mean at doses [tests, doses]."""
        regions = [region for _, region in self._regions(spread)]
        data = SmoothLikelihood(self.assays, self.shape)
        lowest = np.hstack([region.lowest for region in regions])
        span = np.maximum(-data.log_dose.min(axis=0), 1)

        def form(tests: Integers, log_slope: Floats, place: Floats, dose: Floats) -> Floats:
            slope, floor = np.exp(log_slope), data.lowest_floor[tests]
            at_highest = place * (slope * span[tests] + 2 * _OFF_SCALE) - _OFF_SCALE
            return floor + (1 - floor) * self.shape.fall(at_highest + slope * np.log(dose))[0]

        allowed = AllowedCurves(self.assays, form, lowest)
        slopes = np.log(_GENTLE / span), np.log(_STEEP / data.gap)
        best = np.log(self.candidates.first_best().slope)
        low, high, _ = range_above(lambda *at: allowed.along_v(*at)[2], lowest, *slopes, best)
        lower, upper = allowed.envelope(across(low, high, _BAND_SLOPES), dose)
        # Steps and flat lines lie beyond any grid.
        for row, counts in enumerate(np.hstack([region.allowed for region in regions])):
            mean = np.where(counts, self.candidates.curves[row].mean(self.shape, dose.T), np.nan).T
            lower, upper = np.fmin(lower, mean), np.fmax(upper, mean)
        unknown = np.isnan(lowest)[:, None]
        return np.where(unknown, np.nan, lower), np.where(unknown, np.nan, upper)

    def _profile(self, target: Target, spread: Spread) -> list[Concentrations]:
        limits = [region.effect_limits(target[:, tests]) for tests, region in self._regions(spread)]
        lower, upper = self._dose(np.concatenate(limits, axis=2))
        estimates = np.array([self._estimate(target[row]) for row in range(len(lower))])
        lower = np.where(estimates < lower, estimates, lower)
        return [Concentrations(*each) for each in zip(estimates, lower, upper, strict=True)]

    def _regions(self, spread: Spread, level: float = LEVEL) -> Iterator[tuple[slice, Region]]:
        dispersion = np.maximum(spread.dispersion, 1e-10)  # replicates may agree exactly
        drop = np.where(np.isfinite(dispersion), spread.critical_value(level) ** 2 / 2, np.nan)
        for tests, likelihood in _likelihoods(self.assays, self.shape):
            yield tests, Region(likelihood, self.candidates[tests], dispersion[tests], drop[tests])

    def _estimate(self, target: Target) -> Floats:
        log_dose = self._log_dose(self.candidates.curves.crossing(self.shape, target))
        return np.where(self._runaway & (not target.absolute), 0, self._dose(log_dose))

    def _log_dose(self, values: Floats) -> Floats:
        """The value that the best curves share; infinite if they leave just one side open."""
        lowest, highest = _range(values, self.candidates.best)
        open_below, open_above = lowest < -FAR, highest > FAR
        shared = self._identified(np.where(highest - lowest < 1e-9, lowest, np.nan))
        return np.select(
            [open_below & open_above, open_below, open_above], [np.nan, -np.inf, np.inf], shared
        )

    def _dose(self, log_dose: Floats) -> Floats:
        """Exact where it is a tested dose, so that comparing the two is safe."""
        dose = np.exp(log_dose)
        for tested in self.assays.dose.T:
            dose = np.where(np.abs(dose - tested) < 1e-12 * tested, tested, dose)
        return dose

    def _identified(self, values: Floats) -> Floats:
        return np.where(self._too_few_doses, np.nan, values)

    @property
    def _too_few_doses(self) -> Flags:
        return self.assays.groups < self.parameters

    @property
    def _runaway(self) -> Flags:
        """Without a control, the best curve may be one that rises without end towards dose 0."""
        largest = np.abs(ratio(self.assays.response, self.assays.total)).max(axis=1)
        high = self.candidates.first_best().top > np.maximum(_RUNAWAY * largest, 1)
        return self.candidates.regular & high


def _likelihoods(assays: Assays, shape: Sigmoid) -> Iterator[tuple[slice, SmoothLikelihood]]:
    for tests in chunks(len(assays), assays.dose.shape[1], IN_CACHE):
        yield tests, SmoothLikelihood(assays[tests], shape)


def _range(values: Floats, among: Flags) -> tuple[Floats, Floats]:
    return np.where(among, values, np.inf).min(axis=0), np.where(among, values, -np.inf).max(axis=0)


def _agreed(values: Floats, among: Flags) -> Floats:
    lowest, highest = _range(values, among)
    return np.where(np.isclose(lowest, highest, rtol=1e-4), lowest, np.nan)
