"""What rose, what fell and what cannot be told, with the largest changes first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from assaystat.analyses.groups import Key
from assaystat.analyses.screen.drug import Finding
from assaystat.core.errors import InputError
from assaystat.core.result import Note, Result, Table
from assaystat.core.wording import p_equals
from assaystat.models.trend.finding import STEADY, UNTESTED
from assaystat.numerics.tails import LEVEL, false_discovery_adjusted


@dataclass(frozen=True)
class Entry:
    key: Key
    context: str  # whatever tells it from the drug's other sets, such as the species
    finding: Finding
    adjusted_p_value: float
    verdict: str
    latest_stands_out: bool

    @property
    def name(self) -> str:
        return in_context(self.key[0], self.context)

    @property
    def flagged(self) -> bool:
        return self.verdict not in (STEADY, UNTESTED)

    @property
    def detail(self) -> Result | InputError:
        """Its own analysis, which opens by saying so if the screen judges it otherwise."""
        result = self.finding.result
        if isinstance(result, InputError):
            return result
        notes, adjusted = result.notes, f"adjusted {p_equals(self.adjusted_p_value)}"
        if self.flagged != (self.finding.row.get("p_value", 1) < LEVEL):
            text = (
                f"Flagged at this false discovery rate ({adjusted}), though not at the usual level."
                if self.flagged
                else f"No clear change: among this many tests, chance can explain it ({adjusted})."
            )
            notes = (Note("answer", f"{text} What follows takes this drug by itself."), *notes)
        if self.finding.headlines.latest_p_value < LEVEL and not self.latest_stands_out:
            text = "Among this many tests, chance can explain that the latest period stands out."
            notes = (*notes, Note("answer", text))
        if self.flagged:
            return replace(result, notes=notes)
        tables = tuple(map(_without_lasting_events, result.tables))
        return replace(result, notes=notes, tables=tables, charts=result.charts[:2])

    @property
    def moves(self) -> str:
        return self.finding.headlines.moves if self.flagged else ""


def ranked(findings: Mapping[Key, Finding], rate: float) -> list[Entry]:
    """Discoveries first, and within that by the size of the change."""
    contexts = _contexts(list(findings))
    tests = [(f.row.get("p_value", np.nan), f.headlines.latest_p_value) for f in findings.values()]
    lasting, latest = (false_discovery_adjusted(each).tolist() for each in np.transpose(tests))
    entries = [
        Entry(key, contexts[key], finding, p, finding.movement.finding(p, rate), last < rate)
        for (key, finding), p, last in zip(findings.items(), lasting, latest, strict=True)
    ]

    def order(entry: Entry) -> tuple[bool, bool, float]:
        size = np.nan_to_num(abs(entry.finding.row.get("change", 0)))
        return not entry.flagged, entry.verdict == UNTESTED, -size

    return sorted(entries, key=order)


def _without_lasting_events(table: Table) -> Table:
    if table.name != "events":
        return table
    return replace(table, build=lambda: table.frame.filter(kind="unusual period"))


def in_context(drugs: str, context: str) -> str:
    return f"{drugs} ({context})" if context else drugs


def _contexts(keys: Sequence[Key]) -> dict[Key, str]:
    varied = [at for at in range(1, len(keys[0])) if len({key[at] for key in keys}) > 1]
    return {key: ", ".join(filter(None, (key[at] for at in varied))) for key in keys}
