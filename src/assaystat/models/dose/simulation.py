"""Toxicity tests drawn from a known curve, and what each method makes of them.

mean = floor + (control - floor) * exp(-slope * max(dose - location, 0))    nec
mean = floor + (control - floor) / (1 + (dose / location)^slope)            log-logistic

Overdispersed counts are negative binomial, with variance = dispersion * mean. Overdispersed
survivors are beta-binomial, with dispersion = 1 + (organisms - 1) * correlation.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.models.dose.family import FAMILIES, Family
from assaystat.models.dose.fitted import FittedCurve
from assaystat.models.dose.methods import METHODS
from assaystat.models.dose.series import Series
from assaystat.models.dose.study import DoseStudy
from assaystat.models.dose.threshold.piecewise import fit as piecewise
from assaystat.numerics.criteria import akaike_weights

type TrueShape = Literal["nec", "log-logistic"]

PERCENTS = (5, 10, 50)
_LEAST_ACCEPTED = 0.01  # of the tests drawn, so that drawing them again comes to an end


@dataclass(frozen=True)
class TrueCurve:
    """`location` is the threshold or the EC50, in the unit of the doses."""

    shape: TrueShape
    slope: float
    location: float
    control: float
    apparent: float | None = None  # the threshold that a smooth curve is held to; else its EC5
    floor: float = 0.0

    def mean(self, dose: Floats) -> Floats:
        formula = METHODS[self.shape].formula
        assert formula
        terms = {"control": self.control, "floor": self.floor, "slope": self.slope}
        with np.errstate(over="ignore"):
            return formula(dose, terms | {"threshold": self.location, "scale": self.location})

    def effect(self, percent: float) -> float:
        left = 1 - percent / 100 * self.control / (self.control - self.floor)
        if left <= 0:
            return math.nan
        if self.shape == "nec":
            return self.location - math.log(left) / self.slope
        return float(self.location * (1 / left - 1) ** (1 / self.slope))

    @property
    def values(self) -> dict[str, float]:
        threshold = self.location if self.shape == "nec" else self.apparent or self.effect(5)
        return {**{f"EC{percent}": self.effect(percent) for percent in PERCENTS}, "NEC": threshold}


@dataclass(frozen=True)
class Bioassay:
    """How a test is run. `sd` is for a measurement, and `control_survival` for survival."""

    name: str
    doses: tuple[float, ...]  # one for each vessel
    family: Family
    sd: float
    organisms: int
    control_survival: float
    dispersion: float = 1.0

    def overdispersed(self, dispersion: float, organisms: float) -> Bioassay:
        """As seen in vessels of `organisms`, whose correlation carries over to other sizes."""
        if dispersion > 1 and FAMILIES[self.family].quantal:
            if dispersion >= organisms:
                raise InputError(
                    f"Survivors out of {organisms:g} cannot have a {named('dispersion')} of "
                    f"{dispersion:.3g}: it has to be less than their number.",
                    "dispersion",
                )
            dispersion = 1 + (dispersion - 1) * (self.organisms - 1) / (organisms - 1)
        return replace(self, dispersion=dispersion)

    def draw(self, truth: TrueCurve, random: np.random.Generator, size: int) -> tuple[Series, int]:
        """`size` valid tests, and how many were rejected on the way."""
        dose, family = np.array(self.doses), FAMILIES[self.family]
        mean, shape, rejected = truth.mean(dose), (size, len(dose)), 0
        if family.quantal:
            drawn, rejected = self._survivors(mean, random, size)
        elif family.continuous:
            drawn = random.normal(mean, self.sd, shape)
        else:
            if extra := self.dispersion - 1:
                mean = random.gamma(np.maximum(mean, 0) / extra, extra, shape)
            drawn = 1.0 * random.poisson(mean, shape)
        test = np.arange(size).repeat(len(dose))
        total = np.full(len(test), float(self.organisms if family.quantal else 1))
        return Series.of(test, np.tile(dose, size), drawn.ravel(), total, self.family), rejected

    def _survivors(
        self, mean: Floats, random: np.random.Generator, size: int
    ) -> tuple[Floats, int]:
        controls = np.array(self.doses) == 0
        least = self.control_survival * self.organisms * controls.sum() - 1e-9
        batches, valid = [], np.zeros(0, dtype=bool)
        while valid.sum() < size:
            if len(valid) > size / _LEAST_ACCEPTED:
                message = "Nearly every test would fail on control survival."
                raise InputError(message, "control_survival")
            batches.append(random.binomial(self.organisms, self._chances(mean, random, size)))
            valid = np.append(valid, batches[-1] @ controls >= least)
        accepted = np.flatnonzero(valid)[:size]
        return 1.0 * np.vstack(batches)[accepted], int(accepted[-1] + 1 - size)

    def _chances(self, mean: Floats, random: np.random.Generator, size: int) -> Floats:
        """Each vessel's own chance of survival [tests, vessels]."""
        means = np.tile(mean, (size, 1))
        if self.dispersion == 1:
            return means
        weight = (self.organisms - self.dispersion) / (self.dispersion - 1)
        alive, dead = (np.maximum(share * weight, 1e-12) for share in (means, 1 - means))
        return random.beta(alive, dead)


def weight_against_rival(study: DoseStudy, name: str) -> Floats:
    """A threshold method's weight: by DIC, by AIC, or for the piecewise logit by AICc."""
    if METHODS[name].posterior:
        criteria = [study.dic(name), study.dic("log-logistic-bayes")]
    elif METHODS[name].averaged:
        criteria = [study.fitted(name).aic, study.fitted("log-logistic").aic]
    else:
        line = FittedCurve(piecewise.fit(study.assays, 0, study.settings.firth), study.scatter)
        criteria = [np.fmax(fit.aicc, fit.aic) for fit in (study.fitted(name), line)]
    return akaike_weights(np.array(criteria))[0]


def residual_sd(loglik: float, n: int) -> float:
    """From a normal fit's loglik = -n (log(2 pi variance) + 1) / 2, less the curve's four df."""
    return math.exp(-loglik / n - 0.5) * math.sqrt(n / max(n - 4, 1) / (2 * math.pi))
