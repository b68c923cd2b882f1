"""Whether a yes/no answer behaves like a result of illness, or like its cause.

Symptoms and consequences occur almost only in the ill. So does a dish that made nearly all of its
eaters ill, and one fourfold table cannot tell the two apart. Another dish X can. For an answer Y,

    X -> illness -> Y    against    X -> Y -> illness

has the log likelihood ratio I(X, illness) - I(X, Y), where I = sum of O log(O / E) over a table.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.outbreak.attack_rates import Exposure, fourfold
from assaystat.numerics.tails import LEVEL

# Shares of the well. About 11% of them ate a dish that half took and that made 9 in 10 ill, so
# RARE lies below that. Mild symptoms in people who are not cases can reach UNCOMMON.
RARE, UNCOMMON = 0.075, 0.2
_TIMES_AS_COMMON = 3  # in the ill; in a large list, a dish that few ate is significant with less
_DECISIVE = math.log(20)  # as a likelihood ratio, the counterpart of the 5% level


@dataclass(frozen=True)
class Illness:
    """Who was ill, as 1, 0 or NaN, and how many people each row stands for."""

    ill: Floats
    count: Floats

    def spares_the_well(self, answers: Floats, share: float) -> bool:
        """Whether one of the well at most, or this share, said yes. They often skip symptoms."""
        well = self.count * (self.ill == 0)
        return bool(well @ (answers == 1) <= max(1, share * well.sum()))

    def goes_with(self, answers: Floats) -> bool:
        """Whether a yes is several times as common in the ill, beyond chance."""
        link = self._link(np.where(self.ill == 0, np.nan_to_num(answers), answers))
        a, b, c, d = link.table.tolist()
        return link.p_value < LEVEL and a * (b + d) >= _TIMES_AS_COMMON * b * (a + c)

    def could_be_due_to(self, answers: Floats, dishes: Iterable[Floats]) -> bool:
        """Whether most cases said yes, and none of the dishes explains the illness better."""
        link = self._link(answers)
        a, _, c, _ = link.table
        return bool(link.harmful and a >= c) and not any(
            self._evidence(dish, answers) > (0 if self._link(dish).rank < link.rank else _DECISIVE)
            for dish in dishes
        )

    def false_leader(self, dishes: Mapping[str, Floats]) -> str | None:
        """The dish most closely linked to illness, if it rather follows from another one."""
        first = min(dishes, key=lambda name: self._link(dishes[name]).rank, default=None)
        if first is None or not self.goes_with(dishes[first]):
            return None
        rest = (dish for name, dish in dishes.items() if name != first)
        return first if any(self._evidence(x, dishes[first]) > _DECISIVE for x in rest) else None

    def _evidence(self, dish: Floats, answers: Floats) -> float:
        """The log likelihood ratio. A second vehicle does not go with the first, and gets none."""
        dish = np.where(np.isnan(answers + self.ill), np.nan, dish)
        with_illness = self._link(dish)
        with_answer = Exposure("", fourfold(dish, answers, self.count))
        if not (with_illness.harmful and with_answer.harmful and with_answer.p_value < LEVEL):
            return 0
        return _information(with_illness.table) - _information(with_answer.table)

    def _link(self, answers: Floats) -> Exposure:
        return Exposure("", fourfold(answers, self.ill, self.count))


def _information(table: Floats) -> float:
    square, seen = table.reshape(2, 2), table > 0
    margins = np.outer(square.sum(axis=1), square.sum(axis=0)).ravel()
    return float(table[seen] @ np.log(table[seen] * table.sum() / margins[seen]))
