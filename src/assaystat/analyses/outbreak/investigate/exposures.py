"""Each food against illness, alone and within strata."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from assaystat.analyses.outbreak.investigate.people import People
from assaystat.core.arrays import Floats, Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.models.outbreak.attack_rates import (
    Exposure,
    Pooled,
    Ratio,
    fourfold,
    fourfolds,
    mantel_haenszel,
)
from assaystat.numerics.tails import LEVEL
from assaystat.tables.rows.answers import Codes
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import fold

type Strata = tuple[list[str], Integers]

_MOST_STRATA = 1_000


@dataclass(frozen=True)
class StratifiedExposure:
    exposure: Exposure
    by: str
    levels: list[str]
    tables: Floats
    pooled: Pooled


@dataclass(frozen=True)
class Exposures:
    people: People
    case_control: bool
    strata: dict[str, Strata]

    @cached_property
    def ranked(self) -> list[Exposure]:
        foods, ill, count = self.people.foods, self.people.ill, self.people.count
        found = (Exposure(name, fourfold(ate, ill, count)) for name, ate in foods.items())
        return sorted(found, key=lambda exposure: exposure.rank)

    @property
    def tested(self) -> list[Exposure]:
        return [each for each in self.ranked if not np.isnan(each.log_p)]

    @property
    def suspects(self) -> list[Exposure]:
        return [each for each in self.ranked if each.harmful and each.p_value < LEVEL]

    @cached_property
    def rivals(self) -> list[tuple[StratifiedExposure, StratifiedExposure]]:
        """Each further suspect allowing for the first, and the first allowing for it."""
        pairs = product(self.suspects[:1], self.suspects[1:])
        return [(self._given(each, first), self._given(first, each)) for first, each in pairs]

    @cached_property
    def requested(self) -> list[StratifiedExposure]:
        return [
            self._adjusted(each, by, strata)
            for by, strata in self.strata.items()
            for each in self.ranked
            if each.name != by
        ]

    @property
    def measure(self) -> str:
        return "odds ratio" if self.case_control else "risk ratio"

    def ratio(self, of: Exposure | Pooled) -> Ratio:
        return of.odds_ratio if self.case_control else of.risk_ratio

    def _given(self, exposure: Exposure, other: Exposure) -> StratifiedExposure:
        return self._adjusted(exposure, other.name, answer_strata(self.people.foods[other.name]))

    def _adjusted(self, exposure: Exposure, by: str, strata: Strata) -> StratifiedExposure:
        (levels, codes), people = strata, self.people
        ate = people.foods[exposure.name]
        tables = fourfolds(ate, people.ill, people.count, codes, len(levels))
        return StratifiedExposure(exposure, by, levels, tables, mantel_haenszel(tables))


def answer_strata(answers: Floats) -> Strata:
    return ["no", "yes"], np.nan_to_num(answers, nan=-1).astype(np.intp)


def read_strata(rows: Rows, people: People, codes: Codes, column: str) -> Strata:
    if column in people.foods:
        return answer_strata(people.foods[column])
    levels, places = rows.text(column)
    if len(levels) > _MOST_STRATA:
        problem = f'"{column}" has over {_MOST_STRATA:,} values'
        raise InputError(f"{named('stratify')}: {problem}.", "stratify")
    meanings = codes.of(None) | codes.of(column)
    kept = np.array([not np.isnan(meanings.get(fold(level), 0)) for level in levels] + [False])
    renumbered = np.where(kept, kept.cumsum() - 1, -1)
    return [levels[at] for at in np.flatnonzero(kept)], renumbered[places]
