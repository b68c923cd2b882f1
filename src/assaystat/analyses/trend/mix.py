"""A trend that is only a changed mix: reading the columns that may show it, and saying so."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assaystat.analyses.groups import Key
from assaystat.analyses.trend.events import EventRow
from assaystat.analyses.trend.quotes import ENOUGH_TO_QUOTE
from assaystat.analyses.trend.read import TrendColumns, TrendReading
from assaystat.core.options import named
from assaystat.core.wording import listed, percent
from assaystat.models.trend.designs import MOST_PARAMETERS
from assaystat.models.trend.finding import MIXED, movement_of
from assaystat.models.trend.mix import ChangedMix, MixColumn, MixEffect, changed_mix, moved_parts
from assaystat.models.trend.study import TrendStudy
from assaystat.tables.rows.groupings import grouping_columns
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import tally

_ROOM_FOR_SLOPES = 3  # for each dilution, beside an intercept for every level


@dataclass(frozen=True)
class MixStory:
    """`leads` says that the mix accounts for the part that gives the trend its direction."""

    text: str
    brief: str
    leads: bool
    events: list[EventRow]


@dataclass(frozen=True)
class MixSearch:
    """Reads the table again with its unused columns, once, and only if some group changed."""

    columns: TrendColumns
    by: Sequence[str]
    where: Iterable[str]
    read: Callable[[Rows, TrendColumns], TrendReading]

    def story(self, study: TrendStudy, group: Rows) -> MixStory | None:
        if not (moved_parts(study) and self._wider.unused):
            return None
        rows = self._groups[group.group_codes(self.by)[0][0]]
        return find_mix(study, self.read(rows, self._wider))

    @cached_property
    def _wider(self) -> TrendColumns:
        layout, columns = self.columns.mics, self.columns
        # The column of species is read only to refuse pooling, and may hold serovars.
        used = [each for each in columns.needed if each not in (layout.species, layout.serovars)]
        used += [*columns.adjust, *self.by]
        return replace(columns, unused=grouping_columns(layout.source, [*used, layout.count]))

    @cached_property
    def _groups(self) -> dict[Key, Rows]:
        layout, wanted = self.columns.mics, [*self._wider.needed, *self.by]
        rows = tally(layout.source, wanted, where=self.where, count=layout.count, by=self.by)
        return dict(rows.groups(self.by))


def find_mix(study: TrendStudy, reading: TrendReading) -> MixStory | None:
    """`reading` is of the study's isolates again, with the unused columns."""
    groupings = reading.groupings
    candidates = [MixColumn(each.codes, each.origin) for each in groupings]
    mix = changed_mix(study, reading.sample, candidates)
    if mix is None:
        return None
    grouping = groupings[mix.column]
    column, shares = grouping.column, f"{grouping.labels[mix.group]} went {_course(study, mix)}"
    explained = [effect.part.name for effect in mix.effects]
    moved = listed(f"the {name}" for name in explained)
    left = [_remainder(effect) for effect in mix.effects if effect.held.moved]
    text = (
        f'The mix of "{column}" changed, which accounts for {"most of " * bool(left)}the change in '
        f"{moved}: {shares}. With the mix held fixed, "
        f"{listed(left) if left else 'no clear change is left there'}."
    )
    if others := [f"the {p.name}" for p in moved_parts(study) if p.name not in explained]:
        text += f" It does not account for the change in {listed(others)}."
    if (grouping.levels + _ROOM_FOR_SLOPES) * len(study.categories) <= MOST_PARAMETERS:
        text += f" Give {named('adjust', column)} to hold it fixed."
    else:
        text += f" Give {named('by', column)} to see each on its own."
    leads = set(movement_of(study).parts[:1]) <= set(explained)
    return MixStory(
        text + " What follows describes the isolates as they were sampled." * leads,
        f'the mix of "{column}" accounts for {moved} ({shares})',
        leads,
        [(MIXED, effect.part.name, None, effect.p_value) for effect in mix.effects],
    )


def _course(study: TrendStudy, mix: ChangedMix) -> str:
    n = mix.counts.sum(axis=1)
    enough = min(ENOUGH_TO_QUOTE, n.sum() / 4)
    first = np.flatnonzero(n.cumsum() - n < enough)
    last = np.flatnonzero(n[::-1].cumsum()[::-1] - n < enough)
    start, end = (
        f"{percent(mix.counts[at, mix.group].sum() / n[at].sum())} of {n[at].sum():,.0f} in "
        f"{study.timeline.describe(at)}"
        for at in (first, last)
    )
    return f"from {start} to {end}"


def _remainder(effect: MixEffect) -> str:
    if effect.held.estimate * effect.part.estimate > 0:
        return f"a small change remains in the {effect.part.name}"
    return f"the {effect.part.name} moves the other way"
