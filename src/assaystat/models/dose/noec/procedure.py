"""The highest dose with no observed effect (NOEC), the next one (LOEC), and the test for them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
lazy from scipy.special import fdtrc

from assaystat.core.arrays import Flags, Floats, ratio
from assaystat.models.dose.assays import Assays, Spread
from assaystat.models.dose.classical.interpolation import falling_means
from assaystat.models.dose.noec import comparisons
from assaystat.models.dose.noec.groups import Adjustment, ControlComparison, DoseGroups
from assaystat.models.dose.noec.normality import shapiro_wilk
from assaystat.numerics.tails import LEVEL, chi_squared_tail

type Reason = Literal[
    "requested",
    "one concentration",
    "no replicates",
    "falling survival",
    "not monotone",
    "normal",
    "monotone",
    "not normal",
    "unequal variances",
    "only means",
]

_ASSUMPTION_LEVEL = 0.01  # the EPA's, for normality and equal variances
_HALF = 0.5  # a NOEC with this effect would lie at or above the EC50
_MOST_RESIDUALS = 5000  # that Shapiro-Wilk's p-value holds for


@dataclass(frozen=True)
class NoecTest:
    description: str
    compare: Callable[[DoseGroups], ControlComparison]
    suits: Callable[[DoseGroups], bool] = lambda _: True
    needs_survivors: bool = False
    parametric: bool = False  # so survival is compared as angles


def _vary(data: DoseGroups) -> bool:
    return bool(data.squares.any())


NOEC_TESTS: frozendict[str, NoecTest] = frozendict(
    {
        "fisher": NoecTest("Fisher's exact test", comparisons.fisher, needs_survivors=True),
        "cochran-armitage": NoecTest(
            "the Cochran-Armitage trend test", comparisons.cochran_armitage, needs_survivors=True
        ),
        "dunnett": NoecTest("Dunnett's test", comparisons.dunnett, _vary, parametric=True),
        "williams": NoecTest("Williams' test", comparisons.williams, _vary, parametric=True),
        "welch": NoecTest(
            "Welch's t test",
            comparisons.welch,
            lambda data: _vary(data) and bool(data.counts.min() > 1),
            parametric=True,
        ),
        "steel": NoecTest(
            "Steel's rank test", comparisons.steel, lambda data: bool(_ranks_can_tell(data).any())
        ),
    }
)


@dataclass(frozen=True)
class Noec:
    """The arrays have an entry for each treated dose."""

    test: str
    reason: Reason
    adjustments: tuple[Adjustment, ...]
    doses: Floats
    effect: Floats  # the fall from the control, as a share of it
    p_value: Floats  # one-sided, after the adjustments
    noec: float  # 0 if every dose has an effect
    msd: float  # the minimum significant difference, in the response's unit or as survival
    detectable: float  # the same as a share of the control

    @property
    def significant(self) -> Flags:
        return self.p_value < LEVEL

    @property
    def loec(self) -> float:
        return float(self.doses[self.doses > self.noec].min(initial=math.inf))

    @property
    def effect_at_noec(self) -> float:
        return float(self.effect[self.doses == self.noec][0]) if self.noec else math.nan


def find(dose: Floats, response: Floats, total: Floats | None, test: str = "auto") -> Noec | None:
    """Compare one test's doses with its control. `total` is None for counts and measurements.

    `test` is one of `NOEC_TESTS`, or a rule that chooses one: "auto", or "pairwise", which takes no
    test for trend, or "means", where the replicates only stand in for means. None without a
    control, or where the test does not suit the data.
    """
    doses, group = np.unique(dose, return_inverse=True)
    if doses[0] > 0 or len(doses) < 2:
        return None
    quantal = total is not None
    data = DoseGroups(group, response, np.ones(len(dose)) if total is None else total)
    reason: Reason = "requested"
    auto = test == "auto"
    if test == "means":
        own_variances = len(doses) == 2 or _violation(data) == "unequal variances"
        test, reason = "welch" if own_variances else "dunnett", "only means"
    elif test not in NOEC_TESTS:
        test, reason = (
            _choose_quantal(doses, data, auto) if quantal else _choose_measured(data, auto)
        )
    method = NOEC_TESTS[test]
    as_angles = quantal and method.parametric
    values = data.angles() if as_angles else data
    if (method.needs_survivors and not quantal) or not method.suits(values):
        return None
    found = method.compare(values)
    adjustments, control = found.adjustments, abs(data.means[0]) or math.nan
    effect = (data.means[0] - data.means[1:]) / control
    # The NOEC is the highest dose that is not significant. Significant ones below are anomalies.
    harmless = np.flatnonzero(found.p_value >= LEVEL)
    # Only where the test has found harm already, so that this can raise no false alarm.
    if auto and found.p_value[-1] < LEVEL and (effect[harmless[-1:]] >= _HALF).any():
        harmless, adjustments = harmless[effect[harmless] < _HALF], (*adjustments, "half")
    noec = float(doses[1:][harmless].max(initial=0))
    msd = float(found.least_fall(int(harmless.max(initial=0))))
    if as_angles:
        msd = math.sin(values.means[0]) ** 2 - math.sin(max(values.means[0] - msd, 0)) ** 2
        adjustments = ("angles", *adjustments)
    return Noec(
        test, reason, adjustments, doses[1:], effect, found.p_value, noec, msd, msd / control
    )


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


def _choose_quantal(doses: Floats, data: DoseGroups, trend: bool) -> tuple[str, Reason]:
    excess = data.overdispersion
    if len(doses) == 2:
        return "welch" if excess and data.counts.min() > 1 else "fisher", "one concentration"
    if not trend:
        if not data.in_vessels or not _vary(data.angles()):
            return "fisher", "no replicates"
        return _choose_measured(data.angles(), trend)
    spread = Spread(*np.array(excess)[:, None]) if excess else Spread.known(1)
    if non_monotone(Assays(doses[None], data.sizes[None], data.sums[None]), spread)[0]:
        return "dunnett" if excess else "fisher", "not monotone"
    return "cochran-armitage", "falling survival"


def _choose_measured(data: DoseGroups, trend: bool) -> tuple[str, Reason]:
    if len(data.means) == 2 and data.counts.min() > 1:
        return "welch", "one concentration"
    if violation := _violation(data):
        if _ranks_can_tell(data).all():
            return "steel", violation
        return "welch" if violation == "unequal variances" else "dunnett", violation
    # With fewer than three doses the means lie in order too often by chance.
    if trend and len(data.means) > 3 and (np.diff(data.means) <= 0).all():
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
    return "not normal" if shapiro_wilk(sample) < _ASSUMPTION_LEVEL else None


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
    return comparisons.steel_p_values(data, np.zeros(len(data.shared))) < LEVEL
