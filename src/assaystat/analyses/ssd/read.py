"""From a table of toxicity values, or one of `dose`'s results, to an interval for each species."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from assaystat.analyses.ssd.layout import SpeciesLayout
from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import listing
from assaystat.models.ssd import species as per_species
from assaystat.models.ssd.families import typical
from assaystat.tables.columns.dose_records import elapsed
from assaystat.tables.rows.doses import read_amounts, unit_key
from assaystat.tables.rows.rows import Rows, with_remedies
from assaystat.tables.spelling import fold, tidy
from assaystat.tables.values.column import Column

FEWEST_SPECIES = 6  # with fewer, a lower limit for the HC5 says next to nothing
MOST_SPECIES = 2_000

_SIGNED = re.compile(r"([<>]=?|=)? ?(.*)")
_RELATIONS = ("", "=", "<", "<=", ">", ">=", "between", "not estimable")


@dataclass(frozen=True)
class SpeciesValues:
    """`edges` [2, species] bound the log concentrations, from the most sensitive species up."""

    names: list[str]
    edges: Floats
    tests: Floats
    unit: str
    figure: str  # such as EC10, if the header says
    notes: Sequence[Note]

    @property
    def concentrations(self) -> Floats:
        """Each species' value or bound, or the middle of its range."""
        return np.exp(typical(self.edges))


def read_species(rows: Rows, layout: SpeciesLayout) -> SpeciesValues:
    for column in layout.single:
        if len(labels := rows.text(column)[0]) > 1:
            raise InputError(
                f'Column "{column}" of {rows.name} holds {listing(labels)}, which do not belong in '
                f"one distribution. Give {named('by', column)}, or choose with {named('where')}.",
                "by",
            )
    if not layout.species:  # each row is one, although its value may equal another's
        rows = replace(rows, count=np.ones_like(rows.count), intake=None).take(
            np.repeat(np.arange(len(rows)), rows.count)
        )
    names, codes = (
        rows.text(layout.species) if layout.species else ([""] * len(rows), np.arange(len(rows)))
    )
    edges, unit = _intervals(rows, layout)
    missing = np.isnan(edges).any(axis=0)
    outcome = rows.text(layout.outcome)[1] + 1 if layout.outcome else np.zeros_like(codes)
    earlier = {"from before a test's last time": _earlier(rows, layout.time, codes + 1, outcome)}
    used, account = rows.usable(earlier, {"with no value": missing, "with no species": codes < 0})
    present, own = np.unique(codes[used], return_inverse=True)
    endpoint = distinct_rows(own, outcome[used])[1]
    edges = per_species.combine(edges[:, used], rows.count[used], own, endpoint)
    tests = np.bincount(own, rows.count[used]).astype(float)
    order = per_species.ranked(edges)
    _check(edges[:, order])
    kept = [names[at] for at in present[order]]
    lost = [name for name in dict.fromkeys(names).keys() - set(kept) if name]
    notes = (
        *_invalid(rows.take(used), layout),
        *_remarks(sorted(lost), own, endpoint, tests),
        account,
    )
    return SpeciesValues(kept, edges[:, order], tests[order], unit, layout.figure, notes)


def _earlier(rows: Rows, column: str | None, *keys: Integers) -> Flags:
    """The rows that a later time of the same species and endpoint overtakes."""
    if not column:
        return np.zeros(len(rows), dtype=bool)
    time = elapsed(rows.columns[column].labels)[rows.codes[column]]
    rows.refuse(np.isnan(time), column, "is not a time of exposure")
    test = distinct_rows(*keys)[1]
    last = np.zeros(test.max() + 1)
    np.maximum.at(last, test, time)
    return time < last[test]


def _intervals(rows: Rows, layout: SpeciesLayout) -> tuple[Floats, str]:
    """Each row's log concentration as an interval, NaN where it has none, and the unit."""
    column, codes = rows.columns[layout.value], rows.codes[layout.value]
    signs, bare = column.derived(_signs_apart)
    sign = signs[codes]
    values, _, unit = read_amounts(replace(rows, columns={layout.value: bare}), layout.value)
    problem = with_remedies("is not a concentration above 0, or a bound such as > 100", "value")
    rows.refuse(np.isinf(values) | (values <= 0), layout.value, problem, "value")
    if layout.sign:
        labels, level = rows.text(layout.sign)
        apart = np.array([*(tidy(label).lstrip("'") for label in labels), ""])[level]
        rows.refuse(~np.isin(apart, _RELATIONS), layout.sign, "is not a sign such as =, < or >")
        clash = (sign != "") & (apart != "") & (sign != apart)
        rows.refuse(clash, layout.value, f'has another sign in "{layout.sign}"')
        sign = np.where(apart == "", sign, apart)
    values = np.where(sign == "not estimable", np.nan, values)
    low = np.where(np.isin(sign, ("<", "<=")), 0, values)
    high = np.where(np.isin(sign, (">", ">=")), np.inf, values)
    if (between := sign == "between").any():
        if not layout.limits:
            raise rows.error(rows.first(between), layout.value, "lies between no given limits")
        lower, upper = (rows.numbers(each) for each in layout.limits)
        rows.refuse(
            between & ((lower < 0) | (lower > upper)), layout.limits[0], "is no lower limit"
        )
        low, high = np.where(between, lower, low), np.where(between, upper, high)
    with np.errstate(divide="ignore"):
        return np.log([low, high]), _only_unit(rows, layout, unit)


def _signs_apart(column: Column) -> tuple[NDArray[np.str_], Column]:
    parts = [match.groups("") for match in map(_SIGNED.match, column.labels) if match]
    signs = np.array([sign for sign, _ in parts])
    return signs, Column(pl.Series([rest for _, rest in parts])) if any(signs) else column


def _only_unit(rows: Rows, layout: SpeciesLayout, in_cells: str) -> str:
    written = [*(rows.text(layout.unit)[0] if layout.unit else ()), *filter(None, [in_cells])]
    units = {unit_key(each): each for each in written}
    if len(units) > 1:
        raise InputError(
            f"{rows.name} mixes units: {listing(units.values())}. Convert the values to one unit."
        )
    in_header = re.findall(r"[(\[](.+)[)\]]", layout.value)
    return next(iter([*units.values(), *in_header]), "")


def _check(edges: Floats) -> None:
    species = edges.shape[1]
    if species < FEWEST_SPECIES:
        raise InputError(
            f"A distribution needs at least {FEWEST_SPECIES} species with a value, and this has "
            f"{species}."
        )
    if species > MOST_SPECIES:
        raise InputError(f"There are {species:,} species, and the limit is {MOST_SPECIES:,}.")
    if not per_species.shows_spread(edges):
        raise InputError(
            "The values do not show how much species differ. That takes at least "
            f"{per_species.FEWEST_VALUES} clearly different values that are not just bounds."
        )


def _invalid(rows: Rows, layout: SpeciesLayout) -> Iterator[Note]:
    if layout.valid and "false" in map(fold, rows.text(layout.valid)[0]):
        remedy = named("where", f"{layout.valid}=true")
        yield Note("warning", f"Some of these tests were not valid. {remedy} leaves them out.")


def _remarks(lost: list[str], own: Integers, endpoint: Integers, tests: Floats) -> Iterator[Note]:
    if lost:
        yield Note("warning", f"Left out, having no value, or both a < and a >: {listing(lost)}.")
    if endpoint.max() > own.max():
        yield Note("info", "A species with several endpoints has its most sensitive one.")
    if tests.sum() > endpoint.max() + 1:
        yield Note("info", "Several values for a species were replaced by their geometric mean.")
