"""Run an analysis on each group of rows, and join the results into one."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import polars as pl

from assaystat.analyses.across_groups import across_groups
from assaystat.analyses.rehearsal import ReadingDone, before_fit
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.progress import track
from assaystat.core.result import CellStyle, Chart, Note, Result, Table, TableStyle
from assaystat.tables import limits
from assaystat.tables.rows.rows import Rows

type Key = tuple[str, ...]


class EndpointColumn(str):
    """Among `by`, a column that the user never named, and whose values are their own headers."""

    __slots__ = ()


def each_group(by: Sequence[str], rows: Rows, analyse: Callable[[Rows], Result]) -> Result:
    """A group that cannot be analysed gets a row with the reason, and the rest go on."""
    return combined(by, rows, attempted(by, rows, analyse))


def attempted[Outcome](
    by: Sequence[str], rows: Rows, analyse: Callable[[Rows], Outcome]
) -> dict[Key, Outcome | InputError]:
    if not by:
        return {(): analyse(rows)}
    if (groups := len(rows.group_codes(by)[0])) > limits.GROUPS:
        message = f"{named('by')} makes {groups:,} groups, and the limit is {limits.GROUPS:,}."
        raise InputError(message, "by")
    outcomes: dict[Key, Outcome | InputError] = {}
    miscounted = rows.intake.miscounted if rows.intake else {}
    for key, group in track(rows.groups(by), "Analysing groups"):
        try:
            with suppress(ReadingDone):
                outcomes[key] = miscounted.get(key) or analyse(group)
        except InputError as error:
            outcomes[key] = error
    if len(outcomes) < groups:  # a rehearsal, in which each group has counted its own rows
        before_fit([replace(rows.account({})[1], used=0), *not_analysed(by, outcomes)])
    return outcomes


def not_analysed(by: Sequence[str], outcomes: Mapping[Key, object]) -> list[Note]:
    return [
        Note("warning", f"Not analysed: {group_name(by, key)}. {outcome}")
        for key, outcome in outcomes.items()
        if isinstance(outcome, InputError)
    ]


def combined(by: Sequence[str], rows: Rows, outcomes: Mapping[Key, Result | InputError]) -> Result:
    if isinstance(whole := outcomes.get(()), Result):
        return whole
    names = {key: group_name(by, key) for key in outcomes}
    errors = {key: error for key, error in outcomes.items() if isinstance(error, InputError)}
    if len(errors) == len(outcomes):
        key, first = next(iter(errors.items()))
        raise InputError(f"No group could be analysed. {names[key]}: {first}", first.option)
    result = joined(by, outcomes, names)
    concluded = {names[k]: o.conclusions for k, o in outcomes.items() if isinstance(o, Result)}
    opening = across_groups(concluded, [names[key] for key in errors])
    notes = (*opening, *result.notes, rows.account({})[1])
    return replace(result, notes=notes, tables=tuple(linked(by, each) for each in result.tables))


def linked(by: Sequence[str], table: Table) -> Table:
    """A table that is led by its groups, with a link from each row to its group's section."""

    def style() -> TableStyle:
        own, keys = table.style(), table.frame[:, : len(by)]
        links = [CellStyle(link=group_name(by, key)) for key in keys.rows()]
        return replace(own, cells={**own.cells, keys.columns[0]: links})

    return replace(table, style=style) if by and table.main else table


def joined(
    by: Sequence[str], outcomes: Mapping[Key, Result | InputError], names: Mapping[Key, str]
) -> Result:
    notes: list[Note] = []
    charts: list[Chart] = []
    tables: dict[str, Table] = {}
    results = {key: outcome for key, outcome in outcomes.items() if isinstance(outcome, Result)}
    for key, outcome in outcomes.items():
        if isinstance(outcome, InputError):
            notes.append(Note("warning", f"Not analysed: {outcome}", names[key]))
            continue
        notes += [replace(note, group=names[key]) for note in outcome.notes]
        charts += [replace(chart, group=names[key]) for chart in outcome.charts]
        tables |= {table.name: table for table in outcome.tables if table.name not in tables}
    whole = (
        replace(t, build=partial(_of_all_groups, t.name, by, outcomes)) for t in tables.values()
    )
    methods = merged_methods(each.methods for each in results.values())
    title = next((each.title for each in results.values()), "")
    fits = {names[key]: fit for key, each in results.items() for fit in each.fits.values()}
    return Result(title, tuple(notes), tuple(whole), tuple(charts), methods, fits=fits)


def merged_methods(paragraphs: Iterable[str]) -> str:
    """Each of their sentences once."""
    return " ".join(dict.fromkeys(*re.split(r"(?<=\.) (?=[A-Z])", each) for each in paragraphs))


def _of_all_groups(
    name: str, by: Sequence[str], outcomes: Mapping[Key, Result | InputError]
) -> pl.DataFrame:
    frames = {}
    for key, outcome in outcomes.items():
        if isinstance(outcome, Result):
            if table := next((each for each in outcome.tables if each.name == name), None):
                frames[key] = table.frame
        elif name == "summary":
            frames[key] = pl.DataFrame({"reason": [str(outcome)]})
    return stacked(by, frames)


def stacked(by: Sequence[str], frames: Mapping[Key, pl.DataFrame]) -> pl.DataFrame:
    """The groups' frames as one, which leads with the groups and ends with any `reason`."""
    whole = pl.concat(frames.values(), how="diagonal_relaxed")
    whole = whole.select(sorted(whole.columns, key=lambda column: column == "reason"))
    return led_by(by, [*[key] * len(frame) for key, frame in frames.items()], whole)


def group_name(by: Sequence[str], key: Key) -> str:
    return ", ".join(
        f'results for "{value}"' if isinstance(name, EndpointColumn) else f"{name} {value}"
        for name, value in zip(by, key, strict=True)
    )


def led_by(by: Sequence[str], keys: Sequence[Key], frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with its rows' groups in front."""
    names = [f"{column} (group)" if column in frame.columns else column for column in by]
    leading = [
        pl.Series(name, [key[at] for key in keys], pl.String) for at, name in enumerate(names)
    ]
    return pl.DataFrame([*leading, *frame])
