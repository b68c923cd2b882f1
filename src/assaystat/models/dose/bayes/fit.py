"""The Bayesian no-effect-concentration and log-logistic curves, by quadrature.

    DIC = 2 mean(deviance) - deviance(mean survival)

DIC's plug-in is the posterior mean of the survival at each dose. Its effective number of
parameters is then never negative and is the same however the curve is written, whereas the mean
of a threshold may lie between two peaks of its posterior.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.models.dose.assays import Assays, Concentrations, Effect
from assaystat.models.dose.bayes.control import ControlPrior
from assaystat.models.dose.bayes.curves import CURVES, BayesCurve
from assaystat.models.dose.bayes.joint import LEVELS, Joint, PosteriorPoints
from assaystat.models.dose.bayes.priors import Priors
from assaystat.numerics.chunks import chunks
from assaystat.numerics.quadrature import weighted_quantiles
from assaystat.numerics.tails import LEVEL

COEFFICIENTS = ("control", "slope")

_REPORTED = np.array([0.5, LEVEL / 2, 1 - LEVEL / 2])
_DOSES_AT_ONCE = 72  # over all the tests that are integrated together: it keeps memory flat
# Rounding grows with the organisms. Up to here, single precision moves a DIC by about 0.01%.
_MOST_IN_SINGLE = 1_000
_DEFAULTS = Priors()


@dataclass(frozen=True)
class _BayesModel:
    assays: Assays
    curve: BayesCurve
    priors: Priors
    dispersion: Floats

    @cached_property
    def control(self) -> ControlPrior:
        return ControlPrior.of(self.priors.control)

    @cached_property
    def small(self) -> Flags:
        """The tests that single precision will do for, which halves their time."""
        in_prior = self.control.alpha + self.control.beta + self.control.rate
        return self.assays.total.sum(axis=1) / self.dispersion + in_prior < _MOST_IN_SINGLE

    def joint(self, tests: Integers) -> Joint:
        """The posterior of tests that share their doses, and are all small or all large."""
        assays, curve, priors = self.assays[tests], self.curve, self.priors
        used = assays.total[0] > 0
        dose = assays.dose[0, used]
        alive, dead = (
            counts.T[used] / self.dispersion[tests]
            for counts in (assays.response, assays.total - assays.response)
        )
        tested = np.unique(dose[dose > 0])
        slope = priors.slope or curve.slope_prior(tested)
        location = priors.location or curve.location_prior(tested)
        small = bool(self.small[tests[0]])
        return Joint(curve, dose, alive, dead, self.control, slope, location, small)

    def parts(self) -> Iterator[tuple[Integers, Joint]]:
        assays = self.assays
        design = distinct_rows(*assays.dose.T, *assays.tested.T, self.small)[1]
        for alike in np.split(design.argsort(kind="stable"), np.bincount(design).cumsum()[:-1]):
            for part in chunks(len(alike), assays.dose.shape[1], _DOSES_AT_ONCE):
                yield alike[part], self.joint(alike[part])


@dataclass(frozen=True)
class Posterior:
    """Medians with equal-tailed 95% limits. All but the fields is worked out on request."""

    location: Concentrations  # the NEC or the EC50
    loglik: Floats  # at the posterior mean survival, and not divided by the dispersion
    dic: Floats  # -2 loglik / dispersion + 2 effective parameters
    _model: _BayesModel
    _quantiles: Floats  # of the location, along its prior's coordinate

    def summary(self, effects: Sequence[Effect]) -> Floats:
        """[COEFFICIENTS and then effects, the median and its limits, tests], from one lattice.

        Where control survival is already below an absolute level, the concentration is 0.
        """

        def dose(effect: Effect, points: PosteriorPoints) -> Floats:
            relative = (1 - effect.share) / (points.control if effect.absolute else np.ones(1))
            with np.errstate(all="ignore"):  # a slope near 0 puts it at 0 or infinity
                found = self._model.curve.dose_at(relative, points.location, points.slope)
            return np.where(relative < 1, found, 0)

        limits = np.empty((len(COEFFICIENTS) + len(effects), len(self.dic), len(_REPORTED)))
        for tests, joint in self._model.parts():
            points = joint.points(self._quantiles[tests])
            values = np.array([points.control, points.slope, *(dose(e, points) for e in effects)])
            limits[:, tests] = weighted_quantiles(values, points.weight, _REPORTED)
        return limits.mT

    def location_density(self, test: int) -> tuple[Floats, Floats]:
        """Ascending scaled doses, and the posterior density per unit of scaled dose."""
        joint = self._model.joint(np.array([test]))
        densities = joint.locations()
        middles, masses = densities.cells()
        half = densities.width[:, None] / middles.shape[1] / 2
        value = joint.location.value
        widths = value(middles + half) - value(middles - half)
        shown = widths > 1e-12 * value(middles) + 1e-300
        return value(middles)[shown], masses[shown] / widths[shown]

    def curve(self, test: int, dose: Floats) -> tuple[Floats, Floats, Floats]:
        """The median survival at each dose, and its lower and upper limits."""
        tests = np.array([test])
        points = self._model.joint(tests).points(self._quantiles[tests])
        log_relative = self._model.curve.log_relative(dose[:, None], points.location, points.slope)
        survival = points.control * np.exp(log_relative)
        median, lower, upper = weighted_quantiles(survival, points.weight, _REPORTED).T
        return median, lower, upper


def fit(
    assays: Assays,
    curve: Literal["nec", "log-logistic"],
    priors: Priors = _DEFAULTS,
    dispersion: Floats | None = None,
) -> Posterior:
    """The posterior of each test, with its log-likelihood divided by its `dispersion`."""
    if not assays.traits.quantal:
        raise ValueError(f"the Bayesian curves need survival counts, not {assays.family} data")
    size = len(assays)
    model = _BayesModel(
        assays, CURVES[curve], priors, np.ones(size) if dispersion is None else dispersion
    )
    location, quantiles = np.empty((size, len(_REPORTED))), np.empty((size, len(LEVELS)))
    mean_loglik, survival = np.empty(size), np.zeros(assays.dose.shape)
    for tests, joint in model.parts():
        densities = joint.locations()
        reported, quantiles[tests] = np.hsplit(
            densities.quantiles(np.append(_REPORTED, LEVELS)), [len(_REPORTED)]
        )
        location[tests] = joint.location.value(reported)
        mean_loglik[tests] = densities.means[0]
        survival[np.ix_(tests, assays.total[tests[0]] > 0)] = densities.means[1:].T
    loglik = assays.loglik(survival).sum(axis=1)
    dic = 2 * loglik / model.dispersion - 4 * mean_loglik
    return Posterior(Concentrations(*location.T), loglik, dic, model, quantiles)
