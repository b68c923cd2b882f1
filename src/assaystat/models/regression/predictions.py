"""The response's distribution in a group, averaged over the sample's own mix of the other factors:

P(Y <= y) = sum_i share_i F((y - x_i b) / scale), where the sum also runs over a random intercept.
"""

from collections.abc import Mapping

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.regression.study import RegressionStudy
from assaystat.numerics.inference import log_odds
from assaystat.numerics.roots import bisect


class GroupDistribution:
    """`held` has the values that define the group."""

    def __init__(self, study: RegressionStudy, held: Mapping[str, float]) -> None:
        fit = self._fit = study.fit
        rows, mix = study.typical_rows
        values = {column: own[rows] for column, own in study.values.items()}
        design = study.design.matrix({**values, **held}, len(rows))
        self._known = not fit.coefficients.undefined(design).any()
        if fit.sample.random:
            nodes, weights = np.polynomial.hermite_e.hermegauss(15)
            design = np.column_stack([design.repeat(len(nodes), 0), np.tile(nodes, len(design))])
            mix = np.outer(mix, weights / weights.sum()).ravel()
        self._design, self._mix = design, mix
        self._location = design @ fit.parameters[:-1]

    def quantile(self, share: float, least: float, most: float) -> float:
        """Infinite outside the range that the results show."""
        if not self._known:
            return np.nan
        if self._below(least) >= share:
            return -np.inf
        if self._below(most) < share:
            return np.inf
        return float(
            bisect(lambda at: self._below(at) < share, np.array(least), np.array(most), 24)
        )

    def share_above(self, cutoff: float) -> list[float]:
        """With its 95% limits."""
        fit, z = self._fit, self._standard(cutoff)
        density = self._mix * fit.fixed.errors.density(z)
        gradient = np.append(density @ self._design / np.exp(fit.parameters[-1]), density @ z)
        odds = log_odds(fit.estimate, np.array([1 - self._below(cutoff)]), gradient[None])
        return [share[0] if self._known else np.nan for share in odds.as_shares()]

    def _standard(self, point: Floats | float) -> Floats:
        fit = self._fit
        return ((point - fit.centre) / fit.unit - self._location) / np.exp(fit.parameters[-1])

    def _below(self, point: Floats | float) -> Floats:
        return self._mix @ self._fit.fixed.errors.cdf(self._standard(point))
