"""The multinomial logit, for outcomes that may be known only to lie in a set of categories."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.numerics.chunks import IN_MEMORY, chunks
from assaystat.numerics.newton import Derivatives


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

    def derivatives(
        self, bases: Floats, parameters: Floats, weights: Floats | None = None
    ) -> Derivatives:
        """With `weights` [batch, strata], each member of the batch weighs the strata its way."""
        coefficients = (bases @ parameters[..., None]).reshape(len(parameters), self.width, -1)
        covers, counts = self.closed
        counts = counts[:, None] if weights is None else counts[:, None] * weights
        loglik, gradient, distinct = in_coefficients(
            self.features[None], covers[None], counts[None], coefficients[None]
        )
        return loglik[0], *in_parameters(bases, gradient[0], distinct[0])

    def gradients(self, coefficients: Floats, stratum: Integers, outcome: Integers) -> Floats:
        """For single observations, the log-likelihood's gradient in the categories' logits."""
        probability = probabilities(self.features, coefficients)[stratum]
        within = probability * self.covers[outcome]
        return ratio(within, within.sum(axis=1, keepdims=True)) - probability

    @property
    def width(self) -> int:
        return self.features.shape[1]

    @cached_property
    def closed(self) -> tuple[Floats, Floats]:
        """The covers, and the counts as [outcomes, strata], with one more outcome.

        That covers every category and counts minus the total, so odds serve as probabilities.
        """
        counts = self.counts.T
        covers = np.concatenate([self.covers, np.ones((1, self.covers.shape[1]))])
        return covers, np.concatenate([counts, -counts.sum(axis=0, keepdims=True)])


def probabilities(features: Floats, coefficients: Floats) -> Floats:
    logits = features @ coefficients
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def in_coefficients(
    features: Floats, covers: Floats, counts: Floats, coefficients: Floats
) -> Derivatives:
    """The derivatives for several tables, at a batch of coefficients for each.

    `features` are [tables, strata, features] and `coefficients` [tables, batch, features,
    categories]. `covers` and `counts` are closed, the counts as [tables, outcomes, batch or 1,
    strata]. Zeros pad a table's size without changing it. The information has only its distinct
    elements, as [tables, batch, pairs of categories, pairs of features].
    """
    tables, batch, width, categories = coefficients.shape
    widest = tables * max(batch * categories**2, width**2)
    first, *others = (
        (features[:, strata], covers, counts[..., strata], coefficients)
        for strata in chunks(features.shape[1], widest, IN_MEMORY)
    )
    totals = _in_strata(*first)
    for more in others:
        for total, part in zip(totals, _in_strata(*more), strict=True):
            total += part
    return totals


def in_parameters(bases: Floats, gradient: Floats, distinct: Floats) -> tuple[Floats, Floats]:
    """One batch's gradient and information, from those of `in_coefficients`."""
    batch, width, categories = gradient.shape
    information = distinct.reshape(batch, -1).take(_places(width, categories), axis=1)
    return (gradient.reshape(batch, 1, -1) @ bases)[:, 0], bases.mT @ information @ bases


def _in_strata(
    features: Floats, covers: Floats, counts: Floats, coefficients: Floats
) -> Derivatives:
    # Arrays are [tables, categories or outcomes, batch x strata], so that NumPy's loops are long.
    tables, batch, width, categories = coefficients.shape
    strata, outcomes = features.shape[1], covers.shape[1]
    by_category = coefficients.transpose(0, 3, 1, 2).reshape(tables, -1, width)
    logits = (by_category @ features.mT).reshape(tables, categories, -1)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    covered = np.maximum(covers @ odds, 1e-150).reshape(tables, outcomes, batch, strata)
    loglik = (counts * np.log(covered)).sum(axis=1).sum(axis=2)
    weight = counts / covered
    residual = odds * (covers.mT @ weight.reshape(tables, outcomes, -1))

    # The information of complete data, less what censoring hides (Louis's identity).
    one, other = pairs(categories)[0]
    both = covers.take(one, axis=2) * covers.take(other, axis=2)
    curvature = both.mT @ (weight / covered).reshape(tables, outcomes, -1)
    curvature *= odds.take(one, axis=1)
    curvature *= odds.take(other, axis=1)
    curvature[:, :categories] -= residual
    one, other = pairs(width)[0]
    products = features.take(one, axis=2) * features.take(other, axis=2)
    distinct = curvature.reshape(tables, -1, strata) @ products
    gradient = residual.reshape(tables, -1, strata) @ features
    return (
        loglik,
        gradient.reshape(tables, categories, batch, width).transpose(0, 2, 3, 1),
        distinct.reshape(tables, -1, batch, len(one)).swapaxes(1, 2),
    )


@lru_cache(maxsize=64)
def pairs(size: int) -> tuple[Integers, Integers]:
    """The unordered pairs [2, pairs], like with like first, and each one's place [size, size]."""
    found = np.hstack([np.diag_indices(size), np.triu_indices(size, 1)])
    place = np.zeros((size, size), dtype=np.intp)
    place[*found] = place.T[*found] = np.arange(found.shape[1])
    return found, place


@lru_cache(maxsize=32)
def _places(width: int, categories: int) -> Integers:
    """Of each element of the information among the distinct ones."""
    (of_features, feature), category = pairs(width), pairs(categories)[1]
    places = feature[:, None, :, None] + of_features.shape[1] * category[:, None]
    return places.reshape(width * categories, -1)
