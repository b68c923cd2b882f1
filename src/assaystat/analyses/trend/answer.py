"""The answer of a trend analysis: what happened, then each part's evidence."""

import math

from assaystat.analyses.trend import quotes
from assaystat.analyses.trend.events import outlook, unusual_sentences
from assaystat.analyses.trend.levels import LevelComparison
from assaystat.analyses.trend.panel_history import panel_changes
from assaystat.analyses.trend.verdict import claimed, leads_with_unusual, verdict
from assaystat.core.wording import number, p_equals, percent
from assaystat.models.trend.finding import at_new_panel
from assaystat.models.trend.parts import Part
from assaystat.models.trend.study import TrendStudy


def answer(study: TrendStudy, levels: LevelComparison | None) -> list[str]:
    parts = study.parts
    unusual = list(unusual_sentences(study))
    lines = [verdict(study), *(unusual[1:] if leads_with_unusual(study) else unusual)]

    def which(part: Part) -> str:
        return levels.words(part) if levels and claimed(study, part) else ""

    lines += [_share(study, share) + which(share) for share in parts.shares]
    if parts.second_peak:
        lines.append(
            f"The second peak is {study.scale.beyond(parts.second_peak.cutoff)}, and its share is "
            "of the isolates that are not resistant. The wild type is the first peak alone."
        )
    if len(study.timeline.labels) > 1:
        lines += [_shift(study, side) + which(side) for side in parts.sides.values() if side.n]
        lines += [*outlook(study), *panel_changes(study)]
    return lines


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
    if math.isnan(share.p_value):
        hidden = " The panels cannot show whether it changed." if undetermined else ""
        return quotes.sentence(f"{subject} was {overall}") + hidden

    evidence = f"{_odds(study, share)}{_p_value(study, share)}"
    if not claimed(study, share):
        noun = "difference" if study.timeline.kind == "levels" else "trend"
        text = f"{subject} was {overall} overall, with no clear {noun} ({evidence})"
    elif study.timeline.ordered:
        first, last = (
            quotes.observed_share(study, share, r) for r in quotes.end_runs(study, share)
        )
        text = f"as observed, {subject} was {first} and {last}. Its fit gives {evidence}"
    else:
        text = f"{subject} differs ({evidence})"
    return quotes.sentence(text) + _resting_on(study, share)


def _odds(study: TrendStudy, share: Part) -> str:
    if not math.isfinite(share.lower):
        return ""
    change, per = _size(study, share)
    ratio, lower, upper = quotes.odds_ratios(*change)
    return f"odds \N{MULTIPLICATION SIGN}{ratio} {per}, 95% interval {lower} to {upper}; "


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
    if math.isfinite(lower):
        lower, upper = (-upper, -lower) if study.scale.zones else (lower, upper)
        interval = f"95% interval {quotes.signed(lower)} to {quotes.signed(upper)}"
    if not claimed(study, side):
        text, interval = "shows no clear shift", interval and f"{interval} {unit}"
    elif math.isfinite(size):
        text = f"moved {quotes.way(study.scale, side, size)} by about {number(abs(size))} {unit}"
    else:
        text = "differs"
    text = f"{subject} {text} ({interval and interval + '; '}{_p_value(study, side)})."
    if at_new_panel(study, side):
        text += " The panel changed at that step, and a new panel can simply read differently."
    elif side.step_at is not None:
        text += " A new method or lab looks like this."
    elif claimed(study, side) and not study.scatters and _spans_a_new_panel(study, side):
        text += " The panel changed meanwhile, and a new panel can simply read differently."
    return text + _resting_on(study, side)


def _spans_a_new_panel(study: TrendStudy, side: Part) -> bool:
    if study.scale.zones or study.timeline.kind != "calendar":
        return False
    return any(side.periods[0] < at <= side.periods[-1] for at in study.likelihood.new_panels)


def _size(study: TrendStudy, part: Part) -> tuple[list[float], str]:
    """The change with its limits, and what it is for: a step as a whole, or a unit of time."""
    length, per = (1, study.timeline.step) if part.step_at is None else (part.span, "at the step")
    return [length * value for value in (part.estimate, part.lower, part.upper)], per


def _p_value(study: TrendStudy, part: Part) -> str:
    if part.moved and not claimed(study, part):
        return f"{p_equals(part.p_value)}, which the overall test does not bear out"
    return p_equals(part.p_value)


def _resting_on(study: TrendStudy, part: Part) -> str:
    if len(part.periods) == len(study.timeline.labels) or study.timeline.kind == "number":
        return ""
    return f" This rests on {study.timeline.describe(part.periods)}, where results can show it."
