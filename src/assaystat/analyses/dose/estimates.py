"""Each method's concentrations as figures to report, and the one set that the answer gives."""

from collections.abc import Iterator
from dataclasses import astuple, replace
from functools import cache, cached_property

import numpy as np

from assaystat.analyses.dose.figures import Figure, crossing, lowest_dose
from assaystat.analyses.dose.study import BAYESIAN, THRESHOLDS, Study
from assaystat.core.arrays import Flags, Floats
from assaystat.core.progress import track
from assaystat.models.dose.assays import Concentrations, Effect
from assaystat.models.dose.averaging import average
from assaystat.models.dose.classical import interpolation, karber


class Estimates:
    def __init__(self, study: Study) -> None:
        self.study, self.series, self.settings = study, study.series, study.settings
        self.by_model = cache(self._by_model)
        self.threshold = cache(self._threshold)
        self._effects = cache(self._effects_of)

    @property
    def all(self) -> list[Figure]:
        figures = [figure for name in self.settings.models for figure in self.by_model(name)]
        return figures + self.noec

    @cached_property
    def anchored(self) -> Estimates:
        """What is reported. Without a control, survival has to be taken to start at 100%."""
        if self.series.family != "binomial" or self.series.has_control.all():
            return self
        settings = replace(self.settings, noec=None)
        return Estimates(Study(self.series.with_perfect_controls(), settings))

    @cached_property
    def reported(self) -> list[Figure]:
        """The first model asked for, but a method without a curve where that curve is a step."""
        models, anchored = self.settings.models, self.anchored
        figures = list(anchored.by_model(models[0]))
        survival = self.series.family == "binomial"
        simpler = "spearman-karber" if survival else "interpolation"
        stepped = any((figure.relation == "between").any() for figure in figures)
        if stepped and simpler in models[1:] and not self.settings.absolute:
            others = {other.quantity[2:]: other for other in anchored.by_model(simpler)}
            usable = anchored.study.partial_kills > 0
            figures = [
                figure.choose(
                    usable & (figure.relation == "between") & (other.relation == "="), other
                )
                if (other := others.get(figure.quantity[2:]))
                else figure
                for figure in figures
            ]
        if "nec" in models[1:]:
            figures.append(anchored.threshold("nec"))
        if anchored is not self:
            suffix = np.where(self.series.has_control, "", " from 100%").astype(object)
            figures = [replace(figure, model=figure.model + suffix) for figure in figures]
        return figures + self.noec

    @cached_property
    def noec(self) -> list[Figure]:
        series, found = self.series, self.study.noecs
        if not any(found):
            return []
        names = np.array([each.test if each else "none" for each in found], dtype=object)
        figures = []
        for quantity, above in (("NOEC", ">="), ("LOEC", ">")):
            shares = np.array([getattr(each, quantity.lower(), np.nan) for each in found])
            figure = Figure.of("", quantity, _alone(shares), series)
            given = [
                series.as_given(test, share) for test, share in enumerate(np.nan_to_num(shares))
            ]
            figure = figure.bound(figure.relation == "=", "=", np.array(given))
            none = np.array([bool(each and np.isinf(each.loec)) for each in found])
            figures.append(replace(figure.bound(none, above, series.highest), model=names))
        return figures

    def _by_model(self, name: str) -> list[Figure]:
        return [self._within_the_evidence(figure) for figure in self._figures(name)]

    def _figures(self, name: str) -> Iterator[Figure]:
        study, series, settings = self.study, self.series, self.settings
        if name == "spearman-karber":
            found = karber.spearman_karber(study.assays, study.spread, settings.trim)[0]
            yield Figure.of(name, "EC50", found, series)
        elif name == "graphical":
            yield Figure.of(name, "EC50", karber.graphical(study.assays), series)
        elif name == "interpolation":
            yield from self._interpolated()
        elif name == "piecewise":
            yield self.threshold(name)
            if settings.breakpoints > 1:
                later = study.curve(name).thresholds(study.fitted(name).spread)[1:]
                for order, found in enumerate(later, 2):
                    yield Figure.of(name, f"breakpoint {order}", found, series, from_zero=True)
        else:
            if name in THRESHOLDS:
                yield self.threshold(name)
            for percent, effect, found in zip(
                settings.percents, settings.effects, self._effects(name), strict=True
            ):
                yield self._stepped(name, effect, Figure.of(name, f"EC{percent:g}", found, series))
            if name in ("log-logistic", "weibull") and settings.noec:
                fitted = study.fitted(name)
                figure = Figure.of(name, "NSEC", study.curve(name).nsec(fitted.spread), series)
                yield figure.bound(fitted.stepped, "not estimable", np.nan)

    def _effects_of(self, name: str) -> list[Concentrations]:
        study, effects = self.study, self.settings.effects
        if not effects:
            return []
        if name == "average":
            weights = study.weights(study.averaged)
            each = zip(*map(self._effects, study.averaged), strict=True)
            return [average(found, weights) for found in each]
        if name in BAYESIAN:
            values = study.from_posteriors(name, lambda p: [astuple(c) for c in p.effects(effects)])
            return [Concentrations(*rows) for rows in values]
        interval = () if name == "probit" else (self.settings.interval,)
        return study.curve(name).effects(effects, study.fitted(name).spread, *interval)

    def _threshold(self, name: str) -> Figure:
        study, series = self.study, self.series
        if name == "nec-bayes":
            found = Concentrations(*study.from_posteriors(name, lambda p: astuple(p.location)))
            return self._within_the_evidence(Figure.of(name, "NEC", found, series, from_zero=True))
        curve, spread = study.curve(name), study.fitted(name).spread
        found = (
            curve.threshold(spread, self.settings.interval)
            if name == "nec"
            else curve.thresholds(spread)[0]
        )
        start, end = np.array(curve.flat) * series.highest
        figure = Figure.of(name, "NEC", found, series, from_zero=True)
        return self._within_the_evidence(
            figure.bracketed(start < end * (1 - 1e-6), start, end, series)
        )

    def _stepped(self, name: str, effect: Effect, figure: Figure) -> Figure:
        """A step says between which doses an effect is reached, and no more."""
        study = self.study
        if name in BAYESIAN:
            return figure
        if name == "average":
            steps = [study.fitted(each).stepped for each in study.averaged]
            stepped: Flags = (study.weights(study.averaged) * steps).sum(axis=0) > 0.5
            mean = np.choose(
                np.argmax(steps, axis=0)[:, None], [study.fitted(n).mean for n in study.averaged]
            )
        else:
            stepped, mean = study.fitted(name).stepped, study.fitted(name).mean
        if not stepped.any():
            return figure
        control = np.where(self.series.has_control, mean[:, 0], mean.max(axis=1))
        level = (1 - effect.share) * (np.ones_like(control) if effect.absolute else control)
        figure = figure.bracketed(stepped, *crossing(self.series, mean, level), self.series)
        # With no partial kill, the middle of the gap is a convention for the EC50 alone.
        unknown = (
            (figure.relation == "between") & (study.partial_kills == 0) & (effect.share != 0.5)
        )
        return figure.bound(unknown, "not estimable", np.nan)

    def _interpolated(self) -> Iterator[Figure]:
        series = self.series
        percents = sorted({*self.settings.percents, 25})
        values = np.full((3, len(percents), len(series)), np.nan)
        for test in track(np.flatnonzero(series.has_control).tolist(), "Interpolating"):
            random = np.random.default_rng(self.settings.seed)
            shares = [percent / 100 for percent in percents]
            values[..., test] = astuple(
                interpolation.icp(*series.replicates_of(test), shares, random)
            )
        for percent, found in zip(percents, values.swapaxes(0, 1), strict=True):
            yield Figure.of("interpolation", f"IC{percent:g}", Concentrations(*found), series, True)

    def _within_the_evidence(self, figure: Figure) -> Figure:
        """Where nothing or everything died, any fitted number would be invented."""
        study, series = self.study, self.series
        nothing = study.no_effect
        if self.settings.absolute and figure.quantity.startswith("EC"):
            nothing = nothing & (figure.relation != "<")
        elif not figure.quantity.startswith(("EC", "IC")):
            figure = figure.bound(nothing & series.has_control, ">", series.highest)
        figure = figure.bound(nothing & (figure.relation != ">"), "not estimable", np.nan)
        figure = figure.bound(nothing & study.unharmed, ">", series.highest)
        figure = figure.bound(study.all_dead, "<", lowest_dose(series))
        figure = replace(figure, extrapolated=np.where(nothing, np.nan, figure.extrapolated))
        return figure.with_limits((nothing & study.unharmed) | study.all_dead, np.nan, np.nan)


def _alone(estimate: Floats) -> Concentrations:
    return Concentrations(estimate, *np.full((2, len(estimate)), np.nan))
