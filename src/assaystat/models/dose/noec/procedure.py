"""The highest dose with no observed effect (NOEC), the next one (LOEC), and the test for them."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
lazy from scipy.special import fdtrc
lazy from scipy.stats import shapiro

from assaystat.core.arrays import Flags, Floats, ratio
from assaystat.models.dose.assays import Assays, Spread
from assaystat.models.dose.classical.interpolation import falling_means
from assaystat.models.dose.noec import comparisons
from assaystat.models.dose.noec.comparisons import DoseGroups
from assaystat.numerics.tails import LEVEL, chi_squared_tail

type NoecTest = Literal["fisher", "cochran-armitage", "dunnett", "williams", "steel"]
type Reason = Literal[
    "requested",
    "no replicates",  # Fisher
    "binomial",  # Cochran-Armitage
    "overdispersed",  # Cochran-Armitage
    "not monotone",  # Fisher, or if also overdispersed a test of the replicates' angles
    "normal",  # Dunnett
    "monotone",  # Williams
    "not normal",  # Steel, or Dunnett with too few replicates for ranks
    "unequal variances",  # Steel, or Dunnett with separate variances if too few for ranks
]

_ASSUMPTION_LEVEL = 0.01  # the EPA's, for normality and equal variances
_MOST_RESIDUALS = 5000  # that Shapiro-Wilk's p-value holds for


@dataclass(frozen=True)
class Noec:
    """The arrays have an entry for each treated dose."""

    test: NoecTest
    reason: Reason
    doses: Floats
    effect: Floats  # the fall from the control, as a share of it
    p_value: Floats  # one-sided, and adjusted for the number of doses
    msd: float  # the minimum significant difference, in the response's unit or as survival

    @property
    def significant(self) -> Flags:
        return self.p_value < LEVEL

    @property
    def noec(self) -> float:
        """The highest dose that is not significant, or 0. Significant ones below are anomalies."""
        return float(self.doses[~self.significant].max(initial=0))

    @property
    def loec(self) -> float:
        return float(self.doses[self.doses > self.noec].min(initial=math.inf))


def find(
    dose: Floats, response: Floats, total: Floats | None, test: NoecTest | Literal["auto"] = "auto"
) -> Noec | None:
    """Compare one test's doses with its control. `total` is None for counts and measurements.

    None without a control, or where the test does not suit the data: Fisher and Cochran-Armitage
    need survivors, Dunnett and Williams variation among replicates, and Steel enough replicates.
    """
    doses, group = np.unique(dose, return_inverse=True)
    if doses[0] > 0 or len(doses) < 2:
        return None
    quantal = total is not None
    data = DoseGroups(group, response, np.ones(len(dose)) if total is None else total)
    values = _angles(data) if quantal else data
    reason: Reason = "requested"
    if test == "auto":
        test, reason = _choose_quantal(doses, data) if quantal else _choose_measured(data)
    msd = math.nan
    if test == "fisher" and quantal:
        p_value = comparisons.fisher(data)
    elif test == "cochran-armitage" and quantal:
        p_value = comparisons.cochran_armitage(data)
    elif test == "steel" and _ranks_can_tell(data).any():
        p_value = comparisons.steel(DoseGroups(group, response / data.total, values.total))
    elif test == "dunnett" and reason == "unequal variances":
        p_value = comparisons.dunnett_welch(values)
    elif test in ("dunnett", "williams") and values.squares.any():
        p_value, msd = (comparisons.dunnett if test == "dunnett" else comparisons.williams)(values)
        if quantal:
            msd = math.sin(values.means[0]) ** 2 - math.sin(max(values.means[0] - msd, 0)) ** 2
    else:
        return None
    effect = (data.means[0] - data.means[1:]) / (abs(data.means[0]) or math.nan)
    return Noec(test, reason, doses[1:], effect, p_value, float(msd))


def non_monotone(assays: Assays, spread: Spread) -> Flags:
    """Whether the response departs significantly from one that never rises with the dose.

    Pearson's statistic about the smoothed means has, given which doses were pooled, a degree of
    freedom for each pooled pair. Doses on the falling part of the curve then cost no power.
    """
    mean = np.nan_to_num(falling_means(assays.response, assays.total))
    variance = assays.total * assays.traits.variance(mean)
    pearson = ratio((assays.response - assays.total * mean) ** 2, variance).sum(axis=1)
    tied = np.isclose(mean[:, 1:], mean[:, :-1], rtol=1e-12, atol=0)
    pooled = np.maximum((tied & (variance[:, 1:] > 0)).sum(axis=1), 1)
    statistic = ratio(pearson / pooled, spread.dispersion)
    return fdtrc(pooled, np.minimum(spread.df, 1e7), statistic) < LEVEL


def _choose_quantal(doses: Floats, data: DoseGroups) -> tuple[NoecTest, Reason]:
    if data.df == 0 or data.total.max() <= 1:
        return "fisher", "no replicates"
    variance = data.means * (1 - data.means)
    pearson = float(ratio(data.squares, variance).sum())
    df = int((data.counts - 1)[variance > 0].sum())
    overdispersed = chi_squared_tail(pearson, df) < LEVEL
    spread = Spread(*np.array([[pearson / df], [df]])) if overdispersed else Spread.known(1)
    if non_monotone(Assays(doses[None], data.sizes[None], data.sums[None]), spread)[0]:
        return "dunnett" if overdispersed else "fisher", "not monotone"
    return "cochran-armitage", "overdispersed" if overdispersed else "binomial"


def _choose_measured(data: DoseGroups) -> tuple[NoecTest, Reason]:
    violation = _violation(data)
    if violation:
        return "steel" if _ranks_can_tell(data).all() else "dunnett", violation
    # With fewer than three doses the means fall in order too often by chance.
    if len(data.means) > 3 and (np.diff(data.means) <= 0).all():
        return "williams", "monotone"
    return "dunnett", "normal"


def _violation(data: DoseGroups) -> Reason | None:
    """The assumption of a t test, if any, that Bartlett's test or Shapiro-Wilk's rejects."""
    if not data.squares.any():
        return "not normal"
    if data.counts.min() > 1 and _bartlett(data) < _ASSUMPTION_LEVEL:
        return "unequal variances"
    if data.counts.max() < 3:  # the residuals of pairs mirror each other
        return None
    residuals = np.sort(data.residuals[data.counts[data.group] > 1])
    stride = math.ceil(len(residuals) / _MOST_RESIDUALS)
    sample = residuals[stride // 2 :: stride] / residuals.std()
    return "not normal" if shapiro(sample).pvalue < _ASSUMPTION_LEVEL else None


def _bartlett(data: DoseGroups) -> float:
    df, groups = data.counts - 1, len(data.counts)
    # A few rounded values can tie by chance, so a group is given the variance of that rounding.
    resolution = np.diff(np.unique(data.response)).min()
    variance = np.maximum(data.squares / df, resolution**2 / 12)
    statistic = df @ np.log(np.average(variance, weights=df) / variance)
    correction = 1 + ((1 / df).sum() - 1 / df.sum()) / (3 * (groups - 1))
    return chi_squared_tail(float(statistic / correction), groups - 1)


def _ranks_can_tell(data: DoseGroups) -> Flags:
    """Whether each dose would be significant with all its replicates below the control's."""
    return comparisons.steel_tail(data, np.zeros(len(data.shared))) < LEVEL


def _angles(data: DoseGroups) -> DoseGroups:
    """Arcsine square roots of survival, with none and all moved in by a quarter of an organism."""
    survival = np.clip(data.response, 0.25, data.total - 0.25) / data.total
    return DoseGroups(data.group, np.arcsin(np.sqrt(survival)), np.ones(len(survival)))
