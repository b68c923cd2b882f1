"""Run the chosen methods on a batch of tests, each when it is first needed."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.progress import track
from assaystat.models.dose.assays import Concentrations, Spread
from assaystat.models.dose.averaging import average
from assaystat.models.dose.bayes import fit as bayes
from assaystat.models.dose.evidence import falls
from assaystat.models.dose.fitted import FittedCurve, ReplicateScatter
from assaystat.models.dose.methods import METHODS, DoseSettings
from assaystat.models.dose.misfit import lack_of_fit
from assaystat.models.dose.noec import procedure as noec
from assaystat.models.dose.rivals import Rivals
from assaystat.models.dose.series import Series
from assaystat.models.dose.written_priors import priors_for
from assaystat.numerics.criteria import aic, aicc, akaike_weights

RESPONSE_TERMS = ("control", "floor", "stimulation")  # the coefficients in the response's unit


class DoseStudy:
    def __init__(self, series: Series, settings: DoseSettings) -> None:
        self.series, self.settings, self.assays = series, settings, settings.assays_of(series)
        self.scatter = ReplicateScatter(series, settings.widen)
        self.fitted = cache(self._fitted)
        self.lack_of_fit = cache(lambda name: lack_of_fit(self.fitted(name)))
        self.posteriors = cache(self._posteriors)
        self._summary = cache(
            lambda name: self.from_posteriors(name, lambda p: p.summary(settings.effects))
        )
        self.effects = cache(self._effects)
        self.thresholds = cache(self._thresholds)
        asked = settings.models
        members = [name for name in asked if METHODS[name].averaged]
        if len(members) < 2:
            members = [name for name, method in METHODS.items() if method.averaged]
        if settings.floor is not None:  # the threshold curve always fits its own
            members = [name for name in members if not METHODS[name].has_threshold]
        self.averaged = members if "average" in asked else []
        run = {name: each for name, each in METHODS.items() if name in (*asked, *self.averaged)}
        self.curves = [name for name, method in run.items() if method.fit]
        self.bayesian = [name for name, method in run.items() if method.posterior]

    def part(self, tests: Integers) -> DoseStudy:
        """Some tests of the batch, so that a chart's cost does not grow with all the others."""
        whole = len(tests) == len(self.series)
        return self if whole else DoseStudy(self.series.take(tests), self.settings)

    def curve(self, name: str) -> Any:
        """The model's own fit, whose abilities differ from one model to the next."""
        return self.fitted(name).curve

    def _fitted(self, name: str) -> FittedCurve:
        fit = METHODS[name].fit
        assert fit
        return FittedCurve(fit(self.assays, self.settings), self.scatter)

    def _effects(self, name: str) -> list[Concentrations]:
        """One for each effect asked for, or none from a curve that gives only breakpoints."""
        method, effects = METHODS[name], self.settings.effects
        if not effects or (method.fit and not method.effects):
            return []
        if method.effects:
            return method.effects(self.fitted(name), self.settings)
        if method.posterior:
            return [Concentrations(*rows) for rows in self._summary(name)[-len(effects) :]]
        if not self.rivals.weights[0].any():  # so the usual curves' limits would not be read
            return self.rivals.mixed([])
        weights = self.weights(self.averaged)
        each = zip(*map(self.effects, self.averaged), strict=True)
        return self.rivals.mixed([average(found, weights) for found in each])

    def _thresholds(self, name: str) -> list[Concentrations]:
        """The NEC and any later breakpoints; none from a smooth curve."""
        method = METHODS[name]
        if method.breakpoints:
            return method.breakpoints(self.curve(name), self.fitted(name).spread, self.settings)
        if method.has_threshold:
            return [Concentrations(*self.from_posteriors(name, lambda p: astuple(p.location)))]
        return []

    def threshold_range(self, name: str) -> tuple[Flags, Floats, Floats]:
        """Where a whole range of thresholds fits equally well, and its ends in the user's unit."""
        start, end = np.array(self.curve(name).flat) * self.series.highest
        return start < end * (1 - 1e-6), start, end

    def steps(self, name: str) -> tuple[Flags, Floats]:
        """Where a curve, or most of the average's weight, is a step; and the step's means."""
        if METHODS[name].fit:
            return self.fitted(name).stepped, self.fitted(name).mean
        steps, means = zip(*map(self.steps, self.averaged), strict=True)
        stepped = (self.weights(self.averaged) * steps).sum(axis=0) > 0.5
        return self.rivals.steps(stepped, np.choose(np.argmax(steps, axis=0)[:, None], means))

    def coefficients(self, name: str) -> dict[str, Floats]:
        """In the user's units. Without an effect or a survivor, only the control's is known."""
        if METHODS[name].fit:
            scaled = self.curve(name).coefficients
        else:
            scaled = dict(zip(bayes.COEFFICIENTS, self._summary(name)[:, 0], strict=False))
        found = {}
        for term, value in scaled.items():
            if term in RESPONSE_TERMS:
                value = value * self.series.response_unit
            elif "slope" not in term:
                value = value * self.series.highest
            elif METHODS[name].has_threshold:  # the others' slopes are in log dose
                value = value / self.series.highest
            found[term] = np.where(self.has_curve | (term == "control"), value, np.nan)
        return found

    def as_measured(self, terms: dict[str, Floats]) -> dict[str, Floats]:
        """A rising response's coefficients, from those of the falling curve that was fitted."""
        series = self.series
        return terms | {
            term: series.sign * value if term == "stimulation" else series.turned(value)
            for term, value in terms.items()
            if term in RESPONSE_TERMS
        }

    def _posteriors(self, name: str) -> list[tuple[Integers, bayes.Posterior]]:
        """The tests that share their priors on the scaled dose, and their posteriors."""
        curve = METHODS[name].posterior
        assert curve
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
            plain = self.series.traits.quantal or self.series.one_concentration.all()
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
        pure, usable = self.scatter.spread, self.scatter.replicated | self.series.traits.quantal
        return pure if usable.all() else self.spread.choose(usable, pure)

    def weights(self, names: Sequence[str]) -> Floats:
        """By AICc, with the likelihood divided by the dispersion where that is not a parameter."""
        fits = [self.fitted(name) for name in names]
        scale = 1 if self.series.traits.continuous else np.maximum(self.spread.dispersion, 1)
        loglik = np.array([fit.loglik for fit in fits]) / scale
        size, n = np.array([[fit.parameters] for fit in fits]), self.series.replicates
        # Where the replicates are too few for any one model's AICc, all are judged by AIC.
        return akaike_weights(
            np.where(n > size.max() + 1, aicc(loglik, size, n), aic(loglik, size))
        )

    @cached_property
    def rivals(self) -> Rivals:
        return Rivals([self.fitted(name) for name in self.averaged], self.has_curve, self.settings)

    @cached_property
    def dispersion(self) -> Floats:
        """That of the reported figures."""
        usual = self.spread.dispersion
        return self.rivals.dispersion(usual) if self.settings.models[0] == "average" else usual

    @cached_property
    def other_shape(self) -> Flags:
        """Where the reported figures do not rest on a curve that simply falls."""
        first = self.settings.models[0]
        if first != "average":
            return np.full(len(self.series), METHODS[first].rival in ("plateau", "hormesis"))
        return self.rivals.leader.astype(bool) | self.rivals.none_fits

    @cached_property
    def curve_weights(self) -> dict[str, Floats]:
        """The weights that readers see: each curve's share of the average, if one was asked for.

        Otherwise they are those of the named curves among themselves.
        """
        names = self.averaged or self.curves
        if not self.averaged:
            return dict(zip(names, self.weights(names), strict=True)) if names else {}
        usual, *others = self.rivals.weights
        rivals = [each.name for each in self.rivals.tried]
        return dict(zip([*names, *rivals], [*self.weights(names) * usual, *others], strict=True))

    @cached_property
    def bayesian_weights(self) -> dict[str, Floats]:
        dics = np.array([self.dic(name) for name in self.bayesian])
        return dict(zip(self.bayesian, akaike_weights(dics), strict=True)) if len(dics) else {}

    @cached_property
    def threshold_weights(self) -> tuple[Floats, Floats] | None:
        """The threshold model's weight and the best smooth curve's, if both were run."""
        weights = self.curve_weights
        smooth = [own for name, own in weights.items() if not METHODS[name].has_threshold]
        if "nec" in self.settings.models and smooth:
            return weights["nec"], np.max(smooth, axis=0)
        if len(self.bayesian) == 2:
            return self.bayesian_weights["nec-bayes"], self.bayesian_weights["log-logistic-bayes"]
        return None

    @cached_property
    def all_dead(self) -> Flags:
        return ((self.assays.response > 0) & (self.assays.dose > 0)).sum(axis=1) == 0

    @cached_property
    def unharmed(self) -> Flags:
        """No dose did worse than the control."""
        mean = self.series.mean
        known = self.series.has_control | ((self.series.traits.quantal) & (mean[:, 0] == 1))
        return known & ((mean >= mean[:, :1]) | ~self.assays.tested).all(axis=1)

    @cached_property
    def no_effect(self) -> Flags:
        return ~falls(self.assays, self.noise.dispersion) & ~self.all_dead

    @cached_property
    def has_curve(self) -> Flags:
        return ~(self.no_effect | self.all_dead | self.series.one_concentration)

    @cached_property
    def non_monotone(self) -> Flags:
        return noec.non_monotone(self.assays, self.noise) & ~self.series.one_concentration

    @cached_property
    def partial_kills(self) -> Integers:
        mean = self.series.mean
        control = np.where(self.series.has_control, mean[:, 0], 1)[:, None]
        return ((mean > 0) & (mean < control)).sum(axis=1)

    @cached_property
    def noecs(self) -> list[noec.Noec | None]:
        series, asked = self.series, self.settings.noec
        if asked is None:
            return [None] * len(series)
        rule = "means" if series.summarised and asked not in noec.NOEC_TESTS else asked
        tests = track(range(len(series)), "Testing each concentration")
        return [noec.find(*series.replicates_of(test), rule) for test in tests]
