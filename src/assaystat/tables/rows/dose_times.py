"""Endpoints recorded at several times: survival is taken at each, and young are summed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from assaystat.core.arrays import Flags, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.tables.columns.dose_counts import AT_START
from assaystat.tables.columns.dose_layout import DoseLayout, DoseRequest
from assaystat.tables.columns.dose_records import (
    VesselRecords,
    find_records,
    gathered,
    with_columns,
)
from assaystat.tables.columns.dose_roles import YOUNG
from assaystat.tables.columns.dose_sheet import numbers_in
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import passing
from assaystat.tables.rows.young_totals import total_young
from assaystat.tables.spelling import fold
from assaystat.tables.values.column import encode

# An immobile animal may recover, or one be miscounted, but not one for every five that are lost.
_MOST_RECOVERED = 0.2


def over_time(layouts: Sequence[DoseLayout], request: DoseRequest) -> Sequence[DoseLayout]:
    """The endpoints with their column of times, unless the user said what to do with that."""
    first = layouts[0]
    if request.pool or request.count or first.sd or first.wide not in (None, "time"):
        return layouts
    if first.outcome == "response" and not (first.wide or any(map(_counts_young, layouts))):
        return layouts
    records = find_records(first.source, first.dose, request.spoken_for)
    if not records or fold(records.column) in map(fold, request.by):
        return layouts
    chosen = _chosen(first, request)
    # One time that the user chose is one test, but for young, which have come since the start.
    summed = [_counts_young(each) for each in layouts]
    if len(np.unique(records.time[chosen])) < 2:
        if request.outcomes.get("response"):
            return layouts
        return [
            _summed(each, records, chosen, request) if young else _carried_on(each, records)
            for each, young in zip(layouts, summed, strict=True)
        ]
    if first.outcome != "response" and not first.wide:
        _check_cumulative(first, records, chosen)
    return [
        replace(
            _summed(each, records, chosen, request) if young else _at_each_time(each, records),
            time=records.column,
        )
        for each, young in zip(layouts, summed, strict=True)
    ]


def _counts_young(layout: DoseLayout) -> bool:
    return layout.outcome == "response" and YOUNG.rank(layout.headers[0]) is not None


def _chosen(layout: DoseLayout, request: DoseRequest) -> Flags:
    """The rows that pass the user's filters."""
    source = layout.source
    filters = source.conditions(request.where)
    series = source.collect(list({layout.dose, *(each.column for each in filters)}))
    coded = {column: encode(cells) for column, cells in series.items()}
    places = np.arange(len(series[layout.dose]))
    rows = Rows(
        source.name,
        {column: values for column, (values, _) in coded.items()},
        {column: codes for column, (_, codes) in coded.items()},
        np.ones_like(places),
        source.cells.row_numbers(places),
    )
    return passing(rows, filters)[0]


def _check_cumulative(layout: DoseLayout, records: VesselRecords, chosen: Flags) -> None:
    source = layout.source
    lost = numbers_in(source, layout.value) * (1 if layout.outcome == "affected" else -1)
    if layout.outcome == "alive" and isinstance(layout.total, str):
        lost += numbers_in(source, layout.total)
    steps = records.steps(np.where(chosen, lost, np.nan))
    if -steps[steps < 0].sum() > max(_MOST_RECOVERED * steps[steps > 0].sum(), 1):
        raise InputError(
            f'By column "{layout.value}" of {source.name}, fewer are dead or affected at a later '
            f'"{records.column}" than at an earlier one. If it counts only the new cases, add them '
            f'up. If each time has its own organisms, give {named("by")} "{records.column}", or '
            f"{named('pool')} if they are replicates.",
            "by",
        )


def _at_each_time(layout: DoseLayout, records: VesselRecords) -> DoseLayout:
    """Without the start, before any exposure, and the times at which nothing was measured."""
    values, codes = encode(layout.source.collect([layout.value])[layout.value])
    occasion = distinct_rows(records.group, records.time)[1]
    measured = np.bincount(occasion, ~np.isnan(values.numbers[codes]))[occasion] > 0
    if not (measured & (records.time > 0)).any():
        return layout
    aside = {AT_START: records.time == 0, "from a time with no results": ~measured}
    return _carried_on(replace(layout, source=with_columns(layout.source, {}, aside)), records)


def _carried_on(layout: DoseLayout, records: VesselRecords) -> DoseLayout:
    """Records often end once all in a vessel have died. Left out, it would flatter the dose."""
    if layout.outcome == "response":
        return layout
    source, total = layout.source, layout.total
    value = numbers_in(source, layout.value)
    size = numbers_in(source, total) if isinstance(total, str) else total
    known = np.isfinite(value) & (records.time > 0)
    emptied = known & (value == (0 if layout.outcome == "alive" else size))
    ended = emptied & (records.time == records.latest(records.vessel, known))
    rows = pl.DataFrame(
        {"group": records.group, "vessel": records.vessel, "time": records.time}
    ).with_row_index("row")
    occasions = rows.filter(known).unique(["group", "time"], keep="first")
    missing = (
        rows.filter(ended)
        .join(occasions.select("group", later="time", dated="row"), on="group")
        .filter(pl.col("later") > pl.col("time"))
        .join(rows.select("vessel", later="time", blank="row"), on=["vessel", "later"], how="left")
        .sort("row", "later")
    )
    if missing.is_empty():
        return layout
    # A blank row takes its vessel's last record, and an absent one is added.
    origin = np.arange(len(value) + missing["blank"].null_count())
    dated, places = origin.copy(), missing["blank"].fill_null(-1).to_numpy().astype(np.intp)
    places[places < 0] = origin[len(value) :]
    origin[places], dated[places] = missing["row"].to_numpy(), missing["dated"].to_numpy()
    times = source.collect([records.column])[records.column].gather(dated)
    return replace(
        layout,
        source=with_columns(gathered(source, origin), {records.column: times}, {}),
        remark="A replicate whose records end when none is left counts as such at later times.",
        added=len(origin) - len(value),
    )


def _summed(
    layout: DoseLayout, records: VesselRecords, chosen: Flags, request: DoseRequest
) -> DoseLayout:
    """Each vessel's young up to the last chosen time, in its last row and under that time."""
    source, vessel = layout.source, records.vessel
    cells = source.collect([layout.value, records.column])
    values, codes = encode(cells[layout.value])
    young, end = values.numbers[codes], records.latest(records.group, chosen)
    wrong = np.isinf(young) | (young < 0)  # these stay as they are, to be refused with their rows
    counted = (records.time <= end) & np.isfinite(young) & ~wrong
    last = counted & (records.time == records.latest(vessel, counted))
    young = np.where(counted, young, np.nan)
    totals, remark = total_young(source.name, layout.headers, records, young, request)
    ends = np.zeros(records.group.max() + 1, dtype=np.intp)
    ends[records.group[records.time == end]] = np.flatnonzero(records.time == end)
    written = cells[layout.value].cast(pl.String)
    columns = {
        layout.value: pl.Series(totals[vessel]).cast(pl.String).zip_with(pl.Series(last), written),
        records.column: cells[records.column].gather(ends[records.group]),
    }
    aside = {"merged into their replicate's total": ~last & ~wrong}
    return replace(layout, source=with_columns(source, columns, aside), remark=remark)
