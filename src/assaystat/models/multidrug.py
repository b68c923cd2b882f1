"""Resistance to several classes of antimicrobials, from the distinct profiles of the isolates.

An isolate resists a class if it resists any of its drugs. With r such classes, and u that are open,

    multidrug resistant:  surely if r >= 3,     possibly if r + u >= 3
    fully susceptible:    surely if r + u = 0,  possibly if r = 0

A class that is not resisted is open if one of its results is undetermined, or if it is untested
although most isolates of that period were tested for it.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows, ratio, sum_by
from assaystat.core.counts import Counts
from assaystat.models.trend.parts import Part, find_parts
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.timeline import Timeline
from assaystat.models.weights import weights_for_share
from assaystat.numerics.tails import LEVEL, critical_value

MULTIDRUG = 3  # classes
# Some isolates test susceptible even to a drug that their species resists by nature.
NEARLY_ALL = 0.95
FEWEST_TO_JUDGE = 10  # isolates; fewer say little of a species, or of a period's panel
# Below this share of a period's isolates, those tested may have been chosen for their resistance.
THROUGHOUT = 0.8
# Undetermined results may be all the resistant ones, so a trend can bear very few.
MOST_UNDETERMINED = 0.02
_MOST_SKIPPED = 0.1  # of the periods, which costs a trend little of its precision
_FEWEST_TOGETHER = 5  # isolates; the chi-squared test overrates fewer


class Evidence(IntEnum):
    """What is known of an isolate and a drug. Of two methods' results, the greater stands."""

    UNTESTED = 0
    UNDETERMINED = 1
    SUSCEPTIBLE = 2
    INTERMEDIATE = 3
    RESISTANT = 4


@dataclass(frozen=True)
class ResistanceProfiles:
    """`count` isolates of one `period` have each row of `evidence`, which has a column a drug."""

    evidence: NDArray[np.int8]
    count: Floats
    period: Integers  # -1 where it is unknown
    drugs: NDArray[np.str_]
    drug_classes: NDArray[np.str_]
    weight: Floats | None = None  # what one isolate adds to `count`, with sampling weights

    def weighted(self, weight: Floats) -> ResistanceProfiles:
        """With effective counts, which overstate nothing about the multidrug share."""
        each = weights_for_share(self.count, weight, self.shares["multidrug"][0])
        return replace(self, count=self.count * each, weight=each)

    def among(self, rows: Flags | Integers) -> ResistanceProfiles:
        weight = None if self.weight is None else self.weight[rows]
        taken = replace(self, evidence=self.evidence[rows], period=self.period[rows])
        return replace(taken, count=self.count[rows], weight=weight)

    def on(self, drugs: Flags) -> ResistanceProfiles:
        names, classes = self.drugs[drugs], self.drug_classes[drugs]
        return replace(self, evidence=self.evidence[:, drugs], drugs=names, drug_classes=classes)

    @property
    def total(self) -> float:
        return float(self.count.sum())

    @cached_property
    def classes(self) -> NDArray[np.str_]:
        return np.unique(self.drug_classes)

    @cached_property
    def resistant(self) -> Flags:
        return self.evidence == np.int8(Evidence.RESISTANT)

    @cached_property
    def decided(self) -> Flags:
        return self.evidence >= np.int8(Evidence.SUSCEPTIBLE)

    @property
    def resisted_by_all(self) -> Flags:
        """The drugs that tell no isolate from another, as when a species resists them by nature.

        Not those tested on a minority, which may have been chosen for its resistance.
        """
        n = self.count @ self.decided
        unsusceptible = self.count @ (self.evidence > Evidence.SUSCEPTIBLE)
        mostly = 2 * self.count @ self.resistant > self.total
        return (n >= FEWEST_TO_JUDGE) & (unsusceptible >= NEARLY_ALL * n) & mostly

    @cached_property
    def resisted_classes(self) -> Flags:
        return self._any_in_class(self.resistant)

    @cached_property
    def tested_classes(self) -> Flags:
        return self._any_in_class(self.evidence != Evidence.UNTESTED)

    @cached_property
    def open_classes(self) -> Flags:
        tested = self.tested_classes
        usual = 2 * self._per_period(tested) > self._per_period(self._everyone)
        undetermined = self._any_in_class(self.evidence == Evidence.UNDETERMINED)
        return (undetermined | (usual[self.period + 1] & ~tested)) & ~self.resisted_classes

    @cached_property
    def shares(self) -> dict[str, tuple[Flags, Flags]]:
        """The profiles that surely belong to each share, and those that possibly do."""
        fewest = self.resisted_classes.sum(axis=1)
        most = fewest + self.open_classes.sum(axis=1)
        return {
            "multidrug": (fewest >= MULTIDRUG, most >= MULTIDRUG),
            "fully_susceptible": (most == 0, fewest == 0),
        }

    @cached_property
    def patterns(self) -> list[tuple[list[str], float, float]]:
        """The resisted classes, commonest first, with their isolates and those with an open one."""
        first, place = distinct_rows(*self.resisted_classes.T.astype(np.intp))
        n = np.bincount(place, self.count)
        incomplete = np.bincount(place, self.count * self.open_classes.any(axis=1))
        resisted = self.resisted_classes[first]
        return [
            (self.classes[resisted[at]].tolist(), n[at], incomplete[at])
            for at in np.argsort(-n, kind="stable")
            if resisted[at].any()
        ]

    @cached_property
    def co_resistance(self) -> tuple[Floats, Floats, Floats]:
        """For [drug, other], among isolates decided for both: all, resistant to drug, to both."""
        decided, resistant = self.decided.astype(float), self.resistant.astype(float)
        weighted = resistant.T * self.count
        return decided.T * self.count @ decided, weighted @ decided, weighted @ resistant

    @property
    def closest_pair(self) -> tuple[int, int] | None:
        """The drugs of two classes whose joint resistance most exceeds chance, the rarer first.

        Only pairs that pass a chi-squared test, with Yates's and Bonferroni's corrections.
        """
        n, first, both = self.co_resistance
        expected = ratio(first * first.T, n)
        variance = expected * ratio((n - first) * (n - first.T), n**2)
        apart = self.drug_classes[:, None] != self.drug_classes
        z = critical_value(level=LEVEL / max(apart.sum() / 2, 1))
        clear = apart & (first <= first.T) & (both - expected - 0.5 > z * np.sqrt(variance))
        clear &= both >= _FEWEST_TOGETHER
        return divmod(int(((both - expected) * clear).argmax()), len(n)) if clear.any() else None

    @cached_property
    def comparable(self) -> ResistanceProfiles:
        """The drugs that were tested throughout, in the isolates with a call for each of them.

        Drugs, not classes: a second drug in a class finds resistance that the first one missed.
        """
        n = self._per_period(self._everyone)[1:]
        telling = n[:, 0] >= min(FEWEST_TO_JUDGE, n.max(initial=0))
        decided = self._per_period(self.decided)[1:]
        undetermined = self._per_period(self.evidence == Evidence.UNDETERMINED)[1:]
        steady = (decided >= THROUGHOUT * n) & (undetermined <= MOST_UNDETERMINED * n)
        gaps = ~steady & telling[:, None]
        # A rare gap between the first and last periods costs its period, and not the drug.
        most, ends = _MOST_SKIPPED * telling.sum(), np.flatnonzero(telling)[[0, -1]]
        drugs = (gaps.sum(axis=0) <= most) & ~gaps[ends].any(axis=0)
        if gaps[:, drugs].any(axis=1).sum() > most:
            drugs = ~gaps.any(axis=0)
        kept, skipped = self.on(drugs), np.append(True, gaps[:, drugs].any(axis=1))
        return kept.among(kept.decided.all(axis=1) & ~skipped[self.period + 1])

    def trend(self, chosen: Flags, timeline: Timeline) -> tuple[TrendSample, Part]:
        """The course of the chosen profiles' share, fitted as that of results above a cut-off."""
        periods, time = np.unique_inverse(self.period)
        labels = [timeline.labels[at] for at in periods]
        own = Timeline.of_dates(timeline.column, timeline.values[periods], labels)
        first, place = distinct_rows(time, chosen.astype(np.intp))
        low, high = np.where(chosen[first], [[0], [np.inf]], [[-np.inf], [0]])
        count = self.count
        if self.weight is not None:
            isolates = count / self.weight
            count = isolates * weights_for_share(isolates, self.weight, chosen, time)
        counts = Counts(low, high, np.bincount(place, count).astype(float))
        sample = TrendSample.of(counts, own, time[first])
        return sample, find_parts(sample, 0).share

    @property
    def _everyone(self) -> Flags:
        return np.ones((len(self.count), 1), bool)

    def _per_period(self, flags: Flags) -> Floats:
        """The first row is for an unknown period."""
        return sum_by(self.period + 1, flags * self.count[:, None], 1)

    def _any_in_class(self, flags: Flags) -> Flags:
        return flags.astype(np.float32) @ (self.drug_classes[:, None] == self.classes) > 0
