"""The three ways to find the end of the wild type, behind one face."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.scale import Scale
from assaystat.models.ecoff import iterative, wild_type
from assaystat.models.ecoff.histogram import Distribution, Histogram

if TYPE_CHECKING:
    from assaystat.models.ecoff.t_mixture.fit import MixtureFit

Method = Literal["auto", "t-mixture", "iterative"]
METHODS: tuple[Method, ...] = get_args(Method)

FEWEST_ISOLATES = 30
FEWEST_WILD_TYPE = 15
MOST_COMPONENTS = 5


@dataclass(frozen=True)
class Settings:
    method: Method = "auto"
    components: int | None = None
    criterion: Literal["bic", "aic"] = "bic"
    penalty: Literal["density", "r-package"] = "density"
    wild_type_weight: float = 0.2
    tail: float = 0.01
    draws: int = 100
    seed: int = 0
    guessed_ends: bool = False
    calibration: wild_type.Calibration | None = None  # for cross-validation


@dataclass(frozen=True)
class Cutoff:
    """A point on the working scale, or NaN with the reason."""

    point: float = math.nan
    reason: str | None = None
    lower: float = math.nan
    upper: float = math.nan


Curve = tuple[bool, Callable[[Floats], Floats]]
"""Whether a component is wild type, and its isolates per bin at points of the working scale."""


class Estimator:
    """One distribution, with each method fitted when it is first asked for."""

    def __init__(
        self,
        distribution: Distribution,
        scale: Scale,
        settings: Settings,
        fewest: int = FEWEST_ISOLATES,
    ) -> None:
        self.distribution, self.scale, self.settings = distribution, scale, settings
        self.n = float(distribution.counts.sum())
        self._fewest = fewest
        # A pile without signs may just be a steep flank, so it is less of an obstacle.
        self._slack = float(settings.guessed_ends)
        self._calibration = settings.calibration or wild_type.calibration_for(scale)

    def cutoff(self, method: Method) -> Cutoff:
        if self.obstacle:
            return Cutoff(reason=self.obstacle)
        if method == "t-mixture":
            wild = self.mixture.mixture.wild_type(self.settings.wild_type_weight)
            point = 0.5 - float(wild.quantile(self.settings.tail))
        elif method == "iterative":
            point = float(self._upper_point(self.normal)[0])
        else:
            point = float(wild_type.cutoffs(self.core, self._calibration)[0])
        if math.isnan(point):
            return Cutoff(reason="too few dilutions were tested to fit a curve")
        if point > self._histogram.highest + self._slack:
            return Cutoff(reason="the wild type runs on past the end of the tested range")
        if not self.scale.holds(point):
            return Cutoff(reason="the fitted wild type is so wide that it ends off the scale")
        return Cutoff(point)

    def with_interval(self, method: Method) -> Cutoff:
        cutoff = self.cutoff(method)
        if cutoff.reason or not self.settings.draws:
            return cutoff
        draws = self._bootstrap(method, np.random.default_rng(self.settings.seed))
        draws = np.append(draws, cutoff.point)
        lower, upper = np.nanquantile(draws, [0.025, 0.975], method="weibull").tolist()
        limits = min(lower, cutoff.point), max(upper, cutoff.point)
        return Cutoff(cutoff.point, None, *(x if self.scale.holds(x) else math.nan for x in limits))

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
            return f"the first peak holds too few isolates; at least {FEWEST_WILD_TYPE} are needed"
        return None

    def wild_type_count(self, point: float) -> float:
        histogram = self._histogram
        return float(histogram.below[0] + histogram.counts[0] @ (histogram.bins <= np.ceil(point)))

    def curves(self, method: Method) -> list[Curve]:
        if method == "t-mixture":
            return self._mixture_curves()
        if method == "iterative":
            size, mean, sd = self.normal.size[0], self.normal.mean[0], self.normal.sd[0]
            height = size / (sd * math.sqrt(2 * math.pi))
        else:
            height, mean, sd = self.core.height[0], self.core.centre[0] - 0.5, self.core.spread[0]
        return [(True, lambda x: height * np.exp(-0.5 * ((x - mean) / sd) ** 2))]

    @cached_property
    def core(self) -> wild_type.Core:
        return wild_type.fit_core(self.distribution, self._calibration)

    @cached_property
    def normal(self) -> iterative.Normal:
        return iterative.fit(self.distribution)

    @cached_property
    def mixtures(self) -> list[MixtureFit]:
        from assaystat.models.ecoff.t_mixture import fit as t_mixture

        sizes: Sequence[int] = range(1, MOST_COMPONENTS + 1)
        if self.settings.components:
            sizes = [self.settings.components]
        elif self.settings.method != "t-mixture":
            # As a mere comparison, skip the mixtures with more parameters than there are bins.
            sizes = sizes[: max(1, len(self.distribution.low) // 4)]
        return t_mixture.fit(*self._mirrored, sizes, self.settings.penalty)

    @cached_property
    def mixture(self) -> MixtureFit:
        return min(self.mixtures, key=lambda fit: self.criterion(fit, self.settings.criterion))

    def criterion(self, fit: MixtureFit, name: str) -> float:
        return (2 if name == "aic" else math.log(self.n)) * fit.parameters - 2 * fit.loglik

    @cached_property
    def _histogram(self) -> Histogram:
        return self.distribution.histogram()

    @property
    def _mirrored(self) -> tuple[Floats, Floats, Floats]:
        """The mixture has its wild type on the right, and for zones this scale is millimetres."""
        distribution = self.distribution
        return 0.5 - distribution.high, 0.5 - distribution.low, distribution.counts[0]

    def _mixture_curves(self) -> list[Curve]:
        from assaystat.models.ecoff.t_mixture.distribution import TMixture

        def curve(weight: float, *shape: float) -> Callable[[Floats], Floats]:
            component = TMixture(np.ones(1), *np.array(shape)[:, None])
            return lambda x: self.n * weight * component.density(0.5 - x)

        mixture = self.mixture.mixture
        least = mixture.wild_type(self.settings.wild_type_weight).locations[0]
        rows = zip(mixture.weights, mixture.locations, mixture.scales, mixture.dfs, strict=True)
        return [(bool(row[1] >= least), curve(*row)) for row in rows]

    def _upper_point(self, normal: iterative.Normal) -> Floats:
        return normal.mean + NormalDist().inv_cdf(1 - self.settings.tail) * normal.sd

    def _bootstrap(self, method: Method, random: np.random.Generator) -> Floats:
        settings = self.settings
        if method == "t-mixture":
            from assaystat.models.ecoff.t_mixture.fit import bootstrap_cutoffs

            rule = (settings.wild_type_weight, settings.tail)
            return 0.5 - bootstrap_cutoffs(
                self.mixture, *self._mirrored, *rule, settings.draws, random
            )
        resampled = self.distribution.resampled(settings.draws, random)
        if method == "iterative":
            return self._upper_point(iterative.fit(resampled))
        calibration = self._calibration
        return wild_type.cutoffs(wild_type.fit_core(resampled, calibration), calibration)
