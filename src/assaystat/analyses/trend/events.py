"""Steps, unusual periods and the next period's range, as sentences and as tables."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl

from assaystat.analyses.columns import from_rows
from assaystat.analyses.trend import quotes
from assaystat.core.wording import counted, listed, number, p_equals, percent
from assaystat.models.trend.course import UnusualPeriod
from assaystat.models.trend.parts import Part
from assaystat.models.trend.scatter_prior import SHARE
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.tails import LEVEL

type EventRow = tuple[str, str, str | None, float]
"""A row of the `events` table: kind, part, period and p-value."""

_MOST_DESCRIBED = 3  # unusual periods; any others are only named


def unusual_periods(study: TrendStudy) -> list[tuple[Part, UnusualPeriod]]:
    """The latest period first, since it is the one to act on; then the share; then the clearest."""
    latest = len(study.timeline.labels) - 1
    found = [(part, each) for part in study.parts.changes for each in part.unusual]
    return sorted(found, key=lambda f: (f[1].period != latest, f[0].name != SHARE, f[1].p_value))


def unusual_words(study: TrendStudy, part: Part, unusual: UnusualPeriod) -> str:
    scale, at = study.scale, unusual.period
    others = f"the other {quotes.period_noun(study)}s"
    if part.kind == SHARE:
        sample = quotes.among(study, part)
        n, resistant = sample.per_period()[at], sample.resistant(part.cutoff)[at]
        under = " under the cut-off" * (part is study.parts.second_peak)
        amount = percent(resistant / n) if n >= quotes.ENOUGH_TO_QUOTE else f"{resistant:.0f}"
        seen = (
            f"{amount} of its {counted(n, 'isolate')}{under} were {scale.beyond(part.cutoff)}, "
            f"where {others} suggest about {percent(unusual.expected)}"
        )
    else:
        shift = unusual.observed - unusual.expected
        about = "at least" if part.runs_off_panel else "about"
        seen = (
            f"its {part.name} is shifted {quotes.way(scale, part, shift)} by {about} "
            f"{number(abs(shift))} {scale.steps} from what {others} suggest"
        )
    return f"{study.timeline.labels[at]} stands out: {seen} ({p_equals(unusual.p_value)})."


def unusual_sentences(study: TrendStudy) -> Iterator[str]:
    found = unusual_periods(study)
    yield from (unusual_words(study, *each) for each in found[:_MOST_DESCRIBED])
    if rest := found[_MOST_DESCRIBED:]:
        named = (f"{study.timeline.labels[each.period]} ({part.name})" for part, each in rest)
        yield f"Also unusual: {listed(named)}."


def next_time(study: TrendStudy) -> float:
    times = study.timeline.values
    return float(times[-1] + np.diff(times).min())


def outlook(study: TrendStudy) -> Iterator[str]:
    """Whether the latest period is in line with the earlier ones, and what to expect next."""
    share, last = study.parts.share, len(study.timeline.labels) - 1
    if not (ahead := share.next_period) or share.periods[-1] != last:
        return
    latest, noun = study.timeline.labels[last], quotes.period_noun(study)
    coming = f"{next_time(study):.0f}" if noun == "year" else "the next period"
    text = f"In {coming}, expect"
    if any(each.period == last for _, each in unusual_periods(study)):
        text = f"Only later {noun}s can show whether {latest} was a one-off. If so, {text.lower()}"
    elif share.course and share.course.can_judge:
        course = "the change so far" if study.p_value < LEVEL else f"the earlier {noun}s"
        text = f"{latest} does not stand out from {course}. {text}"
    if ahead.n < quotes.ENOUGH_TO_QUOTE:
        span = f"{ahead.lower * ahead.n:.0f} to {ahead.upper * ahead.n:.0f}"
    else:
        span = f"{percent(ahead.lower)} to {percent(ahead.upper)}"
    yield (
        f"{text} {span} of {counted(ahead.n, 'isolate')} to be "
        f"{study.scale.beyond(share.cutoff)} (95% range)."
    )


def events_table(study: TrendStudy, others: Iterable[EventRow]) -> dict[str, Any]:
    labels = study.timeline.labels
    rows: list[EventRow] = [*others]
    for part in study.parts.changes:
        if part.step_at is not None:
            rows.append(("step", part.name, labels[part.step_at], part.p_value))
        rows += [("unusual period", part.name, labels[u.period], u.p_value) for u in part.unusual]
    return _typed("kind part period p_value", [str, str, str, float], rows)


def next_period_table(study: TrendStudy) -> dict[str, Any]:
    """The tail is left out: so much of it is censored that its mean is no MIC."""
    scale, parts, rows = study.scale, study.parts, []
    for part in (*parts.shares, parts.wild_type):
        if ahead := part.next_period:
            values = [ahead.expected, ahead.lower, ahead.upper]
            if part.kind == SHARE:
                values, unit = [100 * share for share in values], "percent"
            else:
                values = [1 - at if scale.zones else scale.value(at) for at in values]
                unit = "mean, mm" if scale.zones else "geometric mean, mg/L"
            rows.append((part.name, ahead.n, values[0], *sorted(values[1:]), unit))
    return _typed("part n expected lower upper unit", [str, int, float, float, float, str], rows)


def _typed(names: str, types: list[Any], rows: list[Any]) -> dict[str, Any]:
    """Columns that keep their types when there are no rows."""
    columns = zip(from_rows(names, rows).items(), types, strict=True)
    return {name: pl.Series(name, values, dtype=kind) for (name, values), kind in columns}
