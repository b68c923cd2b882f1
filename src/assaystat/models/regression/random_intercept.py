"""Censored regression with a normal random intercept, by adaptive Gauss-Hermite quadrature.

A cluster's intercept is sd x v with v standard normal, so sd is one more coefficient, on v,
and zero is an ordinary value for it. The parameters are the coefficients, sd and the log scale.
"""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
lazy from scipy.sparse import csr_array

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.interval import IntervalProbability
from assaystat.models.regression.censored import Censored, holding
from assaystat.models.regression.products import RowProducts
from assaystat.numerics.chunks import IN_CACHE, IN_MEMORY, chunks
from assaystat.numerics.newton import Derivatives, Optimum, maximise

_NODES = 25


@dataclass(frozen=True)
class RandomIntercept:
    fixed: Censored
    cluster: Integers  # numbered from 0 without gaps

    @property
    def design(self) -> Floats:
        return self.fixed.design

    def take(self, rows: Flags) -> RandomIntercept:
        return RandomIntercept(self.fixed.take(rows), np.unique_inverse(self.cluster[rows])[1])

    def around(self, rows: Flags) -> RandomIntercept:
        """The part of the likelihood that these rows enter: their whole clusters."""
        return self.take(np.isin(self.cluster, self.cluster[rows]))

    def fit(self, start: Floats | None = None, held: Floats | None = None) -> Optimum:
        if start is None:
            *coefficients, log_scale = self.fixed.fit().parameters[0]
            start = np.array([[*coefficients, 0.5 * np.exp(log_scale), log_scale - 0.15]])
        return maximise(lambda at, _: holding(held, *self.derivatives(at)), start, 1e-8, 100)

    def loglik(self, parameters: Floats) -> Floats:
        return np.array([self.by_cluster(each)[0].sum() for each in parameters])

    def derivatives(self, parameters: Floats) -> Derivatives:
        loglik, gradients, information = self.by_cluster(parameters[0])
        return loglik.sum()[None], gradients.sum(axis=0)[None], information[None]

    def by_cluster(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """Each cluster's log-likelihood and gradient, and the information of all (by Louis)."""
        plain, sd = np.delete(parameters, -2)[None], parameters[-2]
        nodes, log_weights = self._nodes(plain, sd)
        parts = list(chunks(_NODES, 2 * len(self.cluster), IN_CACHE))

        def rows_at(part: int) -> IntervalProbability:
            return self.fixed.rows(plain, sd * nodes[parts[part], self.cluster])

        # Both passes need the rows at every node, which a long table cannot keep.
        rows = lru_cache(_NODES if _NODES * len(self.cluster) < IN_MEMORY else 1)(rows_at)
        joint = log_weights + np.vstack([self._totals(rows(at).value) for at in range(len(parts))])
        loglik = np.logaddexp.reduce(joint, axis=0)
        posterior = np.exp(joint - loglik)
        gradients = np.zeros((len(loglik), len(parameters)))
        spread, second = np.zeros((len(parameters),) * 2), np.zeros((6, len(self.cluster)))
        for at, part in enumerate(parts):
            own = self._gradients(rows(at), nodes[part])
            weighted = posterior[part, :, None] * own
            gradients += weighted.sum(axis=0)
            spread += np.tensordot(weighted, own, ((0, 1), (0, 1)))
            v, (*_, location, cross, scale) = nodes[part, self.cluster], rows(at)
            terms = np.array([location, location * v, cross, location * v**2, cross * v, scale])
            second += (terms * posterior[part, self.cluster]).sum(axis=1)
        curvature = self._curvature(second * self.fixed.count)
        return loglik, gradients, gradients.T @ gradients - spread - curvature

    def _gradients(self, rows: IntervalProbability, nodes: Floats) -> Floats:
        """[nodes, clusters, parameters]"""
        slopes = (self._design_totals @ rows.by_location.T).T.reshape(*nodes.shape, -1)
        on_sd = nodes * self._totals(rows.by_location)
        return np.dstack([slopes, on_sd, self._totals(rows.by_scale)])

    def _curvature(self, second: Floats) -> Floats:
        """From each row's expected second derivatives, in the order of the upper triangle."""
        edge = second[1:3] @ self.design
        corner = second[3:].sum(axis=1)[[[0, 1], [1, 2]]]
        return np.block([[self._products.weighted(second[:1])[0], edge.T], [edge, corner]])

    def _totals(self, values: Floats) -> Floats:
        """From [nodes, rows] for one result to [nodes, clusters]."""
        return np.array([np.bincount(self.cluster, each) for each in values * self.fixed.count])

    @cached_property
    def _design_totals(self) -> csr_array:
        """[clusters x terms, rows], which sums the design's rows with any weights by cluster."""
        (row, term), width = np.nonzero(self.design), self.design.shape[1]
        values = self.design[row, term] * self.fixed.count[row]
        shape = (int(self.cluster.max()) + 1) * width, len(self.cluster)
        return csr_array((values, (self.cluster[row] * width + term, row)), shape)

    @cached_property
    def _products(self) -> RowProducts:
        return RowProducts(self.design)

    def _nodes(self, plain: Floats, sd: float) -> tuple[Floats, Floats]:
        """[nodes, clusters] around the posterior modes, with log weights that include the prior."""
        mode, step = np.zeros((2, int(self.cluster.max()) + 1))
        reach = np.full(len(mode), 2.0)
        for _ in range(40):
            rows = self.fixed.rows(plain, sd * mode[self.cluster])
            score = sd * self._totals(rows.by_location)[0] - mode
            curvature = 1 + sd**2 * np.maximum(-self._totals(rows.by_location_location)[0], 0)
            reach = np.where(score * step < 0, reach / 2, reach)  # it overshot
            step = np.clip(score / curvature, -reach, reach)
            mode += step
            if np.abs(step * np.sqrt(curvature)).max() < 1e-4:
                break
        points, weights = (each[:, None] for each in hermite_rule(_NODES))
        nodes = mode + points / np.sqrt(curvature)
        return nodes, np.log(weights / np.sqrt(curvature)) + (points**2 - nodes**2) / 2


@cache
def hermite_rule(size: int) -> tuple[Floats, Floats]:
    """Nodes and weights for the mean of a function of a standard normal."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(size)
    return nodes, weights / weights.sum()
