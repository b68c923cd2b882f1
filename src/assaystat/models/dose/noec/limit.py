"""What a limit test, with one concentration and a control, shows of the size of the effect.

Whether the treated mean m1 is more or less than a share b of the control's m0 is judged by

    (m1 - b m0) / sqrt(var m1 + b^2 var m0)

For a response this is Welch's t. For survival it is the score statistic, whose variances are those
of the likeliest survivals in the ratio b, with a correction for continuity.
"""

import math
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import ndtr, stdtr

from assaystat.core.arrays import Floats
from assaystat.core.relation import Relation
from assaystat.models.dose.assays import Effect
from assaystat.models.dose.family import Family
from assaystat.models.dose.noec.comparisons import welch_errors
from assaystat.models.dose.noec.groups import DoseGroups
from assaystat.numerics.tails import LEVEL


@dataclass(frozen=True)
class ToxicityRule:
    """A sample passes if it is shown, at this level, to keep more than a share of the control."""

    meant_for: str
    kept: float
    level: float


# The EPA's test of significant toxicity (EPA 833-R-10-003) sets these for each test method.
TOXICITY_RULES: frozendict[Family, ToxicityRule] = frozendict(
    {
        "binomial": ToxicityRule("acute survival", 0.8, 0.1),
        "poisson": ToxicityRule("Ceriodaphnia reproduction", 0.75, 0.2),
        "gaussian": ToxicityRule("the growth of fish or algae", 0.75, 0.25),
    }
)


@dataclass(frozen=True)
class LimitTest:
    data: DoseGroups
    quantal: bool

    @classmethod
    def of(cls, dose: Floats, response: Floats, total: Floats | None) -> LimitTest:
        sizes = np.ones(len(dose)) if total is None else total
        return cls(DoseGroups((dose > 0).astype(np.intp), response, sizes), total is not None)

    @property
    def effect(self) -> float:
        return float(1 - self.data.means[1] / self.data.means[0])

    def relation(self, effect: Effect) -> Relation:
        """On which side of the tested concentration this ECx lies, with 95% confidence."""
        kept = 1 - effect.share
        smaller, larger = (
            _score_tails(self.data, kept, effect.absolute)
            if self.quantal
            else _welch_tails(self.data, kept)
        )
        return ">" if smaller < LEVEL else "<" if larger < LEVEL else "not estimable"

    def significant_toxicity(self, rule: ToxicityRule) -> float:
        """The p-value against toxicity, so that a small one passes. NaN without replicates."""
        data = self.data
        if data.counts.min() < 2 or (self.quantal and not data.in_vessels):
            return math.nan
        if not data.squares.any():  # there is no t, and the effect itself decides
            return float(data.means[1] <= rule.kept * data.means[0])
        return _welch_tails(data.angles() if self.quantal else data, rule.kept)[0]


def _welch_tails(data: DoseGroups, kept: float) -> tuple[float, float]:
    """The p-values for keeping more than this share of the control's mean, and for less."""
    if not data.squares.any():
        return math.nan, math.nan
    variances = data.mean_variances
    [error], [df] = welch_errors(data, kept**2 * variances[0], variances[1:])
    statistic = (data.means[1] - kept * data.means[0]) / error
    return float(stdtr(df, -statistic)), float(stdtr(df, statistic))


def _score_tails(data: DoseGroups, kept: float, absolute: bool) -> tuple[float, float]:
    """The same for survival. If `absolute`, the share is of all the organisms."""
    (alive0, alive1), (size0, size1) = data.sums, data.sizes
    control, likeliest = 1.0, 1.0
    if not absolute:
        # The smaller root of the likelihood's derivative, a quadratic in the control's survival.
        square, linear = kept * (size0 + size1), size0 + alive1 + kept * (size1 + alive0)
        root = math.sqrt(max(linear**2 - 4 * square * (alive0 + alive1), 0))
        control, likeliest = data.means[0], min((linear - root) / (2 * square), 1)
    variance = kept * likeliest * ((1 - kept * likeliest) / size1 + kept * (1 - likeliest) / size0)
    dispersion, df = data.overdispersion or (1, None)
    lead = data.means[1] - kept * control
    statistics = (np.array([lead, -lead]) - 0.5 / size1) / math.sqrt(variance * dispersion)
    more, less = stdtr(df, -statistics) if df else ndtr(-statistics)
    return float(more), float(less)
