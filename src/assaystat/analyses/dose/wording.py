"""The answer of a dose-response analysis in plain words, and the methods paragraph."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from assaystat.analyses.dose.estimates import EVERY_METHOD, DoseEstimates
from assaystat.analyses.dose.figures import ON_DOSE, DoseFigure
from assaystat.analyses.dose.noec import noec_sentences
from assaystat.analyses.dose.overview import ec10_reliability
from assaystat.analyses.dose.responses import turned
from assaystat.analyses.dose.shapes import (
    effects_are,
    rise_is_described,
    source_of_shape,
    warnings_of_fit,
)
from assaystat.analyses.dose.terms import DoseTerms, dose_text
from assaystat.analyses.dose.validity import invalidity
from assaystat.core.result import Note
from assaystat.core.wording import from_to, listed, number, percent, share_cell
from assaystat.models.dose.averaging import effect_at
from assaystat.models.dose.methods import METHODS
from assaystat.models.dose.study import DoseStudy

_STRONG = 9  # to one, in weight: short of that, the answer takes no side on a threshold
_LARGE_FALL = 0.3  # a fall that a reader would not want called "no effect", significant or not


class DoseWording:
    def __init__(self, estimates: DoseEstimates, terms: DoseTerms) -> None:
        self.estimates, self.study, self.terms = estimates, estimates.anchored.study, terms
        self._unit = f" {terms.unit}" if terms.unit else ""

    def notes(self, test: int, group: str) -> Iterator[Note]:
        series, answer = self.study.series, list(self._answer(test))
        if series.ceiling is not None:
            control = series.measured_mean[test, 0]
            answer.insert(1, turned(self.terms.response, series.ceiling[test], control))
        for text in answer:
            yield Note("answer", text, group)
        for text in self._warnings(test):
            yield Note("warning", text, group)

    def _answer(self, test: int) -> Iterator[str]:
        study, chosen = self.study, self.headline
        stated = listed(self._figure(figure, test) for figure in reversed(chosen))
        if study.all_dead[test]:
            yield f"Nothing survived at any concentration: {stated}. Test lower ones."
        elif study.no_effect[test]:
            yield f"{self._no_effect(test)}: {stated}."
        else:
            yield f"Report {stated}."
            yield source_of_shape(study, test) or self._source(chosen, test)
            yield from self._reliability(test)
            if (weights := study.threshold_weights) and not study.other_shape[test]:
                yield self._threshold(weights[0][test], weights[1][test], test)
        yield from self._noec(test)

    def _noec(self, test: int) -> Iterator[str]:
        study = self.estimates.study
        if found := study.noecs[test]:
            figures = [self._figure(figure, test) for figure in self.estimates.noec]
            dose = study.series.as_given(test, found.noec or found.doses[0])
            yield from noec_sentences(found, figures, self._reported_effect(dose, test))
        elif study.settings.noec and study.series.has_control[test]:
            yield "No NOEC can be given: its test needs replicates that vary."

    def effect_missed(self, test: int) -> float:
        """The effect observed at the NOEC if it is large, and otherwise 0."""
        found = self.estimates.study.noecs[test]
        return found.effect_at_noec if found and found.effect_at_noec > _LARGE_FALL else 0

    def _reported_effect(self, dose: float, test: int) -> float:
        """The effect at a dose, read off the reported ECx so that the two cannot disagree."""
        placed = {
            float(each.quantity[2:]) / 100: each.estimate[test]
            for each in self.estimates.reported
            if each.quantity.startswith(("EC", "IC")) and each.relation[test] == "="
        }
        return math.nan if self.study.settings.absolute else effect_at(dose, placed)

    @cached_property
    def headline(self) -> list[DoseFigure]:
        model = self.study.settings.models[0]
        if METHODS[model].has_threshold:
            return [self.estimates.anchored.backed_threshold(model)]
        effects = [f for f in self.estimates.reported if f.quantity.startswith(("EC", "IC"))]
        usual = [f for f in effects if f.quantity in ("EC10", "EC50")]
        return usual if len(effects) > 3 and usual else effects

    @cached_property
    def _ratings(self) -> dict[str, Any]:
        return ec10_reliability(self.estimates.reported)

    def _reliability(self, test: int) -> Iterator[str]:
        if not self._ratings or not (rating := self._ratings["EC10_rating"][test]):
            return
        ec10, ec20, ec50 = map(self.terms.spoken, ("EC10", "EC20", "EC50"))
        width = self._ratings["EC10_normalised_width"][test]
        size = f"{number(width)} times as wide as itself" if width < math.inf else "open"
        text = f"By EFSA's measures the {ec10}'s precision is {rating} (its interval is {size})"
        places = {
            "high": f"below the {ec20}'s interval",
            "medium": f"inside the {ec20}'s interval, but below the {ec50}'s",
            "low": f"inside the {ec50}'s interval",
        }
        if level := self._ratings["EC10_protection"][test]:
            text += f", and its certainty of protection {level} (it lies {places[level]})"
        yield f"{text}."

    def _no_effect(self, test: int) -> str:
        series = self.study.series
        mean = series.mean[test, series.assays.total[test] > 0]
        if self.study.non_monotone[test] and mean[-1] > mean[0] and series.sign > 0:
            return (
                "The response rises with the dose, as deaths or an inhibition would. No "
                "fall was found"
            )
        if (found := self.estimates.study.noecs[test]) and math.isfinite(found.loec):
            return "The NOEC's test finds an effect, but it is too weak to place a curve"
        if mean[0] > 0 and (fall := 1 - mean.min() / mean[0]) > _LARGE_FALL:
            return (
                f"A {'fall' if series.sign > 0 else 'rise'} of {percent(fall)} was seen, but the "
                "test is too small or noisy to tell it from chance"
            )
        return "No effect was found up to the highest concentration"

    def _figure(self, figure: DoseFigure, test: int) -> str:
        relation, name = figure.relation[test], self.terms.spoken(figure.quantity)
        estimate, lower, upper = figure.numbers[test]
        series = self.study.series
        if relation == "not estimable" and (fitted := figure.extrapolated[test]) < upper:
            return (
                f"{name} not estimable (the curve gives {number(fitted, 3)}, which was not tested; "
                f"95% interval {dose_text(lower)} to {dose_text(upper)}{self._unit})"
            )
        if relation == "not estimable":
            anywhere = lower < series.lowest_dose[test] and upper > series.highest[test]
            why = " (its 95% interval spans every concentration tested)"
            return f"{name} not estimable{why if anywhere else ''}"
        if relation == "between" and lower == 0:
            return f"{name} below {dose_text(upper)}{self._unit}"
        if relation == "between" and upper > series.highest[test]:
            return f"{name} above {dose_text(lower)}{self._unit}"
        if relation == "between":
            text = f"{name} between {dose_text(lower)} and {dose_text(upper)}{self._unit}"
            middle = "geometric mean" if math.isclose(estimate**2, lower * upper) else "about"
            if figure.quantity == "EC50":
                return f"{text} ({middle} {number(estimate, 3)})"
            return text if {lower, upper} <= {*series.doses[test]} else f"{text} (95% limits)"
        text = f"{name} {relation} {dose_text(estimate)}{self._unit}"
        if relation != "=" and estimate in (lower, upper) and estimate not in series.doses[test]:
            if not math.isfinite(fitted := figure.extrapolated[test]):
                return f"{text} (a 95% limit)"
            return (
                f"{text} (a 95% limit; the curve gives {number(fitted, 3)}, which was not tested)"
            )
        # A bound that its own interval crosses says less than that interval.
        crossed = lower < estimate < upper and not self.study.no_effect[test]
        if not (relation == "=" or crossed) or math.isnan(lower + upper):
            return text
        if lower == 0 and upper == math.inf:
            return f"{text} (too uncertain for 95% limits)"
        start, end = dose_text(lower), dose_text(upper)
        if start == end:
            return f"{text} (95% interval {from_to(lower, upper, 3)})"
        return f"{text} (95% interval {start} {f'to {end}' if upper < math.inf else 'or more'})"

    def _source(self, figures: Sequence[DoseFigure], test: int) -> str:
        model = self.study.settings.models[0]
        if simpler := {figure.model[test].split()[0] for figure in figures} - {model}:
            return (
                "These results cannot fix a curve's slope, so a figure given as = comes "
                f"from {METHODS[min(simpler)].description}."
            )
        if any(figure.relation[test] == "between" for figure in figures):
            return "These results cannot fix a curve's slope, so they only bracket the effect."
        return self._usual_source

    @cached_property
    def _usual_source(self) -> str:
        study = self.study
        curves = listed(study.averaged or [""]).replace("nec", "threshold")
        source = METHODS[study.settings.models[0]].description.format(curves)
        return f"These come from {source}. {effects_are(study)}"

    def _threshold(self, own: float, smooth: float, test: int) -> str:
        model = "nec" if "nec" in self.study.settings.models else "nec-bayes"
        threshold = self.estimates.anchored.backed_threshold(model)
        figure = self._figure(threshold, test)
        if threshold.relation[test] == "between" and METHODS[model].fit:
            start = self.study.threshold_range(model)[1][test]
            if 0 < threshold.lower[test] < start * (1 - ON_DOSE):
                tested = dose_text(float(f"{start:.4g}"))
                figure += f", since a test of this size could miss some harm at {tested}"
        evidence = (
            f"(weight {share_cell(own)} for the threshold model, and {share_cell(smooth)} for the "
            "best smooth curve)"
        )
        if own >= _STRONG * smooth:
            return f"The data favour a threshold {evidence}: {figure}."
        if smooth >= _STRONG * own:
            return f"The data favour a smooth curve {evidence}, so an NEC would mislead."
        return (
            f"The data cannot tell a threshold from a smooth curve {evidence}. If there is "
            f"one, {figure}."
        )

    def _warnings(self, test: int) -> Iterator[str]:
        study, series = self.estimates.study, self.estimates.series
        if not series.has_control[test] and series.traits.quantal:
            yield (
                "There is no control, so the figures to report assume that all survive without the "
                f'substance. The table "{EVERY_METHOD}" estimates that survival instead.'
            )
        elif not series.has_control[test]:
            yield "There is no control, so effects are measured from an extrapolated one."
        yield from invalidity(study, test)
        if effect := self.effect_missed(test):
            yield (
                f"The NOEC is no safe level: an effect of {percent(effect)} was observed there, "
                "which its test was too weak to find."
            )
        if series.traits.quantal and (dispersion := self.study.dispersion[test]) > 1:
            yield (
                f"The results are overdispersed (Pearson chi-squared per df {number(dispersion)}), "
                "so the intervals were widened to match."
            )
        if (found := study.noecs[test]) and found.significant[found.doses < found.noec].any():
            yield "A concentration below the NOEC is significant too, but a higher one is not."
        yield from warnings_of_fit(self.study, test)
        if self.study.non_monotone[test] and not rise_is_described(self.study, test):
            back, on = ("rises", "fall") if series.sign > 0 else ("falls", "rise")
            yield (
                f"The response is not monotone: it {back} somewhere by more than chance, as in "
                f"hormesis. The figures rest mainly on curves that only {on}, from their level at "
                "dose zero."
            )


def methods(study: DoseStudy) -> str:
    settings = study.settings
    family = {"binomial": "binomial", "poisson": "quasi-Poisson", "gaussian": "normal"}
    text = (
        f"The response was modelled as {family[study.series.family]}, with the control's "
        "level estimated."
    )
    if study.curves:
        text += (
            f" The {listed(study.curves)} models were fitted by maximum likelihood, with "
            f"{settings.interval} "
            f"intervals{' (Fieller for the probit)' * ('probit' in study.curves)}."
        )
    if "piecewise" in study.curves and settings.firth:
        text += " The piecewise logit used Firth's bias reduction."
    if study.averaged:
        text += f" The {listed(study.averaged)} estimates were averaged by their AICc weights."
        text += (
            " Each curve was tested for lack of fit against the doses' means, and curves of other "
            "shapes joined the average by their AIC weights where the data called for them."
        )
    if study.bayesian:
        priors = listed(settings.priors) if settings.priors else "free of the dose's unit"
        text += f" Posteriors were integrated by quadrature, with priors {priors}."
    if study.series.traits.quantal:
        text += (
            " Intervals were widened where Pearson's test showed overdispersion at the 5% level."
        )
    return text + (" NOEC tests were one-sided at 5%." if settings.noec else "")
