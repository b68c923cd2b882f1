"""A sheet with a column for each dose, replicate or time, made long."""

import re
from collections.abc import Sequence
from dataclasses import replace

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables.columns import dose_counts, dose_sheet
from assaystat.tables.columns.dose_headers import (
    ResultHeader,
    result_headers,
    split_headers,
    time_labels,
)
from assaystat.tables.columns.dose_layout import DoseLayout, DoseRequest
from assaystat.tables.columns.dose_roles import REPLICATE, TOTAL, find_dose, find_total
from assaystat.tables.columns.reshape import COUNT_COLUMN, stack
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import fold


def wide_layout(source: Source, request: DoseRequest) -> DoseLayout | None:
    """A wide sheet made long. A blank cell is a missing replicate."""
    dose = find_dose(source, request.dose)
    across = source.each_column(request.across, "across")
    headers = (split_headers(source, across) or result_headers(source)) if dose else []
    spoken_for = request.spoken_for
    by_time = "time" in spoken_for - set(map(fold, source.columns))
    if across and not (request.pool or by_time):
        _check_times(source, headers)
    outcomes, times = {each.outcome for each in headers}, time_labels(headers)
    said = outcomes.pop() if len(outcomes) == 1 and len(headers) > 1 else None
    sheet = (
        dose_sheet.headed_sheet(source, [each.text for each in headers], times)
        if said or times
        else dose_sheet.find_sheet(source, dose, across, settled=bool(request.dose))
    )
    if sheet is None:
        if across:
            raise InputError(f"{named('across')} needs two replicates or three doses.", "across")
        return None
    if sheet.heading != "dose" and request.pool:
        sheet = replace(sheet, heading="replicate")
    elif sheet.heading != "dose" and by_time:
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
    long = stack(source, sheet.labels, sheet.heading, blank="")
    return DoseLayout(
        long,
        dose if dose and sheet.heading != "dose" else "dose",
        COUNT_COLUMN,
        outcome,
        total,
        wide=sheet.heading,
        said=sheet.headers if said else (),
        corner=dose if sheet.heading == "dose" else None,
        dose_guessed=not request.dose and sheet.heading != "dose",
        outcome_guessed=not (request.cells or said),
    )


def _check_times(source: Source, headers: Sequence[ResultHeader]) -> None:
    """Refuses columns that the user named, if only some have times, or "T1" may be a tank."""
    coded = all(re.fullmatch(r"[a-z]\d+", fold(each.text)) for each in headers)
    if len({each.time for each in headers} - {""}) > 1 and (coded or not time_labels(headers)):
        raise InputError(
            f"The headers {listing(each.text for each in headers)} of {source.name} seem to name "
            f"different times. Take each in turn with {named('by', 'time')}, or give "
            f"{named('pool')} if all are replicates.",
            "by",
        )
