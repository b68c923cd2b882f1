"""The course of an outbreak: symptoms, incubation times and exposure window."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from assaystat.analyses.columns import from_rows
from assaystat.analyses.outbreak.investigate.epidemic_curve import curve_table, in_hours, left_off
from assaystat.analyses.outbreak.investigate.people import People
from assaystat.analyses.outbreak.investigate.timing import Timing
from assaystat.core.arrays import Flags, Floats
from assaystat.core.options import named
from assaystat.core.result import Columns, Note, Table
from assaystat.core.wording import counted
from assaystat.models.outbreak.agent_model import INCUBATION, AgentModel
from assaystat.models.outbreak.case_times import CaseIntervals
from assaystat.numerics.tails import critical_value
from assaystat.tables.rows.rows import Rows

_MOST_NAMED = 8
_EARLY_ONSETS = 0.05  # the share that may precede the exposure, as unrelated cases or wrong dates


def symptom_share(people: People, answers: Floats) -> tuple[int, int, float | None]:
    """The cases who had a symptom, those who answered, and the percentage."""
    had, answered = (people.number(people.cases & each) for each in (answers == 1, answers >= 0))
    return had, answered, 100 * had / answered if answered else None


def course_notes(rows: Rows, people: People, timing: Timing) -> Iterator[Note]:
    cases, onset = people.number(people.cases), timing.kept_onset
    if timing.kept_incubation.number:
        yield Note("answer", _incubation_text(timing, cases))
    yield from _what_to_give(timing)
    if onset.number:
        first, last = _span(timing, onset)
        text = f"Onsets ran from {first} to {last}."
        if (meals := timing.meal.without(timing.outliers)).number:
            first, last = _span(timing, meals)
            when = f"{'on' if meals.number_inexact else 'at'} {first}"
            text += f" The cases ate {when if first == last else f'from {first} to {last}'}."
        yield Note("answer", f"{text} {left_off(timing, cases)}".strip())
    if timing.outliers.any():
        ends = zip(timing.incubation.low, timing.incubation.high, strict=True)
        which = _named(rows, timing.outliers, [_between(*each) for each in ends])
        text = "Incubation times that are impossible or far from the rest, left out of the mean"
        yield Note("warning", f"{text}: {which}.")
    if (strays := timing.onset.strays()).any():
        days = [timing.calendar.label(at, clock=False) for at in np.nan_to_num(timing.onset.low)]
        which = _named(rows, strays, days)
        yield Note("warning", f"Onsets far from the rest, left out of the curve: {which}.")
    yield from timing.notes


def _incubation_text(timing: Timing, cases: int) -> str:
    kept, (low, high) = timing.kept_incubation, timing.mean_bounds
    among = f"in {kept.number:,} of {counted(cases, 'case')}"
    if low < high:
        text = f"Incubation: the mean lies between {low:,.0f} h and {math.ceil(high):,} h, {among}."
        if not timing.doubt:
            text += f" The prediction takes {in_hours(kept.estimated.mean)}."
    else:
        mean, median = in_hours(kept.estimated.mean), in_hours(kept.estimated.quantile(0.5))
        extent = f"{'all within' if kept.number_inexact else 'range'} {_between(*kept.span)}"
        text = f"Incubation: mean {mean}, median {median}, {extent}, {among}."
        if rough := kept.number_inexact:
            text += (
                f" These are estimates, as the onset has no clock time in {counted(rough, 'case')}."
            )
    return text + (f" The prediction does not use it, since {timing.doubt}." * bool(timing.doubt))


def _what_to_give(timing: Timing) -> Iterator[Note]:
    """The option that would supply the incubation times that are missing or rough."""
    served, meal = named("served", "YYYY-MM-DD HH:MM"), named("meal")
    lacking = timing.onset.without(timing.incubation.middle.known)
    if lacking.number:
        who = counted(lacking.number, "case")
        text = (
            f"The time of the meal is missing or incomplete for {who}, whose incubation is "
            f"therefore unknown. Give {served}, or its column with {meal}."
        )
        yield Note("info" if timing.incubation.number else "answer", text)
    elif not timing.incubation.number:
        needs = f"{named('onset')} with {meal} or {named('served')}"
        yield Note("info", f"No incubation times: they need {needs}, or {named(INCUBATION)}.")
    if timing.kept_incubation.number and timing.slack:
        text = f"The meal has no clock time. Give it with {named('served', 'HH:MM')}."
        yield Note("answer", text)


def _between(low: float, high: float) -> str:
    return f"{in_hours(low)} to {in_hours(high)}" if low < high else in_hours(low)


def course_tables(rows: Rows, people: People, timing: Timing, model: AgentModel) -> list[Table]:
    shares = [(name, *symptom_share(people, each)) for name, each in people.symptoms.items()]
    flagged = np.flatnonzero(timing.outliers)
    return [
        Table(
            "symptoms",
            "Symptoms among the cases",
            partial(from_rows, "symptom cases answered percent", shares),
            "A percentage is of the cases who answered.",
            main=bool(shares),
        ),
        Table("incubation", "Incubation in hours, without outliers", partial(_incubation, timing)),
        Table(
            "outliers",
            "Incubation times that were left out",
            lambda: {
                "row": rows.row_number[flagged],
                "people": rows.count[flagged],
                "hours": timing.incubation.middle.hours[flagged],
            },
        ),
        Table("epidemic_curve", "Epidemic curve", partial(curve_table, timing)),
        Table(
            "exposure_window",
            "When the exposure took place",
            partial(_window, timing, model),
            "An agent's window is the mean onset less the mean incubation times of 95% of its "
            "outbreaks, if all the cases were exposed at once.",
            main=bool(timing.onset.number) and not timing.meal.number,
        ),
    ]


def _incubation(timing: Timing) -> Columns:
    kept, found = timing.kept_incubation, []
    if kept.number:
        hours, (shortest, longest) = kept.estimated, kept.span
        median, lower, upper = (hours.quantile(share) for share in (0.5, 0.25, 0.75))
        points = median, shortest, lower, upper, longest
        found.append((kept.number, hours.mean, *points, kept.number_inexact, *timing.mean_bounds))
    spread = "median shortest lower_quartile upper_quartile longest"
    return from_rows(f"n mean {spread} date_only mean_at_least mean_at_most", found)


def _window(timing: Timing, model: AgentModel) -> Columns:
    found = []
    if (meals := timing.meal.without(timing.outliers)).number:
        found.append(("recorded meals", *_span(timing, meals)))
    if (onset := timing.kept_onset.middle).number:
        slack = 0 if timing.onset_clocks else 12
        # The exposure came before nearly all onsets, whatever the agent.
        deadline = onset.quantile(_EARLY_ONSETS) + max(slack - 1, 0)
        for profile in model.profiles:
            mean, sd = (each.get(INCUBATION, math.nan) for each in (profile.mean, profile.sd))
            centre, reach = onset.mean - mean, critical_value() * sd + slack
            # Counting back needs dates: clock times alone stay within the first two days.
            if 48 < centre - reach <= deadline:
                ends = math.floor(centre - reach), min(math.ceil(centre + reach), deadline)
                labels = (timing.calendar.label(end, clock=timing.onset_clocks) for end in ends)
                found.append((f"if {profile.agent}", *labels))
    return from_rows("basis earliest latest", found)


def _span(timing: Timing, times: CaseIntervals) -> list[str]:
    """The first and the last time, without a clock where the list has none."""
    ends = np.nanargmin(times.low), np.nanargmax(times.high)
    return [timing.calendar.label(times.low[at], clock=not times.inexact[at]) for at in ends]


def _named(rows: Rows, chosen: Flags, labels: list[str]) -> str:
    found = sorted(np.flatnonzero(chosen).tolist(), key=lambda index: rows.origin[index])
    shown = []
    for index in found[:_MOST_NAMED]:
        alike = f" and {rows.count[index] - 1:,} more like it" if rows.count[index] > 1 else ""
        shown.append(f"{labels[index]} ({rows.place(index)}{alike})")
    rest = int(rows.count[found[_MOST_NAMED:]].sum())
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")
