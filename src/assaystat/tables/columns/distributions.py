"""Distributions side by side: a scale runs down one column, and each of the others has counts."""

import re
from collections import defaultdict
from itertools import pairwise, permutations

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.tables.columns import roles
from assaystat.tables.columns.first_rows import first_rows
from assaystat.tables.columns.headings import heading
from assaystat.tables.columns.reshape import year_headers
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import NO_VALUE, words
from assaystat.tables.values.mic import parse_mic
from assaystat.tables.values.organisms import are_organisms
from assaystat.tables.values.reading import attempt
from assaystat.tables.values.zone import parse_zone

LAB_COLUMN, SPECIES_COLUMN = "lab", "species"
# Fewer isolates than this can stand in strict order by chance.
_SHORTEST_SCALE = 5
# A distribution leaves this share of its scale nearly empty, and other numbers seldom do.
_EMPTY_SHARE, _NEARLY_EMPTY = 0.2, 0.1
# Laboratories' distributions agree at least this well, once moved by up to one step.
_CORRELATION = 0.7
_NO_COUNTS = (roles.TIME, roles.POTENCY, roles.LOWEST, roles.HIGHEST, roles.ISOLATE, roles.PATIENT)


def side_by_side(source: Source, scale: str, zones: bool) -> list[str]:
    """The columns of counts beside the `scale`, if there plainly are several."""
    parse = parse_zone if zones else parse_mic
    seen = first_rows(source)
    readings = [attempt(parse, label).high for label in seen[scale].labels]
    steps = [readings[code] for code in seen[scale].codes]
    if not _in_order(steps[:_SHORTEST_SCALE]) or len(steps) < _SHORTEST_SCALE:
        return []
    others = [each for each in source.columns if each != scale]
    if roles.COUNT.first(others) or year_headers(others):
        return []
    cells = {each: [seen[each].labels[code] for code in seen[each].codes] for each in others}
    counts = {
        column: np.array([float(text) if text.isdecimal() else 0 for text in texts])
        for column, texts in cells.items()
        if all(role.rank(column) is None for role in _NO_COUNTS)
        and (filled := set(texts) - NO_VALUE)
        and all(map(str.isdecimal, filled))
    }
    # The scale may begin again for each year or drug.
    keys = [cells[each] for each in others if each not in counts and not _is_sign(each)]
    blocks = defaultdict(list)
    for step, *key in zip(steps, *keys, strict=True):
        blocks[*key,].append(step)
    scales = len(steps) >= _SHORTEST_SCALE * len(blocks) and all(map(_in_order, blocks.values()))
    headers, columns = list(counts), list(counts.values())
    if not scales or len(headers) < 2 or _derived(columns):
        return []
    plain = what_differs(headers) != LAB_COLUMN or _numbered(headers)
    return headers if plain or _alike(columns) else []


def what_differs(headers: list[str]) -> str:
    """What the distributions under these headers are of."""
    if any(heading(each).known for each in headers) or all(heading(each).coded for each in headers):
        return "drug"
    return SPECIES_COLUMN if are_organisms(headers) else LAB_COLUMN


def _is_sign(header: str) -> bool:
    return roles.SIGN.rank(header) is not None


def _in_order(steps: list[float]) -> bool:
    pairs = list(pairwise(steps))
    return all(a < b for a, b in pairs) or all(a > b for a, b in pairs)


def _numbered(headers: list[str]) -> bool:
    """Whether the headers are one word and a letter or number each: `Lab A`, `Lab B`."""
    stems = {re.sub(r"(?: [a-z]| ?\d+)$", "", words(each)) for each in headers}
    return len(stems) == 1 and stems.isdisjoint(("column", "unnamed", ""))


def _alike(columns: list[Floats]) -> bool:
    """Whether each is a distribution like the others', so that none is an unrelated number."""
    shares = [each / each.sum() for each in columns if each.any()]
    for own in shares:
        rest = sum(shares) - own
        # Among more than two, agreement alone is evidence enough.
        spread_out = len(shares) == 2 and np.mean(own <= _NEARLY_EMPTY * own.max()) < _EMPTY_SHARE
        if spread_out or not (np.ptp(own) and np.ptp(rest)):
            return False
        if max(np.corrcoef(np.roll(own, by), rest)[0, 1] for by in (-1, 0, 1)) < _CORRELATION:
            return False
    return True


def _derived(columns: list[Floats]) -> bool:
    """Whether one is a running total, a serial number, a sum or another's percentages."""
    total = sum(columns)
    return any(
        each.any()
        and ((np.diff(each) >= 0).all() or (len(columns) > 2 and (2 * each == total).all()))
        for each in columns
    ) or any(
        other.any() and (np.abs(each - 100 * other / other.sum()) <= 0.5).all()
        for each, other in permutations(columns, 2)
    )
