"""Describes an export as a list of layouts, one for each column of results."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import listing
from assaystat.tables.columns.content import Content, measure
from assaystat.tables.columns.headings import heading, holds_other_facts, named_for
from assaystat.tables.columns.layout import ResultLayout, find_measurements, layout_around
from assaystat.tables.columns.mic_columns import (
    check_drug,
    check_unit,
    content_of,
    holds_counts,
    in_other_unit,
    is_coded_drug,
    named_signs,
    plain_zones,
    unnamed_mics,
)
from assaystat.tables.columns.reshape import COUNT_COLUMN, dilution_headers, stack, zone_headers
from assaystat.tables.columns.roles import DRUG, MIC, SIGN, UNIT, ZONE, Role, no_column, only_column
from assaystat.tables.columns.unnamed import drugs_column
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import fold, words
from assaystat.tables.surveillance.own_calls import UNNAMED, with_calls
from assaystat.tables.surveillance.store import ColumnStore, occurrences
from assaystat.tables.values.mic import parse_mic

_FIRST_ROWS = 200


@dataclass(frozen=True)
class GivenColumns:
    """The headers of a laboratory's own table, where they do not make their roles plain."""

    drug: str | None = None
    mic: str | None = None
    zone: str | None = None
    sign: str | None = None


@dataclass(frozen=True)
class Description:
    """In a long table each layout has a column of `drugs`; otherwise each has its `drug`."""

    store: ColumnStore
    layouts: list[ResultLayout]
    notes: list[Note]


def describe(
    source: Source,
    given: GivenColumns,
    drugs: Sequence[str],
    count: str | None,
    taken: Sequence[str],
    calls: bool = False,
) -> Description:
    """`taken` are the columns that the user has given another role.

    A drug with nothing but calls always has a layout. `calls` asks for those beside results too.
    """
    found = _measured(source, given, drugs, count, taken)
    long = source.column(given.drug, "drug_column") if given.drug else drugs_column(source)
    layouts, notes = with_calls(found.store, found.layouts, long, drugs, count, taken, calls)
    found = Description(found.store, layouts, [*found.notes, *notes])
    if found.layouts:
        return found
    if given.drug:
        raise no_column(source, Role("mic", "the results"), f"{named('mic')} or {named('zone')}")
    raise InputError(
        f"No column of {source.name} plainly holds MICs or zones. Name each drug's column with "
        f"{named('drug')}, or those of a long table with {named('drug_column')} and "
        f"{named('mic')} or {named('zone')}. {source.describe_columns()}",
        "drug",
    )


def _measured(
    source: Source,
    given: GivenColumns,
    drugs: Sequence[str],
    count: str | None,
    taken: Sequence[str],
) -> Description:
    if layouts := _long_layouts(source, given, count):
        for drug in () if layouts[0].drugs else drugs:
            check_drug(source, drug, layouts[0].value, "zone" if layouts[0].zones else "mic")
        return _in_known_units(Description(ColumnStore(layouts[0].source), layouts, []))
    listed = drugs and DRUG.best(source.columns)
    if given.drug or (listed and not any(named_for(source.columns, each) for each in drugs)):
        return Description(ColumnStore(source), [], [])
    return _in_known_units(_wide(source, drugs, count, taken))


def _in_known_units(found: Description) -> Description:
    """MICs in another unit are left out, so that the other columns can go on."""
    other = [each.value for each in found.layouts if not each.zones and in_other_unit(each.value)]
    kept = [each for each in found.layouts if each.zones or each.value not in other]
    if other and not kept:
        check_unit(found.store.source, other[0])
    text = f"Not analysed: the MICs in {listing(other)} are not in mg/L. Convert them."
    return Description(found.store, kept, [*found.notes, Note("warning", text)]) if other else found


def _long_layouts(source: Source, given: GivenColumns, count: str | None) -> list[ResultLayout]:
    """A table with one column of MICs, one of zones or both, whatever the number of drugs."""
    drugs = source.column(given.drug, "drug_column") if given.drug else drugs_column(source)
    chosen = [(given.mic, "mic"), (given.zone, "zone")]
    values = {source.column(name, option): option == "zone" for name, option in chosen if name}
    across = dilution_headers(source.columns) or zone_headers(source.columns)
    if across and not values and not count:
        layouts = [find_measurements(source)]
    else:
        values = values or _plain_results(source, bool(drugs))
        if not values and (column := unnamed_mics(source)):
            values = {column: False}
        layouts = [
            layout_around(source, value, given.sign, None, count, zones)
            for value, zones in values.items()
        ]
    if drugs:
        return [replace(layout, drugs=drugs) for layout in layouts]
    if layouts and layouts[0].drugs:
        return layouts
    if len(layouts) == 1 and (counts := _counts_under_drugs(layouts[0])):
        stacked = stack(source, {column: column for column in counts}, "drug")
        return [replace(layouts[0], source=stacked, count=COUNT_COLUMN, drugs="drug")]
    return [replace(each, drug=heading(each.value).drug or UNNAMED) for each in layouts]


def _plain_results(source: Source, long: bool) -> dict[str, bool]:
    """The columns of results that are named for no drug, and whether each holds zones."""
    titles = {each: heading(each) for each in source.columns}
    wide = not long and any(title.known for title in titles.values())
    values = {}
    for role in (MIC, ZONE):
        own = [each for each, title in titles.items() if bool(title.zones) == (role is ZONE)]
        fitting = [each for each in role.best(own) if not titles[each].known]
        if role is ZONE:
            fitting = plain_zones(source) or fitting
        if not long or len(fitting) > 1:
            fitting = [each for each in fitting if not titles[each].drug or MIC.rank(each) == 0]
        column = only_column(source, role, fitting)
        if not column or (not long and role is ZONE and _has_signed_mics(source, column)):
            continue
        if titles[column].zones is not None:
            values[column] = role is ZONE
        elif not wide:  # a header such as "Result" says little, so the values decide
            content = content_of(source, column)
            if not content.is_text and (long or content.numbers):
                values[column] = content.are_zones and not UNIT.best(source.columns)
    return values


def _has_signed_mics(source: Source, besides: str) -> bool:
    """Then "Zone" is one column among the drugs, or a region, and not the table's only result."""
    others = (each for each in source.columns if each != besides and not holds_other_facts(each))
    contents = (content_of(source, each) for each in others)
    return any(content.signed and content.share(parse_mic) > 0.8 for content in contents)


def _counts_under_drugs(layout: ResultLayout) -> list[str]:
    """The columns named for drugs beside a scale that runs down one column."""
    if layout.count or heading(layout.value).drug:
        return []
    source = layout.source
    others = [
        each for each in source.columns if each != layout.value and not holds_other_facts(each)
    ]
    counts = [each for each in others if holds_counts(source, each)]
    return counts if any(heading(each).known for each in counts) else []


def _wide(
    source: Source, drugs: Sequence[str], count: str | None, taken: Sequence[str]
) -> Description:
    """A table with one column, or one group of columns, a drug."""
    columns = [each for each in _candidates(source, drugs) if words(each) not in map(words, taken)]
    first = source.collect(columns, _FIRST_ROWS)
    columns = [
        each
        for each in columns
        if heading(each).zones is not None
        or not Content(Counter(map(fold, first[each].to_list()))).is_text
    ]
    store = ColumnStore(source)
    signs = {column: named_signs(source, column) for column in columns}
    rows = store.rows([*columns, *[*each for each in signs.values()]])
    contents = {column: Content(occurrences(rows, column)) for column in columns}
    kinds = {
        column: measure(heading(column), content, bool(signs[column]), asked=bool(drugs))
        for column, content in contents.items()
    }
    places = [source.columns.index(column) for column in columns if kinds[column]] or [0]
    among_drugs = source.columns[places[0] : places[-1]]
    layouts, passed = [], []
    for column, content in contents.items():
        if kind := kinds[column] or (content.likely_measure if column in among_drugs else None):
            layout = layout_around(source, column, None, None, count, kind == "zone")
            layouts.append(replace(layout, drug=heading(column).drug or column, drugs=None))
        elif 2 * content.numbers.total() > content.size:
            passed.append(column)
    advice = f"Name one with {named('drug')} to take it."
    text = f"Not taken for drugs: the numbers in {listing(passed)}. {advice}"
    return Description(store, layouts, [Note("info", text)] if passed else [])


def _candidates(source: Source, drugs: Sequence[str]) -> list[str]:
    """The columns whose headers do not rule them out."""
    columns = [each for each in source.columns if SIGN.rank(each) is None]
    if drugs:
        own = [*(named_for(columns, drug) or [source.column(drug, "drug")]) for drug in drugs]
        return [each for each in columns if each in own]
    columns = [
        each for each in columns if not holds_other_facts(each) or is_coded_drug(source, each)
    ]
    # Beside "AMP MIC", a column such as "AMP from" says something else about that drug.
    marked = [heading(each) for each in columns if heading(each).zones is not None]
    about = tuple(f"{words(title.drug)} " for title in marked)
    return [
        each
        for each in columns
        if heading(each).zones is not None or not words(heading(each).drug).startswith(about)
    ]
