"""Asks about a column whose cells show a role that no header of the line list has."""

import re
from collections.abc import Iterator, Mapping
from functools import reduce

import numpy as np

from assaystat.analyses.outbreak.investigate.columns import LineListColumns
from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.tables.columns.first_rows import (
    Glimpse,
    chance_of_no_ties,
    crossed,
    first_rows,
    tied_pairs,
)
from assaystat.tables.columns.roles import containing
from assaystat.tables.files.source import Source
from assaystat.tables.rows.answers import is_answer
from assaystat.tables.spelling import words

_MOMENT = re.compile(r"\d:\d\d|\d[-/.]\d\d?[-/.]\d|\d ?[ap]m\b|\d[- ][a-z]{3,9}[- ]\d")
_OTHER_MOMENTS = containing(
    r"birth\w*|born|dob|report\w*|notif\w*|timestamp|submi\w*|complet\w*|enter\w*|entry|end\w*"
    r"|admission|discharge\w*|visit\w*|collect\w*|test|result"
)
_MOST_ANSWERS = 3  # yes, no and blank
_SUSPECT = 0.1  # just above the chance that four people fill the four cells of a 2 by 2 table
_COINCIDENCE = 1e-3
_NEARLY_ALL = 0.9  # a few of the ill have none of the symptoms that define a case


def check_unused(source: Source, layout: LineListColumns, served: bool, counted: bool) -> None:
    """Times and counts are never passed over while the list seems to lack them."""
    for column, option, holds in _unused_roles(source, layout, served, counted):
        raise _question(source.name, column, option, holds, named("ignore", column))


def check_not_illness(name: str, foods: Mapping[str, Floats], cases: Flags, count: Floats) -> None:
    for column, answers in foods.items():
        yes = answers == 1
        if cases.any() and yes[cases].all() and count @ cases >= _NEARLY_ALL * (count @ yes):
            other = (
                f"{named('food', column)}, or the symptoms that make a case with {named('case')}"
            )
            raise _question(name, column, "ill", "who was ill, as it matches the symptoms", other)


def check_not_attendance(
    name: str, foods: Mapping[str, Floats], count: Floats, chosen: list[str]
) -> None:
    eaten = np.equal(list(foods.values()), 1).sum(axis=0)
    for column, answers in foods.items() if len(foods) > 2 else ():
        absent, nothing_else = answers == 0, eaten == (answers == 1)
        chance = np.average(nothing_else, weights=count) ** (count @ absent)
        if column not in chosen and nothing_else[absent].all() and chance < _COINCIDENCE:
            holds = 'who attended, as nobody with a "no" ate anything'
            raise _question(name, column, "attended", holds, named("food", column))


def _question(name: str, column: str, option: str, holds: str, other: str) -> InputError:
    return InputError(
        f'Column "{column}" of {name} seems to say {holds}. If so, give {named(option, column)}. '
        f"If not, give {other}.",
        option,
    )


def _unused_roles(
    source: Source, layout: LineListColumns, served: bool, counted: bool
) -> Iterator[tuple[str, str, str]]:
    seen = first_rows(source)
    questions = [seen[each] for each in layout.columns]
    for column in layout.unexplained:
        glimpse = seen[column]
        moments = sum(n for label, n in glimpse.filled.items() if _MOMENT.search(label))
        if 2 * moments > glimpse.filled.total():
            if layout.incubation or re.fullmatch(_OTHER_MOMENTS, words(column)):
                continue
            if not layout.onset:
                yield column, "onset", "when people ate or fell ill"
            elif not (layout.meal or served):
                yield column, "meal", "when people ate"
        elif len(glimpse.filled) > _MOST_ANSWERS and not glimpse.is_text:
            if not counted and _could_count(glimpse, questions):
                yield column, "count", "how many people gave each set of answers"
            timed = layout.incubation or layout.onset
            if layout.ill and not timed and _only_beside(glimpse, seen[layout.ill]):
                yield column, "incubation", "how long the ill took to fall ill"


def _could_count(glimpse: Glimpse, questions: list[Glimpse]) -> bool:
    """Whether most sets of answers occur once, beside whole numbers, and none occurs twice."""
    answers = [
        (each.codes, answered)
        for each in questions
        if sum(marks := list(map(is_answer, each.labels))) == 2
        and (answered := np.array(marks)[each.codes]).mean() >= 0.5
    ]
    if len(answers) < 2:
        return False
    complete = np.all([answered for _, answered in answers], axis=0)
    sets, possible = reduce(crossed, (codes[complete] for codes, _ in answers)), 2 ** len(answers)
    numbers = glimpse.numbers[complete]
    if 2 * len(sets) < possible or tied_pairs(sets) or (numbers % 1 != 0).any():
        return False
    serial = (np.diff(numbers) == 1).all()
    return not serial and chance_of_no_ties(np.zeros_like(sets), possible) < _SUSPECT


def _only_beside(glimpse: Glimpse, ill: Glimpse) -> bool:
    """Whether the numbers all stand beside one of the answers on illness."""
    return len(ill.filled) > 1 and len(set(ill.codes[np.isfinite(glimpse.numbers)])) == 1
