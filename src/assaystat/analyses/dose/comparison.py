"""Each level of a column against its reference level, within each group, endpoint and time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from assaystat.analyses.dose.estimates import DoseEstimates
from assaystat.analyses.dose.figures import DoseFigure
from assaystat.analyses.dose.read import DoseReading
from assaystat.analyses.dose.terms import DoseTerms
from assaystat.analyses.dose.times import courses
from assaystat.analyses.groups import Key
from assaystat.core.arrays import Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.models.dose.methods import DoseSettings
from assaystat.models.dose.potency import ComparedCurves, CurvePairs
from assaystat.models.dose.smooth.curves import SHAPES, ShapeName
from assaystat.numerics.tails import LEVEL, holm_adjusted

POTENCY = "potency"
PLACED = ("=", "between")


class DoseRatio(NamedTuple):
    relation: str = "not estimable"
    estimate: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    p_value: float = np.nan  # of a ratio of 1; only a plain number has one
    adjusted_p_value: float = np.nan

    @property
    def differs(self) -> bool:
        """From 1, allowing for the number of levels. A bound goes by its limits."""
        return (self.lower > 1 or self.upper < 1) and not self.adjusted_p_value >= LEVEL


class LevelCurve(NamedTuple):
    """A level's test, as a place in a batch."""

    level: str
    estimates: DoseEstimates
    place: int
    terms: DoseTerms

    @property
    def has_curve(self) -> bool:
        return bool(self.estimates.study.has_curve[self.place])


@dataclass
class LevelPair:
    group: Key
    reference: LevelCurve
    other: LevelCurve
    ratios: dict[str, DoseRatio] = field(default_factory=dict)  # the potency, then each ECx
    statistic: float = np.nan
    df: int | None = None
    p_value: float = np.nan
    adjusted_p_value: float = np.nan
    shared_control: bool = False

    @property
    def parallel(self) -> bool | None:
        return None if np.isnan(self.p_value) else bool(self.p_value >= LEVEL)

    @property
    def opposed(self) -> bool:
        """One response falls and the other rises, so their effects are not the same thing."""
        sides = (self.reference, self.other)
        return len({side.estimates.series.sign for side in sides if side.has_curve}) > 1


class PotencyComparison:
    """What was asked, checked before anything is fitted. `fit` then fills `pairs`."""

    def __init__(
        self, column: str, reference: str | None, reading: DoseReading, settings: DoseSettings
    ) -> None:
        _check(reading, settings)
        self.column, self._reading, self._at = column, reading, reading.by.index(column)
        self.by = [name for name in reading.by if name != column]
        levels = list(dict.fromkeys(key[self._at] for key in (*reading.keys, *reading.failed)))
        if len(levels) < 2:
            message = f'{named("compare")} needs two levels with doses, and "{column}" has one.'
            raise InputError(message, "compare")
        self.reference = _level(reference, column, levels) if reference else levels[0]
        first = settings.models[0].replace("probit", "log-normal")
        self.shape: ShapeName = next((name for name in SHAPES if name == first), "log-logistic")
        self.effects = {f"EC{percent:g}": percent / 100 for percent in settings.percents}
        self.leading = "EC50" if "EC50" in self.effects else [*self.effects][-1]
        self.groups: dict[Key, dict[str, LevelCurve]] = defaultdict(dict)
        self.pairs: list[LevelPair] = []
        self._figures = cache(self._figures_of)

    def fit(self, batches: Sequence[tuple[Integers, DoseEstimates]]) -> None:
        reading, at = self._reading, self._at
        terms = {test: part.terms for part in reading.parts for test in part.tests.tolist()}
        places = {
            test: (estimates, place)
            for tests, estimates in batches
            for place, test in enumerate(tests.tolist())
        }
        groups = [(*key[:at], *key[at + 1 :]) for key in reading.keys]
        last = {groups[test] for test in courses(reading)}  # no time before the tests' ends
        for test, key in enumerate(reading.keys):
            if groups[test] in last:
                self.groups[groups[test]][key[at]] = LevelCurve(key[at], *places[test], terms[test])
        self.pairs = [
            LevelPair(group, curves[self.reference], curve)
            for group, curves in self.groups.items()
            for curve in curves.values()
            if curve.level != self.reference and self.reference in curves
        ]
        together = defaultdict(list)
        for pair in self.pairs:
            pair.ratios = {POTENCY: DoseRatio()} | {
                quantity: self._bound(pair, quantity) for quantity in self.effects
            }
            if pair.reference.has_curve and pair.other.has_curve and not pair.opposed:
                together[pair.reference.estimates, pair.other.estimates].append(pair)
        for pairs in together.values():
            self._fit_together(pairs)
        for _, family in groupby(self.pairs, lambda pair: pair.group):
            _adjust(list(family))

    def figure(self, curve: LevelCurve, quantity: str) -> DoseRatio:
        """A level's own ECx, on the curve by which it is compared."""
        found, at = self._figures(curve.estimates).get(quantity), curve.place
        if not found:
            return DoseRatio()
        return DoseRatio(found.relation[at], found.estimate[at], found.lower[at], found.upper[at])

    def _figures_of(self, estimates: DoseEstimates) -> dict[str, DoseFigure]:
        if estimates.series.one_concentration.all():
            return {figure.quantity: figure for figure in estimates.reported}
        anchored = estimates.anchored
        figures = anchored.by_model(self.shape)
        return {figure.quantity: figure.backed(anchored.study.has_curve) for figure in figures}

    def _bound(self, pair: LevelPair, quantity: str) -> DoseRatio:
        """From the two ECx's limits, for where one is a step or lies outside the doses."""
        own = [self.figure(side, quantity) for side in (pair.reference, pair.other)]
        if pair.opposed:
            return DoseRatio()
        (least, most), (other_least, other_most) = map(_reach, own)
        if min(least, other_least) > 0 and max(most, other_most) < np.inf:
            lower, upper = least / other_most, most / other_least
            return DoseRatio("between", np.sqrt(lower * upper), lower, upper)
        if least > 0 and other_most < np.inf:
            return DoseRatio(">", least / other_most, least / other_most, np.inf)
        if most < np.inf and other_least > 0:
            return DoseRatio("<", most / other_least, 0, most / other_least)
        return DoseRatio()

    def _fit_together(self, pairs: list[LevelPair]) -> None:
        reference, other = (
            ComparedCurves(side[0].estimates.anchored.study, np.array([c.place for c in side]))
            for side in ([pair.reference for pair in pairs], [pair.other for pair in pairs])
        )
        curves = CurvePairs(reference, other, self.shape)
        test, wanted = curves.parallelism(), []
        for at, pair in enumerate(pairs):
            pair.statistic, pair.df, pair.p_value = test.statistic[at], test.df, test.p_value[at]
            controlled = pair.other.estimates.series.has_control[pair.other.place]
            pair.shared_control = bool(curves.shared_control[at] and controlled)
            for quantity, effect in self.effects.items():
                sides = (pair.reference, pair.other)
                if all(self.figure(side, quantity).relation == "=" for side in sides):
                    wanted.append((at, effect, quantity))
                    if quantity == self.leading and pair.parallel:
                        wanted.append((at, effect, POTENCY))
        if not wanted:
            return
        places, effects, names = map(np.array, zip(*wanted, strict=True))
        found = curves.ratios(places, effects, names == POTENCY).T.tolist()
        for (at, _, name), (estimate, lower, upper, p_value) in zip(wanted, found, strict=True):
            limited = lower > 0 or upper < np.inf
            pairs[at].ratios[name] = (
                DoseRatio("=", estimate, lower, upper, p_value) if limited else DoseRatio()
            )


def _adjust(pairs: Sequence[LevelPair]) -> None:
    """Each test is made once for every level of a group, which gives chance that many tries."""
    adjusted = holm_adjusted(np.array([pair.p_value for pair in pairs]))
    for pair, p_value in zip(pairs, adjusted.tolist(), strict=True):
        pair.adjusted_p_value = p_value
    for quantity in pairs[0].ratios:
        adjusted = holm_adjusted(np.array([pair.ratios[quantity].p_value for pair in pairs]))
        for pair, p_value in zip(pairs, adjusted.tolist(), strict=True):
            pair.ratios[quantity] = pair.ratios[quantity]._replace(adjusted_p_value=p_value)


def _reach(figure: DoseRatio) -> tuple[float, float]:
    if figure.relation in PLACED:
        return figure.lower, figure.upper
    bounds = {">": (figure.estimate, np.inf), "<": (0, figure.estimate)}
    return bounds.get(figure.relation, (0, np.inf))


def _level(reference: str, column: str, levels: Sequence[str]) -> str:
    """It may be written COLUMN=LEVEL, as in a regression."""
    bare = reference.casefold().removeprefix(f"{column.casefold()}=").strip()
    alike = [level for level in levels if level.casefold() == bare]
    if reference in levels or len(alike) == 1:
        return reference if reference in levels else alike[0]
    message = f'"{column}" has no level "{reference}" with doses. It has {listing(levels)}.'
    raise InputError(message, "reference")


def _check(reading: DoseReading, settings: DoseSettings) -> None:
    compare = named("compare")
    if not settings.percents:
        raise InputError(f"{compare} needs an {named('ec')}.", "ec")
    if settings.absolute:
        message = f"{compare} takes effects from each control. Leave out {named('absolute', True)}."
        raise InputError(message, "absolute")
    floors = (settings.assays_of(part.series).floor for part in reading.parts)
    if any(floor is not None and floor.any() for floor in floors):
        message = f"With {compare}, {named('floor')} can only be a complete effect, such as 0."
        raise InputError(message, "floor")
