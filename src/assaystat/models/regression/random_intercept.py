"""Censored regression with a normal random intercept, by adaptive Gauss-Hermite quadrature.

A cluster's intercept is sd x v with v standard normal, so sd is one more coefficient, on v,
and zero is an ordinary value for it. The parameters are the coefficients, sd and the log scale.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, sum_by
from assaystat.models.regression.censored import Censored, summed, within
from assaystat.numerics.newton import Derivatives, Optimum, maximise

_NODES = 25


@dataclass(frozen=True)
class RandomIntercept:
    fixed: Censored
    cluster: Integers  # numbered from 0 without gaps

    def take(self, rows: Flags) -> RandomIntercept:
        return RandomIntercept(self.fixed.take(rows), np.unique_inverse(self.cluster[rows])[1])

    def fit(self, start: Floats | None = None, free: Floats | None = None) -> Optimum:
        if start is None:
            *coefficients, log_scale = self.fixed.fit().parameters[0]
            start = np.array([[*coefficients, 0.5 * np.exp(log_scale), log_scale - 0.15]])
        return maximise(lambda at, _: within(free, *self.derivatives(at)), start, 1e-8, 100)

    def derivatives(self, parameters: Floats) -> Derivatives:
        loglik, gradients, information = self.by_cluster(parameters[0])
        return loglik.sum()[None], gradients.sum(axis=0)[None], information[None]

    def by_cluster(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """Each cluster's log-likelihood and gradient, and the information of all (by Louis)."""
        fixed, counts, size = self.fixed, self.fixed.counts[0], int(self.cluster.max()) + 1
        plain, sd = np.delete(parameters, -2)[None], parameters[-2]
        nodes, log_weights = zip(*self._nodes(plain, sd, size), strict=True)
        joint = np.array(log_weights) + [
            np.bincount(self.cluster, counts * fixed.rows(plain, sd * node[self.cluster]).value[0])
            for node in nodes
        ]
        loglik = np.logaddexp.reduce(joint, axis=0)
        gradients = np.zeros((size, len(parameters)))
        information = np.zeros((len(parameters), len(parameters)))
        for node, posterior in zip(nodes, np.exp(joint - loglik), strict=True):
            design = np.column_stack([fixed.design, node[self.cluster]])
            rows = fixed.rows(plain, sd * design[:, -1])
            each = np.column_stack([design * rows.by_location.T, rows.by_scale[0]])
            own = sum_by(self.cluster, each * counts[:, None], size)
            gradients += posterior[:, None] * own
            information += summed(design, (counts * posterior[self.cluster])[None], rows)[2][0]
            information -= (own.T * posterior) @ own
        return loglik, gradients, information + gradients.T @ gradients

    def _nodes(self, plain: Floats, sd: float, size: int) -> Iterator[tuple[Floats, Floats]]:
        """Nodes around each cluster's posterior mode, with log weights that include the prior."""
        counts, mode = self.fixed.counts[0], np.zeros(size)
        reach = np.full(size, 2.0)
        step = np.zeros(size)
        for _ in range(40):
            rows = self.fixed.rows(plain, sd * mode[self.cluster])
            score = sd * np.bincount(self.cluster, counts * rows.by_location[0]) - mode
            second = np.bincount(self.cluster, counts * rows.by_location_location[0])
            curvature = 1 + sd**2 * np.maximum(-second, 0)
            reach = np.where(score * step < 0, reach / 2, reach)  # it overshot
            step = np.clip(score / curvature, -reach, reach)
            mode += step
            if np.abs(step * np.sqrt(curvature)).max() < 1e-4:
                break
        for point, weight in zip(*np.polynomial.hermite_e.hermegauss(_NODES), strict=True):
            node = mode + point / np.sqrt(curvature)
            yield node, np.log(weight / np.sqrt(2 * np.pi * curvature)) + (point**2 - node**2) / 2
