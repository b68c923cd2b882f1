"""Chooses the terms, constants and weights of the default ECOFF method, nested by species.

The weights are a conditional logit of which cut-off EUCAST chose. The terms, and then the
constants, are those that best predict the decisions for species left out of that fit. For
validation, all of this is repeated without each fold of species.
"""

from dataclasses import replace
from functools import cache
from itertools import combinations, product

import numpy as np
from scipy.special import softmax

from assaystat.core.arrays import Floats, Integers
from assaystat.models.ecoff import wild_type
from assaystat.models.ecoff.histogram import Histogram, as_resolved
from assaystat.models.ecoff.wild_type import Calibration, PeakCore
from assaystat.numerics.newton import Derivatives, maximise
from benchmarks.eucast import Decision

FOLDS = 10
_UNRELATED = 0.001  # the chance that a decision rests on something other than the distribution
_RIDGE = 0.01
_PRICE = 2  # the log score that a term must earn, so that noise alone seldom adds one

# The candidates, by whether they are for zones. Every score has the distance.
# Doubling every MIC must double the ECOFF, so MICs have no size.
_EXTRAS = {
    False: ("distance squared", "width", "height", "height beyond"),
    True: ("distance squared", "width", "height", "height beyond", "distance by size"),
}
_USUAL_SPREADS = {False: (0.8, 0.9, 1.0), True: (2.0, 2.4, 2.8)}
_SMOOTHINGS = {False: (0.0,), True: (0.4, 0.6, 0.8)}
_SHRINKAGES = (0.1, 0.3, 0.5)
_WELL_FILLED = (0.01, 0.02, 0.04)


def species_folds(species: list[str]) -> Integers:
    """Folds of about equal size, each species whole within one."""
    _, codes, sizes = np.unique(species, return_inverse=True, return_counts=True)
    folds = np.full(len(species), -1)
    for code in np.argsort(-sizes, kind="stable"):
        folds[codes == code] = np.bincount(folds[folds >= 0], minlength=FOLDS).argmin()
    return folds


def calibrate(decisions: list[Decision], folds: Integers) -> list[Calibration]:
    """One calibration made without each fold, and last the one made from all of them."""
    scale = decisions[0].results.scale
    zones, extras = scale.zones, _EXTRAS[scale.zones]
    forms = [
        ("distance", *chosen)
        for size in range(len(extras) + 1)
        for chosen in combinations(extras, size)
    ]
    peak_smoothing = wild_type.calibration_for(scale).peak_smoothing
    values = _USUAL_SPREADS[zones], _SHRINKAGES, [peak_smoothing], _SMOOTHINGS[zones], _WELL_FILLED
    grid = [Calibration(*each) for each in product(*values)]
    histograms = [Histogram.of(as_resolved(each.results.distinct())) for each in decisions]
    ecoffs = [decision.ecoff for decision in decisions]
    cores = cache(lambda constants: wild_type.fit_core(histograms, constants))

    @cache
    def evidence(constants: Calibration) -> tuple[dict[str, Floats], Floats]:
        of_core = replace(constants, smoothing=0, well_filled=0)  # neither enters the core
        return _evidence(cores(of_core), ecoffs, constants)

    trial = cache(lambda form, constants: _trial(form, *evidence(constants), folds))

    def without(fold: int) -> Calibration:
        middle = grid[len(grid) // 2]
        form = max(forms, key=lambda each: trial(each, middle)[0][fold] - _PRICE * len(each))
        constants = max(grid, key=lambda each: trial(form, each)[0][fold])
        weights = trial(form, constants)[1][fold].round(2).tolist()
        return replace(constants, weights=frozendict(zip(form, weights, strict=True)))

    return [without(fold) for fold in range(FOLDS + 1)]


def _evidence(
    core: PeakCore, ecoffs: list[int], constants: Calibration
) -> tuple[dict[str, Floats], Floats]:
    """Each term, and which was chosen, for the cut-offs in reach: all [decisions, cut-offs]."""
    terms, prior = wild_type.evidence(core, constants)
    reach = np.isfinite(prior)
    width = reach.sum(axis=1).min()  # which drops at most the remotest cut-offs
    kept = reach & (reach.cumsum(axis=1) <= width)
    columns = *terms.values(), 1.0 * (core.bins == np.array(ecoffs)[:, None])
    *stacked, chosen = (each[kept].reshape(-1, width) for each in columns)
    return dict(zip(terms, stacked, strict=True)), chosen


def _trial(
    form: tuple[str, ...], terms: dict[str, Floats], chosen: Floats, folds: Integers
) -> tuple[Floats, Floats]:
    """Without each fold: the log score of the others, each left out in turn, and the weights."""
    design = np.stack([terms[name] for name in form], axis=2)
    outer, inner = np.triu_indices(FOLDS + 1)  # the last fold is empty
    used = (folds != outer[:, None]) & (folds != inner[:, None])
    weights = np.empty((FOLDS + 1, FOLDS + 1, len(form)))
    weights[outer, inner] = weights[inner, outer] = _logit(design, chosen, used)
    support = softmax(np.einsum("nbw,fnw->fnb", design, weights[:, folds]), axis=2)
    scores = np.log((support * chosen).sum(axis=2) + _UNRELATED)
    return (scores * (folds != np.arange(FOLDS + 1)[:, None])).sum(axis=1), weights[:, FOLDS]


def _logit(design: Floats, chosen: Floats, used: Floats) -> Floats:
    """The weights for each row of `used`, which marks the decisions to fit."""
    size = design.shape[2]
    of_chosen = np.einsum("nb,nbw->nw", chosen, design)
    squares = (design[..., None] * design[..., None, :]).reshape(-1, size * size)

    def objective(weights: Floats, fits: Integers) -> Derivatives:
        support = softmax(np.tensordot(weights, design, (1, 2)), axis=2)
        right = (support * chosen).sum(axis=2)
        related = (used[fits] * right / (right + _UNRELATED))[..., None]
        mean = (support.swapaxes(0, 1) @ design).swapaxes(0, 1)
        second = ((related * support).reshape(len(fits), -1) @ squares).reshape(-1, size, size)
        return (
            (used[fits] * np.log(right + _UNRELATED)).sum(axis=1) - _RIDGE * (weights**2).sum(1),
            (related * (of_chosen - mean)).sum(axis=1) - 2 * _RIDGE * weights,
            second - (related * mean).mT @ mean + 2 * _RIDGE * np.eye(size),
        )

    return maximise(objective, np.zeros((len(used), size)), tolerance=1e-5).parameters
