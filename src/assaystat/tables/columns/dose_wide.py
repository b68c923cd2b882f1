"""A sheet with a column for each dose, replicate or time, made long."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.tables.columns import dose_counts, dose_sheet
from assaystat.tables.columns.dose_layout import DoseLayout, DoseRequest
from assaystat.tables.columns.dose_records import elapsed
from assaystat.tables.columns.dose_roles import (
    AFFECTED_WORDS,
    ALIVE_WORDS,
    CUMULATIVE,
    DOSE,
    NUMBER_OF,
    REPLICATE,
    TOTAL,
    YOUNG_WORDS,
    Outcome,
    find_total,
)
from assaystat.tables.columns.reshape import COUNT_COLUMN, stack
from assaystat.tables.columns.roles import find_column
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import fold, parse_number


def wide_layout(source: Source, request: DoseRequest) -> DoseLayout | None:
    """A wide sheet made long. A blank cell is a missing replicate."""
    dose = find_column(source, DOSE, request.dose, required=False)
    across = source.each_column(request.across, "across")
    said, times = _counted_at_times(source.columns) if dose and not across else (None, {})
    sheet = (
        dose_sheet.timed_sheet(source, list(times))
        if said
        else dose_sheet.find_sheet(source, dose, across, settled=bool(request.dose))
    )
    if sheet is None:
        if across:
            raise InputError(f"{named('across')} needs two replicates or three doses.", "across")
        return None
    spoken_for = request.spoken_for
    if sheet.heading != "dose" and request.pool:
        sheet = replace(sheet, heading="replicate")
    elif sheet.heading != "dose" and "time" in spoken_for - set(map(fold, source.columns)):
        sheet = replace(sheet, heading="time")
    elif not across:
        dose_sheet.check_headings(source, sheet, dose)
    total = find_total(source, request.total, sheet.headers)
    if not across:
        known = [c for c in source.columns if fold(c) in spoken_for or REPLICATE.rank(c) == 0]
        totals = [total] if isinstance(total, str) else TOTAL.best(source.columns)
        dose_sheet.check_strays(source, sheet, [dose, *totals, *known, *source.summaries])
    cells = request.cells or said or dose_counts.organisms_across(sheet, bool(total))
    if total and cells is None:
        either = f"{named('cells', 'alive')} or {named('cells', 'affected')}"
        raise InputError(f"Say what the sheet's cells count: {either}.", "cells")
    outcome = cells or "response"
    if isinstance(total, str) and not request.total and outcome != "response":
        sizes = dose_sheet.numbers_in(source, total)
        if dose_sheet.counts_whole_rows(sheet, sizes, outcome == "alive"):
            raise InputError(
                f'Column "{total}" of {source.name} seems to count a whole row. Give the number '
                f"of organisms exposed in each replicate with {named('total')}.",
                "total",
            )
    long = stack(
        source, times or {header: header for header in sheet.headers}, sheet.heading, blank=""
    )
    return DoseLayout(
        long,
        dose if dose and sheet.heading != "dose" else "dose",
        COUNT_COLUMN,
        outcome,
        total,
        wide=sheet.heading,
        timed=list(times),
        corner=dose if sheet.heading == "dose" else None,
        dose_guessed=not request.dose and sheet.heading != "dose",
        outcome_guessed=not (request.cells or said),
    )


def _counted_at_times(headers: Sequence[str]) -> tuple[Outcome | None, dict[str, str]]:
    """What headers such as "dead 24 h" and "dead 48 h" count, and each one's time."""
    counted: dict[Outcome, str] = {
        "alive": ALIVE_WORDS,
        "affected": AFFECTED_WORDS,
        "response": rf"(?:{CUMULATIVE}\.? )?(?:live )?(?:{YOUNG_WORDS})",
    }
    for outcome, word in counted.items():
        named_so = rf"(?<![a-z]){NUMBER_OF}(?:{word})(?![a-z])(?: (?:at|after|on)\b)?"
        rests = {each: re.subn(named_so, "", fold(each).replace("_", " ")) for each in headers}
        times = {each: rest.strip(" .,-()") for each, (rest, found) in rests.items() if found}
        # Bare numbers may as well be replicates.
        times = {each: time for each, time in times.items() if parse_number(time) is None}
        if len(times) > 1 and np.isfinite(elapsed(times.values())).all():
            return outcome, times
    return None, {}
