"""What rose, what fell and what cannot be told, with the largest changes first."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from assaystat.analyses.groups import Key
from assaystat.analyses.screen.drug import Finding
from assaystat.core.errors import InputError
from assaystat.core.result import Note, Result
from assaystat.numerics.tails import LEVEL, false_discovery_adjusted

ROSE, FELL, UNCLEAR = "rose", "fell", "changed, but unclear how"
STEADY, UNTESTED = "no clear change", "cannot be told"


@dataclass(frozen=True)
class Entry:
    key: Key
    name: str
    finding: Finding
    adjusted_p_value: float
    verdict: str

    @property
    def flagged(self) -> bool:
        return self.verdict in (ROSE, FELL, UNCLEAR)

    @property
    def detail(self) -> Result | InputError:
        """Its own analysis, which must not claim a change that the screen puts down to chance."""
        result = self.finding.result
        if isinstance(result, InputError) or self.flagged:
            return result
        caution = "Among this many tests, the change below may well be chance."
        doubted = [Note("answer", caution)] if self.finding.row.get("p_value", 1) < LEVEL else []
        return replace(result, notes=(*doubted, *result.notes), charts=result.charts[:2])

    @property
    def moves(self) -> str:
        return "; ".join(words for _, words in self.finding.moves) if self.flagged else ""


def ranked(findings: Mapping[Key, Finding], rate: float) -> list[Entry]:
    """Discoveries first, and within that by the size of the change."""
    names = _short_names(list(findings))
    adjusted = false_discovery_adjusted(
        np.array([f.row.get("p_value", np.nan) for f in findings.values()])
    )
    entries = []
    for (key, finding), p_value in zip(findings.items(), adjusted.tolist(), strict=True):
        verdict = UNTESTED if math.isnan(p_value) else STEADY
        if p_value < rate:
            verdict = UNCLEAR if not finding.moves else ROSE if finding.moves[0][0] > 0 else FELL
        entries.append(Entry(key, names[key], finding, p_value, verdict))

    def order(entry: Entry) -> tuple[bool, bool, float]:
        size = np.nan_to_num(abs(entry.finding.row.get("change", 0)))
        return not entry.flagged, entry.verdict == UNTESTED, -size

    return sorted(entries, key=order)


def _short_names(keys: Sequence[Key]) -> dict[Key, str]:
    """The drug, and whatever else tells the sets apart."""
    varied = [at for at in range(1, len(keys[0])) if len({key[at] for key in keys}) > 1]
    rests = {key: ", ".join(filter(None, (key[at] for at in varied))) for key in keys}
    return {key: f"{key[0]} ({rest})" if rest else key[0] for key, rest in rests.items()}
