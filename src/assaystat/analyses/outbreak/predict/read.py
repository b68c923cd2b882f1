"""The outbreaks to rank, from a table with one in each row."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from assaystat.analyses.outbreak.adviser import Adviser
from assaystat.analyses.outbreak.rows import (
    OUTBREAK,
    ROLES,
    cells,
    outbreak_names,
    row_reader,
    small_shares,
    value_columns,
)
from assaystat.analyses.outbreak.typed_values import level_indicators
from assaystat.analyses.outbreak.unnamed_values import check_absent
from assaystat.analyses.outbreak.warning_signs import SIGNS
from assaystat.core.arrays import Flags
from assaystat.core.options import Pairs, named
from assaystat.core.result import Note
from assaystat.core.wording import listing
from assaystat.models.outbreak.agent_model import INCUBATION, PATIENTS, SYMPTOMS, AgentModel
from assaystat.models.outbreak.comparison import ProfileComparison
from assaystat.models.outbreak.shortlist import Shortlist
from assaystat.tables.columns.roles import Role, find_column
from assaystat.tables.files.source import Source
from assaystat.tables.limits import check_size
from assaystat.tables.rows.tally import tally
from assaystat.tables.spelling import NO_LABEL, NO_VALUE, words

MOST_OUTBREAKS = 100_000

_NONE = "none"
_KIND = Role("incubation kind", "mean or median", ("incubation (?:kind|type|statistic)",))
_ABSENT = re.compile(r"no?|f(?:alse)?|0(?:[.,]0*)? ?(?:%|/ ?\d+)?")
_PRESENT = re.compile(r"y(?:es)?|t(?:rue)?|\d+(?:[.,]\d*)? ?(?:%|/ ?\d+)?")


@dataclass(frozen=True)
class NewOutbreaks:
    """`keys` hold each outbreak's cells in the `leading` columns, which end with its name."""

    leading: list[str]
    keys: list[tuple[str, ...]]
    signs: list[list[str]]
    shortlist: Shortlist
    notes: list[Note]

    @property
    def comparison(self) -> ProfileComparison:
        return self.shortlist.comparison

    def each[Found](self, find: Callable[[ProfileComparison, int], Found]) -> list[Found]:
        return [find(self.comparison, index) for index in range(len(self.keys))]

    def named(self, chosen: Sequence[bool] | Flags) -> str:
        return listing((key[-1] for key, flag in zip(self.keys, chosen, strict=True) if flag), 5)


def outbreak_columns(model: AgentModel, source: Source, given: Mapping[str, str]) -> dict[str, str]:
    used, found = (OUTBREAK, *model.inputs, *model.levels, PATIENTS), {}
    for name in (*used, *SIGNS):
        if name in SYMPTOMS and given.get(name) == _NONE and _NONE not in source.columns:
            continue
        if name in ROLES:
            found[name] = find_column(
                source, ROLES[name], given.get(name), required=name == INCUBATION
            )
        elif name in used and (name in given or words(name) in map(words, source.columns)):
            found[name] = source.column(given.get(name, name), "value")
        elif name in SIGNS:
            fitting = Role(name, "a warning sign", (SIGNS[name].header,)).best(source.columns)
            found[name] = fitting[0] if fitting else None
    if found.get(INCUBATION):
        found[_KIND.option] = next(iter(_KIND.best(source.columns)), None)
    columns = {name: column for name, column in found.items() if column}
    absent = [name for name in model.inputs if name in SYMPTOMS and name not in (*columns, *given)]
    check_absent(source, absent, columns.values(), lambda name: named(name, _NONE))
    return columns


def read_outbreaks(
    adviser: Adviser,
    source: Source,
    columns: Mapping[str, str],
    signs: Collection[str],
    unit: float | None,
    median: bool,
    by: Sequence[str],
    where: Pairs,
) -> NewOutbreaks:
    """`signs` and `median` apply to every outbreak."""
    model = adviser.model
    by = source.each_column(by, "by")
    rows = tally(source, [*columns.values(), *by], where=where, noun="outbreak", merge=False)
    check_size(source.name, len(rows), MOST_OUTBREAKS, "outbreaks")
    read = row_reader(rows, columns, model.inputs, unit)
    texts = {name: cells(rows, columns.get(name)) for name in (*model.levels, *SIGNS)}

    def has(index: int, sign: str) -> bool:
        text = texts[sign][index].lower()
        if sign in model.inputs or text in NO_VALUE or _ABSENT.fullmatch(text):
            return False
        if not _PRESENT.fullmatch(text):
            raise rows.error(index, columns[sign], "is not yes, no or a share")
        return True

    def indicators(index: int) -> dict[str, str]:
        found: dict[str, str] = {}
        for name, levels in model.levels.items():
            if (level := texts[name][index]).lower() not in NO_LABEL:
                if (values := level_indicators(model, name, level)) is None:
                    raise rows.error(index, columns[name], f"is not one of {listing(levels)}")
                found |= values
        return found

    typed, present = [], []
    for index in range(len(rows)):
        typed.append(read(index, indicators(index)))
        present.append([sign for sign in SIGNS if sign in signs or has(index, sign)])
    keys = zip(*(cells(rows, each) for each in by), outbreak_names(rows, columns, by), strict=True)
    patients = np.array([each.patients for each in typed], dtype=float)
    values = {**value_columns(typed, model.inputs), PATIENTS: patients}
    comparison = ProfileComparison.of(model, values, len(rows))
    header, kinds = columns.get(INCUBATION, ""), cells(rows, columns.get(_KIND.option))
    medians = np.array([median or "median" in (kind or header).lower() for kind in kinds])
    shortlist = Shortlist(comparison, adviser.mix, medians)
    notes = [*small_shares(rows, columns), rows.account({})[1]]
    return NewOutbreaks([*by, OUTBREAK], list(keys), present, shortlist, notes)
