"""Limit tests, whose one concentration gives no curve: their figures, answer and table."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from assaystat.analyses.dose.estimates import DoseEstimates
from assaystat.analyses.dose.figures import DoseFigure
from assaystat.analyses.dose.wording import DoseWording
from assaystat.core.arrays import Floats
from assaystat.core.wording import listed, p_equals, percent
from assaystat.models.dose.methods import DoseSettings
from assaystat.models.dose.noec.limit import TOXICITY_RULES, LimitTest
from assaystat.models.dose.series import Series
from assaystat.models.dose.study import DoseStudy


class LimitEstimates(DoseEstimates):
    def __init__(self, series: Series, settings: DoseSettings) -> None:
        # A method that has no curve keeps the study from fitting one.
        settings = replace(settings, models=["interpolation"], noec=settings.noec or "auto")
        super().__init__(DoseStudy(series, settings))
        self.tests = [LimitTest.of(*series.replicates_of(test)) for test in range(len(series))]
        self.rule = TOXICITY_RULES[series.family]

    @cached_property
    def bounds(self) -> list[DoseFigure]:
        figures, unknown = [], np.full(len(self.tests), np.nan)
        model = np.full(len(self.tests), "limit test", dtype=object)
        for size, effect in zip(self.settings.percents, self.settings.effects, strict=True):
            relation = np.array([test.relation(effect) for test in self.tests], dtype=object)
            dose = np.where(relation == "not estimable", np.nan, self.series.highest)
            figures.append(
                DoseFigure(model, f"EC{size:g}", relation, dose, unknown, unknown, unknown)
            )
        return figures

    @cached_property
    def reported(self) -> list[DoseFigure]:
        return self.bounds + self.noec

    @property
    def all(self) -> list[DoseFigure]:
        return self.reported

    def reported_curve(self, test: int) -> None:
        return None

    @cached_property
    def toxicity(self) -> Floats:
        return np.array([test.significant_toxicity(self.rule) for test in self.tests])


class LimitWording(DoseWording):
    estimates: LimitEstimates

    @cached_property
    def headline(self) -> list[DoseFigure]:
        bounds = self.estimates.bounds
        return [each for each in bounds if each.quantity == "EC50"] or bounds or self.estimates.noec

    def _answer(self, test: int) -> Iterator[str]:
        stated = listed(self._figure(figure, test) for figure in self.headline)
        if all(figure.relation[test] in "<>" for figure in self.headline):
            yield f"This is a limit test, with one concentration: {stated}, with 95% confidence."
        else:
            yield (
                f"This is a limit test, with one concentration: {stated}, as the true effect could "
                "be larger or smaller than that. Test a series of concentrations."
            )
        yield from self._noec(test)
        yield self._toxicity(self.estimates.toxicity[test])

    def _toxicity(self, p_value: float) -> str:
        name, rule = "the EPA's test of significant toxicity", self.estimates.rule
        if math.isnan(p_value):
            return f"There are no replicate groups for {name}."
        verdict, shown = ("passes", "is") if p_value < rule.level else ("fails", "is not")
        basis = p_equals(p_value) if 0 < p_value < 1 else "the replicates do not vary"
        return (
            f"The sample {verdict} {name}: the effect {shown} shown to be under "
            f"{percent(1 - rule.kept)} ({basis}; the level for {rule.meant_for} is {rule.level:g})."
        )


def estimates_of(series: Series, settings: DoseSettings) -> DoseEstimates:
    """A batch holds limit tests only, or none."""
    if series.one_concentration.all():
        return LimitEstimates(series, settings)
    return DoseEstimates(DoseStudy(series, settings))


def wording_for(estimates: DoseEstimates) -> type[DoseWording]:
    return LimitWording if isinstance(estimates, LimitEstimates) else DoseWording


def limit_columns(batch: DoseEstimates) -> list[dict[str, Any]]:
    """A row for each limit test, and none for the others."""
    if not isinstance(batch, LimitEstimates):
        return []
    verdict = np.where(batch.toxicity < batch.rule.level, "pass", "fail").astype(object)
    verdict[np.isnan(batch.toxicity)] = None
    return [
        {
            "dose": batch.series.highest,
            "effect": [test.effect for test in batch.tests],
            "p_value": [each.p_value[0] if each else np.nan for each in batch.study.noecs],
            "tst": verdict,
            "tst_p_value": batch.toxicity,
            "tst_b": batch.rule.kept,
            "tst_alpha": batch.rule.level,
        }
    ]
