"""The three ways to find the end of the wild type, behind one face."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.core.scale import Scale
from assaystat.models.ecoff import iterative, wild_type
from assaystat.models.ecoff.histogram import Histogram
from assaystat.models.shared_range import censored_to
from assaystat.numerics.criteria import aic, bic
lazy from assaystat.models.ecoff.t_mixture.distribution import TMixture
lazy from assaystat.models.ecoff.t_mixture.fit import MixtureFit, Penalty, bootstrap_cutoffs, fit

type EcoffMethod = Literal["auto", "t-mixture", "iterative"]

FEWEST_ISOLATES = 30
FEWEST_WILD_TYPE = 15
SMALL_PEAK = f"the first peak holds too few isolates; at least {FEWEST_WILD_TYPE} are needed"
MOST_COMPONENTS = 5
_OUTNUMBERED = 3  # censored isolates to each resolved one, past which the resolved are a minority
# Outnumbered this far, the resolved need as many isolates as an ECOFF does.
_SWAMPED, _FEWEST_SWAMPED = 10, 100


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


type ComponentCurve = tuple[bool, Callable[[Floats], Floats]]
"""Whether a component is wild type, and its isolates per bin at points of the working scale."""


def as_resolved(results: Counts) -> Counts:
    """Censored at the highest `<=x` under which only a few isolates are resolved.

    Otherwise those few would give their shape to all the censored ones.
    """
    censored = np.isinf(results.low)
    limits = np.unique(results.high[censored])[:, None]
    hidden = (censored & (results.high == limits)) @ results.count
    finer = (results.high <= limits) @ results.count - hidden
    few = (finer < FEWEST_ISOLATES) & (_OUTNUMBERED * finer < hidden)
    few |= (finer < _FEWEST_SWAMPED) & (_SWAMPED * finer < hidden)
    return censored_to(results, limits[few].max(initial=-np.inf), np.inf)


class CutoffEstimator:
    """Results on the working scale, with each method fitted when it is first asked for."""

    def __init__(
        self, results: Counts, settings: EcoffSettings, fewest: int = FEWEST_ISOLATES
    ) -> None:
        self.results, self.scale, self.settings = results.distinct(), results.scale, settings
        self.n = self.results.total
        self._fewest, self._resolved = fewest, as_resolved(self.results)
        # A pile without signs may just be a steep flank, so it is less of an obstacle.
        self._slack = float(settings.guessed_ends)
        self._calibration = settings.calibration or wild_type.calibration_for(self.scale)

    def cutoff(self, method: EcoffMethod) -> WildTypeEnd:
        if self.obstacle:
            return WildTypeEnd(reason=self.obstacle)
        if method == "t-mixture":
            point = self.mixture_point(self.mixture)
        elif method == "iterative":
            point = float(self.normal.quantile(1 - self.settings.tail)[0])
        else:
            point = float(wild_type.cutoffs(self.core, self._calibration)[0])
        if math.isnan(point):
            return WildTypeEnd(reason="too few dilutions were tested to fit a curve")
        if point > self._histogram.highest + self._slack:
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
        lower, upper = np.nanquantile(draws, [0.025, 0.975], method="weibull").tolist()
        limits = min(lower, cutoff.point), max(upper, cutoff.point)
        return WildTypeEnd(
            cutoff.point, None, *(x if self.scale.holds(x) else math.nan for x in limits)
        )

    @cached_property
    def obstacle(self) -> str | None:
        """Why no method can give a cut-off, if none can."""
        if self.n < self._fewest:
            return (
                f"there are too few measured isolates ({self.n:.0f}, where {self._fewest} "
                "are needed)"
            )
        histogram = self._histogram
        if not histogram.counts.any():
            return "every result is censored"
        mean = self.core.centre[0] - 0.5
        if mean <= histogram.lowest - self._slack / 2 or mean > histogram.highest:
            return "the wild type is cut off: its centre lies outside the tested range"
        if self.core.height[0] * self.core.spread[0] * math.sqrt(2 * math.pi) < FEWEST_WILD_TYPE:
            return SMALL_PEAK
        return None

    def wild_type_count(self, point: float) -> float:
        histogram = self._histogram
        return float(histogram.below[0] + histogram.counts[0] @ (histogram.bins <= np.ceil(point)))

    def curves(self, method: EcoffMethod) -> list[ComponentCurve]:
        if method == "t-mixture":
            return self._mixture_curves()
        if method == "iterative":
            size, mean, sd = self.normal.size[0], self.normal.mean[0], self.normal.sd[0]
            height = size / (sd * math.sqrt(2 * math.pi))
        else:
            height, mean, sd = self.core.height[0], self.core.centre[0] - 0.5, self.core.spread[0]
        return [(True, lambda x: height * np.exp(-0.5 * ((x - mean) / sd) ** 2))]

    @cached_property
    def core(self) -> wild_type.PeakCore:
        return wild_type.fit_core(self._resolved, self._calibration)

    @cached_property
    def normal(self) -> iterative.NormalCurve:
        return iterative.fit(self._resolved)

    @cached_property
    def mixtures(self) -> list[MixtureFit]:
        sizes: Sequence[int] = range(1, MOST_COMPONENTS + 1)
        if self.settings.components:
            sizes = [self.settings.components]
        elif self.settings.method != "t-mixture":
            # As a mere comparison, skip the mixtures with more parameters than there are bins.
            sizes = sizes[: max(1, len(self.results) // 4)]
        return fit(self._mirrored, sizes, self.settings.penalty)

    @cached_property
    def mixture(self) -> MixtureFit:
        return min(self.mixtures, key=lambda each: self.criteria(each)[self.settings.criterion])

    def criteria(self, mixture: MixtureFit) -> dict[str, float]:
        loglik, size = mixture.loglik, mixture.parameters
        return {"aic": aic(loglik, size), "bic": bic(loglik, size, self.n)}

    def mixture_point(self, fitted: MixtureFit) -> float:
        wild = fitted.mixture.wild_type(self.settings.wild_type_weight)
        return 0.5 - float(wild.quantile(self.settings.tail))

    def mixture_as_read(self) -> TMixture:
        """The chosen mixture in mm or log2 mg/L."""
        own = self.mixture.mixture
        return (
            own
            if self.scale.zones
            else TMixture(own.weights, 0.5 - own.locations, own.scales, own.dfs)
        )

    @cached_property
    def _histogram(self) -> Histogram:
        return Histogram.of(self._resolved)

    @property
    def _mirrored(self) -> Counts:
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
        settings, results, calibration = self.settings, self._resolved, self._calibration
        if method == "t-mixture":
            rule = (settings.wild_type_weight, settings.tail, settings.draws)
            return 0.5 - bootstrap_cutoffs(self.mixture, self._mirrored, *rule, random)
        resamples = 1.0 * random.multinomial(int(self.n), results.count / self.n, settings.draws)
        if method == "iterative":
            return iterative.fit(results, resamples).quantile(1 - settings.tail)
        return wild_type.cutoffs(wild_type.fit_core(results, calibration, resamples), calibration)
