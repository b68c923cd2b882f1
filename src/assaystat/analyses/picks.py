"""The values in a table from which the page lets people pick, for the `Picked` marker."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from assaystat.core.errors import InputError
lazy from assaystat.tables.columns.headings import heading
lazy from assaystat.tables.columns.unnamed import drugs_column
lazy from assaystat.tables.files.source import Source
lazy from assaystat.tables.rows.tally import tally
lazy from assaystat.tables.surveillance.layouts import GivenColumns, describe

type Chosen = Mapping[str, Any]

# Nobody finds a value in a longer list. It can still be typed.
_MOST_VALUES = 200
_MOST_COLUMNS = 60
_SAMPLE_ROWS = 5_000


def drugs(source: Source, options: Chosen) -> list[str]:
    if column := options.get("drug_column") or drugs_column(source):
        return _values(source, source.column(column, "drug_column"))
    layouts = describe(source, GivenColumns(), (), None, ()).layouts
    if layouts[0].drugs:
        return _values(layouts[0].source, layouts[0].drugs)
    return list(dict.fromkeys(filter(None, (heading(each.value).drug for each in layouts))))


def filters(source: Source, _: Chosen) -> list[str]:
    return _pairs(source, source.columns[:_MOST_COLUMNS])


def values_of(option: str) -> Callable[[Source, Chosen], list[str]]:
    """Of the column that another option names."""
    return lambda source, options: _values(source, options.get(option, ""))


def pairs_of(option: str) -> Callable[[Source, Chosen], list[str]]:
    """COLUMN=VALUE, of the columns that another option names."""
    return lambda source, options: _pairs(source, options.get(option, ()))


def _pairs(source: Source, columns: Sequence[str]) -> list[str]:
    return [f"{column}={value}" for column in columns for value in _values(source, column)]


def _values(source: Source, column: str) -> list[str]:
    with suppress(InputError):
        if column in source.columns and (
            source.cells.collect([column], _SAMPLE_ROWS)[column].n_unique() <= _MOST_VALUES
        ):
            labels = tally(source, [column]).text(column)[0]
            return labels if len(labels) <= _MOST_VALUES else []
    return []
