"""The likelihood of a threshold curve, and its maximum within bounds on the parameters.

Survival is worked with as its log or logit h, in which y log p + (n - y) log(1 - p) is concave:

    log     score y - (n - y) p / (1 - p)    information (n - y) p / (1 - p)^2
    logit   score y - n p                    information n p (1 - p)

Counts and measurements have a floor, so they use the mean itself and the expected information.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.assays import Assays
from assaystat.models.dose.family import ResponseFamily
from assaystat.numerics.chunks import chunks
from assaystat.numerics.newton import Derivatives, Optimum, maximise

type Predictor = Callable[[Floats, Integers], tuple[Floats, Floats]]
"""For parameters and their rows: the curve [rows, doses] and its Jacobian [rows, P, doses].

The curve is the log or logit of survival, or else the mean count or measurement itself.
"""

_CELLS = 50_000  # in one call of the solver, whose arrays then stay in the cache
_LEAST_EXPECTED = 0.01  # caps a count's information, which would hold a floor at 0 for ever


@dataclass(frozen=True)
class HingeLikelihood:
    assays: Assays
    logit: bool = False

    def __getitem__(self, tests: Integers) -> HingeLikelihood:
        return HingeLikelihood(self.assays[tests], self.logit)

    @property
    def family(self) -> ResponseFamily:
        return self.assays.traits

    @property
    def has_floor(self) -> bool:
        return self.family.has_floor

    @property
    def resolution(self) -> float:
        """A difference too small to prefer one curve. Measurements have variances far below 1."""
        return 1e-7 if self.family.continuous else 1e-3

    @property
    def tie(self) -> float:
        """Curves this close fit equally well: it is ten times the tolerance of `climb`."""
        return self.resolution / 100

    @property
    def ceiling(self) -> float:
        """The bound on the curve's height: the log of survival cannot pass 0."""
        if self.has_floor:
            return 50.0  # against overflow, where a test without a control leaves the height free
        return np.inf if self.logit else 0.0

    def link(self, mean: Floats) -> Floats:
        height = np.log(np.maximum(mean, 1e-20))
        return height - np.log(np.maximum(1 - mean, 1e-20)) if self.logit else height

    def unlink(self, height: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -height) if self.logit else height)

    def terms(self, curve: Floats, rows: Integers) -> Derivatives:
        """Each dose's log-likelihood, with its score and information in the curve."""
        response, total = self.assays.response[rows], self.assays.total[rows]
        if self.has_floor:
            family = self.family
            information = total**2 / np.maximum(total * family.variance(curve), _LEAST_EXPECTED)
            score = family.derivatives(curve, response, total)[0]
            return family.loglik(curve, response, total), score, information
        if self.logit:
            odds = np.exp(-np.abs(curve))
            likelier = 1 / (1 + odds)
            loglik = response * curve - total * (np.maximum(curve, 0) - np.log(likelier))
            survival = np.where(curve > 0, likelier, odds * likelier)
            return loglik, response - total * survival, total * odds * likelier**2
        survival, dead = np.exp(curve), total - response
        mortality = np.maximum(1 - survival, 1e-300)
        implied_alive = dead * survival / mortality
        loglik = response * curve + dead * np.log(mortality)
        return loglik, response - implied_alive, implied_alive / mortality

    def derivatives(self, predictor: Predictor, parameters: Floats, rows: Integers) -> Derivatives:
        """The information is the observed one for a linear predictor, and else Gauss-Newton's."""
        curve, jacobian = predictor(parameters, rows)
        loglik, score, weight = self.terms(curve, rows)
        gradient = (jacobian @ score[..., None])[..., 0]
        return loglik.sum(axis=1), gradient, (jacobian * weight[:, None]) @ jacobian.mT

    def climb(
        self, predictor: Predictor, start: Floats, lower: Floats, upper: Floats | float = np.inf
    ) -> Optimum:
        objective = partial(self.derivatives, predictor)
        return maximise(objective, start, 1e-3 * self.resolution, bounds=(lower, upper))


def linear(design: Floats) -> Predictor:
    """The predictor of a design [rows, P, doses]."""

    def predictor(parameters: Floats, rows: Integers) -> tuple[Floats, Floats]:
        columns = design[rows]
        return (parameters[:, None] @ columns)[:, 0], columns

    return predictor


def with_floor(design: Floats, unit: Floats) -> Predictor:
    """The exponential of a linear predictor, plus the last parameter times `unit`."""

    def predictor(parameters: Floats, rows: Integers) -> tuple[Floats, Floats]:
        exponent, columns = linear(design)(parameters[:, :-1], rows)
        excess = np.exp(exponent)
        floor = np.broadcast_to(unit[rows, None], excess.shape)
        jacobian = np.concatenate([columns * excess[:, None], floor[:, None]], axis=1)
        return excess + parameters[:, -1:] * floor, jacobian

    return predictor


def in_chunks(function: Callable[..., Floats], cells: int, *arrays: Any) -> Floats:
    """Apply to a few rows of `cells` cells at a time, and join along the result's last axis."""
    parts = chunks(max(len(arrays[0]), 1), cells, _CELLS)
    return np.concatenate([function(*(each[part] for each in arrays)) for part in parts], axis=-1)
