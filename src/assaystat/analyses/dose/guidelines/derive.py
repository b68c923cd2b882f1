"""From counts over time to plain endpoints, and to what they show of each test's controls."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from assaystat.analyses.dose.controls import shared_controls
from assaystat.analyses.dose.guidelines.records import (
    TimedCounts,
    read_records,
    time_column,
    timed_headers,
)
from assaystat.analyses.dose.guidelines.table import ControlMeasure, Guideline
from assaystat.analyses.dose.replicates import ReplicateRows
from assaystat.analyses.groups import Key
from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.models.dose import growth
from assaystat.tables.columns.dose_layout import OUTCOMES, TOTAL, DoseRequest
from assaystat.tables.columns.roles import Role, containing, find_column
from assaystat.tables.files.source import Source
from assaystat.tables.rows.doses import read_doses, with_labels
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import fold, parse_number
from assaystat.tables.values.dose import Treatment

_CELLS = Role(
    "response",
    "the cell counts",
    (containing("cells?|counts?|density|biomass|fluorescence|rfu|absorbance|od\\d*|chlorophyll"),),
    never="initial|start|inhibition|rate|yield|log|ln",
)
YOUNG = Role(
    "response",
    "the young",
    (containing("young|offspring|neonates?|juveniles|nrepro"),),
    never="dead|aborted|immobile|male|males|first",
)
_COMPUTED = Role("response", "an endpoint", (containing("rate|yield|inhibition"),))
_DEATH = re.compile(r"(\d*) ?/? ?(?:x|d|dead|died|†) ?/? ?(\d*)")  # with that day's young
_GROWTH_DAYS = 3  # within which a control has to reach its increase
_LONGEST_ALGAL_TEST = 10  # days; no test of exponential growth is longer, and none in hours shorter
_BROODS = 3  # so few counts may well rise in every parent; more that never fall are running totals

type _Summary = Callable[[Integers, Floats], Floats]
type ControlValues = Mapping[ControlMeasure, Mapping[Key, Floats]]
"""For each test, the values of its plain and its solvent control. NaN for one that it lacks."""


@dataclass(frozen=True)
class DerivedSheet:
    """A table of plain endpoints and the request that reads it. `method` says how it was made."""

    source: Source
    request: DoseRequest
    controls: ControlValues = frozendict()
    method: str = ""


def derived(guideline: Guideline, source: Source, request: DoseRequest) -> DerivedSheet:
    """The sheet as it is, if it holds no counts that the guideline makes endpoints of."""
    as_it_is = DerivedSheet(source, request)
    if (
        not guideline.derives
        or request.sd
        or request.pool
        or request.cells in ("alive", "affected")
    ):
        return as_it_is
    role, derive = _DERIVATIONS[guideline.derives[0]]
    when, given = time_column(source, request), request.outcomes.get("response")
    if not (given or when) and (headers := timed_headers(source, request, role)):
        return derive(guideline, read_records(source, request, headers, None), request)
    if role is YOUNG and given and YOUNG.rank(given) is None and not when:
        return as_it_is
    column = find_column(source, role, given, required=False)
    if not column or _COMPUTED.rank(column) is not None:
        return as_it_is
    if not when and not (role is YOUNG and _one_parent_a_row(source, request, column)):
        return as_it_is
    return derive(guideline, read_records(source, request, [column], when), request)


def _growth(guideline: Guideline, records: TimedCounts, request: DoseRequest) -> DerivedSheet:
    rows, days = records.rows, records.days(_LONGEST_ALGAL_TEST)
    if days[0] != 0 or len(days) < 2:
        raise InputError(
            f"Growth needs the cell counts at time 0 and at a later time. Add them to {rows.name}."
        )
    values = [rows.numbers(column) for column in records.counted]
    for at, (column, value) in enumerate(zip(records.counted, values, strict=True)):
        at_an_end = np.isin(
            records.place if records.when else records.place[at], (0, len(days) - 1)
        )
        problem = (
            "has no logarithm, so it gives no growth rate. Write the least that can be counted"
        )
        rows.refuse(at_an_end & (value <= 0), column, problem)
    counts, test = records.over_time(values), rows.take(records.first).group_codes(records.by)[1]
    # All the vessels of a test get the same inoculum, which is often written once.
    counts[:, 0] = np.where(
        np.isnan(counts[:, 0]), growth.means(test, counts[:, 0])[test], counts[:, 0]
    )
    rate = growth.growth_rate(days, counts)
    return DerivedSheet(
        records.with_endpoints({"growth rate": rate, "yield": growth.growth_yield(counts)}, ()),
        replace(_plain(request), response_is_count=False),
        _of_controls(
            records,
            {
                "increase": (growth.means, growth.increase(days, counts, _GROWTH_DAYS)),
                "section variation": (growth.means, 100 * growth.section_variation(days, counts)),
                "rate variation": (lambda *each: 100 * growth.variations(*each), rate),
            },
        ),
        "Each vessel's growth rate (a day) and yield were derived from its counts at 0 and "
        f"{24 * days[-1]:g} hours.",
    )


def _young(guideline: Guideline, records: TimedCounts, request: DoseRequest) -> DerivedSheet:
    read = [_young_and_deaths(records.rows, column) for column in records.counted]
    daily = records.over_time([young for young, _ in read])
    marked = records.extreme(np.fmax, np.any([died for _, died in read], axis=0))
    young = _summed(records, daily, request)
    parents, alive, used = _parents(records, request, marked)
    young[np.isnan(young) & (alive == 0)] = 0  # she died before her first record
    known = not np.isnan(alive).all()
    # Young cannot be put down to the survivors of a vessel in which some died.
    of_survivors = np.where((alive == parents) | (not known), young / parents, np.nan)
    endpoints = {"young per parent": young / parents}
    if known:
        endpoints |= {"alive": alive, "exposed": parents}
    if "young per surviving parent" in guideline.derives and (alive < parents).any():
        endpoints["young per surviving parent"] = of_survivors
    method = "The young per parent include those of parents that died."
    if len(records.times) > 1:
        method = f"Each vessel's young were totalled over {len(records.times)} times. {method}"
    return DerivedSheet(
        records.with_endpoints(endpoints, used),
        _plain(request),
        _of_controls(records, {"young": (growth.means, of_survivors)}),
        method,
    )


_DERIVATIONS = {"growth rate": (_CELLS, _growth), "young per parent": (YOUNG, _young)}


def _plain(request: DoseRequest) -> DoseRequest:
    return replace(request, total=None, outcomes=frozendict(), cells=None, across=(), where=())


def _fate_columns(source: Source, request: DoseRequest, counts: list[str]) -> list[str | None]:
    """Those of the living parents and of the dead ones."""
    free = [
        c for c in source.columns if c not in counts and not re.search(YOUNG.patterns[0], fold(c))
    ]
    others = replace(source, cells=replace(source.cells, columns=free))
    return [
        find_column(others, OUTCOMES[fate], request.outcomes.get(fate), required=False)
        for fate in ("alive", "affected")
    ]


def _one_parent_a_row(source: Source, request: DoseRequest, young: str) -> bool:
    alive, dead = _fate_columns(source, request, [young])
    total = _total(source, request, [young])
    sizes = {*source.sample(total)} if isinstance(total, str) else {f"{total or 1:g}"}
    fate = alive or dead
    return bool(fate and not request.count and {*source.sample(fate), *sizes} <= {"0", "1"})


def _total(source: Source, request: DoseRequest, counts: list[str]) -> str | float | None:
    if request.total:
        return parse_number(fold(request.total)) or source.column(request.total, "total")
    # Beside daily counts, a column "total" is their sum.
    sums = [c for c in source.columns if "total" in fold(c)] if len(counts) > 1 else []
    return TOTAL.first(
        [c for c in source.columns if c not in (*counts, *sums) and YOUNG.rank(c) is None]
    )


def _parents(
    records: TimedCounts, request: DoseRequest, marked: Floats
) -> tuple[Floats, Floats, list[str | None]]:
    """Each vessel's parents at the start and at the end, and the columns that are spent on this."""
    rows, source = records.rows, records.source
    living, dead = _fate_columns(source, request, records.counted)
    total = _total(source, request, records.counted)
    if isinstance(total, str):
        parents = records.extreme(np.fmax, rows.numbers(total))
    elif total or not living:
        parents = np.full(len(marked), total or 1.0)
    else:
        most = np.fmax(records.extreme(np.fmax, rows.numbers(living)), 1)
        if most.max() > 1 and not (records.when and records.times[0] == 0):
            raise InputError(
                f"Give the number of parents in each vessel with {named('total')}.", "total"
            )
        parents = most
    if living:
        alive = records.extreme(np.fmin, rows.numbers(living))
    elif dead or marked.any():
        if np.nanmax(parents) > 1:
            raise InputError(
                f"With several parents in a vessel, name the column of survivors with "
                f"{named('alive')}.",
                "alive",
            )
        died = records.extreme(np.fmax, rows.numbers(dead)) if dead else marked
        alive = 1 - np.fmax(died, marked)
    else:
        alive = np.full(len(marked), np.nan)
    sums = [c for c in source.columns if YOUNG.rank(c) is not None or fold(c) in ("total", "sum")]
    spent = [living, dead, total if isinstance(total, str) else None, *sums]
    return np.where(parents > 0, parents, np.nan), alive, spent


def _young_and_deaths(rows: Rows, column: str) -> tuple[Floats, Flags]:
    """Each row's young, and whether it marks the parent's death, as "X" or "4x" does."""
    cells, codes = rows.columns[column], rows.codes[column]
    young, died = cells.numbers.copy(), np.zeros(len(cells.numbers), dtype=bool)
    for at in np.flatnonzero(np.isinf(young)).tolist():
        if match := _DEATH.fullmatch(fold(cells.labels[at])):
            young[at], died[at] = int(match[1] or match[2] or 0), True
    wrong = np.isinf(young) | (young < 0)
    rows.refuse(wrong[codes], column, 'is not a number of young, or "X" for a parent that died')
    return young[codes], died[codes]


def _summed(records: TimedCounts, daily: Floats, request: DoseRequest) -> Floats:
    """Each vessel's young. NaN for one without any record."""
    if any(re.search(r"\bcum", fold(column).replace("_", " ")) for column in records.counted):
        return np.asarray(np.fmax.reduce(daily, axis=1))
    name = records.source.name
    rose = (daily > np.fmin.accumulate(daily, axis=1)).any()
    fell = (daily < np.fmax.accumulate(daily, axis=1)).any()
    if len(records.counted) > 1 and not rose and not request.cells:
        raise InputError(
            f"The counts in {name} never rise, as if they were survivors. Give "
            f"{named('cells', 'alive')}, or {named('cells', 'response')} if they are young.",
            "cells",
        )
    if not fell and (daily > 0).sum(axis=1).max() > _BROODS and not request.cells:
        raise InputError(
            f"The young in {name} never fall, as if they were running totals. If so, put "
            f'"cumulative" in their header. If not, give {named("cells", "response")}.',
            "cells",
        )
    return np.where(np.isnan(daily).all(axis=1), np.nan, np.nansum(daily, axis=1))


def _of_controls(
    records: TimedCounts, measures: Mapping[ControlMeasure, tuple[_Summary, Floats]]
) -> ControlValues:
    """Each measure's summary of the vessels' values, in each control of each test."""
    rows = records.rows.take(records.first)
    keys, test = rows.group_codes(records.by)
    dose, kind, _ = read_doses(rows, records.dose)
    others = [column for column in rows.columns if column not in (records.dose, *records.by)]
    dose, kind = with_labels(rows, others, test, dose, kind)
    ones = np.ones(len(rows))
    vessel, test = shared_controls(
        keys, ReplicateRows(test, dose, ones, ones, kind, rows.count, ones)
    )
    kind = kind[vessel]
    plain, solvent = kind == Treatment.CONTROL, kind == Treatment.SOLVENT
    # A blank or an undetected dose is the control of a test that has no other.
    stand_in = np.isin(kind, (Treatment.BLANK, Treatment.UNDETECTED))
    control = plain | solvent | (stand_in & (np.bincount(test, plain) == 0)[test])
    group = np.append(2 * test + solvent, 2 * len(keys) - 1)  # so that every test has both
    return {
        measure: dict(
            zip(
                keys,
                summary(
                    group, np.append(np.where(control, values[vessel], np.nan), np.nan)
                ).reshape(-1, 2),
                strict=True,
            )
        )
        for measure, (summary, values) in measures.items()
    }
