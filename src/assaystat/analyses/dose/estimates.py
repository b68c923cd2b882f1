"""Each method's concentrations as figures to report, and the one set that the answer gives."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from assaystat.analyses.dose.figures import ON_DOSE, DoseFigure
from assaystat.core.relation import Relation
from assaystat.models.dose.assays import Concentrations, Effect
from assaystat.models.dose.methods import METHODS
from assaystat.models.dose.study import DoseStudy
from assaystat.numerics.tails import LEVEL

EVERY_METHOD = "Every method"  # the title of the table of `all`
FROM_ALL = " from 100%"  # ends the name of a model for which survival was taken to start there


class DoseEstimates:
    def __init__(self, study: DoseStudy) -> None:
        self.study, self.series, self.settings = study, study.series, study.settings
        self.by_model = cache(self._by_model)
        self.threshold = cache(self._threshold)
        self.backed_threshold = cache(lambda name: self.threshold(name).backed(study.has_curve))

    @property
    def all(self) -> list[DoseFigure]:
        figures = [figure for name in self.settings.models for figure in self.by_model(name)]
        return figures + self.noec

    @cached_property
    def anchored(self) -> DoseEstimates:
        """What is reported. Without a control, survival has to be taken to start at 100%."""
        if not self.series.traits.quantal or self.series.has_control.all():
            return self
        noec = self.settings.noec if self.series.has_control.any() else None
        settings = replace(self.settings, noec=noec)
        return DoseEstimates(DoseStudy(self.series.with_perfect_controls(), settings))

    @cached_property
    def reported(self) -> list[DoseFigure]:
        """The first model's figures, then the NEC, the NOEC and the LOEC."""
        models, anchored = self.settings.models, self.anchored
        figures = [anchored._to_report(figure) for figure in anchored.by_model(models[0])]
        figures = _in_order(figures)
        if "nec" in models[1:]:
            misfit = anchored.study.lack_of_fit("nec").p_value < LEVEL
            wrong = misfit & anchored.study.other_shape
            figures.append(anchored.backed_threshold("nec").unknown(wrong))
        if anchored is not self:
            assumed = ~self.series.has_control
            # The NSEC rests on the control's uncertainty, and an assumed control has none.
            figures = [f.unknown(assumed & (f.quantity == "NSEC")) for f in figures]
            suffix = np.where(assumed, FROM_ALL, "").astype(object)
            figures = [replace(figure, model=figure.model + suffix) for figure in figures]
        return figures + self.noec

    def reported_curve(self, test: int) -> str | None:
        """The curve behind a test's largest effect, or else the first asked for, if any fits."""
        effects = [figure for figure in self.reported if figure.quantity.startswith("EC")]
        names = [*(f.model[test].split()[0] for f in effects[-1:]), self.settings.models[0]]
        study = self.anchored.study
        if names[-1] == "average" and study.rivals.none_fits[test]:
            return None
        return next((name for name in names if not METHODS[name].direct), None)

    def _to_report(self, figure: DoseFigure) -> DoseFigure:
        """One partial kill fixes no slope, and the EPA then takes Spearman-Karber's LC50.

        That method's limits know nothing of the gaps between doses, so the curves' are kept too.
        """
        study, settings = self.study, self.settings
        figure = figure.backed(study.has_curve)
        usable = (figure.relation == "between") & (study.partial_kills > 0) & ~study.other_shape
        offered = "spearman-karber" in settings.models[1:] and not settings.absolute
        if not (offered and figure.quantity == "EC50" and usable.any()):
            return figure
        [karber] = self.by_model("spearman-karber")
        lower, upper = np.fmin(karber.lower, figure.lower), np.fmax(karber.upper, figure.upper)
        karber = replace(karber, lower=lower, upper=upper)
        return figure.choose(usable & (karber.relation == "="), karber)

    @cached_property
    def noec(self) -> list[DoseFigure]:
        series, found = self.series, self.study.noecs
        if not any(found):
            return []
        names = np.array([each.test if each else "none" for each in found], dtype=object)
        figures = []
        beyond: dict[str, Relation] = {"NOEC": ">=", "LOEC": ">"}
        for quantity, above in beyond.items():
            shares = np.array([getattr(each, quantity.lower(), np.nan) for each in found])
            no_limits = np.full((2, len(shares)), np.nan)
            figure = DoseFigure.of("", quantity, Concentrations(shares, *no_limits), series)
            given = [
                series.as_given(test, share) for test, share in enumerate(np.nan_to_num(shares))
            ]
            figure = figure.bound(figure.relation == "=", "=", np.array(given))
            none = np.array([bool(each and np.isinf(each.loec)) for each in found])
            figures.append(replace(figure.bound(none, above, series.highest), model=names))
        return figures

    def _by_model(self, name: str) -> list[DoseFigure]:
        return [self._within_the_evidence(figure) for figure in self._figures(name)]

    def _figures(self, name: str) -> Iterator[DoseFigure]:
        study, series, settings, method = self.study, self.series, self.settings, METHODS[name]
        if method.direct:
            for quantity, found in method.direct(series, lambda: study.spread, settings).items():
                yield DoseFigure.of(name, quantity, found, series, method.from_zero)
            return
        if method.has_threshold:
            yield self.threshold(name)
        for order, found in enumerate(study.thresholds(name)[1:], 2):
            yield DoseFigure.of(name, f"breakpoint {order}", found, series, from_zero=True)
        for at, found in enumerate(study.effects(name)):
            figure = DoseFigure.of(name, f"EC{settings.percents[at]:g}", found, series)
            yield figure if method.posterior else self._stepped(name, settings.effects[at], figure)
        if method.nsec and settings.noec and settings.floor is None:
            fitted = study.fitted(name)
            figure = DoseFigure.of(name, "NSEC", study.curve(name).nsec(fitted.spread), series)
            yield figure.bound(fitted.stepped, "not estimable", np.nan)

    def _threshold(self, name: str) -> DoseFigure:
        figure = DoseFigure.of(
            name, "NEC", self.study.thresholds(name)[0], self.series, from_zero=True
        )
        if METHODS[name].fit:
            figure = figure.bracketed(*self.study.threshold_range(name), self.series)
        return self._within_the_evidence(figure)

    def _stepped(self, name: str, effect: Effect, figure: DoseFigure) -> DoseFigure:
        """A step says between which doses an effect is reached, and no more."""
        study = self.study
        stepped, mean = study.steps(name)
        if not stepped.any():
            return figure
        control = np.where(self.series.has_control, mean[:, 0], np.fmax.reduce(mean, axis=1))
        level = (1 - effect.share) * (np.ones_like(control) if effect.absolute else control)
        start, end = self.series.crossing(mean, level)
        # A response part of the way down holds the effect close to its dose, as the limits show.
        inside = (start > 0) & np.isfinite(end) & (figure.lower < end) & (figure.upper > start)
        if name == "average":  # but not the limits of curves that do not fit
            inside &= ~study.rivals.none_fits
        start = np.where(inside & (figure.lower > start * (1 + ON_DOSE)), figure.lower, start)
        end = np.where(inside & (figure.upper < end * (1 - ON_DOSE)), figure.upper, end)
        return figure.bracketed(stepped, start, end, self.series)

    def _within_the_evidence(self, figure: DoseFigure) -> DoseFigure:
        """Where nothing or everything died, any fitted number would be invented."""
        study, series = self.study, self.series
        nothing = study.no_effect
        if self.settings.absolute and figure.quantity.startswith("EC"):
            nothing = nothing & (figure.relation != "<")
        elif not figure.quantity.startswith(("EC", "IC")):
            figure = figure.bound(nothing & series.has_control, ">", series.highest)
        figure = figure.bound(nothing & (figure.relation != ">"), "not estimable", np.nan)
        figure = figure.bound(nothing & study.unharmed, ">", series.highest)
        figure = figure.bound(study.all_dead, "<", series.lowest_dose)
        # A finite upper limit would say that there is an effect.
        figure = figure.with_limits(nothing, figure.lower, np.inf)
        figure = replace(figure, extrapolated=np.where(nothing, np.nan, figure.extrapolated))
        return figure.with_limits((nothing & study.unharmed) | study.all_dead, np.nan, np.nan)


def _in_order(figures: list[DoseFigure]) -> list[DoseFigure]:
    """Beside an EC50 of 0.4, "EC10 < 0.7" would read as the larger. Its limits say all there is."""
    ec50 = next((each for each in figures if each.quantity == "EC50"), None)
    if ec50 is None:
        return figures
    placed = np.where(ec50.relation == "=", ec50.estimate, np.inf)
    return [
        replace(
            each.bound((each.relation == "<") & (each.estimate > placed), "not estimable", np.nan),
            extrapolated=each.extrapolated,
        )
        for each in figures
    ]
