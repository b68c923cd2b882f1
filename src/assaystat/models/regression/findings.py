"""Which effects of a regression are clear enough for the answer to name, by their terms' places."""

from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.design import Interaction
from assaystat.models.regression.genotypes import MarkerCoding
from assaystat.models.regression.study import RegressionStudy
from assaystat.numerics.tails import LEVEL, false_discovery_adjusted


class ClearEffects:
    def __init__(self, study: RegressionStudy) -> None:
        self._study = study

    @cached_property
    def shifts(self) -> list[int]:
        """Of the results themselves. Where panels may make one, the shared range must agree."""
        if not (check := self._study.on_shared_range):
            return self._apparent
        ours, theirs = _directions(self._study), _directions(check)
        confirmed = _clear_shifts(check)
        return [at for at in self._apparent if at in confirmed and ours[at] == theirs[at]]

    @cached_property
    def odds(self) -> list[int]:
        """Where some panels hide the cut-off, the nearest one that all of them show must agree."""
        if not (check := self._study.at_shared_cutoff):
            return self._apparent_odds
        ours, theirs = self._study.log_odds_ratios, check.log_odds_ratios
        agree = (ours.estimate * theirs.estimate > 0) & (theirs.p_value < LEVEL)
        return [at for at in self._apparent_odds if agree[at]]

    @cached_property
    def shifting(self) -> list[Interaction]:
        """The factors of the `shifts`, and those that matter without one clear term."""
        study = self._study
        shown, both = self._factors_of(self.shifts), (study, study.on_shared_range or study)
        return [
            factor
            for factor in study.design.factors
            if factor in shown or all(_matters_as_a_whole(each, factor) for each in both)
        ]

    @cached_property
    def changing_odds(self) -> list[Interaction]:
        """The same for the `odds`, whose terms in an interaction hold only at its reference."""
        study, shown = self._study, self._factors_of(self.odds)
        return [
            factor
            for factor in study.design.factors
            if factor in shown
            or (
                study.design.around(factor)
                and factor in ClearEffects(study.without_interactions_of(factor)).changing_odds
            )
        ]

    def _factors_of(self, terms: list[int]) -> set[Interaction]:
        return {self._study.design.terms[at].factor for at in terms}

    @property
    def unconfirmed_shifts(self) -> list[int]:
        """Those that a change of panel alone may explain."""
        return [at for at in self._apparent if at not in self.shifts]

    @property
    def unconfirmed_odds(self) -> list[int]:
        return [at for at in self._apparent_odds if at not in self.odds]

    @cached_property
    def wild_type(self) -> list[int]:
        wild, chance = self._study.wild_type, self._shared_p_values[1] >= LEVEL
        return [at for at in ClearEffects(wild).shifts if not chance[at]] if wild else []

    @cached_property
    def _apparent(self) -> list[int]:
        return _clear_shifts(self._study)

    @cached_property
    def _apparent_odds(self) -> list[int]:
        """Wald's test of a whole factor fails under separation, so levels pay one by one."""
        return np.flatnonzero(self._shared_p_values[0] < LEVEL).tolist()

    @cached_property
    def _shared_p_values(self) -> Floats:
        """[odds and wild type, terms]: a factor's chances to stand out share one discovery rate."""
        odds, wild = self._study.log_odds_ratios.p_value, self._study.wild_type
        found = np.array([odds, wild.effects[1].p_value if wild else np.full(len(odds), np.nan)])
        found[:, 0] = np.nan
        for own in self._study.design.terms_of.values():
            found[:, own] = false_discovery_adjusted(found[:, own].ravel()).reshape(2, -1)
        return found


def _clear_shifts(study: RegressionStudy) -> list[int]:
    """One of many levels stands out by chance too often, so the factor has to matter as a whole."""
    design, intervals = study.design, study.effects[1]
    clear = _directions(study) != 0
    for factor, own in design.terms_of.items():
        if not clear[own].any():
            continue
        if _is_chance(study, factor):
            clear[own] = False
        # One marker that acts makes its whole column matter, so each must survive their number.
        elif any(isinstance(design.codings[column], MarkerCoding) for column in factor):
            adjusted = false_discovery_adjusted(intervals.p_value[own])
            chance = adjusted >= LEVEL
            if study.needs_odds:  # a bound has no p-value, so its odds have to bear it out
                chance |= np.isnan(adjusted) & (study.log_odds_ratios.p_value[own] >= LEVEL)
            clear[own] &= ~chance
    return (np.flatnonzero(clear[1:]) + 1).tolist()


def _is_chance(study: RegressionStudy, factor: Interaction) -> bool:
    """Whether the tests speak against the factor's terms. A test without a p-value does not."""
    design, own = study.design, study.design.terms_of[factor]
    if own.sum() > 1 and study.fit.coefficients.wald(own).p_value >= LEVEL:
        return True
    related = [factor, *design.around(factor)]
    return len(related[-1]) > 1 and all(study.tests[each].p_value >= LEVEL for each in related)


def _matters_as_a_whole(study: RegressionStudy, factor: Interaction) -> bool:
    """Its terms compare with one reference, which may be too rare, or in the middle of the rest."""
    design, own = study.design, study.design.terms_of[factor]
    if len(factor) > 1 or design.around(factor):
        return study.tests[factor].p_value < LEVEL
    return bool(own.sum() > 1 and study.fit.coefficients.wald(own).p_value < LEVEL)


def _directions(study: RegressionStudy) -> Floats:
    """1 or -1 for each term that is clear on its own, whether or not it has a size."""
    intervals = study.effects[1]
    if study.unplaced:
        return np.sign(study.fit.parameters[: study.fit.width]) * (intervals.p_value < LEVEL)
    return 1.0 * (intervals.lower > 0) - (intervals.upper < 0)
