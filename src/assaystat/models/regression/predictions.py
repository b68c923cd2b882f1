"""The response's distribution in a group, averaged over the sample's own mix of the other factors:

P(Y <= y) = sum_i share_i F((y - x_i b) / scale), where the sum also runs over a random intercept.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from assaystat.core.arrays import Floats, Integers, distinct_rows
from assaystat.models.regression.random_intercept import hermite_rule
from assaystat.models.regression.study import RegressionStudy
from assaystat.numerics.inference import log_odds
from assaystat.numerics.roots import crossing

_NODES = 15  # over a random intercept
_CLOSE = 1e-6  # of a share, between the distribution and the straight line that is solved


class GroupDistributions:
    """Each of `groups` has the values that define it."""

    def __init__(self, study: RegressionStudy, groups: Sequence[Mapping[str, float]]) -> None:
        fit = self._fit = study.fit
        self._design, self._groups = study.design, groups
        rows, shares = study.typical_rows
        first, pattern = distinct_rows(
            np.zeros_like(rows), *(v[rows] for v in study.values.values())
        )
        self._values = {column: own[rows[first]] for column, own in study.values.items()}
        self._nodes, weights = hermite_rule(_NODES if fit.sample.random else 1)
        self._mix = np.outer(np.bincount(pattern, shares), weights)  # [rows, nodes]
        self._scale = np.exp(fit.parameters[-1])
        self._known = np.ones(len(groups), dtype=bool)
        self._location = np.empty((len(groups), *self._mix.shape))
        for at, held in enumerate(groups):
            matrix = self._matrix(held)
            self._known[at] = not fit.coefficients.undefined(matrix).any()
            self._location[at] = (matrix @ fit.parameters[: fit.width])[:, None]
        self._location += fit.parameters[-2] * self._nodes

    def quantiles(self, shares: Sequence[float], least: float, most: float) -> Floats:
        """[groups, shares], infinite outside the range that the results show."""
        group, share = np.arange(len(self._known)).repeat(len(shares)), np.array(shares)
        share = np.tile(share, len(self._known))

        def excess(own: Integers, at: Floats) -> Floats:
            return self._below(group[own], at) - share[own]

        every = np.arange(len(group))
        ends = np.tile([least, most], (len(group), 1))
        at_ends = excess(every.repeat(2), ends.ravel()).reshape(-1, 2)
        found = np.where(at_ends[:, 0] >= 0, -np.inf, np.inf)
        inside = every[(at_ends[:, 0] < 0) & (at_ends[:, 1] >= 0) & self._known[group]]
        found[inside] = crossing(
            lambda own, at: excess(inside[own], at), ends[inside], at_ends[inside], close=_CLOSE
        )
        return np.where(self._known[:, None], found.reshape(-1, len(shares)), np.nan)

    def shares_above(self, cutoff: float) -> Floats:
        """[share and its 95% limits, groups]"""
        fit, every = self._fit, np.arange(len(self._known))
        points = np.full(len(every), cutoff)
        z = self._standard(every, points)
        density = self._mix * fit.fixed.errors.density(z) / self._scale
        by_row = zip(density.sum(axis=2), self._groups, strict=True)
        on_terms = np.array([weights @ self._matrix(held) for weights, held in by_row])
        on_sd = [density.sum(axis=1) @ self._nodes] * fit.sample.random
        on_scale = (density * z).sum(axis=(1, 2)) * self._scale
        gradients = np.column_stack([on_terms, *on_sd, on_scale])
        odds = log_odds(fit.estimate, 1 - self._below(every, points), gradients)
        return np.where(self._known, odds.as_shares(), np.nan)

    def _matrix(self, held: Mapping[str, float]) -> Floats:
        return self._design.matrix({**self._values, **held}, len(self._mix))

    def _standard(self, groups: Integers, points: Floats) -> Floats:
        standardised = (points - self._fit.centre) / self._fit.unit
        return (standardised[:, None, None] - self._location[groups]) / self._scale

    def _below(self, groups: Integers, points: Floats) -> Floats:
        chances = self._fit.fixed.errors.cdf(self._standard(groups, points))
        return chances.reshape(len(groups), self._mix.size) @ self._mix.ravel()
