"""The answer of a trend analysis: what happened, then each part's evidence."""

import math
from collections import defaultdict

import numpy as np

from assaystat.analyses.trend import quotes
from assaystat.analyses.trend.events import outlook, unusual_sentences
from assaystat.analyses.trend.levels import LevelComparison
from assaystat.analyses.trend.panel_history import panel_changes
from assaystat.analyses.trend.verdict import claimed, leads_with_unusual, verdict
from assaystat.core.wording import counted, from_to, listed, number, p_equals, percent
from assaystat.models.trend.finding import at_new_panel
from assaystat.models.trend.off_panel import censored_share
from assaystat.models.trend.parts import Part
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.tails import LEVEL

_ONLY_CALLS = (
    "These are the table's own calls, with I counted as not resistant. Calls alone cannot tell a "
    "change in the isolates from a revised breakpoint."
)
_NEW_METHOD = " A new method or lab looks like this."


def answer(study: TrendStudy, levels: LevelComparison | None) -> list[str]:
    parts, several = study.parts, len(study.timeline.labels) > 1
    unusual = list(unusual_sentences(study))
    lines = [verdict(study), *(unusual[1:] if leads_with_unusual(study) else unusual)]
    sides = [side for side in parts.sides.values() if side.n and several and not study.scale.calls]
    for part in sorted([*parts.shares, *sides], key=lambda part: not claimed(study, part)):
        text = _shift(study, part) if part in sides else _share(study, part)
        if levels and claimed(study, part):
            text += levels.words(part)
        if part is parts.second_peak:
            text += (
                f" That peak lies {study.scale.beyond(part.cutoff)}. Its share is among the "
                "isolates that are not resistant, and it does not count as wild type."
            )
        lines.append(text)
    lines += _resting_on(study, [*parts.shares, *sides])
    lines += [_ONLY_CALLS] * study.scale.calls
    return [*lines, *outlook(study), *panel_changes(study)] if several else lines


def _share(study: TrendStudy, share: Part) -> str:
    subject, above = quotes.subject(study, share), study.scale.beyond(share.cutoff)
    sample = quotes.among(study, share)
    resistant = sample.resistant(share.cutoff).sum()
    undetermined = sample.undetermined(share.cutoff).sum()
    overall = percent(resistant / sample.total)
    if undetermined:
        overall = f"between {overall} and {percent((resistant + undetermined) / sample.total)}"
    elif resistant in (0, sample.total):
        state = f"resistant ({above})" if share.cutoff == study.cutoff else above
        return f"{'Every' if resistant else 'No'} isolate was {state}."
    overall += f" of {counted(sample.total, 'isolate')}"
    if study.timeline.kind == "calendar":
        overall += f" {quotes.when(study, np.arange(sample.periods))}"
    if math.isnan(share.p_value):
        results = "calls" if study.scale.calls else "panels"
        hidden = f" The {results} cannot show whether it changed." if undetermined else ""
        return quotes.sentence(f"{subject} was {overall}") + hidden

    evidence = _evidence(study, share, _odds(study, share))
    if not claimed(study, share):
        noun = "difference" if study.timeline.kind == "levels" else "trend"
        text = f"{subject} was {overall}, with no clear {noun} ({evidence}){_range(study, share)}"
    elif study.timeline.ordered:
        first, last = (
            quotes.observed_share(study, share, r) for r in quotes.end_runs(study, share)
        )
        text = f"as observed, {subject} was {first} and {last}. The fit gives {evidence}"
    else:
        text = f"{subject} differs ({evidence})"
    stepped = share.step_at is not None
    return quotes.sentence(text) + _NEW_METHOD * stepped


def _range(study: TrendStudy, share: Part) -> str:
    """How far a share with no trend varied, if that is more than sampling explains."""
    if not (share.course and share.course.tilts.variation.p_value < LEVEL) or share.unusual:
        return ""
    ends = quotes.extreme_shares(study, share)
    return f". It ranged from {' to '.join(ends)}" if ends else ""


def _odds(study: TrendStudy, share: Part) -> str:
    if not math.isfinite(share.lower):
        return ""
    change, per = _size(study, share)
    ratio, lower, upper = quotes.odds_ratios(*change)
    return f"odds \N{MULTIPLICATION SIGN}{ratio} {per}, 95% interval {lower} to {upper}"


def _shift(study: TrendStudy, side: Part) -> str:
    timeline, subject = study.timeline, f"The {side.name}"
    if math.isnan(side.p_value):
        if len(side.periods) > 1:
            return f"{subject}'s shift cannot be told from the clusters or columns held fixed."
        if len(side.periods):
            resolved = timeline.describe(side.periods)
            return f"{subject} is resolved only in {resolved}: no shift can be told."
        return f"{subject} is not resolved by these results: no shift can be told."
    (size, lower, upper), per = _size(study, side)
    unit, interval = f"{study.scale.steps} {per}", ""
    if claimed(study, side) and math.isfinite(size):
        way, about = quotes.way(study.scale, side, size), "at least" if side.bounded else "about"
        text = f"moved {way} by {about} {number(abs(size))} {unit}"
        if math.isfinite(lower):
            least, most = (lower, upper) if size > 0 else (-upper, -lower)
            span = f"{number(least)} or more" if side.bounded else from_to(least, most)
            interval = f"95% interval {span}"
    elif claimed(study, side):
        text = "differs"
    else:
        text = f"shows no clear {'difference' if timeline.kind == 'levels' else 'shift'}"
        text += " within the panel" * side.recorded_only
        if math.isfinite(lower):
            lower, upper = (-upper, -lower) if study.scale.zones else (lower, upper)
            interval = f"95% interval {quotes.signed(lower)} to {quotes.signed(upper)} {unit}"
    text = f"{subject} {text} ({_evidence(study, side, interval)})."
    if claimed(study, side) and math.isfinite(size):
        text += _off_panel(side)
    if at_new_panel(study, side):
        text += " The panel changed at that step, and a new panel can simply read differently."
    elif side.step_at is not None:
        text += _NEW_METHOD
    elif claimed(study, side) and not study.scatters and _spans_a_new_panel(study, side):
        text += " The panel changed meanwhile, and a new panel can simply read differently."
    return text


def _off_panel(side: Part) -> str:
    if not side.tilts or not side.runs_off_panel:
        return ""
    text = f" Of these results, {percent(censored_share(side.tilts.logit))} lie at the panel's end"
    if side.bounded:
        return f"{text}, which hides how far they moved."
    return f"{text}. A bell curve through the others tells how far they moved."


def _spans_a_new_panel(study: TrendStudy, side: Part) -> bool:
    if study.scale.zones or study.timeline.kind != "calendar":
        return False
    return any(side.periods[0] < at <= side.periods[-1] for at in study.likelihood.new_panels)


def _size(study: TrendStudy, part: Part) -> tuple[list[float], str]:
    """The change with its limits, and what it is for: a step as a whole, or a unit of time."""
    length, per = (1, study.timeline.step) if part.step_at is None else (part.span, "at the step")
    return [length * value for value in (part.estimate, part.lower, part.upper)], per


def _evidence(study: TrendStudy, part: Part, interval: str) -> str:
    """Where nothing moved, the interval says all that the p-value would."""
    if interval and not part.moved:
        return interval
    text = f"{interval and interval + '; '}{p_equals(part.p_value)}"
    if part.moved and not claimed(study, part):
        text += ", which the overall test does not bear out"
    return text


def _resting_on(study: TrendStudy, parts: list[Part]) -> list[str]:
    """One sentence for the parts that the same periods can show, unless all periods can."""
    timeline, names = study.timeline, defaultdict(list)
    for part in parts:
        if len(part.periods) < len(timeline.labels) and not math.isnan(part.p_value):
            names[timeline.describe(part.periods)].append(f"the {part.name}")
    return [
        f"Only the results of {periods} can show a change in {listed(subjects)}."
        for periods, subjects in names.items()
        if timeline.kind != "number"
    ]
