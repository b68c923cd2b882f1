"""A table with an outbreak in each row, and the ranking of each."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from assaystat.analyses.definition import from_source
from assaystat.analyses.groups import led_by
from assaystat.analyses.outbreak.agent_model import INCUBATION, STANDARD, AgentModel
from assaystat.analyses.outbreak.predict import wording
from assaystat.analyses.outbreak.predict.assessment import TITLE, ranking
from assaystat.analyses.outbreak.predict.comparison import DECISIVE_LEAD, Comparison
from assaystat.analyses.outbreak.predict.typed_values import (
    PATIENTS,
    Typed,
    in_percent,
    read_values,
)
from assaystat.analyses.outbreak.predict.warning_signs import SIGNS
from assaystat.core.arrays import Flags
from assaystat.core.errors import InputError
from assaystat.core.result import Axis, Bars, Chart, Note, Panel, Result, Table, as_frame
from assaystat.core.wording import counted, listing
from assaystat.tables.columns.roles import Role, containing, find_column
from assaystat.tables.files.source import Source
from assaystat.tables.limits import check_size
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import tally
from assaystat.tables.spelling import NO_LABEL, NO_VALUE, words
from assaystat.tables.values.durations import header_hours

MOST_OUTBREAKS = 100_000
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
        f"the {wording.label(name)}",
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
_ABSENT = re.compile(r"no?|f(?:alse)?|0(?:[.,]0*)? ?(?:%|/ ?\d+)?")
_PRESENT = re.compile(r"y(?:es)?|t(?:rue)?|\d+(?:[.,]\d*)? ?(?:%|/ ?\d+)?")


@dataclass(frozen=True)
class _Outbreaks:
    """`keys` hold each outbreak's cells in the `leading` columns, which end with its name."""

    leading: list[str]
    keys: list[tuple[str, ...]]
    typed: list[Typed]
    signs: list[list[str]]
    comparison: Comparison

    def named(self, chosen: Sequence[bool] | Flags) -> str:
        return listing((key[-1] for key, flag in zip(self.keys, chosen, strict=True) if flag), 5)


def assess_table(
    model: AgentModel,
    source: Source,
    named: Mapping[str, str],
    signs: Collection[str],
    unit: float | None,
    by: Sequence[str],
    where: Sequence[str],
) -> Result:
    """`named` holds the columns that the user chose. `signs` apply to every outbreak."""
    columns = _find_columns(model, source, named)
    by = source.each_column(by, "by")
    # Without names, the other columns are all that keeps like outbreaks in their own places.
    rows = tally(
        source, [*columns.values(), *by] if OUTBREAK in columns else source.columns, where=where
    )
    check_size(source.name, int(rows.count.sum()), MOST_OUTBREAKS, "outbreaks")
    account = rows.account({})[1]
    rows = rows.take(np.repeat(np.arange(len(rows)), rows.count))
    rows = rows.take(np.argsort(rows.row_number, kind="stable"))
    if INCUBATION in columns:
        unit = unit or header_hours(columns[INCUBATION])
    outbreaks = _read(model, rows, columns, signs, unit, by)
    tables = (
        Table("summary", "Each outbreak", partial(_summary, outbreaks)),
        Table("advice", "What to pursue", partial(_advice, outbreaks), main=True),
        Table("ranking", "Ranking", partial(_ranking, outbreaks)),
    )
    chart = Chart("first_ranked", "The first-ranked agents", partial(_panels, outbreaks.comparison))
    notes = (*_notes(outbreaks), *wording.model_notes(model), account)
    result = Result(TITLE, notes, tables, (chart,), wording.methods(model))
    return from_source(result, source, {wording.label(name): at for name, at in columns.items()})


def _find_columns(model: AgentModel, source: Source, named: Mapping[str, str]) -> dict[str, str]:
    roles = ROLES | {name: Role(name, "a warning sign", (s.header,)) for name, s in SIGNS.items()}
    columns = {}
    for name in (OUTBREAK, *model.inputs, *model.levels, PATIENTS):
        if name not in (OUTBREAK, *STANDARD, PATIENTS):
            matching = [column for column in source.columns if words(column) == words(name)]
            if matching or name in named:
                columns[name] = source.column(named.get(name, name), "value")
        elif found := find_column(
            source, roles[name], named.get(name), required=name == INCUBATION
        ):
            columns[name] = found
    for name in SIGNS.keys() - columns.keys():
        if fitting := roles[name].best(source.columns):
            columns[name] = fitting[0]
    return {
        name: columns[name]
        for name in (OUTBREAK, *model.inputs, *model.levels, PATIENTS, *SIGNS)
        if name in columns
    }


def _read(
    model: AgentModel,
    rows: Rows,
    columns: Mapping[str, str],
    signs: Collection[str],
    unit: float | None,
    by: Sequence[str],
) -> _Outbreaks:
    def cell(index: int, column: str) -> str:
        return rows.columns[column].labels[rows.codes[column][index]]

    def refusal(index: int, name: str, problem: str) -> InputError:
        return rows.error(index, columns[name], problem)

    def has(index: int, sign: str) -> bool:
        text = cell(index, columns[sign]).lower() if sign in columns else ""
        if sign in model.inputs or text in NO_VALUE or _ABSENT.fullmatch(text):
            return False
        if not _PRESENT.fullmatch(text):
            raise refusal(index, sign, "is not yes, no or a share")
        return True

    measured = [name for name in (*model.inputs, PATIENTS) if name in columns]
    percentages = in_percent(rows, columns)
    keys, typed, found = [], [], []
    for index in range(len(rows)):
        name = cell(index, columns[OUTBREAK]) if OUTBREAK in columns else ""
        keys.append((*(cell(index, each) for each in by), name or f"row {rows.row_number[index]}"))
        texts = {each: cell(index, columns[each]).lower() for each in measured}
        for column in model.levels.keys() & columns.keys():
            if (level := cell(index, columns[column])).lower() not in NO_LABEL:
                if (indicators := model.indicators(column, level)) is None:
                    raise refusal(index, column, f"is not one of {listing(model.levels[column])}")
                texts |= indicators
        typed.append(read_values(texts, partial(refusal, index), unit, percentages))
        found.append([sign for sign in SIGNS if sign in signs or has(index, sign)])
    values = {
        name: np.array([each.values.get(name, np.nan) for each in typed]) for name in model.inputs
    }
    return _Outbreaks([*by, OUTBREAK], keys, typed, found, Comparison.of(model, values, len(rows)))


def _notes(outbreaks: _Outbreaks) -> Iterator[Note]:
    comparison, indices = outbreaks.comparison, range(len(outbreaks.keys))
    for sign in SIGNS:
        if names := outbreaks.named([sign in signs for signs in outbreaks.signs]):
            yield from (Note("answer", f"{names}. {n.text}") for n in wording.sign_notes([sign]))
    ranked, clear = ~comparison.withheld, int((comparison.lead >= DECISIVE_LEAD).sum())
    yield Note(
        "answer",
        f"Ranked {ranked.sum():,} of {counted(len(ranked), 'outbreak')}. In {clear:,}, the first "
        f"agent leads by {100 * DECISIVE_LEAD:.0f} points or more and is the one to pursue; "
        "otherwise pursue the first three.",
    )
    for index in np.flatnonzero(~ranked)[:5].tolist():
        name = outbreaks.keys[index][-1]
        yield Note("warning", f'No ranking for "{name}": {wording.reason(comparison, index)}.')
    if (more := (~ranked).sum() - 5) > 0:
        yield Note("warning", f"No ranking for {more:,} more. The summary gives each reason.")
    doubts = {
        "Not typical of the agent ranked first": [
            bool(wording.misfit(comparison, index)) for index in indices
        ],
        "Averaged over values that were not recorded": [
            bool(wording.unrecorded(comparison, index)) for index in indices
        ],
        f"Rough, with fewer than {wording.FEWEST_PATIENTS} patients": [
            (each.patients or np.inf) < wording.FEWEST_PATIENTS for each in outbreaks.typed
        ],
    }
    for doubt, chosen in doubts.items():
        if names := outbreaks.named(ranked & chosen):
            yield Note("warning", f"{doubt}: {names}.")


def _summary(outbreaks: _Outbreaks) -> pl.DataFrame:
    comparison, indices = outbreaks.comparison, range(len(outbreaks.keys))
    pursued = [comparison.pursued(index) for index in indices]
    columns: dict[str, Any] = {
        "rule_out": _joined([[SIGNS[sign].causes for sign in each] for each in outbreaks.signs]),
        "agent": _joined([each[:1] for each in pursued]),
        "probability": comparison.probability.max(axis=1),
        "lead": comparison.lead,
        "pursue": _joined(pursued),
        "also_compatible": _joined(
            [[each.agent for each in comparison.also_fitting(index)] for index in indices]
        ),
        "not_recorded": _joined([wording.unrecorded(comparison, index) for index in indices]),
        "doubt": pl.Series(
            [wording.misfit(comparison, index) for index in indices], dtype=pl.String
        ),
        "reason": pl.Series(
            [wording.reason(comparison, index) for index in indices], dtype=pl.String
        ),
    }
    return led_by(outbreaks.leading, outbreaks.keys, as_frame(columns))


def _advice(outbreaks: _Outbreaks) -> pl.DataFrame:
    """The summary's gist, narrow enough for a terminal."""
    rest = pl.exclude("agent", "lead", "not_recorded", "doubt", "reason")
    return _summary(outbreaks).select(rest).with_columns(pl.col("pursue").fill_null("(withheld)"))


def _joined(lists: Sequence[Sequence[str]]) -> pl.Series:
    return pl.Series(["; ".join(each) or None for each in lists], dtype=pl.String)


def _ranking(outbreaks: _Outbreaks) -> pl.DataFrame:
    comparison = outbreaks.comparison
    owners = np.repeat(np.flatnonzero(~comparison.withheld), len(comparison.model.classes))
    keys = [outbreaks.keys[index] for index in owners]
    return led_by(outbreaks.leading, keys, as_frame(ranking(comparison)))


def _panels(comparison: Comparison) -> list[Panel]:
    names = [*comparison.model.classes, "withheld"]
    first = np.where(comparison.withheld, len(names) - 1, comparison.order[:, 0])
    bars = Bars(np.arange(len(names)), np.bincount(first, minlength=len(names)))
    ticks = {float(at): name for at, name in enumerate(names)}
    return [Panel(Axis(ticks=ticks), Axis("Outbreaks"), [bars])]
