"""One drug's results, or its calls where the table has nothing else."""

from contextlib import suppress
from dataclasses import replace

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables.columns.content import Content
from assaystat.tables.columns.first_rows import first_rows
from assaystat.tables.columns.layout import ResultLayout, find_measurements
from assaystat.tables.columns.mic_columns import drug_filter
from assaystat.tables.files.source import Source
from assaystat.tables.surveillance.layouts import GivenColumns, describe


def results_or_calls(
    source: Source, given: GivenColumns, drug: str | None, count: str | None
) -> ResultLayout:
    try:
        layout = find_measurements(
            source, mic=given.mic, zone=given.zone, sign=given.sign, drug=drug, count=count
        )
    except InputError:
        if calls := _only_calls(source, given, drug, count):
            return calls
        raise
    cells = first_rows(layout.source)[layout.value].filled
    wordy = cells and not Content(cells).numbers
    return (_only_calls(source, given, drug, count) if wordy else None) or layout


def _only_calls(
    source: Source, given: GivenColumns, drug: str | None, count: str | None
) -> ResultLayout | None:
    layouts = []
    with suppress(InputError):  # the search for MICs gives the better message
        layouts = describe(source, given, [drug] if drug else [], count, []).layouts
    if not (layouts and all(each.calls_only for each in layouts)):
        return None
    layout, *others = layouts
    if others:
        raise InputError(
            f"{source.name} has calls in several columns: "
            f"{listing((each.value for each in layouts), 30)}. Choose one with {named('drug')}.",
            "drug",
        )
    if drug and layout.drugs:
        return replace(layout, source=layout.source.only(drug_filter(source, layout.drugs, [drug])))
    return layout
