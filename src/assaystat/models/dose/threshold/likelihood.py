"""The likelihood of a threshold curve, and its maximum within bounds on the parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.assays import Assays
from assaystat.numerics.newton import Derivatives, Optimum, maximise

Predictor = Callable[[Floats, Integers], tuple[Floats, Floats]]
"""For parameters and their rows: the curve [rows, doses] and its Jacobian [rows, P, doses].

The curve is the log or logit of survival, or else the mean count or measurement itself.
"""

_CELLS = 50_000  # in one call of the solver, whose arrays then stay in the cache


@dataclass(frozen=True)
class Likelihood:
    assays: Assays
    logit: bool = False

    def __getitem__(self, tests: Integers) -> Likelihood:
        return Likelihood(self.assays[tests], self.logit)

    @property
    def has_floor(self) -> bool:
        return self.assays.family != "binomial"

    @property
    def resolution(self) -> float:
        """A difference too small to prefer one curve. Measurements have variances far below 1."""
        return 1e-7 if self.assays.family == "gaussian" else 1e-3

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
        """Each dose's log-likelihood, with its slope and information in the curve."""
        response, total = self.assays.response[rows], self.assays.total[rows]
        if self.assays.family == "gaussian":
            residual = response - total * curve
            return -0.5 * residual**2 / np.maximum(total, 1), residual, total
        if self.assays.family == "poisson":
            mean = np.maximum(curve, 1e-100)
            # The cap lets the floor leave 0, where a count's information is infinite.
            information = total**2 / np.maximum(total * mean, 0.01)
            return response * np.log(mean) - total * mean, response / mean - total, information
        if self.logit:
            odds = np.exp(-np.abs(curve))
            likelier = 1 / (1 + odds)
            loglik = response * curve - total * (np.maximum(curve, 0) - np.log(likelier))
            survival = np.where(curve > 0, likelier, odds * likelier)
            return loglik, response - total * survival, total * odds * likelier**2
        survival, dead = np.exp(curve), total - response
        mortality = np.maximum(1 - survival, 1e-300)
        pull = dead * survival / mortality
        return response * curve + dead * np.log(mortality), response - pull, pull / mortality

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
    size = max(_CELLS // cells, 1)
    starts = range(0, max(len(arrays[0]), 1), size)
    parts = [function(*(array[start : start + size] for array in arrays)) for start in starts]
    return np.concatenate(parts, axis=-1)
