"""Probit analysis with natural mortality, and Fieller's limits.

    survival = control * Phi(-(intercept + slope * log10 dose)), with a slope of 0 or more

The solver's parameters are sqrt(-log control), which makes a control of 1 an ordinary maximum, and
the intercept and slope for a log dose that runs from -1 to 1 over the tested range.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
lazy from scipy.special import log_ndtr, ndtr, ndtri

from assaystat.core.arrays import Flags, Floats, ratio
from assaystat.models.dose.assays import Assays, Concentrations, Effect, Spread
from assaystat.models.dose.classical.interpolation import falling_means
from assaystat.numerics.newton import Derivatives, maximise

# Natural mortality can pass for a shallow curve's tail, so there may be several maxima.
_START_MIDPOINTS = np.array([0, -0.8, -0.3, 0.3, 0.8, 1.2])
_START_SLOPES = np.array([0.7, 5, 5, 5, 5, 5])
_NO_MORTALITY = 1e-8  # less than this is a climb on its way to a control of 1
_SAME_LOGLIK = 1e-6  # a climb this near a flat line or a step was on its way there
_TINY = 1e-100


@dataclass(frozen=True)
class ProbitFit:
    parameters: ClassVar[int] = 3

    assays: Assays
    loglik: Floats
    control: Floats
    intercept: Floats
    slope: Floats
    flat: Flags  # the same survival at every treated dose fits as well
    step: Flags  # an infinite slope fits as well

    @property
    def coefficients(self) -> dict[str, Floats]:
        per_decade = self.slope / _half_range(self.assays)
        limits = [self.flat & self.step, self.flat, self.step]
        return {
            "control": self.control,
            "slope": np.select(limits, [np.nan, 0, np.inf], per_decade),
        }

    def predict(self, dose: Floats) -> Floats:
        """Survival at `dose` [tests, points]. A step is only known at the tested doses."""
        return self.control[:, None] * ndtr(-self._probits(dose))

    def effects(self, effects: Sequence[Effect], spread: Spread) -> list[Concentrations]:
        """NaN without two partial kills and a finite slope, or if the control is below a level."""
        assays = self.assays
        partial = (assays.dose > 0) & (assays.response > 0) & (assays.response < assays.total)
        known = (partial.sum(axis=1) >= 2) & ~self.flat & ~self.step
        margins = self._covariance() * spread.arm[:, None, None] ** 2
        return [self._fieller(effect, margins, known) for effect in effects]

    def _probits(self, dose: Floats) -> Floats:
        line = self.intercept[:, None] + self.slope[:, None] * _position(self.assays, dose)
        return np.where(dose > 0, line, -np.inf)

    def _covariance(self) -> Floats:
        """Of control, intercept and slope, from the expected information as in Finney's method."""
        dose, control = self.assays.dose, self.control[:, None]
        probits = self._probits(dose)
        fall = -control * _density(probits)
        # A control of exactly 1 is held there.
        by_control = ndtr(-probits) * (control < 1)
        gradient = np.stack([by_control, fall, fall * _position(self.assays, dose)], axis=2)
        variance = control * ndtr(-probits) * (1 - control + control * ndtr(probits))
        weighted = gradient * (self.assays.total / np.maximum(variance, _TINY))[..., None]
        information = weighted.mT @ gradient
        information[:, 0, 0] += self.control == 1
        # The ridge turns a direction without information into unbounded limits.
        information += np.eye(3) * 1e-12 * (1 + information)
        covariance = np.linalg.inv(information)
        covariance[self.control == 1, 0, 0] = 0
        return covariance

    def _fieller(self, effect: Effect, margins: Floats, known: Flags) -> Concentrations:
        """The positions x at which `offset + slope * x` does not differ significantly from 0."""
        base = self.control if effect.absolute else np.ones(len(known))
        known = known & (base > 1 - effect.share)
        base, slope = np.where(known, base, np.nan), np.where(known, self.slope, np.nan)
        deviate = ndtri((1 - effect.share) / base)
        offset = self.intercept + deviate
        by_control = -effect.absolute * (1 - effect.share) / base**2 / _density(deviate)
        gradient = np.column_stack([by_control, np.ones_like(base), np.zeros_like(base)])
        with_offset = np.einsum("tij,tj->ti", margins, gradient)
        square = slope**2 - margins[:, 2, 2]
        linear = offset * slope - with_offset[:, 2]
        constant = offset**2 - (with_offset * gradient).sum(axis=1)
        root = np.sqrt(np.maximum(linear**2 - square * constant, 0))
        positions = (
            -offset / slope,
            np.where(square <= 0, -np.inf, ratio(-linear - root, square)),
            np.where(square <= 0, np.inf, ratio(-linear + root, square)),
        )
        with np.errstate(over="ignore"):
            return Concentrations(*(10 ** ((x - 1) * _half_range(self.assays)) for x in positions))


def fit(assays: Assays) -> ProbitFit:
    """The maximum-likelihood probit line of each test."""
    tests, starts = len(assays), len(_START_SLOPES)
    owner = np.repeat(np.arange(tests), starts)
    position = _position(assays, assays.dose)
    optimum = maximise(
        lambda points, rows: derivatives(points, assays[owner[rows]], position[owner[rows]]),
        _starts(assays),
        tolerance=1e-11,
    )
    reached = np.where(optimum.parameters[:, 2] > 0, optimum.loglik, -np.inf).reshape(tests, starts)
    root, intercept, slope = optimum.parameters[np.arange(tests) * starts + reached.argmax(1)].T
    control = np.where(root**2 < _NO_MORTALITY, 1, np.exp(-(root**2)))

    treated = assays.dose > 0
    level_control, level, flat_loglik = _two_levels(assays, ~treated, treated)
    last_alive = np.where(assays.response > 0, assays.dose, 0).max(axis=1, keepdims=True)
    edge = treated & (assays.dose == last_alive)
    step_loglik = _two_levels(assays, ~edge & (assays.dose <= last_alive), edge)[2]
    loglik = np.maximum(reached.max(axis=1), np.maximum(flat_loglik, step_loglik))
    flat, step = (limit >= loglik - _SAME_LOGLIK for limit in (flat_loglik, step_loglik))
    return ProbitFit(
        assays,
        loglik,
        np.where(flat, level_control, control),
        np.where(flat, -ndtri(ratio(level, level_control)), intercept),
        np.where(flat, 0, slope),
        flat,
        step,
    )


def derivatives(parameters: Floats, assays: Assays, position: Floats) -> Derivatives:
    root, intercept, slope = parameters.T[..., None]
    probits, treated = intercept + slope * position, assays.dose > 0
    log_tolerant = log_ndtr(-probits)
    hazard = treated * np.exp(-(probits**2) / 2 - log_tolerant) / np.sqrt(2 * np.pi)
    log_survival = treated * log_tolerant - root**2
    mortality = np.maximum(-np.expm1(log_survival), _TINY)
    dead = assays.total - assays.response
    loglik = (assays.response * log_survival + dead * np.log(mortality)).sum(axis=1)
    # By the chain rule through log survival.
    expected_alive = dead * np.exp(log_survival) / mortality
    score = assays.response - expected_alive
    line = np.stack([np.zeros_like(position), np.ones_like(position), position], axis=1)
    inner = -hazard[:, None] * line
    inner[:, 0] = -2 * root
    information = (inner * (expected_alive / mortality)[:, None]) @ inner.mT
    information += (line * (score * hazard * (hazard - probits))[:, None]) @ line.mT
    information[:, 0, 0] += 2 * score.sum(axis=1)
    return loglik, (inner * score[:, None]).sum(axis=2), information


def _starts(assays: Assays) -> Floats:
    top = falling_means(assays.response, assays.total)[:, 0].clip(0.02, 0.98)
    # Two doses without a control say nothing of natural mortality, and a root of 0 stays there.
    informed = (assays.dose[:, 0] == 0) | (assays.groups > 2)
    root = informed * np.sqrt(-np.log(top))
    columns = np.broadcast_arrays(root[:, None], -_START_MIDPOINTS * _START_SLOPES, _START_SLOPES)
    return np.stack(columns, axis=2).reshape(-1, 3)


def _two_levels(assays: Assays, high: Flags, low: Flags) -> tuple[Floats, Floats, Floats]:
    """The best survival at the `high` and `low` doses with none elsewhere, and its likelihood."""
    alive, total = (
        np.column_stack([(counts * high).sum(axis=1), (counts * low).sum(axis=1)])
        for counts in (assays.response, assays.total)
    )
    upper, lower = np.nan_to_num(falling_means(alive, total), nan=1).T
    return upper, lower, assays.loglik(upper[:, None] * high + lower[:, None] * low).sum(axis=1)


def _half_range(assays: Assays) -> Floats:
    lowest = np.where(assays.dose > 0, assays.dose, 1).min(axis=1)
    return np.where(lowest < 1, -np.log10(lowest) / 2, 1)


def _position(assays: Assays, dose: Floats) -> Floats:
    return 1 + np.log10(np.where(dose > 0, dose, 1)) / _half_range(assays)[:, None]


def _density(deviate: Floats) -> Floats:
    return np.exp(-(deviate**2) / 2) / np.sqrt(2 * np.pi)
