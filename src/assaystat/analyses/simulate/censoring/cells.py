"""The pairs of limits that are compared."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from assaystat.analyses.simulate.engine import Sums
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.models.regression.censoring_study import censored_totals, draw_wells, fit_each_way
from assaystat.numerics import sums

PAIRS = (
    (-5, 2),
    *((low, high) for low in (-4, -3, -2) for high in range(5)),
    *((-1, high) for high in range(1, 5)),
    *((0, high) for high in range(2, 5)),
    *((1, 3), (2, 3), (2, 4)),
)


@dataclass(frozen=True)
class Pair:
    low: int
    high: int
    isolates: int
    effects: tuple[float, ...]
    sd: float
    mix: tuple[float, ...]
    offset: float

    chunk: ClassVar[int] = 200
    stream: ClassVar[int] = 0  # as published, every pair censors the same data sets

    def run(self, random: np.random.Generator, size: int) -> Sums:
        effects = np.array(self.effects)
        drawn = draw_wells(random, size, self.isolates, effects, self.sd, np.array(self.mix))
        estimates, se = fit_each_way(drawn, self.low, self.high, self.offset)
        miss = np.where(np.isnan(se), np.nan, estimates - effects)
        return {
            "miss": sums.moments(miss),
            "se": sums.moments(se),
            "covered": sums.moments(np.where(np.isnan(se), np.nan, np.abs(miss) <= 2 * se)),
            "censored": censored_totals(drawn, self.low, self.high),
        }


def parse_pair(text: str) -> tuple[int, int]:
    try:
        low, high = map(int, text.replace(",", " ").split())
    except ValueError:
        low = high = 0
    if not -12 <= low < high <= 12:
        problem = f'takes two rising log2 dilutions such as "-2,3", not "{text}"'
        raise InputError(f"{named('pair')} {problem}.", "pair")
    return low, high
