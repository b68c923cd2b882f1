"""Simulated survival tests under the designs and curves of the threshold publication."""

import numpy as np
import polars as pl

from assaystat.analyses.simulate.threshold.designs import PUBLISHED_DESIGNS as DESIGNS
from assaystat.analyses.simulate.threshold.plans import given_truths
from assaystat.models.dose.simulation import TrueCurve, TrueShape


def curve(truth: TrueShape, slope: float, control: float) -> TrueCurve:
    return given_truths([truth], [slope], [control], None, None, apparent_ec5=False)[0]


def tests(truth: TrueShape, design: str, slope: float, control: float, count: int) -> pl.DataFrame:
    dose = DESIGNS[design]
    survival = curve(truth, slope, control).mean(dose)
    alive = np.random.default_rng(1).binomial(10, survival, (2 * count + 10, len(dose)))
    alive = alive[alive[:, :3].sum(axis=1) >= 24][:count]
    test = np.repeat(np.arange(count), len(dose))
    return pl.DataFrame(
        {"test": test, "conc": np.tile(dose, count), "n": 10, "alive": alive.ravel()}
    )
