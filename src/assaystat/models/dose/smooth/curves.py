"""The log-logistic and Weibull curves, and their likelihood.

The mean is floor + (top - floor) S(level + slope (log dose - anchor)), where S falls from 1 to 0.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.assays import Assays
from assaystat.models.dose.family import Family
from assaystat.models.dose.smooth.chain import Term, chain

Curve = Literal["log-logistic", "weibull"]

LOWEST_FLOOR: dict[Family, float] = {"binomial": 0.0, "poisson": 0.0, "gaussian": -1.0}
"""As a share of the top. Measurements may fall below zero; unbounded, a floor would run away."""

SATURATED = 200.0
"""A level at which S is 0 or 1 for every purpose, yet its inverse can still be squared."""


@dataclass(frozen=True)
class Shape:
    fall: Callable[[Floats], tuple[Floats, Floats, Floats]]  # S and two derivatives
    level: Callable[[Floats], tuple[Floats, Floats, Floats]]  # the same of its inverse, by log odds

    def level_at(self, remaining: Floats) -> Floats:
        """The inverse of S, which is infinite from 0 and 1 outwards."""
        remaining = np.clip(remaining, 0, 1)
        return self.level(np.log1p(-remaining) - np.log(remaining))[0]


def _logistic_fall(level: Floats) -> tuple[Floats, Floats, Floats]:
    odds = np.exp(np.clip(level, -SATURATED, SATURATED))
    remaining = 1 / (1 + odds)
    first = -odds * remaining * remaining
    return remaining, first, first * (2 * remaining - 1)


def _logistic_level(log_odds: Floats) -> tuple[Floats, Floats, Floats]:
    return log_odds, np.ones_like(log_odds), np.zeros_like(log_odds)


def _weibull_fall(level: Floats) -> tuple[Floats, Floats, Floats]:
    hazard = np.exp(np.clip(level, -SATURATED, np.log(SATURATED)))
    remaining = np.exp(-hazard)
    first = -hazard * remaining
    return remaining, first, first * (1 - hazard)


def _weibull_level(log_odds: Floats) -> tuple[Floats, Floats, Floats]:
    hazard = np.logaddexp(0, log_odds)
    first = -np.expm1(-hazard) / hazard
    return np.log(hazard), first, first * (np.exp(-hazard) - first)


SHAPES: dict[Curve, Shape] = {
    "log-logistic": Shape(_logistic_fall, _logistic_level),
    "weibull": Shape(_weibull_fall, _weibull_level),
}


@dataclass(frozen=True)
class Target:
    """The response that defines an effect: `kept` itself if absolute, or that share of the top."""

    kept: Floats
    absolute: bool

    def response(self, top: Floats) -> Floats:
        return self.kept * (np.ones_like(top) if self.absolute else top)


@dataclass(frozen=True)
class Curves:
    """Arrays of one shape, whose last axis is the tests."""

    top: Floats
    floor: Floats
    anchor: Floats
    level: Floats
    slope: Floats

    def __getitem__(self, index: Any) -> Curves:
        return Curves(*(getattr(self, field.name)[index] for field in fields(self)))

    @classmethod
    def join(cls, *parts: Curves, stack: Callable[[list[Floats]], Floats] = np.vstack) -> Curves:
        """The curves of all the parts, as [curves, tests]."""
        return cls(*(stack([getattr(p, field.name) for p in parts]) for field in fields(cls)))

    def level_at(self, log_dose: Floats) -> Floats:
        return self.level + self.slope * (log_dose - self.anchor)

    def mean(self, shape: Shape, dose: Floats) -> Floats:
        level = self.level_at(np.log(np.where(dose > 0, dose, 1)))
        remaining = shape.fall(np.where(dose > 0, level, -SATURATED))[0]
        return self.floor + (self.top - self.floor) * remaining

    def crossing(self, shape: Shape, target: Target) -> Floats:
        """The log dose at which each curve falls to the target."""
        remaining = (target.response(self.top) - self.floor) / (self.top - self.floor)
        return self.anchor + (shape.level_at(remaining) - self.level) / self.slope


class Likelihood:
    """Holds the tests as [doses, tests], which makes sums over the doses fast."""

    def __init__(self, assays: Assays, shape: Shape) -> None:
        self.shape, self.family = shape, assays.family
        self.dose, self.total, self.response = (
            np.ascontiguousarray(values.T, dtype=float)
            for values in (assays.dose, assays.total, assays.response)
        )
        self.treated = (self.dose > 0) & (self.total > 0)
        self.log_dose = np.log(np.where(self.dose > 0, self.dose, 1))
        self.control_shift = np.where(self.dose > 0, 0, -1e9)
        self.lowest_floor = LOWEST_FLOOR[self.family]
        self.floored = self.family != "binomial"
        self.size = 3 + self.floored

    def of(self, curves: Curves) -> Floats:
        """The log-likelihood of curves [curves, tests]."""
        data = Assays(self.dose, self.total, self.response, self.family)
        return data.loglik(curves[:, None].mean(self.shape, self.dose)).sum(axis=1)

    def __call__(self, terms: list[Term], tests: Integers) -> Term:
        """The log-likelihood of the level at the highest dose, the slope, the top and any floor."""
        log_dose, shift, total, response = (
            values.take(tests, axis=1)
            for values in (self.log_dose, self.control_shift, self.total, self.response)
        )
        level, slope, top = (term.value for term in terms[:3])
        remaining, fall, bend = self.shape.fall(level + slope * log_dose + shift)
        height = top - terms[3].value if self.floored else top
        mean = height * remaining + terms[3].value if self.floored else top * remaining
        loglik = Assays(log_dose, total, response, self.family).loglik(mean).sum(axis=0)
        score, curvature = self._by_mean(mean, total, response)

        def moments(values: Floats, highest: int) -> list[Floats]:
            factors = ([], [log_dose], [log_dose, log_dose])[: highest + 1]
            return [np.einsum("dt" + ",dt" * len(f) + "->t", values, *f) for f in factors]

        pull, coupling = score * fall, curvature * fall * height
        first = [height * moment for moment in moments(pull, 1)]
        bends = moments(coupling * fall + score * bend, 2)
        second: dict[tuple[int, int], Floats] = {
            (row, column): height * bends[row + column] for row, column in ((0, 0), (0, 1), (1, 1))
        }
        shares = [remaining, 1 - remaining] if self.floored else [remaining]
        for index, share in enumerate(shares, 2):
            first.append(np.einsum("dt,dt->t", score, share))
            mixed = coupling * share + pull if index == 2 else coupling * share - pull
            second[0, index], second[1, index] = moments(mixed, 1)
            for other in range(2, index + 1):
                second[other, index] = np.einsum("dt,dt,dt->t", curvature, share, shares[other - 2])
        return chain(terms, loglik, first, second)

    def _by_mean(self, mean: Floats, total: Floats, response: Floats) -> tuple[Floats, Floats]:
        """Two derivatives of each dose's log-likelihood."""
        if self.family == "gaussian":
            return response - total * mean, -total
        mean = np.maximum(mean, 1e-100)
        alive = response / mean
        if self.family == "poisson":
            return alive - total, -alive / mean
        rest = np.maximum(1 - mean, 1e-100)
        dead = (total - response) / rest
        return alive - dead, -alive / mean - dead / rest
