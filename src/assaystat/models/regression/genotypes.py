"""Lists of markers as terms: an isolate's shift is the sum of the effects of those it carries.

A combination of markers is coded as a level is. Code 0 is no marker and code k is term k alone, so
that predictions for a level are for that marker alone. The other combinations follow.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, override

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.counts import Counts
from assaystat.models.categories import straddles
from assaystat.models.design import Coding

MOST_MARKERS = 100  # terms; each wholly censored one costs a profile of the whole likelihood
NONE, OTHERS = "none", "other markers"


@dataclass(frozen=True)
class MarkerCoding(Coding):
    """`carried` [combinations, labels] says which terms each combination has."""

    carried: Flags = field(kw_only=True, compare=False)

    @override
    def coded(self, values: Floats | float, level: int | None) -> Floats:
        return self.carried[np.asarray(values, dtype=np.intp), level].astype(float)


class ShareAbove(NamedTuple):
    """Of the `known` results, whose panel shows their side of the cut-off, those `above` it."""

    above: int
    known: int

    @classmethod
    def of(cls, results: Counts, cutoff: float) -> ShareAbove:
        known = results[~straddles(results.low, results.high, cutoff)]
        return cls(round(known[known.low >= cutoff].total), round(known.total))

    @property
    def share(self) -> float:
        return self.above / self.known if self.known else np.nan


class Genotypes:
    """The markers of a sample, commonest first. Row i has those of `lists[places[i]]`.

    Markers that always occur together are one, named `a+b`. Those past the limit share a term.
    Those of every isolate, such as a species' own genes, are `universal` and have none.
    """

    def __init__(
        self, column: str, lists: Sequence[Sequence[str] | None], places: Integers, count: Floats
    ) -> None:
        present, place = np.unique_inverse(places)
        sizes = np.bincount(place, count)
        holders = defaultdict(list)
        for index, at in enumerate(present.tolist()):
            for name in lists[at] or ():
                holders[name].append(index)
        together = defaultdict(list)
        for name in sorted(holders):
            together[tuple(holders[name])].append(name)
        self.universal = together.pop(tuple(range(len(present))), [])
        ranked = sorted(together, key=lambda among: -sizes[list(among)].sum())
        self.names = ["+".join(together[among]) for among in ranked]
        self.linked = ["+".join(together[among]) for among in ranked if len(together[among]) > 1]
        self.isolates = [round(sizes[list(among)].sum()) for among in ranked]

        own: list[list[int]] = [[] for _ in present]
        for marker, among in enumerate(ranked):
            for index in among:
                own[index].append(marker)
        singles = [(), *((marker,) for marker in range(len(ranked)))]
        self.combinations = [*dict.fromkeys([*singles, *map(tuple, own)])]
        code = {each: at for at, each in enumerate(self.combinations)}
        self.codes: Integers = np.array([code[tuple(each)] for each in own])[place]

        self.fitted = len(ranked) if len(ranked) <= MOST_MARKERS else MOST_MARKERS - 1
        labels = [NONE, *self.names[: self.fitted], *[OTHERS] * (len(ranked) > self.fitted)]
        carried = np.zeros((len(code), len(labels)), dtype=bool)
        for at, combination in enumerate(self.combinations):
            carried[at, [min(marker, self.fitted) + 1 for marker in combination] or 0] = True
        self.coding = MarkerCoding(column, labels, carried=carried)

    def name(self, code: int) -> str:
        return ", ".join(self.names[marker] for marker in self.combinations[code]) or NONE

    def commonest(self, count: Floats, most: int) -> list[tuple[int, int]]:
        """The codes of the commonest combinations, with their numbers of isolates."""
        sizes = Counter(dict(enumerate(map(round, np.bincount(self.codes, count).tolist()))))
        return (+sizes).most_common(most)
