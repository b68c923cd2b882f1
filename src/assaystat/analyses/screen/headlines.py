"""What the overview says of one drug, in a few words."""

import math
from dataclasses import dataclass

from assaystat.analyses.trend import among, end_runs, fitted_ends, unusual_words
from assaystat.core.wording import number, p_equals
from assaystat.models.trend.finding import Movement, at_new_panel
from assaystat.models.trend.parts import Part
from assaystat.models.trend.scatter_prior import SHARE
from assaystat.models.trend.study import TrendStudy

_MINOR = 0.1  # dilutions or mm in all; beside another change, a smaller shift is not mentioned


@dataclass(frozen=True)
class Headlines:
    """Said only if they survive the false discovery control."""

    moves: str = ""
    latest: str = ""  # how the latest period stands out
    latest_p_value: float = math.nan


def headlines_of(study: TrendStudy, movement: Movement, mix: str = "") -> Headlines:
    parts = {part.name: part for part in study.parts.changes}
    moved = [parts[name] for name in movement.parts]
    moved[1:] = [p for p in moved[1:] if p.kind == SHARE or abs(p.estimate) * p.span >= _MINOR]
    moves = [_move(study, part) for part in moved]
    moves += [
        f"{_move(study, part)}, when the panel changed"
        for part in parts.values()
        if part.moved and at_new_panel(study, part)
    ]
    moved_words = "; but ".join(filter(None, (_joined(moved, moves), mix)))
    last = len(study.timeline.labels) - 1
    judged = [(p.latest, p) for p in parts.values() if p.latest and p.latest.period == last]
    if not judged:
        return Headlines(moved_words)
    latest, part = min(judged, key=lambda each: each[0].p_value)
    words = unusual_words(study, part, latest).removesuffix(f" ({p_equals(latest.p_value)}).")
    return Headlines(moved_words, words, latest.p_value)


def _joined(moved: list[Part], moves: list[str]) -> str:
    """A part that went against the first one is introduced as such."""
    opposed = [part.estimate * moved[0].estimate < 0 for part in moved]
    opposed += [False] * (len(moves) - len(moved))
    return "; ".join(
        "but " * bool(against) + move for against, move in zip(opposed, moves, strict=True)
    )


def _move(study: TrendStudy, part: Part) -> str:
    name, labels = _name(study, part), study.timeline.labels
    step = "" if part.step_at is None else f" in one step, in {labels[part.step_at]}"
    if part.kind != SHARE:
        size = abs(part.estimate) * (part.span if step else 1)
        pace = step or f" {study.timeline.step}"
        amount = "at least " * part.recorded_only + number(size)
        return f"{name} {_way(study, part.estimate)} by {amount} {study.scale.steps}{pace}"
    words = f"{name} {'up' if part.estimate > 0 else 'down'}{step}"
    if not (ends := fitted_ends(study, part)):
        return words
    first, last = (among(study, part).per_period()[run].sum() for run in end_runs(study, part))
    return f"{words}{',' * bool(step)}{ends} (n = {first:,.0f} and {last:,.0f})"


def _name(study: TrendStudy, part: Part) -> str:
    if part is study.parts.second_peak:
        return "share in a second peak under the cut-off"
    return f"share {study.scale.beyond(part.cutoff)}" if part.kind == SHARE else part.name


def _way(study: TrendStudy, shift: float) -> str:
    return (("larger", "smaller") if study.scale.zones else ("down", "up"))[int(shift > 0)]
