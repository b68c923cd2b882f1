"""Fit mixtures of t distributions to counts in intervals, as the R package t.mix does by EM."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.core.counts import Counts
from assaystat.models.ecoff.t_mixture.distribution import (
    TMixture,
    mixture_quantile,
    wild_type_weights,
)
from assaystat.models.ecoff.t_mixture.likelihood import (
    PENALTY_SHAPE,
    degrees_of_freedom,
    derivatives,
)
from assaystat.models.ecoff.t_mixture.starts import BinnedSample, evenly_spaced, grown, loosened
from assaystat.numerics.newton import Derivatives, Optimum, maximise

type Penalty = Literal["density", "r-package"]

# Each round gives the starts so many steps, then keeps so many of the best.
_ROUNDS = ((7, 4), (10, 2))
_PENALTY_SPREAD = 0.36  # as in t.mix
_TOLERANCE = 1e-5
_BOOTSTRAP_TOLERANCE = 1e-3  # a last step of 0.03 standard errors


@dataclass(frozen=True)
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
    results: Counts, components: Sequence[int], penalty: Penalty = "density"
) -> list[MixtureFit]:
    """One fit for each number of components K.

    Each variance has an inverse-gamma penalty with shape a and b = (1 + a) 0.36 (q90 - q10) / K.
    "r-package" puts 1 / b in its place, as t.mix does. A fit does not depend on which others are
    asked for.
    """
    histogram = BinnedSample.of(results)
    fits = {}
    starts = evenly_spaced(histogram, 1)[None]
    for size in range(1, max(components) + 1):
        b = (1 + PENALTY_SHAPE) * _PENALTY_SPREAD * histogram.spread / size
        rate = b if penalty == "density" else 1 / b
        best, converged = _best_of(histogram, rate, starts)
        loglik = float(histogram.counts @ np.log(histogram.probability(best)))
        fits[size] = MixtureFit(TMixture(*_natural(best)), loglik, converged, rate)
        if size < max(components):
            starts = grown(histogram, best)
    return [fits[size] for size in components]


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
    histogram, mixture = BinnedSample.of(results), fit.mixture
    total = histogram.counts.sum()
    resamples = rng.multinomial(round(total), histogram.counts / total, draws).astype(float)
    start = np.column_stack(
        [np.sqrt(mixture.weights), mixture.locations, np.log(mixture.scales), mixture.dfs**-0.5]
    )
    starts = np.tile(loosened(start), (draws, 1, 1))
    found = _climb(histogram, resamples, fit.rate, starts, _BOOTSTRAP_TOLERANCE)
    weights, locations, scales, dfs = _natural(found.parameters.reshape(starts.shape))
    wild = wild_type_weights(weights, locations, weight)
    return mixture_quantile(np.array(level), wild, locations, scales, dfs)


def _best_of(histogram: BinnedSample, rate: float, starts: Floats) -> tuple[Floats, bool]:
    """The highest maximum, dropping the starts that fall behind, and whether it converged."""
    counts = np.tile(histogram.counts, (len(starts), 1))
    for steps, kept in _ROUNDS:
        found = _climb(histogram, counts, rate, starts, _TOLERANCE, steps)
        starts = found.parameters[np.argsort(-found.loglik, kind="stable")[:kept]]
    found = _climb(histogram, counts, rate, starts, _TOLERANCE)
    best = found.loglik.argmax()
    return found.parameters[best].reshape(-1, 4), bool(found.converged[best])


def _climb(
    histogram: BinnedSample,
    counts: Floats,
    rate: float,
    starts: Floats,
    tolerance: float,
    steps: int = 200,
) -> Optimum:
    def objective(parameters: Floats, members: Integers) -> Derivatives:
        return derivatives(histogram.bins, counts[members], rate, parameters)

    # The log-likelihood grows with the isolates, and so does the gain that is worth a step.
    tolerance = max(tolerance, 1e-10 * histogram.counts.sum())
    return maximise(objective, starts.reshape(len(starts), -1), tolerance, steps)


def _natural(components: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Weights, locations, scales and degrees of freedom, from the solver's parameters."""
    root, location, log_scale, heaviness = np.moveaxis(components, -1, 0)
    weights = root**2 / (root**2).sum(axis=-1, keepdims=True)
    return weights, location, np.exp(log_scale), degrees_of_freedom(heaviness)
