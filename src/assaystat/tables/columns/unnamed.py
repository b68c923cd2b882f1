"""Columns whose values give away what they hold, whatever their headers say."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial

import numpy as np

from assaystat.tables.columns import roles
from assaystat.tables.columns.first_rows import (
    Glimpse,
    chance_of_no_ties,
    crossed,
    first_rows,
    once_a_table,
    rows_sharing,
    tied_pairs,
)
from assaystat.tables.columns.headings import heading, holds_other_facts, named_for
from assaystat.tables.columns.outcomes import holds_findings, names_origin
from assaystat.tables.files.cells import FIRST_ROWS
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import fold, words
from assaystat.tables.values.antimicrobials import are_antimicrobials
from assaystat.tables.values.mic import parse_dilution, wrong_unit
from assaystat.tables.values.organisms import are_organisms
from assaystat.tables.values.reading import SIGNS, attempt

_UNIT = re.compile(r"(?:[mµu]|mc)g ?/ ?m?l|mm")
_YEAR_OR_DATE = re.compile(r"(?:19|20)\d\d(?:\.0|[-/]\d\d[-/]\d\d.*)?|\d\d?[-/.]\d\d?[-/.]20\d\d")
_MOST_PANELS = 8
_FEWEST_IDS = 10
_REPEATING = 0.75  # ids for each row, at most
_BY_DESIGN = 1e-6  # many pairs of columns are tried, so the chance of a pattern has to be tiny


def drugs_column(source: Source, drug: str | None = None) -> str | None:
    """The column that names each row's drug. `drug` is one that the user asked for."""
    return _drugs_column(source, drug) if drug else _any_drugs_column(source)


@once_a_table
def _any_drugs_column(source: Source) -> str | None:
    return _drugs_column(source, None)


def _drugs_column(source: Source, drug: str | None) -> str | None:
    if plain := roles.DRUG.first(source.columns):
        return plain
    # Beside a drug's own column, a list of drugs is a treatment or a pattern of resistance.
    if any(named_for([each], drug) if drug else heading(each).known for each in source.columns):
        return None
    for column, glimpse in first_rows(source).items():
        full = glimpse.filled.total() >= 0.8 * len(glimpse.codes) or column in source.doubtful
        drugs = not names_origin(column) and _names(glimpse, are_antimicrobials)
        if drugs and column in source.doubtful:  # perhaps written once a block
            return source.settled(column)
        if (full and drugs) or (drug and fold(drug) in glimpse.filled and glimpse.is_text):
            return source.settled(column)
    return None


@once_a_table
def species_column(source: Source) -> str | None:
    found = (each for each, seen in first_rows(source).items() if _names(seen, are_organisms))
    return roles.SPECIES.first(source.columns) or next(found, None)


def unnamed_times(source: Source) -> list[str]:
    """The columns of years or dates whose headers do not say what else they are."""
    return [
        column
        for column, glimpse in first_rows(source).items()
        if glimpse.filled
        and all(map(_YEAR_OR_DATE.fullmatch, glimpse.filled))
        and (len(glimpse.filled) > 1 or len(glimpse.codes) == FIRST_ROWS)
        and not (np.diff(glimpse.numbers) == 1).all()
        and not re.search(rf"\b(?:{roles.TIME.never})\b", words(column))
    ]


def unit_column(source: Source, value: str) -> str | None:
    found = (each for each in _units(source) if each in _beside(source, value))
    return roles.UNIT.first(source.columns) or next(found, None)


@once_a_table
def _units(source: Source) -> list[str]:
    def is_unit(label: str) -> bool:
        return bool(_UNIT.fullmatch(label) or (label[0].isalpha() and wrong_unit(label)))

    return [
        column
        for column, glimpse in first_rows(source).items()
        if "/" in glimpse.joined
        and any("/" in label for label in glimpse.filled)
        and all(map(is_unit, glimpse.filled))
    ]


def stray_signs(source: Source, value: str) -> str | None:
    """A column of nothing but signs, however far it stands from the results."""
    signs = _signs(source)
    found = [each for each in _beside(source, value) if each in signs] if signs else []
    return found[0] if len(found) == 1 else None


@once_a_table
def _signs(source: Source) -> set[str]:
    return {
        column
        for column, glimpse in first_rows(source).items()
        if not glimpse.is_numeric and glimpse.filled and glimpse.filled.keys() <= SIGNS.keys()
    }


def panel_limit(source: Source, value: str, role: roles.Role, used: Collection[str]) -> str | None:
    """A column of a few dilutions that the results reach but never pass."""
    result = first_rows(source)[value]
    outward, sign = (-1, "<") if role is roles.LOWEST else (1, ">")
    censored = np.array([label.startswith(sign) for label in result.labels])[result.codes]
    for column, glimpse in _beside(source, value).items():
        cells = glimpse.labels
        if column in used or len(cells) > _MOST_PANELS or holds_other_facts(column):
            continue
        if any(cell[:1] in "<>" or attempt(parse_dilution, cell).left_out for cell in cells):
            continue
        if set(glimpse.numbers) <= {1, 2, 3, 4}:  # codes look like dilutions too
            continue
        beyond = outward * np.log2(result.numbers.clip(1e-9) / glimpse.numbers).round()
        # Growth in every well is often written as the next dilution.
        within = not (beyond > max(outward, 0)).any() and (beyond[censored] >= 0).all()
        if within and all((beyond[glimpse.codes == at] >= 0).any() for at in range(len(cells))):
            return column
    return None


def repeated_tests(source: Source, used: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each unused column under whose values an id occurs once each, with the column of ids."""
    seen = first_rows(source)
    yield from _repeated_tests(seen, used)
    # In a long table that is sorted by test, an id comes again only far below the first rows.
    unused = [each for each in seen if each not in used]
    if not source.cells.is_short and any(_is_sorted_label(each, seen[each]) for each in unused):
        ids = [each for each in unused if len(seen[each].labels) > _REPEATING * len(seen[each])]
        for column in (roles.ISOLATE.best(ids) or ids)[:2]:
            yield from _repeated_tests(rows_sharing(source, column), used)


def _is_sorted_label(column: str, glimpse: Glimpse) -> bool:
    changes = int(np.count_nonzero(np.diff(glimpse.codes)))
    return changes <= 1 and glimpse.is_text and roles.TIME.rank(column) is None


def _repeated_tests(seen: dict[str, Glimpse], used: Collection[str]) -> Iterator[tuple[str, str]]:
    columns = {
        column: glimpse
        for column, glimpse in seen.items()
        if roles.TIME.rank(column) is None and not heading(column).known
    }
    for ids, isolates in columns.items():
        if not _FEWEST_IDS <= len(isolates.labels) <= _REPEATING * len(isolates.codes):
            continue
        if roles.PATIENT.rank(ids) is not None or names_origin(ids):
            continue
        same = isolates.codes
        for column in used:
            if not tied_pairs(same := crossed(same, seen[column].codes)):
                break
        # An id cannot come once under each of fewer labels than it has rows.
        fewest, chance = np.bincount(same).max(), cache(partial(chance_of_no_ties, same))
        for column, tests in columns.items() if fewest > 1 else ():
            kinds = len(tests.labels)
            if not (fewest <= kinds < len(isolates.labels) and tests.is_text):
                continue
            by_design = chance(kinds) < _BY_DESIGN and not tied_pairs(crossed(same, tests.codes))
            if by_design and (len(tests.filled) > 2 or not _are_calls(column, tests)):
                yield column, ids


def _names(glimpse: Glimpse, are_known: Callable[[Iterable[str]], bool]) -> bool:
    return glimpse.is_text and are_known(label for label, _ in glimpse.filled.most_common(50))


def _are_calls(column: str, glimpse: Glimpse) -> bool:
    return holds_findings(column, glimpse.filled.keys())


def _beside(source: Source, value: str) -> dict[str, Glimpse]:
    """The other columns, unless some are other drugs' and could have a claim."""
    others = {each: seen for each, seen in first_rows(source).items() if each != value}
    titles = map(heading, others)
    return {} if any(each.known or each.zones is not None for each in titles) else others
