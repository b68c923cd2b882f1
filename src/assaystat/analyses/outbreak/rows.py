"""A table with an outbreak in each row, as `predict` and `train` both read it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from assaystat.analyses.outbreak.typed_values import TypedValues, read_values
from assaystat.analyses.outbreak.wording import label
from assaystat.core.arrays import Floats
from assaystat.core.result import Note
from assaystat.core.wording import listing
from assaystat.models.outbreak.agent_model import INCUBATION, PATIENTS, SYMPTOMS
from assaystat.tables.columns.roles import Role, containing
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import parse_number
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


def cells(rows: Rows, column: str | None) -> list[str]:
    """Each row's text, which is empty without a column."""
    if column is None:
        return [""] * len(rows)
    labels = rows.columns[column].labels
    return [labels[code] for code in rows.codes[column].tolist()]


def outbreak_names(rows: Rows, columns: Mapping[str, str], by: Sequence[str] = ()) -> list[str]:
    """Each outbreak's name, and its row where it has no name of its own within its group."""
    keys = list(zip(*(cells(rows, each) for each in (columns.get(OUTBREAK), *by)), strict=True))
    places = [*map(rows.place, range(len(rows)))]
    uses = Counter(key for key, _ in set(zip(keys, places, strict=True)))
    return [
        place if not key[0] else f"{key[0]} ({place})" if uses[key] > 1 else key[0]
        for key, place in zip(keys, places, strict=True)
    ]


def row_reader(
    rows: Rows, columns: Mapping[str, str], names: Iterable[str], unit: float | None
) -> Callable[[int, dict[str, str]], TypedValues]:
    """Reads one row's patients and values of these `names`, with any further texts."""
    texts = {name: cells(rows, columns[name]) for name in (*names, PATIENTS) if name in columns}
    unit = unit or header_hours(columns.get(INCUBATION, ""))
    largest, patients = _largest_share(rows, columns), _plain(rows, columns.get(PATIENTS))
    # What most rows cannot be, no row is.
    fractions = 2 * (largest > 1).sum() <= (largest > 0).sum()
    counts = 2 * (largest > patients)[patients > 0].sum() <= (largest * patients > 0).sum()
    return lambda index, further: read_values(
        {name: each[index].lower() for name, each in texts.items()} | further,
        lambda name, problem: rows.error(index, columns[name], problem),
        unit,
        fractions=bool(fractions),
        counts=bool(counts),
    )


def value_columns(typed: Sequence[TypedValues], names: Iterable[str]) -> dict[str, Floats]:
    return {name: np.array([each.values.get(name, np.nan) for each in typed]) for name in names}


def small_shares(rows: Rows, columns: Mapping[str, str]) -> list[Note]:
    """A warning for the rows that were read as percentages only because the others are."""
    largest = _largest_share(rows, columns)
    if not (small := rows.row_number[(largest > 0) & (largest <= 1)].tolist()):
        return []
    text = (
        f"No share is above 1 in {listing((f'row {each}' for each in small), 5)}. They were read "
        "as percentages, like the other rows. If they are fractions, multiply them by 100."
    )
    return [Note("warning", text)]


def _largest_share(rows: Rows, columns: Mapping[str, str]) -> Floats:
    """Of each row's shares that are plain numbers, and 0 without any."""
    shares = [_plain(rows, columns.get(name)) for name in SYMPTOMS]
    return np.asarray(np.max(shares, axis=0))


def _plain(rows: Rows, column: str | None) -> Floats:
    if column is None:
        return np.zeros(len(rows))
    numbers = [parse_number(text) or 0 for text in rows.columns[column].labels]
    return np.array(numbers, dtype=float)[rows.codes[column]]
