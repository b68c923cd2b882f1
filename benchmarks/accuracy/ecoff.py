"""Agreement with EUCAST's ECOFFs, and the calibration of the default method."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from assaystat.core.scale import MICS, ZONES
from assaystat.models.ecoff import wild_type
from assaystat.models.ecoff.estimator import CutoffEstimator, EcoffSettings
from assaystat.models.ecoff.wild_type import calibration_for
from benchmarks import eucast

HEADER = ("Agreement with EUCAST", "t-mixture", "iterative", "auto, species left out", "Target")
ROWS = {
    False: [("MIC, same dilution", 0, 60), ("MIC, within one dilution", 1, 96)],
    True: [("Zone, within 1 mm", 1, 72), ("Zone, within 2 mm", 2, 88)],
}
# The chance that a decision rests on something other than the distribution.
_UNRELATED = 0.001
_RIDGE = 0.01


def run() -> Iterator[tuple[str, ...]]:
    for zones, rows in ROWS.items():
        scale = ZONES if zones else MICS
        decisions = eucast.decisions(scale)
        fits = [
            CutoffEstimator(each.results, EcoffSettings(guessed_ends=each.guessed_ends))
            for each in decisions
        ]
        truth = np.array([decision.ecoff for decision in decisions])
        species = np.array([decision.species for decision in decisions])
        terms, allowed, chosen = _evidence(fits, truth)
        print("Weights from all species:", _calibrate(terms, allowed, chosen).round(2))

        held_out = np.zeros(len(fits))
        for name in np.unique(species):
            others = species != name
            weights = _calibrate(terms[others], allowed[others], chosen[others])
            named = dict(zip(calibration_for(scale).weights, weights, strict=True))
            calibration = replace(calibration_for(scale), weights=named)
            for index in np.flatnonzero(~others):
                settings = replace(fits[index].settings, calibration=calibration)
                estimator = CutoffEstimator(decisions[index].results, settings)
                held_out[index] = estimator.cutoff("auto").point
        points = [
            [fit.cutoff(method).point for fit in fits] for method in ("t-mixture", "iterative")
        ]
        misses = np.abs(np.ceil([*points, held_out]) - truth)  # a refusal is NaN, and so a miss
        for label, tolerance, target in rows:
            shares = (misses <= tolerance).mean(axis=1)
            verdict = "met" if 100 * shares[-1] >= target else "missed"
            yield label, *(f"{share:.1%}" for share in shares), f"{target}%: {verdict}"


def _evidence(fits: list[CutoffEstimator], truth: np.ndarray) -> tuple[np.ndarray, ...]:
    """Every distribution's terms, log prior and decision, padded to one width."""
    width = max(len(fit.core.bins) for fit in fits)
    terms = np.zeros((len(fits), width, len(calibration_for(fits[0].scale).weights)))
    allowed, chosen = np.full((len(fits), width), -np.inf), np.zeros((len(fits), width))
    for index, fit in enumerate(fits):
        size = len(fit.core.bins)
        own, prior = wild_type.evidence(fit.core, calibration_for(fit.scale))
        terms[index, :size], allowed[index, :size] = own[0], prior[0]
        chosen[index, :size] = fit.core.bins == truth[index]
    return terms, allowed, chosen


def _calibrate(terms: np.ndarray, allowed: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """A conditional logit of which cut-off was chosen."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        support = softmax(terms @ weights + allowed, axis=1)
        right = (support * chosen).sum(axis=1)
        residual = (chosen - support) * (right / (right + _UNRELATED))[:, None]
        value = _RIDGE * weights @ weights - np.log(right + _UNRELATED).sum()
        return value, 2 * _RIDGE * weights - np.einsum("nb,nbw->w", residual, terms)

    return minimize(loss, np.zeros(terms.shape[2]), jac=True).x
