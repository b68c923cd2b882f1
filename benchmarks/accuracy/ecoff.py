"""Agreement with EUCAST's ECOFFs, with the default method calibrated on other species."""

from collections.abc import Iterator

import numpy as np

from assaystat.core.arrays import Flags
from assaystat.core.scale import MICS, ZONES
from assaystat.models.ecoff.estimator import CutoffEstimator, EcoffMethod, EcoffSettings
from assaystat.models.ecoff.wild_type import Calibration, calibration_for
from benchmarks import eucast
from benchmarks.ecoff_calibration import calibrate, species_folds

HEADER = ("Agreement with EUCAST", "t-mixture", "iterative", "auto", "95% interval", "Target")
ROWS = {
    MICS: [("MIC, same dilution", 0, 67), ("MIC, within one dilution", 1, 97)],
    ZONES: [("Zone, within 1 mm", 1, 72), ("Zone, within 2 mm", 2, 88)],
}
_DRAWS = 2_000


def run() -> Iterator[tuple[str, ...]]:
    for scale, rows in ROWS.items():
        decisions = eucast.decisions(scale)
        species = [decision.species for decision in decisions]
        folds = species_folds(species)
        *held_out, from_all = calibrate(decisions, folds)
        if from_all != calibration_for(scale):
            print("wild_type.py should now have", from_all)
        misses = np.array(
            [
                [_miss(each, "t-mixture"), _miss(each, "iterative"), _miss(each, "auto", own)]
                for each, own in zip(decisions, [held_out[fold] for fold in folds], strict=True)
            ]
        )
        for label, tolerance, target in rows:
            hits = misses <= tolerance  # a refusal is NaN, and so no hit
            shares = hits.mean(axis=0)
            verdict = "met" if 100 * shares[-1] >= target else "missed"
            figures = [f"{share:.1%}" for share in shares]
            yield label, *figures, _interval(hits[:, -1], species), f"{target}%: {verdict}"


def _miss(
    decision: eucast.Decision, method: EcoffMethod, calibration: Calibration | None = None
) -> float:
    settings = EcoffSettings(guessed_ends=decision.guessed_ends, calibration=calibration)
    point = CutoffEstimator(decision.results, settings).cutoff(method).point
    return abs(np.ceil(point) - decision.ecoff)


def _interval(hits: Flags, species: list[str]) -> str:
    """Whole species are resampled, since a species' distributions fare alike."""
    codes = np.unique(species, return_inverse=True)[1]
    right, sizes = np.bincount(codes, hits), np.bincount(codes)
    drawn = np.random.default_rng(0).integers(len(sizes), size=(_DRAWS, len(sizes)))
    lower, upper = np.quantile(right[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [0.025, 0.975])
    return f"{lower:.0%} to {upper:.0%}"
