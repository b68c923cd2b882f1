"""Fit mixtures of t distributions to counts in intervals, as the R package t.mix does by EM."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.models.ecoff.t_mixture.distribution import (
    TMixture,
    mixture_quantile,
    wild_type_weights,
)
from assaystat.models.ecoff.t_mixture.likelihood import PENALTY_SHAPE, degrees_of_freedom
from assaystat.models.ecoff.t_mixture.samples import PaddedSamples
from assaystat.models.ecoff.t_mixture.starts import BinnedSample, evenly_spaced, grown, loosened
from assaystat.numerics.newton import Optimum

type Penalty = Literal["density", "r-package"]

# Each round gives the starts so many steps, then keeps so many of the best.
_ROUNDS = ((7, 4), (10, 2))
_PENALTY_SPREAD = 0.36  # as in t.mix
_TOLERANCE = 1e-5
_BOOTSTRAP_TOLERANCE = 1e-3  # a last step of 0.03 standard errors


@dataclass(frozen=True, eq=False)
class MixtureFit:
    """`loglik` leaves out the penalty, and `rate` is the penalty's b as it was applied."""

    mixture: TMixture
    loglik: float
    converged: bool
    rate: float

    @property
    def parameters(self) -> int:
        return 4 * len(self.mixture.weights) - 1


def fit(
    distributions: Sequence[Counts], most: Sequence[int], penalty: Penalty = "density"
) -> list[list[MixtureFit]]:
    """For each distribution, a fit with each number of components K from 1 to its `most`.

    Each variance has an inverse-gamma penalty with shape a and b = (1 + a) 0.36 (q90 - q10) / K.
    "r-package" puts 1 / b in its place, as t.mix does. A fit does not depend on which others are
    asked for.
    """
    samples = [BinnedSample.of(each) for each in distributions]
    fits: list[list[MixtureFit]] = [[] for _ in samples]
    # Those of a similar length are neighbours, so that a chunk of the batch has little padding.
    order = sorted(range(len(samples)), key=lambda at: len(samples[at].counts))
    starts = {at: evenly_spaced(samples[at], 1)[None] for at in order}
    for size in range(1, max(most, default=0) + 1):
        own = [samples[at] for at in starts]
        b = (1 + PENALTY_SHAPE) * _PENALTY_SPREAD * np.array([each.spread for each in own]) / size
        rates = b if penalty == "density" else 1 / b
        found = _best_of(own, rates, np.array([*starts.values()]))
        for place, at in enumerate(list(starts)):
            sample, best = samples[at], found.parameters[place].reshape(-1, 4)
            probability = sample.probability(best)
            loglik, converged = sample.counts @ np.log(probability), found.converged[place]
            mixture = TMixture(*_natural(best))
            fits[at].append(MixtureFit(mixture, float(loglik), bool(converged), rates[place]))
            if size < most[at]:
                starts[at] = grown(sample, best, probability)
            else:
                del starts[at]
    return fits


def cutoffs(fits: Sequence[MixtureFit], weight: float, level: float) -> Floats:
    """The `level` quantile of each one's wild type."""
    # Smaller mixtures are filled up with components of no weight.
    columns = np.ones((4, len(fits), max(len(each.mixture.weights) for each in fits)))
    columns[0] = 0
    for at, each in enumerate(fits):
        own = each.mixture
        columns[:, at, : len(own.weights)] = own.weights, own.locations, own.scales, own.dfs
    return _wild_type_quantile(weight, level, *columns)


def bootstrap_cutoffs(
    fit: MixtureFit,
    results: Counts,
    weight: float,
    level: float,
    draws: int,
    rng: np.random.Generator,
) -> Floats:
    """The wild type's `level` quantile in each resample of the isolates.

    A resample climbs from `fit` to the nearest maximum, with the same components and penalty.
    """
    sample, mixture = BinnedSample.of(results), fit.mixture
    total = sample.counts.sum()
    resamples = rng.multinomial(round(total), sample.counts / total, draws).astype(float)
    start = np.column_stack(
        [np.sqrt(mixture.weights), mixture.locations, np.log(mixture.scales), mixture.dfs**-0.5]
    )
    starts = np.tile(loosened(start), (1, draws, 1, 1))
    samples = PaddedSamples([sample], np.array([fit.rate]))
    found = samples.climb(starts, _BOOTSTRAP_TOLERANCE, resamples=resamples)
    return _wild_type_quantile(weight, level, *_natural(found.parameters.reshape(draws, -1, 4)))


def _wild_type_quantile(
    weight: float, level: float, weights: Floats, locations: Floats, scales: Floats, dfs: Floats
) -> Floats:
    wild = wild_type_weights(weights, locations, weight)
    return mixture_quantile(np.array(level), wild, locations, scales, dfs)


def _best_of(own: Sequence[BinnedSample], rates: Floats, starts: Floats) -> Optimum:
    """Each sample's highest maximum, dropping `starts` [sample, start, ...] that fall behind."""
    samples, rows = PaddedSamples(own, rates), np.arange(len(own))
    for steps, kept in _ROUNDS:
        found = samples.climb(starts, _TOLERANCE, steps)
        ranked = np.argsort(-found.loglik.reshape(len(own), -1), kind="stable")[:, :kept]
        starts = found.parameters.reshape(starts.shape)[rows[:, None], ranked]
    found = samples.climb(starts, _TOLERANCE)
    return found[rows * starts.shape[1] + found.loglik.reshape(len(own), -1).argmax(axis=1)]


def _natural(components: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Weights, locations, scales and degrees of freedom, from the solver's parameters."""
    root, location, log_scale, heaviness = np.moveaxis(components, -1, 0)
    weights = root**2 / (root**2).sum(axis=-1, keepdims=True)
    return weights, location, np.exp(log_scale), degrees_of_freedom(heaviness)
