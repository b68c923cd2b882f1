"""The three ways to find the end of the wild type, behind one face."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from typing import Literal, NamedTuple

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.core.scale import Scale
from assaystat.models.ecoff import iterative, wild_type
from assaystat.models.ecoff.histogram import FEWEST_ISOLATES, Histogram, as_resolved
from assaystat.numerics.batched import Batched
from assaystat.numerics.criteria import aic, bic
from assaystat.numerics.tails import LEVEL
lazy from assaystat.models.ecoff.t_mixture import fit as t_mixture
lazy from assaystat.models.ecoff.t_mixture.distribution import TMixture
lazy from assaystat.models.ecoff.t_mixture.fit import MixtureFit, Penalty

type EcoffMethod = Literal["auto", "t-mixture", "iterative"]

FEWEST_WILD_TYPE = 15
SMALL_PEAK = f"the first peak holds too few isolates; at least {FEWEST_WILD_TYPE} are needed"
_MOST_COMPONENTS = 5
_COMPANIONS = 64  # enough to share NumPy's cost for each call, and few enough to show progress


@dataclass(frozen=True)
class EcoffSettings:
    method: EcoffMethod = "auto"
    components: int | None = None
    criterion: Literal["bic", "aic"] = "bic"
    penalty: Penalty = "density"
    wild_type_weight: float = 0.2
    tail: float = 0.01
    draws: int = 0
    seed: int = 0
    guessed_ends: bool = False
    calibration: wild_type.Calibration | None = None  # for cross-validation


@dataclass(frozen=True)
class WildTypeEnd:
    """A point on the working scale, or NaN with the reason."""

    point: float = math.nan
    reason: str | None = None
    lower: float = math.nan
    upper: float = math.nan


class FittedCore(NamedTuple):
    """The default method's bell for one distribution, and its cut-off."""

    centre: float
    spread: float
    height: float
    cutoff: float


type ComponentCurve = tuple[bool, Callable[[Floats], Floats]]
"""Whether a component is wild type, and its isolates per bin at points of the working scale."""


DEFAULT_SETTINGS = EcoffSettings()


def _with_enough_results(estimator: CutoffEstimator) -> list[CutoffEstimator]:
    return [each for each in estimator.companions if not each.shortfall]


def _without_obstacle(estimator: CutoffEstimator) -> list[CutoffEstimator]:
    return [each for each in estimator.companions if not each.obstacle]


def _cores(members: Sequence[CutoffEstimator]) -> list[FittedCore]:
    calibration = members[0].calibration
    core = wild_type.fit_core([each.histogram for each in members], calibration)
    columns = core.centre, core.spread, core.height, wild_type.cutoffs(core, calibration)
    return [FittedCore(*row) for row in np.transpose(columns).tolist()]


def _normals(members: Sequence[CutoffEstimator]) -> list[iterative.NormalCurve]:
    curves = iterative.fit([each.histogram for each in members])
    return [curves[at] for at in range(len(members))]


def _mixtures(members: Sequence[CutoffEstimator]) -> list[dict[MixtureFit, float]]:
    """Each member's mixtures to choose from, with their cut-offs."""
    settings, most = members[0].settings, [each.most_components for each in members]
    fits = t_mixture.fit([each.mirrored for each in members], most, settings.penalty)
    offered = [own[-1:] if settings.components else own for own in fits]
    ends = t_mixture.cutoffs([*own for own in offered], settings.wild_type_weight, settings.tail)
    points = iter((0.5 - ends).tolist())
    return [{fit: next(points) for fit in own} for own in offered]


class CutoffEstimator:
    """Results on the working scale, with each method fitted when it is first asked for."""

    core = Batched(_cores, _with_enough_results)
    normal = Batched(_normals, _without_obstacle)
    mixtures = Batched(_mixtures, _without_obstacle)

    def __init__(
        self,
        results: Counts,
        settings: EcoffSettings = DEFAULT_SETTINGS,
        fewest: int = FEWEST_ISOLATES,
    ) -> None:
        self.results, self.scale, self.settings = results.distinct(), results.scale, settings
        self.n = self.results.total
        self._fewest = fewest
        self.companions: Sequence[CutoffEstimator] = [self]
        # A pile without signs may just be a steep flank, so it is less of an obstacle.
        self._slack = float(settings.guessed_ends)
        self.calibration = settings.calibration or wild_type.calibration_for(self.scale)

    def cutoff(self, method: EcoffMethod) -> WildTypeEnd:
        if self.obstacle:
            return WildTypeEnd(reason=self.obstacle)
        if method == "t-mixture":
            point = self.mixtures[self.mixture]
        elif method == "iterative":
            point = float(self.normal.quantile(1 - self.settings.tail))
        else:
            point = self.core.cutoff
        if math.isnan(point):
            return WildTypeEnd(reason="too few dilutions were tested to fit a curve")
        if point > self.histogram.highest[0] + self._slack:
            return WildTypeEnd(reason="the wild type runs on past the end of the tested range")
        if not self.scale.holds(point):
            return WildTypeEnd(reason="the fitted wild type is so wide that it ends off the scale")
        return WildTypeEnd(point)

    def with_interval(self, method: EcoffMethod) -> WildTypeEnd:
        cutoff = self.cutoff(method)
        if cutoff.reason or not self.settings.draws:
            return cutoff
        draws = self._bootstrap(method, np.random.default_rng(self.settings.seed))
        draws = np.append(draws, cutoff.point)
        lower, upper = np.nanquantile(draws, [LEVEL / 2, 1 - LEVEL / 2], method="weibull").tolist()
        limits = min(lower, cutoff.point), max(upper, cutoff.point)
        return WildTypeEnd(
            cutoff.point, None, *(x if self.scale.holds(x) else math.nan for x in limits)
        )

    @cached_property
    def shortfall(self) -> str | None:
        """Why there is nothing to fit a curve to, if there is not."""
        if self.n < self._fewest:
            return (
                f"there are too few measured isolates ({self.n:.0f}, where {self._fewest} "
                "are needed)"
            )
        return None if self.histogram.counts.any() else "every result is censored"

    @cached_property
    def obstacle(self) -> str | None:
        """Why no method can give a cut-off, if none can."""
        if self.shortfall:
            return self.shortfall
        histogram, mean = self.histogram, self.core.centre - 0.5
        if mean <= histogram.lowest[0] - self._slack / 2 or mean > histogram.highest[0]:
            return "the wild type is cut off: its centre lies outside the tested range"
        if self.core.height * self.core.spread * math.sqrt(2 * math.pi) < FEWEST_WILD_TYPE:
            return SMALL_PEAK
        return None

    def wild_type_count(self, point: float) -> float:
        histogram = self.histogram
        return float(histogram.below[0] + histogram.counts[histogram.bins <= np.ceil(point)].sum())

    def curves(self, method: EcoffMethod) -> list[ComponentCurve]:
        if method == "t-mixture":
            return self._mixture_curves()
        if method == "iterative":
            size, mean, sd = map(float, (self.normal.size, self.normal.mean, self.normal.sd))
            height = size / (sd * math.sqrt(2 * math.pi))
        else:
            height, mean, sd = self.core.height, self.core.centre - 0.5, self.core.spread
        return [(True, lambda x: height * np.exp(-0.5 * ((x - mean) / sd) ** 2))]

    @property
    def most_components(self) -> int:
        if self.settings.method == "t-mixture":
            return self.settings.components or _MOST_COMPONENTS
        # As a mere comparison, stop at the first mixture with a parameter for each bin.
        return self.settings.components or min(math.ceil(len(self.results) / 4), _MOST_COMPONENTS)

    @cached_property
    def mixture(self) -> MixtureFit:
        return min(self.mixtures, key=lambda each: self.criteria(each)[self.settings.criterion])

    def criteria(self, mixture: MixtureFit) -> dict[str, float]:
        loglik, size = mixture.loglik, mixture.parameters
        return {"aic": aic(loglik, size), "bic": bic(loglik, size, self.n)}

    def mixture_as_read(self) -> TMixture:
        """The chosen mixture in mm or log2 mg/L."""
        own = self.mixture.mixture
        return (
            own
            if self.scale.zones
            else TMixture(own.weights, 0.5 - own.locations, own.scales, own.dfs)
        )

    @cached_property
    def histogram(self) -> Histogram:
        return Histogram.of(self._resolved)

    @cached_property
    def _resolved(self) -> Counts:
        return as_resolved(self.results)

    @property
    def mirrored(self) -> Counts:
        """The mixture has its wild type on the right, and for zones this scale is millimetres."""
        return Counts(
            0.5 - self.results.high, 0.5 - self.results.low, self.results.count, Scale("value")
        )

    def _mixture_curves(self) -> list[ComponentCurve]:
        def curve(weight: float, *shape: float) -> Callable[[Floats], Floats]:
            component = TMixture(np.ones(1), *np.array(shape)[:, None])
            return lambda x: self.n * weight * component.density(0.5 - x)

        mixture = self.mixture.mixture
        least = mixture.wild_type(self.settings.wild_type_weight).locations[0]
        rows = zip(mixture.weights, mixture.locations, mixture.scales, mixture.dfs, strict=True)
        return [(bool(row[1] >= least), curve(*row)) for row in rows]

    def _bootstrap(self, method: EcoffMethod, random: np.random.Generator) -> Floats:
        settings, results, calibration = self.settings, self._resolved, self.calibration
        if method == "t-mixture":
            rule = (settings.wild_type_weight, settings.tail, settings.draws)
            return 0.5 - t_mixture.bootstrap_cutoffs(self.mixture, self.mirrored, *rule, random)
        resamples = 1.0 * random.multinomial(int(self.n), results.count / self.n, settings.draws)
        histograms = [Histogram.of(results, resamples)]
        if method == "iterative":
            return iterative.fit(histograms).quantile(1 - settings.tail)
        return wild_type.cutoffs(wild_type.fit_core(histograms, calibration), calibration)


def make_companions(estimators: Iterable[CutoffEstimator]) -> None:
    """From now on, a method that is asked of one is fitted to its companions in the same calls.

    They must have the same settings but for `guessed_ends`.
    """
    of_scale = defaultdict(list)
    for each in estimators:
        of_scale[each.scale].append(each)
    for members in (*batched(own, _COMPANIONS, strict=False) for own in of_scale.values()):
        for each in members:
            each.companions = members
