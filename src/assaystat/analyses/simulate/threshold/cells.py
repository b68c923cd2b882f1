"""One cell of the threshold study: a true curve and a design, analysed by every method."""

import math
from dataclasses import astuple, dataclass
from typing import ClassVar, Literal

import numpy as np

from assaystat.analyses.simulate import sums
from assaystat.analyses.simulate.engine import Sums
from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.models.dose.family import Family
from assaystat.models.dose.fitted import FittedCurve
from assaystat.models.dose.methods import DoseSettings
from assaystat.models.dose.series import Series
from assaystat.models.dose.study import DoseStudy
from assaystat.models.dose.threshold.piecewise import fit as piecewise
from assaystat.numerics.criteria import akaike_weights

Shape = Literal["nec", "log-logistic"]
PERCENTS = (5, 10, 50)
STRONG = 0.9
_LEAST_ACCEPTED = 0.01


@dataclass(frozen=True)
class Truth:
    """`location` is the threshold or the EC50, in the unit of the doses."""

    shape: Shape
    slope: float
    location: float
    control: float
    apparent: float | None = None  # the threshold that a smooth curve is held to; else its EC5
    floor: float = 0.0

    def mean(self, dose: Floats) -> Floats:
        if self.shape == "nec":
            left = np.exp(-self.slope * np.maximum(dose - self.location, 0))
        else:
            with np.errstate(over="ignore"):
                left = 1 / (1 + (dose / self.location) ** self.slope)
        return self.floor + (self.control - self.floor) * left

    def effect(self, percent: float) -> float:
        left = 1 - percent / 100 * self.control / (self.control - self.floor)
        if left <= 0:
            return math.nan
        if self.shape == "nec":
            return self.location - math.log(left) / self.slope
        return self.location * (1 / left - 1) ** (1 / self.slope)

    @property
    def values(self) -> dict[str, float]:
        threshold = self.location if self.shape == "nec" else self.apparent or self.effect(5)
        return {**{f"EC{percent}": self.effect(percent) for percent in PERCENTS}, "NEC": threshold}


@dataclass(frozen=True)
class Design:
    name: str
    doses: tuple[float, ...]  # one for each vessel
    organisms: int


@dataclass(frozen=True)
class Cell:
    truth: Truth
    design: Design
    family: Family
    sd: float
    methods: tuple[str, ...]
    settings: DoseSettings
    stream: int

    chunk: ClassVar[int] = 125

    @property
    def rows(self) -> list[tuple[str, str]]:
        """Each method and quantity. The EC5 is also tried as an estimate of the threshold."""
        smooth = [("log-logistic", f"EC{percent}") for percent in PERCENTS] + [("EC5", "NEC")]
        return smooth + [(method, "NEC") for method in self.thresholds]

    @property
    def thresholds(self) -> list[str]:
        return [method for method in self.methods if method != "log-logistic"]

    @property
    def sloped(self) -> list[str]:
        return ["log-logistic", *(["nec"] if "nec" in self.methods else [])]

    def run(self, random: np.random.Generator, size: int) -> Sums:
        responses, rejected = self._draw(random, size)
        dose, total = (
            np.tile(self.design.doses, size),
            self.design.organisms if self.family == "binomial" else 1,
        )
        test = np.repeat(np.arange(size), len(self.design.doses))
        series = Series.of(
            test, dose, responses.ravel() * 1.0, np.full(len(test), 1.0 * total), self.family
        )
        study, top = DoseStudy(series, self.settings), max(self.design.doses)

        estimate, lower, upper = np.array(self._estimates(study)).transpose(1, 2, 0) * top
        true = np.array([self.truth.values[quantity] for _, quantity in self.rows])
        # As published, a fit whose interval is wider than the range tested is left out.
        kept = (
            np.isfinite(estimate)
            & np.isfinite(upper)
            & (np.nan_to_num(upper, posinf=0) <= lower + top)
        )
        miss = np.where(kept, estimate - true, np.nan)
        slopes = [
            study.fitted(name).curve.coefficients["slope"] / (top if name == "nec" else 1)
            for name in self.sloped
        ]
        weights = (
            np.array([self._threshold_weight(study, name) for name in self.thresholds])
            .reshape(-1, size)
            .T
        )
        return {
            "rejected": sums.moments(np.arange(size + rejected) < rejected),
            "excluded": sums.moments(~kept),
            "miss": sums.moments(miss),
            "squares": sums.moments(miss**2),
            "covered": sums.moments((lower <= true) & (true <= upper)),
            "all": np.array([sums.histogram(ratios) for ratios in (estimate / true).T]),
            "kept": np.array(
                [sums.histogram(r[k]) for r, k in zip((estimate / true).T, kept.T, strict=True)]
            ),
            "slopes": np.array([sums.histogram(slope / self.truth.slope) for slope in slopes]),
            "choices": sums.moments(
                np.stack([weights > 0.5, weights >= STRONG, weights <= 1 - STRONG], axis=2)
            ),
        }

    def _draw(self, random: np.random.Generator, size: int) -> tuple[Floats, int]:
        """Responses [tests, vessels], and how many tests were rejected on the way."""
        dose = np.array(self.design.doses)
        mean, shape = self.truth.mean(dose), (size, len(dose))
        if self.family != "binomial":
            drawn = (
                random.poisson(mean, shape)
                if self.family == "poisson"
                else random.normal(mean, self.sd, shape)
            )
            return 1.0 * drawn, 0
        least = self.settings.control_survival * self.design.organisms * (dose == 0).sum() - 1e-9
        batches, valid = [], np.zeros(0, dtype=bool)
        while valid.sum() < size:
            if len(valid) > size / _LEAST_ACCEPTED:
                raise InputError(
                    "Nearly every test would fail on control survival.", "control_survival"
                )
            batches.append(random.binomial(self.design.organisms, mean, shape))
            valid = np.append(valid, batches[-1] @ (dose == 0) >= least)
        accepted = np.flatnonzero(valid)[:size]
        return 1.0 * np.vstack(batches)[accepted], int(accepted[-1] + 1 - size)

    def _estimates(self, study: DoseStudy) -> list[tuple[Floats, ...]]:
        interval = self.settings.interval
        effects = study.curve("log-logistic").effects(
            self.settings.effects, study.fitted("log-logistic").spread, interval
        )
        found = [astuple(each) for each in (*effects, effects[0])]
        for name in self.thresholds:
            if name == "nec-bayes":
                found.append(tuple(study.from_posteriors(name, lambda p: astuple(p.location))))
            elif name == "nec":
                found.append(
                    astuple(study.curve(name).threshold(study.fitted(name).spread, interval))
                )
            else:
                found.append(astuple(study.curve(name).thresholds(study.fitted(name).spread)[0]))
        return found

    def _threshold_weight(self, study: DoseStudy, name: str) -> Floats:
        """Against its smooth rival: by AIC, by DIC, and for the piecewise logit by AICc."""
        if name == "nec":
            criteria = [study.fitted(each).aic for each in (name, "log-logistic")]
        elif name == "nec-bayes":
            criteria = [study.dic(each) for each in (name, "log-logistic-bayes")]
        else:
            line = FittedCurve(piecewise.fit(study.assays, 0, self.settings.firth), study.scatter)
            criteria = [np.fmax(fit.aicc, fit.aic) for fit in (study.fitted(name), line)]
        return akaike_weights(np.array(criteria))[0]
