"""The course of an outbreak: symptoms, incubation times and exposure window."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from assaystat.analyses.columns import from_rows
from assaystat.analyses.outbreak.investigate.epidemic_curve import curve_table, in_hours
from assaystat.analyses.outbreak.investigate.people import People
from assaystat.analyses.outbreak.investigate.timing import Timing
from assaystat.core.arrays import Flags, Floats
from assaystat.core.options import named
from assaystat.core.result import Columns, Note, Table
from assaystat.core.wording import counted
from assaystat.models.outbreak.agent_model import INCUBATION, AgentModel
from assaystat.models.outbreak.case_times import CaseTimes
from assaystat.numerics.tails import critical_value
from assaystat.tables.rows.rows import Rows

_MOST_NAMED = 8


def symptom_share(people: People, answers: Floats) -> tuple[int, int, float | None]:
    """The cases who had a symptom, those who answered, and the percentage."""
    had, answered = (people.number(people.cases & each) for each in (answers == 1, answers >= 0))
    return had, answered, 100 * had / answered if answered else None


def course_notes(rows: Rows, people: People, timing: Timing) -> Iterator[Note]:
    hours, onset = timing.kept_incubation, timing.kept_onset
    if hours.number:
        least, median, most = (in_hours(hours.quantile(share)) for share in (0, 0.5, 1))
        text = (
            f"Incubation: mean {in_hours(hours.mean)}, median {median}, range {least} to "
            f"{most}, in {hours.number:,} of "
            f"{counted(people.number(people.cases), 'case')}."
        )
        if timing.whole_days:
            text += " It is counted in whole days, for want of clock times."
        if timing.doubt:
            text += f" The prediction does not use it, since {timing.doubt}."
        yield Note("answer", text)
    else:
        needs = f"{named('onset')} with {named('meal')} or {named('served')}"
        yield Note("info", f"No incubation times: they need {needs}, or {named(INCUBATION)}.")
    if onset.number:
        first, last = _span(timing, onset, timing.onset_clocks)
        text = f"Onsets ran from {first} to {last}."
        if (meals := timing.meal.without(timing.outliers)).number:
            first, last = _span(timing, meals, timing.meal_clocks)
            when = f"at {first}" if first == last else f"from {first} to {last}"
            text += f" The cases ate {when}."
        yield Note("answer", text)
    if timing.outliers.any():
        which = _named(rows, timing.outliers, [in_hours(each) for each in timing.incubation.hours])
        text = "Incubation times that are impossible or far from the rest, left out of the mean"
        yield Note("warning", f"{text}: {which}.")
    if (strays := timing.onset.strays()).any():
        days = [timing.calendar.label(at, clock=False) for at in np.nan_to_num(timing.onset.hours)]
        which = _named(rows, strays, days)
        yield Note("warning", f"Onsets far from the rest, left out of the curve: {which}.")
    yield from timing.notes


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
                "hours": timing.incubation.hours[flagged],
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
    hours, found = timing.kept_incubation, []
    if hours.number:
        points = [hours.quantile(share) for share in (0.5, 0, 0.25, 0.75, 1)]
        found.append((hours.number, hours.mean, *points))
    return from_rows("n mean median shortest lower_quartile upper_quartile longest", found)


def _window(timing: Timing, model: AgentModel) -> Columns:
    found = []
    if (meals := timing.meal.without(timing.outliers)).number:
        found.append(("recorded meals", *_span(timing, meals, timing.meal_clocks)))
    if (onset := timing.kept_onset).number:
        slack = 0 if timing.onset_clocks else 12
        # The exposure came before nearly all onsets, whatever the agent.
        deadline = onset.quantile(0.05) + max(slack - 1, 0)
        for profile in model.profiles:
            mean, sd = (each.get(INCUBATION, math.nan) for each in (profile.mean, profile.sd))
            centre, reach = onset.mean - mean, critical_value() * sd + slack
            # Counting back needs dates: clock times alone stay within the first two days.
            if 48 < centre - reach <= deadline:
                ends = math.floor(centre - reach), min(math.ceil(centre + reach), deadline)
                labels = (timing.calendar.label(end, clock=timing.onset_clocks) for end in ends)
                found.append((f"if {profile.agent}", *labels))
    return from_rows("basis earliest latest", found)


def _span(timing: Timing, times: CaseTimes, clock: bool) -> list[str]:
    return [timing.calendar.label(times.quantile(end), clock=clock) for end in (0, 1)]


def _named(rows: Rows, chosen: Flags, labels: list[str]) -> str:
    found = sorted(np.flatnonzero(chosen).tolist(), key=lambda index: rows.row_number[index])
    shown = []
    for index in found[:_MOST_NAMED]:
        alike = f" and {rows.count[index] - 1:,} more like it" if rows.count[index] > 1 else ""
        shown.append(f"{labels[index]} (row {rows.row_number[index]}{alike})")
    rest = int(rows.count[found[_MOST_NAMED:]].sum())
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")
