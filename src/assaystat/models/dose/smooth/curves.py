"""The shapes of the smooth curves, and batches of such curves.

    mean = floor + (top - floor) S(level + slope (log dose - anchor))

S falls from 1 to 0, and is all that tells one shape from another. The slope is not negative.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
lazy from scipy.special import ndtr, ndtri_exp

from assaystat.core.arrays import Floats
from assaystat.models.dose.assays import Target

type ShapeName = Literal["log-logistic", "weibull", "weibull-2", "log-normal"]

SATURATED = 200.0
"""A level at which S is 0 or 1 for every purpose, yet its inverse can still be squared."""

VERTICAL = 1e30
"""Stands for an infinite slope, which at the step's own dose would give no number."""


@dataclass(frozen=True)
class Sigmoid:
    """Each function gives its value and two derivatives."""

    fall: Callable[[Floats], tuple[Floats, Floats, Floats]]  # S of the level
    level: Callable[[Floats], tuple[Floats, Floats, Floats]]  # the level, from log((1 - S) / S)
    location: str  # the name of the dose at level 0, in a curve without a floor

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


def _mirrored_weibull_fall(level: Floats) -> tuple[Floats, Floats, Floats]:
    hazard = np.exp(np.clip(-level, -SATURATED, np.log(SATURATED)))
    first = -hazard * np.exp(-hazard)
    return -np.expm1(-hazard), first, first * (hazard - 1)


def _mirrored_weibull_level(log_odds: Floats) -> tuple[Floats, Floats, Floats]:
    level, first, second = _weibull_level(-log_odds)
    return -level, first, -second


def _normal_fall(level: Floats) -> tuple[Floats, Floats, Floats]:
    level = np.clip(level, -np.sqrt(2 * SATURATED), np.sqrt(2 * SATURATED))
    density = np.exp(-level * level / 2) / np.sqrt(2 * np.pi)
    return ndtr(-level), -density, level * density


def _normal_level(log_odds: Floats) -> tuple[Floats, Floats, Floats]:
    log_tail = -np.logaddexp(0, np.abs(log_odds))
    level = -np.sign(log_odds) * ndtri_exp(log_tail)
    first = np.sqrt(2 * np.pi) * np.exp(2 * log_tail + np.abs(log_odds) + level * level / 2)
    return level, first, first * (level * first - np.tanh(log_odds / 2))


SHAPES: dict[ShapeName, Sigmoid] = {
    "log-logistic": Sigmoid(_logistic_fall, _logistic_level, "ec50"),  # 1 / (1 + exp(level))
    "weibull": Sigmoid(_weibull_fall, _weibull_level, "scale"),  # exp(-exp(level))
    "weibull-2": Sigmoid(_mirrored_weibull_fall, _mirrored_weibull_level, "scale"),
    "log-normal": Sigmoid(_normal_fall, _normal_level, "ec50"),  # Phi(-level)
}


@dataclass(frozen=True)
class SmoothCurves:
    """Arrays of one shape, whose last axis is the tests."""

    top: Floats
    floor: Floats
    anchor: Floats
    level: Floats
    slope: Floats

    def __getitem__(self, index: Any) -> SmoothCurves:
        return SmoothCurves(*(values[index] for values in vars(self).values()))

    @classmethod
    def join(
        cls, *parts: SmoothCurves, stack: Callable[[list[Floats]], Floats] = np.vstack
    ) -> SmoothCurves:
        """The curves of all the parts, as [curves, tests]."""
        return cls(*(stack([vars(part)[name] for part in parts]) for name in vars(parts[0])))

    def level_at(self, log_dose: Floats) -> Floats:
        return self.level + self.slope * (log_dose - self.anchor)

    def mean(self, shape: Sigmoid, dose: Floats) -> Floats:
        level = self.level_at(np.log(np.where(dose > 0, dose, 1)))
        remaining = shape.fall(np.where(dose > 0, level, -SATURATED))[0]
        return self.floor + (self.top - self.floor) * remaining

    def crossing(self, shape: Sigmoid, target: Target) -> Floats:
        """The log dose at which each curve falls to the target."""
        remaining = (target.response(self.top) - self.floor) / (self.top - self.floor)
        return self.anchor + (shape.level_at(remaining) - self.level) / self.slope
