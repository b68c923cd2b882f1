"""A table with an outbreak in each row, as `predict` and `train` both read it."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from assaystat.analyses.outbreak.typed_values import PATIENTS, TypedValues, read_values
from assaystat.analyses.outbreak.wording import label
from assaystat.core.arrays import Floats, Integers
from assaystat.models.outbreak.agent_model import INCUBATION, SYMPTOMS
from assaystat.tables.columns.roles import Role, containing
from assaystat.tables.files.source import Source
from assaystat.tables.rows.rows import Rows
from assaystat.tables.values.durations import header_hours

OUTBREAK = "outbreak"

_HEADERS = {
    INCUBATION: "incubation",
    "diarrhea": "diarrh(?:o?ea|œa)",
    "fever": "fever",
    "vomiting": "vomit(?:ing|ed)?",
    "abdominal_pain": "abdo(?:minal)?(?: ?pains?| ?cramps?)?|stomach (?:pain|ache|cramps)|cramps",
}
ROLES = {
    name: Role(
        name,
        f"the {label(name)}",
        (header, containing(header)),
        never="bloody|kind|type|units?|sd|range|shortest|longest|minimum|maximum|max|duration"
        + "|n|count|number|cases" * (name != INCUBATION),
    )
    for name, header in _HEADERS.items()
} | {
    PATIENTS: Role(PATIENTS, "the number of patients", ("(?:(?:n|no|number) (?:of )?)?patients",)),
    OUTBREAK: Role(
        OUTBREAK, "the outbreaks' names", ("outbreak(?: id| name)?", "id|name|incident")
    ),
}


def columns_to_read(source: Source, columns: Mapping[str, str], more: Iterable[str]) -> list[str]:
    """Without names, the other columns are all that keeps like outbreaks in their own places."""
    return [*columns.values(), *more] if OUTBREAK in columns else list(source.columns)


def file_order(rows: Rows) -> Integers:
    """Each row as often as it counts, in the order of the file."""
    order = np.argsort(rows.row_number, kind="stable")
    return np.repeat(order, rows.count[order])


def cells(rows: Rows, column: str | None) -> list[str]:
    """Each row's text, which is empty without a column."""
    if column is None:
        return [""] * len(rows)
    labels = rows.columns[column].labels
    return [labels[code] for code in rows.codes[column].tolist()]


def outbreak_names(rows: Rows, columns: Mapping[str, str]) -> list[str]:
    """Each outbreak's name, or else its place in the file."""
    pairs = zip(cells(rows, columns.get(OUTBREAK)), rows.row_number.tolist(), strict=True)
    return [name or f"row {number}" for name, number in pairs]


def row_reader(
    rows: Rows, columns: Mapping[str, str], names: Iterable[str], unit: float | None
) -> Callable[[int, dict[str, str]], TypedValues]:
    """Reads one row's patients and values of these `names`, with any further texts."""
    texts = {name: cells(rows, columns[name]) for name in (*names, PATIENTS) if name in columns}
    unit = unit or header_hours(columns.get(INCUBATION, ""))
    percentages = _in_percent(rows, columns)
    return lambda index, further: read_values(
        {name: each[index].lower() for name, each in texts.items()} | further,
        lambda name, problem: rows.error(index, columns[name], problem),
        unit,
        percentages,
    )


def value_columns(typed: Sequence[TypedValues], names: Iterable[str]) -> dict[str, Floats]:
    return {name: np.array([each.values.get(name, np.nan) for each in typed]) for name in names}


def _in_percent(rows: Rows, columns: Mapping[str, str]) -> set[str]:
    """The symptoms whose columns mostly hold numbers that are too large for fractions."""
    shares = {name: columns[name] for name in SYMPTOMS if name in columns}
    numbers = {name: rows.columns[each].numbers[rows.codes[each]] for name, each in shares.items()}
    plain = {name: each[np.isfinite(each) & (each > 0)] for name, each in numbers.items()}
    return {name for name, each in plain.items() if 2 * (each > 1).sum() > len(each)}
