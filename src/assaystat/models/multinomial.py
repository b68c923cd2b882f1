"""The multinomial logit, for outcomes that may be known only to lie in a set of categories."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.numerics.chunks import IN_MEMORY, chunks
from assaystat.numerics.newton import Derivatives, Optimum, maximise


@dataclass(frozen=True)
class Multinomial:
    """P(category k | stratum s) is proportional to exp(features[s] @ coefficients[:, k]).

    An outcome covers one or more categories, and its probability is their sum (equation 5 of
    Aerts et al. 2022, PLOS ONE 17: e0277866). A model is a `basis` [features x categories, P]
    that maps its P parameters to the flattened coefficients.
    """

    features: Floats  # [strata, features]
    covers: Floats  # [outcomes, categories], 1 where the outcome includes the category
    counts: Floats  # [strata, outcomes]

    def fit(self, bases: Floats, start: Floats) -> Optimum:
        """Maximise the likelihood under each of a batch of bases."""
        return maximise(lambda at, members: self.derivatives(bases[members], at), start)

    def derivatives(
        self, bases: Floats, parameters: Floats, weights: Floats | None = None
    ) -> Derivatives:
        """With `weights` [batch, strata], each member of the batch weighs the strata its way."""
        coefficients = (bases @ parameters[..., None]).reshape(len(parameters), self.width, -1)
        widest = max(len(parameters) * self.covers.shape[1] ** 2, self.width**2)
        first, *others = chunks(len(self.counts), widest, IN_MEMORY)
        loglik, gradient, information = totals = self._in_coefficients(coefficients, first, weights)
        for strata in others:
            more = self._in_coefficients(coefficients, strata, weights)
            for total, part in zip(totals, more, strict=True):
                total += part
        return loglik, (gradient[:, None] @ bases)[:, 0], bases.mT @ information @ bases

    def gradients(self, coefficients: Floats, stratum: Integers, outcome: Integers) -> Floats:
        """For single observations, the log-likelihood's gradient in the categories' logits."""
        probability = probabilities(self.features, coefficients)[stratum]
        within = probability * self.covers[outcome]
        return ratio(within, within.sum(axis=1, keepdims=True)) - probability

    @property
    def width(self) -> int:
        return self.features.shape[1]

    @cached_property
    def _covered_pairs(self) -> Floats:
        first, second = _symmetric(self.width, self.covers.shape[1])[0]
        return self.covers.T[first] * self.covers.T[second]

    def _in_coefficients(
        self, coefficients: Floats, strata: slice, weights: Floats | None
    ) -> Derivatives:
        # Arrays are [categories or outcomes, batch, strata], so that NumPy's loops are long ones.
        features, covers = self.features[strata], self.covers
        batch, width, categories = coefficients.shape
        counts = self.counts[strata].T.copy()[:, None]
        if weights is not None:
            counts = counts * weights[:, strata]
        probability = _softmax(coefficients.transpose(2, 0, 1) @ features.T, 0)
        covered = np.maximum(_mixed(covers, probability), 1e-150)
        loglik = (counts * np.log(covered)).sum(axis=(0, 2))
        weight = counts / covered
        total = counts.sum(axis=0)
        residual = probability * (_mixed(covers.T, weight) - total)

        # The information of complete data, less what censoring hides (Louis's identity).
        of_categories, of_features, places = _symmetric(width, categories)
        curvature = _mixed(self._covered_pairs, weight / covered)
        curvature -= total
        curvature *= probability.take(of_categories[0], axis=0)
        curvature *= probability.take(of_categories[1], axis=0)
        curvature[:categories] -= residual
        products = features.take(of_features[0], axis=1) * features.take(of_features[1], axis=1)
        distinct = curvature.reshape(-1, len(features)) @ products
        distinct = distinct.reshape(len(curvature), batch, -1).swapaxes(0, 1).reshape(batch, -1)
        gradient = (residual @ features).transpose(1, 2, 0).reshape(batch, -1)
        return loglik, gradient, distinct.take(places, axis=1)


def probabilities(features: Floats, coefficients: Floats) -> Floats:
    return _softmax(features @ coefficients, -1)


def _softmax(logits: Floats, axis: int) -> Floats:
    odds = np.exp(logits - logits.max(axis=axis, keepdims=True))
    return odds / odds.sum(axis=axis, keepdims=True)


def _mixed(matrix: Floats, values: Floats) -> Floats:
    """The matrix applied along the first axis."""
    return (matrix @ values.reshape(len(values), -1)).reshape(-1, *values.shape[1:])


@lru_cache(maxsize=32)
def _symmetric(width: int, categories: int) -> tuple[Integers, Integers, Integers]:
    """Unordered pairs of categories and of features, and the information's layout in them."""

    def pairs(size: int) -> tuple[Integers, Integers]:
        found = np.hstack([np.diag_indices(size), np.triu_indices(size, 1)])  # like with like first
        place = np.zeros((size, size), dtype=np.intp)
        place[*found] = place.T[*found] = np.arange(found.shape[1])
        return found, place

    (of_categories, category), (of_features, feature) = pairs(categories), pairs(width)
    places = feature[:, None, :, None] + of_features.shape[1] * category[:, None]
    return of_categories, of_features, places.reshape(width * categories, -1)
