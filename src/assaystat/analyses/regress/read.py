"""From the options and a group's rows to the response, the design and the groups to predict."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from assaystat.analyses.regress.factors import is_calendar
from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.scale import DISK, Scale
from assaystat.core.wording import listing
from assaystat.models.design import Coding, Interaction, LinearDesign
from assaystat.models.regression.genotypes import Genotypes
from assaystat.tables.files.source import Source
from assaystat.tables.rows.variables import Variable
from assaystat.tables.spelling import fold, level_key, parse_number
from assaystat.tables.values.mic import parse_cutoff
from assaystat.tables.values.synonyms import keys_meant, naming_of

MOST_TERMS = 600
MOST_CELLS = 200_000_000  # distinct rows x terms
_MOST_LEVELS = 60

type PredictedGroup = tuple[str, dict[str, float]]
"""A name, and the values at which it holds some columns."""


def find_factors(source: Source, on: Sequence[str]) -> list[Interaction]:
    """`a:b` and `a*b` both bring a, b and their interaction."""
    factors: dict[frozenset[str], Interaction] = {}
    for text in on:
        names = [text] if fold(text) in map(fold, source.columns) else re.split("[:*]", text)
        columns = source.each_column(names, "on")
        if len(columns) > 4:
            raise InputError(f'{named("on")} "{text}": at most four columns can interact.', "on")
        for size in range(1, len(columns) + 1):
            for factor in combinations(columns, size):
                factors.setdefault(frozenset(factor), factor)
    return sorted(factors.values(), key=len)


def find_references(source: Source, texts: Iterable[str], columns: Sequence[str]) -> dict[str, str]:
    references = {}
    for text in texts:
        name, equals, level = text.partition("=")
        if not equals or (column := source.column(name, "reference")) not in columns:
            wanted = f"COLUMN=LEVEL for a column in {named('on')}"
            raise InputError(f'{named("reference")} takes {wanted}, not "{text}".', "reference")
        references[column] = level
    return references


def edge_above(cutoff: str, scale: Scale) -> float:
    """Where results above a cut-off begin."""
    if scale.kind == "MIC":
        return parse_cutoff(cutoff, "cutoff")
    value = parse_number(fold(cutoff))
    if value is None or (scale.base and value <= 0):
        raise InputError(f'{named("cutoff")}: "{cutoff}" is not a possible {scale.kind}.', "cutoff")
    return math.log10(value) if scale.base else value + 0.5 * scale.zones


def censored_at_disk(results: Counts) -> Counts:
    """No zone means one no wider than the disk."""
    if not results.scale.zones:
        return results
    none = results.low == DISK
    low, high = np.where(none, -np.inf, results.low), np.where(none, DISK + 0.5, results.high)
    return Counts(low, high, results.count, results.scale)


def design_of(
    variables: Sequence[Variable],
    factors: Sequence[Interaction],
    references: Mapping[str, str],
    count: Floats,
    genotypes: Sequence[Genotypes],
) -> LinearDesign:
    codings = {each.column: _coding(each, references.get(each.column), count) for each in variables}
    codings |= {each.coding.column: each.coding for each in genotypes}
    design = LinearDesign(codings, factors)
    if design.width > MOST_TERMS or design.width * len(count) > MOST_CELLS:
        widest = max(codings, key=lambda column: len(codings[column].levels))
        raise InputError(
            f"The model has {design.width:,} terms on {len(count):,} distinct rows; the limits are "
            f'{MOST_TERMS} terms and {MOST_CELLS:,} cells. Merge levels of "{widest}", or give '
            f"it as {named('cluster')} or {named('random')}.",
            "on",
        )
    return design


def find_groups(design: LinearDesign, texts: Sequence[str]) -> list[PredictedGroup]:
    """Those asked for as `COL=VALUE, COL=VALUE`, or else every level of every factor."""
    if texts:
        return [(text, _held_values(design, text)) for text in texts]
    levels: list[PredictedGroup] = [
        (f"{column}={label}", {column: level})
        for column, coding in design.codings.items()
        for level, label in enumerate(("0", "1") if coding.binary else coding.labels)
    ]
    return [("all", {}), *levels[:_MOST_LEVELS]]


def value_of(coding: Coding, text: str) -> float:
    """A level's place or a number, at which to predict."""
    if coding.labels:
        return _level(coding.column, coding.labels, text, "predict")
    if (number := parse_number(fold(text))) is None:
        message = f'{named("predict")}: "{text}" is not a number for "{coding.column}".'
        raise InputError(message, "predict")
    return number


def _coding(variable: Variable, reference: str | None, count: Floats) -> Coding:
    column, labels = variable.column, variable.labels
    if labels is None:
        return Coding.of_number(column, variable.values, count, is_calendar(variable))
    first = 0 if reference is None else _level(column, labels, reference, "reference")
    return Coding(column, labels, first, constant=len(labels) == 1)


def _level(column: str, labels: Sequence[str], label: str, option: str) -> int:
    # A level's own spelling comes first, since its synonyms may have been kept apart.
    keys, own = [level_key(fold(each)) for each in labels], level_key(fold(label))
    wanted = (
        {own} if own in keys else keys_meant(label, labels, naming_of(labels, headed_drug=True))
    )
    if not (fitting := [at for at, key in enumerate(keys) if key in wanted]):
        message = f'"{column}" has no level "{label}". It has {listing(labels, 30)}.'
        raise InputError(f"{named(option)}: {message}", option)
    return fitting[0]


def _held_values(design: LinearDesign, text: str) -> dict[str, float]:
    codings = {fold(column): coding for column, coding in design.codings.items()}
    names = "|".join(map(re.escape, codings))
    held = {}
    for part in re.split(rf"[,;]\s*(?=(?:{names})\s*=)", text, flags=re.I):
        name, _, value = part.partition("=")
        if (coding := codings.get(fold(name))) is None:
            wanted = f"write COLUMN=VALUE for any of {listing(design.codings)}"
            raise InputError(f'{named("predict")} "{text}": {wanted}.', "predict")
        held[coding.column] = value_of(coding, value)
    return held
