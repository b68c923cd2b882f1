"""The tables of a screen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, fields
from typing import Any

from assaystat.analyses.columns import from_rows
from assaystat.analyses.distribution import DistributionRow
from assaystat.analyses.groups import Key, led_by
from assaystat.analyses.screen.drug import DrugTask
from assaystat.analyses.screen.ranking import Entry
from assaystat.analyses.screen.wording import only_calls
from assaystat.core.errors import InputError
from assaystat.core.result import CellStyle, Table, TableStyle, as_frame
from assaystat.models.calls import Breakpoint, call_shares
from assaystat.tables.surveillance.problems import Problem

_CHANGE = "The change is that of the mean MIC over the years, in dilutions, towards resistance. "
_COLUMNS = (
    "n model p_value undetermined resistant ecoff periods adjusted_p_value finding change "
    "what_moved mic50 mic90 share_below share_above share_undetermined divided_at cutoff_source "
    "reason"
)


def tables_of(
    entries: Sequence[Entry], leading: Sequence[str], problems: Sequence[Problem]
) -> tuple[Table, ...]:
    names = " ".join(field.name for field in fields(Problem))
    return (
        Table(
            "summary",
            "Every drug and species",
            lambda: led_by(leading, [e.key for e in entries], as_frame(_summary(entries))),
            ("" if only_calls(entries) else _CHANGE)
            + "With only calls, the change is that of the resistant share.",
        ),
        Table(
            "ranking",
            "Ranked by the size of the change",
            lambda: _ranking(entries),
            main=True,
            style=lambda: TableStyle({"drug": [CellStyle(link=entry.name) for entry in entries]}),
        ),
        Table(
            "data_quality",
            "Data quality",
            lambda: from_rows(names, list(map(astuple, problems))),
            main=bool(problems),
        ),
    )


def distribution_rows(
    entries: Sequence[Entry], tasks: Mapping[Key, DrugTask | InputError]
) -> Iterator[DistributionRow]:
    for entry in sorted(entries, key=lambda entry: entry.key):
        task, row = tasks[entry.key], entry.finding.row
        if isinstance(task, DrugTask) and not task.counts.scale.calls:
            at = row.get("cutoff_bin")
            bar = None if at is None else Breakpoint(at, at)
            counts, shares = task.counts_for_share(at), None
            if bar:
                shares = call_shares(bar.calls(counts), bar.allows(counts), counts.count)
            yield DistributionRow(entry.key, counts, shares, bar, row.get("cutoff_source", ""))


def _summary(entries: Sequence[Entry]) -> dict[str, list[Any]]:
    rows = [
        {
            **entry.finding.row,
            "adjusted_p_value": entry.adjusted_p_value,
            "finding": entry.verdict,
            "what_moved": entry.moves or None,
        }
        for entry in entries
    ]
    return {name: [row.get(name) for row in rows] for name in _COLUMNS.split()}


def _ranking(entries: Sequence[Entry]) -> dict[str, list[Any]]:
    """The columns of the summary that fit on a page."""
    columns = _summary(entries)
    names = ("n", "finding", "change", "adjusted_p_value", "mic50", "mic90", "share_above")
    return {"drug": [entry.name for entry in entries], **{name: columns[name] for name in names}}
