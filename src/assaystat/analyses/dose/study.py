"""Run the chosen methods on a batch of tests, each when it is first needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from assaystat.analyses.dose.fits import Fitted, Scatter
from assaystat.analyses.dose.priors import priors_for
from assaystat.analyses.dose.series import Series
from assaystat.core.arrays import Flags, Floats, Integers, ratio
from assaystat.core.progress import track
from assaystat.models.dose.assays import Assays, Effect, Spread
from assaystat.models.dose.averaging import akaike_weights
from assaystat.models.dose.bayes import fit as bayes
from assaystat.models.dose.classical import probit
from assaystat.models.dose.noec import procedure as noec
from assaystat.models.dose.smooth import fit as smooth
from assaystat.models.dose.threshold.nec import fit as nec
from assaystat.models.dose.threshold.piecewise import fit as piecewise

Model = Literal[
    "average",
    "log-logistic",
    "weibull",
    "nec",
    "probit",
    "piecewise",
    "nec-bayes",
    "log-logistic-bayes",
    "spearman-karber",
    "graphical",
    "interpolation",
]
NoecTest = Literal["auto", "fisher", "cochran-armitage", "dunnett", "williams", "steel"]

MODELS: tuple[Model, ...] = get_args(Model)
AVERAGED = ("log-logistic", "weibull", "nec")
CURVES = (*AVERAGED, "probit", "piecewise")
BAYESIAN = ("nec-bayes", "log-logistic-bayes")
THRESHOLDS = ("nec", "nec-bayes", "piecewise")
FOR_ANY_RESPONSE = ("average", *AVERAGED, "interpolation")


@dataclass(frozen=True)
class Settings:
    models: Sequence[str]
    percents: Sequence[float] = (5, 10, 20, 50)
    absolute: bool = False
    interval: Literal["profile", "delta"] = "profile"
    noec: NoecTest | None = None
    priors: Sequence[str] = ()
    breakpoints: int = 1
    firth: bool = True
    trim: float | None = None
    control_survival: float = 0.8
    seed: int = 0
    widen: bool = True

    @property
    def effects(self) -> list[Effect]:
        return [Effect(percent / 100, self.absolute) for percent in self.percents]


class Study:
    def __init__(self, series: Series, settings: Settings) -> None:
        self.series, self.settings, self.assays = series, settings, series.assays
        self.scatter = Scatter(series, settings.widen)
        self.fitted = cache(self._fitted)
        self.posteriors = cache(self._posteriors)
        named = [name for name in settings.models if name in AVERAGED]
        self.averaged = list(named if len(named) > 1 else AVERAGED) * ("average" in settings.models)
        self.curves = [name for name in CURVES if name in (*settings.models, *self.averaged)]
        self.bayesian = [name for name in BAYESIAN if name in settings.models]

    def part(self, tests: Integers) -> Study:
        """Some tests of the batch, so that a chart's cost does not grow with all the others."""
        whole = len(tests) == len(self.series)
        return self if whole else Study(self.series.take(tests), self.settings)

    def curve(self, name: str) -> Any:
        """The model's own fit, whose abilities differ from one model to the next."""
        return self.fitted(name).curve

    def _fitted(self, name: str) -> Fitted:
        assays, settings = self.assays, self.settings
        if name == "nec":
            return Fitted(nec.fit(assays), self.scatter)
        if name == "probit":
            return Fitted(probit.fit(assays), self.scatter)
        if name == "piecewise":
            return Fitted(piecewise.fit(assays, settings.breakpoints, settings.firth), self.scatter)
        return Fitted(
            smooth.fit(assays, "weibull" if name == "weibull" else "log-logistic"), self.scatter
        )

    def _posteriors(self, name: str) -> list[tuple[Integers, bayes.Posterior]]:
        """The tests that share their priors on the scaled dose, and their posteriors."""
        curve: Literal["nec", "log-logistic"] = "nec" if name == "nec-bayes" else "log-logistic"
        sharing: dict[Any, list[int]] = {}
        for test, highest in enumerate(self.series.highest.tolist()):
            sharing.setdefault(priors_for(self.settings.priors, curve, highest), []).append(test)
        batches = [(np.array(tests), priors) for priors, tests in sharing.items()]
        dispersion = self.spread.dispersion
        return [(at, bayes.fit(self.assays[at], curve, own, dispersion[at])) for at, own in batches]

    def from_posteriors(self, name: str, read: Callable[[bayes.Posterior], ArrayLike]) -> Floats:
        """Values [..., tests] read from each batch's posterior, in the order of the tests."""
        tests, posteriors = zip(*self.posteriors(name), strict=True)
        values = np.concatenate([read(posterior) for posterior in posteriors], axis=-1)
        return values[..., np.argsort(np.concatenate(tests))]

    def dic(self, name: str) -> Floats:
        constant = self.scatter.constant / self.spread.dispersion
        return self.from_posteriors(name, lambda posterior: posterior.dic) - 2 * constant

    @cached_property
    def spread(self) -> Spread:
        """One for all the methods that have no residuals of their own."""
        if not self.curves:
            plain = self.series.family == "binomial"
            return self.scatter.spread if plain else self.fitted("log-logistic").spread
        spreads = [self.fitted(name).spread for name in self.curves]
        best = np.argmin([spread.dispersion for spread in spreads], axis=0)
        return Spread(
            np.choose(best, [spread.dispersion for spread in spreads]),
            np.choose(best, [spread.df for spread in spreads]),
        )

    @cached_property
    def noise(self) -> Spread:
        """For tests of the response's shape, which a spread about misfitting curves would hide."""
        alone = self.series.family == "binomial" or self.scatter.replicated.all()
        return self.scatter.spread if alone else self.spread

    def weights(self, names: Sequence[str]) -> Floats:
        """By AICc, with the likelihood divided by the dispersion where that is not a parameter."""
        fits = [self.fitted(name) for name in names]
        scale = 1 if self.series.family == "gaussian" else np.maximum(self.spread.dispersion, 1)
        terms = np.array([fit.small_sample_term for fit in fits])
        terms = np.where(np.isnan(terms).any(axis=0), 0, terms)
        return akaike_weights(terms + [2 * f.parameters - 2 * f.loglik / scale for f in fits])

    @cached_property
    def all_dead(self) -> Flags:
        return ((self.assays.response > 0) & (self.assays.dose > 0)).sum(axis=1) == 0

    @cached_property
    def unharmed(self) -> Flags:
        """No dose did worse than the control."""
        mean = self.series.mean
        known = self.series.has_control | ((self.series.family == "binomial") & (mean[:, 0] == 1))
        return known & ((mean >= mean[:, :1]) | (self.assays.total == 0)).all(axis=1)

    @cached_property
    def no_effect(self) -> Flags:
        """Whether chance explains even the best single step down."""
        assays = self.assays
        total, response = assays.total.cumsum(axis=1), assays.response.cumsum(axis=1)
        before = ratio(response, total)
        after = ratio(response[:, -1:] - response, total[:, -1:] - total)
        left = Assays(assays.dose, total, response, assays.family)
        right = Assays(
            assays.dose, total[:, -1:] - total, response[:, -1:] - response, assays.family
        )
        split = left.loglik(before) + right.loglik(after)
        if assays.family == "gaussian":  # pooling drops the scatter between the doses pooled
            split = (total * before**2 + right.total * after**2) / 2
        flat = split[:, -1:]
        gain = 2 * np.where(before > after, split - flat, 0).max(axis=1) / self.noise.dispersion
        steps = (assays.total > 0).sum(axis=1) - 1
        return (gain < 3.84 + 1.3 * np.log(steps)) & ~self.all_dead

    @cached_property
    def partial_kills(self) -> Integers:
        mean = self.series.mean
        control = np.where(self.series.has_control, mean[:, 0], 1)[:, None]
        return ((mean > 0) & (mean < control)).sum(axis=1)

    @cached_property
    def noecs(self) -> list[noec.Noec | None]:
        series, found = self.series, []
        if self.settings.noec is None:
            return [None] * len(series)
        for test in track(range(len(series)), "Testing each concentration"):
            found.append(noec.find(*series.replicates_of(test), self.settings.noec))
        return found
