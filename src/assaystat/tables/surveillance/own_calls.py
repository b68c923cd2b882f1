"""Gives each column of results the export's own calls, and finds the drugs with nothing else."""

from collections.abc import Sequence
from dataclasses import replace

from assaystat.core.calls import NO_CALL
from assaystat.core.result import Note
from assaystat.core.wording import listing
from assaystat.tables.columns.call_columns import are_calls, possible_calls
from assaystat.tables.columns.content import Content
from assaystat.tables.columns.headings import heading, named_for
from assaystat.tables.columns.layout import ResultLayout, layout_around
from assaystat.tables.spelling import words
from assaystat.tables.surveillance.store import ColumnStore, occurrences
from assaystat.tables.values.antimicrobials import same_drug
from assaystat.tables.values.calls import is_understood, parse_call

UNNAMED = "unnamed drug"


def with_calls(
    store: ColumnStore,
    layouts: list[ResultLayout],
    drug_column: str | None,
    drugs: Sequence[str],
    count: str | None,
    taken: Sequence[str],
    beside_results: bool,
) -> tuple[list[ResultLayout], list[Note]]:
    """`drug_column` is that of a long table, and `drugs` are the only ones wanted, if any."""
    source, values = store.source, [each.value for each in layouts]
    about = {
        column: header
        for column, header in possible_calls(source).items()
        if column not in values and words(column) not in map(words, taken)
        if beside_results or not any(_is_about(header, each) for each in layouts)
    }
    rows = store.rows([*about, *values])
    cells = {column: occurrences(rows, column) for column in (*about, *values)}
    about = {column: header for column, header in about.items() if are_calls(cells[column])}

    def paired(layout: ResultLayout) -> ResultLayout:
        own = [column for column, header in about.items() if _is_about(header, layout)]
        own.sort(key=lambda column: about[column] != layout.value)
        if not own and any(parse_call(cell) != NO_CALL for cell in cells[layout.value]):
            only = not Content(cells[layout.value]).numbers
            if only or beside_results:
                return replace(layout, calls=layout.value, calls_only=only)
        return replace(layout, calls=own[0]) if own else layout

    found, passed = [*map(paired, layouts)], []
    for column, header in about.items():
        title = heading(header)
        if any(_is_about(header, each) for each in found):
            continue
        if not drug_column and drugs and not any(named_for([header], each) for each in drugs):
            continue
        if layouts and not (title.known or title.coded or drugs):
            passed.append(column)
            continue
        long = None if title.known else drug_column
        # A column of calls may merely follow one that names no drug, such as the year.
        named = title.known or title.coded or header == column or header not in source.columns
        drug = None if long else title.drug if named and title.drug else UNNAMED
        layout = layout_around(source, column, None, None, count)
        found.append(replace(layout, drug=drug, drugs=long, calls=column, calls_only=True))

    beside = {each.calls for each in found if each.calls_only or each.calls != each.value}
    odd = sorted(
        {cell for each in beside if each for cell in cells[each] if not is_understood(cell)}
    )
    notes = [Note("warning", f"Not understood, and taken as no call: {listing(odd)}.")] * bool(odd)
    if passed:
        notes.append(Note("info", f"The calls in {listing(passed)} are of no known drug."))
    return found, notes


def _is_about(header: str, layout: ResultLayout) -> bool:
    title = heading(header)
    if layout.drugs or (layout.drug == UNNAMED and not layout.calls_only):
        return not title.known
    return header == layout.value or same_drug(title.drug, layout.drug or "")
