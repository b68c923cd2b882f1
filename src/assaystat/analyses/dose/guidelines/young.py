"""Young per parent, and the parents' survival, from daily records."""

from dataclasses import replace

import numpy as np

from assaystat.analyses.dose.guidelines.records import TimedCounts
from assaystat.analyses.dose.guidelines.sheet import DerivedSheet, of_controls, plain_request
from assaystat.analyses.dose.guidelines.table import Guideline
from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.models.dose import growth
from assaystat.tables.columns.dose_layout import DoseRequest
from assaystat.tables.columns.dose_roles import OUTCOMES, TOTAL, YOUNG
from assaystat.tables.columns.roles import find_column
from assaystat.tables.files.source import Source
from assaystat.tables.rows.dose_results import PARENT_DIED
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.young_totals import total_young
from assaystat.tables.spelling import fold, parse_number

LIVING_YOUNG = replace(YOUNG, never=f"{YOUNG.never}|dead|aborted|immobile|males?|first")


def derive_young(guideline: Guideline, records: TimedCounts, request: DoseRequest) -> DerivedSheet:
    read = [_young_and_deaths(records.rows, column) for column in records.counted]
    daily = records.over_time([young for young, _ in read])
    marked = records.extreme(np.fmax, np.any([died for _, died in read], axis=0))
    young, how = total_young(
        records.source.name, records.counted, records.cells, daily.ravel(), request
    )
    parents, alive, used = _parents(records, request, marked)
    young[np.isnan(young) & (alive == 0)] = 0  # she died before her first record
    known = not np.isnan(alive).all()
    # Young cannot be put down to the survivors of a vessel in which some died.
    of_survivors = np.where((alive == parents) | (not known), young / parents, np.nan)
    endpoints = {"young per parent": young / parents}
    if known:
        endpoints |= {"survival": alive, "exposed": parents}
    singly = not (parents > 1).any()
    if "young per surviving parent" in guideline.derives and singly and (alive == 0).any():
        endpoints["young per surviving parent"] = of_survivors
    method = "The young per parent include those of parents that died."
    if len(records.times) > 1:
        method = f"{how} {method}"
    return DerivedSheet(
        records.with_endpoints(endpoints, used),
        plain_request(request),
        of_controls(records, {"young": (growth.means, of_survivors)}),
        method,
    )


def _fate_columns(source: Source, request: DoseRequest, counts: list[str]) -> list[str | None]:
    """Those of the living parents and of the dead ones."""
    free = [c for c in source.columns if c not in counts and YOUNG.rank(c) is None]
    others = replace(source, cells=replace(source.cells, columns=free))
    return [
        find_column(others, OUTCOMES[fate], request.outcomes.get(fate), required=False)
        for fate in ("alive", "affected")
    ]


def one_parent_a_row(source: Source, request: DoseRequest, young: str) -> bool:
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
        if match := PARENT_DIED.fullmatch(fold(cells.labels[at])):
            young[at], died[at] = int(match[1] or match[2] or 0), True
    wrong = np.isinf(young) | (young < 0)
    rows.refuse(wrong[codes], column, 'is not a number of young, or "X" for a parent that died')
    return young[codes], died[codes]
