"""Firth's logistic regression, whose estimates stay finite where a factor separates the outcomes.

    penalised log-likelihood = sum(y log p + (n - y) log(1 - p)) + log |X'WX| / 2

Here W = n p (1 - p). Its score is the plain one after each row has gained half its leverage on
either side. The information of those padded counts serves as the curvature, because the exact one
costs as many times more as there are terms.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.regression.products import RowProducts
from assaystat.numerics.chunks import chunks
from assaystat.numerics.inference import invert
from assaystat.numerics.newton import Derivatives, Objective, Optimum, maximise
from assaystat.numerics.profile import climb, find_limits
from assaystat.numerics.tails import critical_value

_REACH = 40  # standard errors, within which a limit is looked for
_RIDGE = 1e-10  # keeps the information invertible on a step too far


@dataclass(frozen=True)
class FirthLogistic:
    design: Floats  # [rows, terms]
    events: Floats
    count: Floats

    @cached_property
    def optimum(self) -> Optimum:
        start = np.zeros((1, self.design.shape[1]))
        return maximise(lambda at, _: self.derivatives(at), start, 1e-12)[0]

    @cached_property
    def padding(self) -> Floats:
        """What each row gains on either side."""
        return self._penalty(self.optimum.parameters[None] @ self.design.T)[1][0] / 2

    def derivatives(self, parameters: Floats) -> Derivatives:
        logit = parameters @ self.design.T
        penalty, leverage = self._penalty(logit)
        share, padded = (1 + np.tanh(logit / 2)) / 2, self.count + leverage
        return (
            logit @ self.events - np.logaddexp(0, logit) @ self.count + penalty,
            (self.events + leverage / 2 - padded * share) @ self.design,
            self._information(padded * share * (1 - share)),
        )

    def limits(self, terms: Integers) -> Floats:
        """The 95% profile limits [2, terms] of the penalised likelihood."""
        both, side = np.tile(terms, 2), np.repeat([-1.0, 1.0], len(terms))
        parts = chunks(len(both), self.design.size)
        return np.concatenate([self._limits(both[at], side[at]) for at in parts]).reshape(2, -1)

    def ratios(self, terms: Integers) -> Floats:
        """The penalised likelihood-ratio statistic for each term being zero."""
        falls = []
        for at in chunks(len(terms), self.design.size):
            objective, best, step = self._profile(terms[at])
            start = best - step * best[:, :1] / step[:, :1]
            falls.append(climb(objective, start, np.arange(len(start)), 200)[1])
        return np.maximum(-2 * np.concatenate(falls), 0)

    def _limits(self, terms: Integers, side: Floats) -> Floats:
        objective, best, step = self._profile(terms)
        step, z = side[:, None] * step, critical_value()
        drop, far = np.full(len(terms), z**2 / 2), best[:, 0] + _REACH * step[:, 0]
        members = np.arange(len(terms))
        return find_limits(objective, members, best[:, 0], best + z * step, drop, far)[:, 0]

    def _profile(self, terms: Integers) -> tuple[Objective, Floats, Floats]:
        """With each term put first: the objective, its peak, and a step of one standard error."""
        best, width = self.optimum, self.design.shape[1]
        order = (terms[:, None] + np.arange(width)) % width

        def objective(at: Floats, members: Integers) -> Derivatives:
            own, each = order[members], np.arange(len(members))[:, None]
            loglik, gradient, information = self.derivatives(at[each, own.argsort(axis=1)])
            turned = information[each[..., None], own[..., None], own[:, None]]
            return loglik - best.loglik, gradient[each, own], turned

        covariance = np.linalg.inv(best.information)[terms[:, None], order]
        return objective, best.parameters[order], covariance / np.sqrt(covariance[:, :1])

    def _penalty(self, logit: Floats) -> tuple[Floats, Floats]:
        """The penalty [batch] and the leverages [batch, rows]."""
        weight = self.count * (1 - np.tanh(logit / 2) ** 2) / 4
        information = self._information(weight)
        spread = self._products.quadratic(np.linalg.inv(information))
        return np.linalg.slogdet(information)[1] / 2, weight * spread

    def _information(self, weight: Floats) -> Floats:
        return self._products.weighted(weight) + self._filling

    @cached_property
    def _products(self) -> RowProducts:
        return RowProducts(self.design)

    @cached_property
    def _filling(self) -> Floats:
        """A constant in the directions that are collinear, which so drop out of the penalty."""
        aliased = invert(self.design.T @ self.design)[1]
        return aliased @ aliased.T + _RIDGE * np.eye(len(aliased))
