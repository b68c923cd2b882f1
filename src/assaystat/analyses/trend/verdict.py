"""The first sentence of a trend's answer: what happened."""

import math

from assaystat.analyses.trend import quotes
from assaystat.analyses.trend.events import unusual_periods, unusual_words
from assaystat.core.arrays import Integers
from assaystat.core.result import Conclusion
from assaystat.core.wording import counted, listed, p_equals
from assaystat.models.trend.finding import FELL, MIXED, ROSE, STEADY, UNCLEAR, UNTESTED, movement_of
from assaystat.models.trend.fitted import goodness_of_fit
from assaystat.models.trend.parts import Part
from assaystat.models.trend.scatter_prior import SHARE
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.tails import LEVEL

_IRREGULAR = 0.001  # a p-value, strict because large samples reject any smooth model
_FEW_PERIODS = 4  # fewer than the usual reporting window of five years

CONCLUSIONS = frozendict(
    {
        ROSE: Conclusion(0, "The isolates became less susceptible"),
        FELL: Conclusion(1, "The isolates became more susceptible"),
        MIXED: Conclusion(2, "A changed mix of isolates accounts for the change"),
        UNCLEAR: Conclusion(3, "The results changed with no clear direction"),
        STEADY: Conclusion(4, "There is no clear lasting change"),
        UNTESTED: Conclusion(5, "No change could be tested"),
    }
)


def verdict(study: TrendStudy) -> str:
    weighted = study.sample.weight is not None
    timeline, isolates = study.timeline, counted(study.n, "effective " * weighted + "isolate")
    if len(timeline.labels) == 1:
        only = timeline.labels[0]
        return f"No trend can be estimated: {timeline.column} is {only} for all {isolates}."
    if len(study.categories) == 1:
        result = f"may be {study.labels[0]} {study.scale.unit}"
        if study.scale.calls:
            result = f"was called {study.labels[0]}"
        return f"No change can be seen: each of the {isolates} {result}."
    if math.isnan(study.p_value):
        asked = any(candidate.terms for candidate in study.candidates)
        cause = "the data hold nothing that the models' slopes could be estimated from"
        return f"No change was tested: {cause if asked else 'the model has no slope'} ({isolates})."
    # Beside "the years differ", a large p-value needs to say what it tests.
    differ = study.p_value >= LEVEL and not leads_with_unusual(study) and _periods_differ(study)
    test = "test of a lasting change" if differ else "overall test"
    evidence = f"({isolates}; {test}, {p_equals(study.p_value)})"
    if study.p_value < LEVEL:
        return f"{_what_changed(study)} That is too much to be {_chance(study)} {evidence}."
    rest = f"{_over(study)} {evidence}."
    if study.scatters and len(timeline.labels) <= _FEW_PERIODS:
        periods = counted(len(timeline.labels), quotes.period_noun(study))
        rest += f" In only {periods}, a change must be large to show."
    if leads_with_unusual(study):
        lead = unusual_words(study, *unusual_periods(study)[0])
        return f"{lead} There is no clear lasting change {rest}"
    if differ:
        return f"{_periods(study)} differ, but with no clear direction {rest}"
    return f"There is no clear change in the {study.scale.name}s {rest}"


def leads_with_unusual(study: TrendStudy) -> bool:
    return study.p_value >= LEVEL and bool(unusual_periods(study))


def claimed(study: TrendStudy, part: Part) -> bool:
    """Without scatter the parts have plain 5% tests, so the overall test must agree."""
    return part.moved and study.p_value < LEVEL


def _movement(study: TrendStudy, part: Part) -> str:
    """What a part that moved did: 'rose', 'moved up', 'took one step up between A and B'."""
    change = part.ends[1] - part.ends[0] if math.isnan(part.estimate) else part.estimate
    if math.isnan(change):
        return "differs"
    way = quotes.way(study.scale, part, change)
    if part.step_at is not None:
        before, labels = quotes.end_runs(study, part)[0][-1], study.timeline.labels
        return f"took one step {way} between {labels[before]} and {labels[part.step_at]}"
    if part.kind == SHARE:
        return "rose" if change > 0 else "fell"
    return f"moved {way}"


def _what_changed(study: TrendStudy) -> str:
    """The part that gives the finding its direction comes first."""
    moved = {part.name: part for part in study.parts.changes if part.moved}
    if not moved:
        return (
            f"The {study.scale.name}s changed {_over(study)}, but no one part moved steadily in "
            "one direction."
        )
    if not study.timeline.ordered:
        subjects = listed(quotes.subject(study, part) for part in moved.values())
        return quotes.sentence(f"{subjects} differ{'s' * (len(moved) == 1)} {_over(study)}")
    first = [name for name in movement_of(study).parts if name in moved]
    clauses = [_clause(study, moved[name]) for name in dict.fromkeys([*first, *moved])]
    *rest, last = clauses
    return quotes.sentence(", ".join([*rest, "and " * bool(rest) + last]))


def _clause(study: TrendStudy, part: Part) -> str:
    words = f"{quotes.subject(study, part)} {_movement(study, part)}"
    if part.kind == SHARE and (ends := quotes.fitted_ends(study, part)):
        return words + "," * (part.step_at is not None) + f"{ends} (fitted)"
    if part.step_at is not None:
        return words
    return f"{words} {_over(study, part.periods)}"


def _over(study: TrendStudy, periods: Integers | None = None) -> str:
    timeline = study.timeline
    if timeline.kind != "calendar":
        return f"with {timeline.column}"
    first, last = (0, -1) if periods is None else periods[[0, -1]]
    return f"from {timeline.labels[first]} to {timeline.labels[last]}"


def _periods(study: TrendStudy) -> str:
    if study.timeline.kind != "calendar":
        return f"The {study.scale.name}s"
    return f"The {quotes.period_noun(study)}s"


def _chance(study: TrendStudy) -> str:
    return "chance" + f" or the scatter between {quotes.period_noun(study)}s" * study.scatters


def _periods_differ(study: TrendStudy) -> bool:
    if study.scatters:
        return study.parts.periods_differ
    return goodness_of_fit(study).p_value < _IRREGULAR
