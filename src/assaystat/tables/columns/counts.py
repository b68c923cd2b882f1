"""Finds a column of counts under any header.

Single isolates of one year and laboratory often share an MIC. In a table of counts no two rows do.
"""

import re

import numpy as np

from assaystat.core.arrays import Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.scale import DISK
from assaystat.core.wording import listing
from assaystat.tables.columns import roles
from assaystat.tables.columns.first_rows import (
    Glimpse,
    chance_of_no_ties,
    crossed,
    first_rows,
    once_a_table,
    tied_pairs,
)
from assaystat.tables.columns.headings import heading
from assaystat.tables.columns.reshape import year_headers
from assaystat.tables.columns.unnamed import drugs_column
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import words

# The chance that single isolates would have had no ties. Several groupings are tried, so it has to
# be small. Results that are also in order are suspect far sooner, and are then asked about.
_SURE, _UNLIKELY, _SUSPECT = 1e-4, 2e-3, 0.1
_FEWEST_IN_A_SCALE = 5
# A row entered twice does not hide a table of counts, if isolates would have had 20 times the ties.
_SLIPS = 0.05
_GROUPINGS_KEPT, _MOST_LABELS = 6, 30  # these bound the search
_MOST_DRUGS = 4  # more drugs side by side are isolates' profiles
_WHOLE = re.compile(r"\d+(?:[,.]\d{3})*")
_ANY_WHOLE = re.compile(rf"\|{_WHOLE.pattern}\|")
_NOT_COUNTS = (roles.TIME, roles.ISOLATE, roles.PATIENT, roles.LOWEST, roles.HIGHEST)


def find_count(source: Source, given: str | None, value: str, sign: str | None) -> str | None:
    """The column that says how many isolates had the result in `value`. "none" overrules."""
    if roles.declines_count(source, given):
        return None
    if plain := roles.find_column(source, roles.COUNT, given, required=False):
        return plain
    candidates = [each for each in _possible_counts(source) if each != value]
    result = first_rows(source)[value]
    if not candidates or len(result.filled) < 2 or year_headers(source.columns):
        return None
    others = {each: glimpse for each, glimpse in first_rows(source).items() if each != value}
    cells = crossed(result.codes, others[sign].codes) if sign in others else result.codes
    kinds = _kinds(result, cells)
    groups = _grouping(others, drugs_column(source), cells, kinds)
    # What is the same throughout a group, or follows from the result, describes it.
    candidates = [
        each
        for each in candidates
        if _varies(others[each].codes, groups)
        and not np.array_equal(others[each].numbers, np.log2(result.numbers.clip(1e-9)).round())
    ]
    if not candidates:
        return None
    if ties := tied_pairs(crossed(groups, cells)):
        sure, suspect = False, ties <= _SLIPS * tied_pairs(groups) / kinds
    else:
        chance, ordered = chance_of_no_ties(groups, kinds), _in_order(result, groups)
        # Counts also come largest first.
        ranked = any(_in_order(others[each], groups) for each in candidates)
        scale = ordered and not groups.any() and _FEWEST_IN_A_SCALE <= len(groups) >= kinds
        sure, suspect = (
            chance < _SURE or scale,
            chance < (_SUSPECT if ordered or ranked else _UNLIKELY),
        )
    if sure and len(candidates) == 1:
        return candidates[0]
    if sure or suspect:
        raise InputError(
            f'{source.name} seems to list each result of "{value}" once a group, as a table of '
            f"counts does, and {listing(candidates)} could hold the counts. Choose with "
            f"{named('count')}, or give {named('count', 'none')} if each row is one isolate.",
            "count",
        )
    return None


@once_a_table
def _possible_counts(source: Source) -> list[str]:
    if sum(heading(each).known for each in source.columns) > _MOST_DRUGS:
        return []
    return [each for each, glimpse in first_rows(source).items() if _could_count(each, glimpse)]


def _could_count(header: str, glimpse: Glimpse) -> bool:
    """Whole numbers that are no years, ages, ids, serial numbers or results."""
    if any(role.rank(header) is not None for role in _NOT_COUNTS):
        return False
    whole = (
        int(glimpse.where(_WHOLE.fullmatch).sum())
        if _ANY_WHOLE.search(f"|{glimpse.joined}|")
        else 0
    )
    if 2 * whole <= len(glimpse.codes) or whole < 0.9 * glimpse.filled.total():
        return False
    title = heading(header)
    if title.coded and glimpse.numbers.min() >= DISK:  # such as the zones under TE
        return False
    if title.known or title.zones is not None or re.search(r"\b(?:age|id)\b", words(header)):
        return False
    numbers = glimpse.numbers[np.isfinite(glimpse.numbers)]
    if any(re.match(r"0[.,]", label) for label in glimpse.filled) or numbers.max(initial=0) <= 1:
        return False
    unique = len(glimpse.filled) == glimpse.filled.total()
    serial = unique and 2 * (np.diff(np.sort(numbers)) == 1).sum() > len(numbers)
    # Counts fall to a few in a distribution's tails, while years and ids stay close together.
    return not serial and bool(numbers.max() > 1.5 * numbers.min())


def _kinds(result: Glimpse, cells: Integers) -> float:
    """How many equally likely results would tie as often as single isolates do."""
    rows = len(result.codes)
    seen = rows * (rows - 1) / 2 / max(tied_pairs(cells), 1e-9)
    numbers = np.unique(result.numbers[result.numbers > 0])
    if len(numbers) < 2:
        return seen
    doublings = np.log2(numbers)
    # Where the results never repeat, the steps of their scale are the most that there can be.
    for steps, slack in ((doublings, 0.1), (numbers, 0)):
        if (abs(steps - steps.round()) <= slack).all():
            return min(seen, max(round(np.ptp(steps)) + 1, int(cells.max()) + 1))
    return seen


def _grouping(
    columns: dict[str, Glimpse], drugs: str | None, cells: Integers, kinds: float
) -> Integers:
    """The groups, by some of the columns, within which the results tie least for their size."""
    # Two drugs need not share any MIC.
    start = columns[drugs].codes if drugs in columns else np.zeros_like(cells)
    labels = [each.codes for each in columns.values() if 1 < len(each.labels) <= len(cells) / 2]

    def ties_for_size(groups: Integers) -> float:
        return (tied_pairs(crossed(groups, cells)) + 0.1) / (tied_pairs(groups) / kinds + 0.1)

    best, kept = start, [start]
    while kept and tied_pairs(crossed(best, cells)):
        finer = (
            crossed(groups, codes)
            for groups in kept
            for codes in labels[:_MOST_LABELS]
            if _varies(codes, groups)
        )
        # Groups of two may be one isolate's two drugs.
        large = {ties_for_size(each): each for each in finer if tied_pairs(each) > 0.6 * len(cells)}
        kept = [large[ties] for ties in sorted(large)[:_GROUPINGS_KEPT]]
        best = min([best, *kept], key=ties_for_size)
    return best


def _varies(codes: Integers, groups: Integers) -> bool:
    return tied_pairs(crossed(groups, codes)) < tied_pairs(groups)


def _in_order(result: Glimpse, groups: Integers) -> bool:
    order = np.argsort(groups, kind="stable")
    steps = np.diff(result.numbers[order])[np.diff(groups[order]) == 0]
    return bool((steps >= 0).all() or (steps <= 0).all())
