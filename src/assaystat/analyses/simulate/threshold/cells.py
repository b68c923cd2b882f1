"""One cell of the threshold study: a true curve and a design, analysed by every method."""

from dataclasses import astuple, dataclass
from typing import ClassVar

import numpy as np

from assaystat.analyses.simulate.engine import Sums
from assaystat.models.dose.methods import METHODS, DoseSettings
from assaystat.models.dose.simulation import PERCENTS, Bioassay, TrueCurve, weight_against_rival
from assaystat.models.dose.study import DoseStudy
from assaystat.numerics import sums

SMOOTH = "log-logistic"  # the method that is always run
STAND_IN = "EC5"  # that method's EC5, judged as an estimate of the threshold
STRONG = 0.9  # a model weight


@dataclass(frozen=True)
class ThresholdCell:
    truth: TrueCurve
    design: Bioassay
    thresholds: tuple[str, ...]  # the methods that give one
    settings: DoseSettings
    stream: int

    chunk: ClassVar[int] = 125

    @property
    def rows(self) -> list[tuple[str, str]]:
        """Each method and quantity. The EC5 is also tried as an estimate of the threshold."""
        effects = [(SMOOTH, f"EC{percent}") for percent in PERCENTS]
        return effects + [(method, "NEC") for method in (STAND_IN, *self.thresholds)]

    @property
    def sloped(self) -> list[str]:
        """The methods whose curves have the shape of a true one, and so a slope to compare."""
        return [SMOOTH, *(name for name in self.thresholds if name == "nec")]

    def run(self, random: np.random.Generator, size: int) -> Sums:
        series, rejected = self.design.draw(self.truth, random, size)
        study, top = DoseStudy(series, self.settings), max(self.design.doses)
        effects = study.effects(SMOOTH)
        found = [*effects, effects[0], *(study.thresholds(name)[0] for name in self.thresholds)]
        estimate, lower, upper = np.stack([astuple(each) for each in found], axis=2) * top
        true = np.array([self.truth.values[quantity] for _, quantity in self.rows])
        # As published, a fit whose interval is wider than the range tested is left out.
        kept = np.isfinite(estimate) & np.isfinite(upper) & (upper <= lower + top)
        miss, ratios = np.where(kept, estimate - true, np.nan), (estimate / true).T
        slopes = [
            study.curve(name).coefficients["slope"] / (top if METHODS[name].has_threshold else 1)
            for name in self.sloped
        ]
        weights = np.reshape([weight_against_rival(study, n) for n in self.thresholds], (-1, size))
        choices = np.array([weights > 0.5, weights >= STRONG, weights <= 1 - STRONG])
        return {
            "rejected": sums.moments(np.arange(size + rejected) < rejected),
            "excluded": sums.moments(~kept),
            "miss": sums.moments(miss),
            "squares": sums.moments(miss**2),
            "covered": sums.moments((lower <= true) & (true <= upper)),
            "all": np.array([sums.histogram(each) for each in ratios]),
            "kept": np.array([sums.histogram(r[k]) for r, k in zip(ratios, kept.T, strict=True)]),
            "slopes": np.array([sums.histogram(slope / self.truth.slope) for slope in slopes]),
            "choices": sums.moments(choices.T),
        }
