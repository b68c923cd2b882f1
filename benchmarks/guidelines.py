"""Simulated toxicity tests in the designs of the test guidelines, from curves that are known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from assaystat.core.arrays import Floats
from assaystat.numerics.roots import bisect


@dataclass(frozen=True)
class GuidelineDesign:
    doses: tuple[float, ...]
    replicates: int
    control: float  # the mean response without the substance
    organisms: int = 0  # in each vessel of a survival test
    cv: float = 0  # of any other response, in the control
    counted: bool = False
    controls: int = 1  # how many times as many replicates the control has


@dataclass(frozen=True)
class KnownCurve:
    """The share of the control's response that is left, by the dose over the curve's location."""

    left: Callable[[Floats], Floats]
    constant_cv: bool = False
    survival: bool = True  # whether survival can behave so

    def effect(self, percent: float) -> float:
        def short(log_dose: Floats) -> np.ndarray:
            return self.left(np.exp(log_dose)) > 1 - percent / 100

        return float(np.exp(bisect(short, np.array([-10.0]), np.array([10.0]), 50)[0]))


DESIGNS = {
    "OECD 201": GuidelineDesign((1, 3.2, 10, 32, 100), 3, 100, cv=0.07, controls=2),
    "OECD 202": GuidelineDesign((1, 2, 4, 8, 16), 4, 0.98, organisms=5),
    "OECD 203": GuidelineDesign((1, 2.2, 4.6, 10, 22), 1, 0.99, organisms=7),
    "OECD 211": GuidelineDesign((1, 2, 4, 8, 16), 10, 100, cv=0.2, counted=True),
    "EPA survival": GuidelineDesign((6.25, 12.5, 25, 50, 100), 4, 0.95, organisms=10),
    "EPA growth": GuidelineDesign((6.25, 12.5, 25, 50, 100), 4, 0.7, cv=0.12),
}
CURVES = {
    "shallow": KnownCurve(lambda x: 1 / (1 + x**1.5)),
    "moderate": KnownCurve(lambda x: 1 / (1 + x**3)),
    "steep": KnownCurve(lambda x: 1 / (1 + x**8)),
    "plateau": KnownCurve(lambda x: 0.35 + 0.65 / (1 + (1.5 * x) ** 3)),
    # Brain and Cousens' curve, with a peak 41% above the control.
    "hormesis": KnownCurve(lambda x: (1 + 2 * x) / (1 + 5 * x**3), survival=False),
    "constant CV": KnownCurve(lambda x: 1 / (1 + x**3), constant_cv=True, survival=False),
}


def tests(design: GuidelineDesign, curve: KnownCurve, runs: int, seed: int) -> pl.DataFrame:
    """Each test has its own `location`, anywhere from the second dose to the fourth."""
    random = np.random.default_rng(seed)
    vessels = np.repeat([0.0] * design.controls + [*design.doses], design.replicates)
    second, fourth = np.log(design.doses)[[1, 3]]
    location = np.exp(random.uniform(second, fourth, runs)).repeat(len(vessels))
    dose = np.tile(vessels, runs)
    mean = design.control * curve.left(dose / location)
    sd = design.cv * (mean if curve.constant_cv else design.control)
    if design.organisms:
        outcome = {"n": design.organisms, "alive": random.binomial(design.organisms, mean)}
    elif design.counted:
        # Poisson about a gamma. The variance is in step with the mean, or else with its square.
        extra = design.cv**2 - 1 / design.control
        scale = extra * (mean if curve.constant_cv else design.control)
        outcome = {"young": random.poisson(random.gamma(mean / scale, scale))}
    else:
        outcome = {"growth": random.normal(mean, sd)}
    test = np.arange(runs).repeat(len(vessels))
    return pl.DataFrame({"test": test, "location": location, "conc": dose, **outcome})
