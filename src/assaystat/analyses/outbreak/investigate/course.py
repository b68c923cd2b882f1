"""The course of an outbreak: symptoms, incubation times, epidemic curve and exposure window."""

import math
from functools import partial

import numpy as np

from assaystat.analyses.columns import from_rows
from assaystat.analyses.outbreak.agent_model import INCUBATION, AgentModel
from assaystat.analyses.outbreak.investigate.people import People, rows_named
from assaystat.analyses.outbreak.investigate.timing import Timing
from assaystat.core.arrays import Flags, Floats
from assaystat.core.result import Axis, Bars, Chart, Columns, Note, Panel, Table
from assaystat.core.wording import counted, number
from assaystat.numerics.tails import critical_value
from assaystat.tables.rows.rows import Rows

_WIDTHS = (0.25, 0.5, 1, 2, 3, 4, 6, 12, 24, 48, 168, 672, 8736)
_MOST_BARS = 60
_MOST_NAMED = 8


def symptom_share(people: People, answers: Floats) -> tuple[int, int, float | None]:
    """The cases who had a symptom, those who answered, and the percentage."""
    had, answered = (people.number(people.cases & each) for each in (answers == 1, answers >= 0))
    return had, answered, 100 * had / answered if answered else None


def mean_incubation(timing: Timing) -> float | None:
    """The mean without outliers, if it is sure enough to predict from."""
    hours = timing.kept_incubation
    return timing.mean(hours) if timing.number(hours) and not timing.doubt else None


def course_notes(rows: Rows, people: People, timing: Timing) -> list[Note]:
    notes = []
    hours, onset = timing.kept_incubation, timing.kept_onset
    if timing.number(hours):
        least, median, most = (_hours(timing.quantile(hours, share)) for share in (0, 0.5, 1))
        text = (
            f"Incubation: mean {_hours(timing.mean(hours))}, median {median}, range {least} to "
            f"{most}, in {timing.number(hours):,} of "
            f"{counted(people.number(people.cases), 'case')}."
        )
        if timing.whole_days:
            text += " It is counted in whole days, for want of clock times."
        if timing.doubt:
            text += f" The prediction does not use it, since {timing.doubt}."
        notes.append(Note("answer", text))
    else:
        text = "No incubation times: they need --onset with --meal or --served, or --incubation."
        notes.append(Note("info", text))
    if timing.number(onset):
        first, last = _span(timing, onset, timing.onset_clocks)
        text = f"Onsets ran from {first} to {last}."
        if timing.number(meals := _meals(timing)):
            first, last = _span(timing, meals, timing.meal_clocks)
            text += (
                f" The cases ate {f'at {first}' if first == last else f'from {first} to {last}'}."
            )
        notes.append(Note("answer", text))
    if timing.outliers.any():
        named = _named(rows, timing.outliers, [_hours(each) for each in timing.incubation])
        text = (
            "Incubation times that are impossible or far from the rest, left out of the "
            f"mean: {named}."
        )
        notes.append(Note("warning", text))
    if timing.strays.any():
        days = [timing.calendar.label(each, clock=False) for each in np.nan_to_num(timing.onset)]
        named = _named(rows, timing.strays, days)
        notes.append(Note("warning", f"Onsets far from the rest, left out of the curve: {named}."))
    return notes + timing.notes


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
                "hours": timing.incubation[flagged],
            },
        ),
        Table("epidemic_curve", "Epidemic curve", partial(_curve_table, timing)),
        Table(
            "exposure_window",
            "When the exposure took place",
            partial(_window, timing, model),
            "An agent's window is the mean onset less the mean incubation times of 95% of its "
            "outbreaks, if all the cases were exposed at once.",
            main=bool(timing.number(timing.onset)) and not timing.number(timing.meal),
        ),
    ]


def course_charts(timing: Timing) -> list[Chart]:
    if not timing.number(_curve_times(timing)):
        return []
    return [Chart("epidemic_curve", "Epidemic curve", lambda: [_curve_panel(timing)])]


def _incubation(timing: Timing) -> Columns:
    hours, found = timing.kept_incubation, []
    if timing.number(hours):
        points = [timing.quantile(hours, share) for share in (0.5, 0, 0.25, 0.75, 1)]
        found.append((timing.number(hours), timing.mean(hours), *points))
    return from_rows("n mean median shortest lower_quartile upper_quartile longest", found)


def _window(timing: Timing, model: AgentModel) -> Columns:
    found = []
    if timing.number(meals := _meals(timing)):
        found.append(("recorded meals", *_span(timing, meals, timing.meal_clocks)))
    if timing.number(onset := timing.kept_onset):
        slack = 0 if timing.onset_clocks else 12
        # The exposure came before nearly all onsets, whatever the agent.
        deadline = timing.quantile(onset, 0.05) + max(slack - 1, 0)
        for profile in model.profiles:
            mean, sd = (each.get(INCUBATION, math.nan) for each in (profile.mean, profile.sd))
            centre, reach = timing.mean(onset) - mean, critical_value() * sd + slack
            # Counting back needs dates: clock times alone stay within the first two days.
            if 48 < centre - reach <= deadline:
                ends = math.floor(centre - reach), min(math.ceil(centre + reach), deadline)
                labels = (timing.calendar.label(end, clock=timing.onset_clocks) for end in ends)
                found.append((f"if {profile.agent}", *labels))
    return from_rows("basis earliest latest", found)


def _meals(timing: Timing) -> Floats:
    return np.where(timing.outliers, np.nan, timing.meal)


def _span(timing: Timing, times: Floats, clock: bool) -> list[str]:
    return [timing.calendar.label(timing.quantile(times, end), clock=clock) for end in (0, 1)]


def _curve_times(timing: Timing) -> Floats:
    """The onsets, or failing them the hours since the meal."""
    return timing.kept_onset if timing.number(timing.onset) else timing.kept_incubation


def _curve(timing: Timing) -> tuple[Floats, Floats, float]:
    """The bars' starts and heights, and their width: about a quarter of the incubation time."""
    times = _curve_times(timing)
    known = ~np.isnan(times)
    seen, hours = np.unique(times[known]), timing.kept_incubation
    if not len(seen):
        return seen, seen, 1
    span = float(np.ptp(seen))
    wanted = timing.quantile(hours, 0.5) / 6 if timing.number(hours) else span / 24
    # Bars narrower than the rounding of the times would leave false gaps.
    rounding = min(float(np.diff(seen).min(initial=math.inf)), span, 24)
    by_day = timing.number(timing.onset) and not timing.onset_clocks
    least = max(wanted, span / _MOST_BARS, 24 if by_day else rounding - 1e-6)
    width = next((each for each in _WIDTHS if each >= least), least)
    bars = np.floor(times[known] / width + 1e-6).astype(np.intp)
    heights = np.bincount(bars - bars.min(), timing.count[known])
    return width * (bars.min() + np.arange(len(heights))) * 1.0, heights * 1.0, width


def _curve_table(timing: Timing) -> Columns:
    starts, heights, width = _curve(timing)
    return {
        "start": [_curve_label(timing, start) for start in starts],
        "width_hours": np.full(len(starts), float(width)),
        "cases": heights.astype(np.intp),
    }


def _curve_label(timing: Timing, hours: float) -> str:
    if timing.number(timing.onset):
        return timing.calendar.label(hours, clock=timing.onset_clocks)
    return _hours(hours)


def _curve_panel(timing: Timing) -> Panel:
    starts, heights, width = _curve(timing)
    dated = timing.number(timing.onset)
    # A day's label stands under its bar, and a moment's at the bar's edge.
    shift = 0.5 if dated and not timing.onset_clocks and width == 24 else 0
    places = np.arange(len(starts))
    ticks = {
        at + shift: _curve_label(timing, starts[at]) for at in places[:: 1 + len(places) // 16]
    }
    x = Axis("Onset" if dated else "Time from the meal to onset", ticks=ticks)
    top = int(heights.max())
    y = Axis(
        "Cases",
        ticks={at: str(at) for at in range(top + 1)} if top < 8 else None,
        limits=(0, 1.1 * top),
    )
    return Panel(x, y, [Bars(places + 0.5, heights, 0.96)])


def _hours(hours: float) -> str:
    return f"{hours:,.0f} h" if hours % 1 == 0 else f"{number(hours, 3 if hours > 10 else 2)} h"


def _named(rows: Rows, chosen: Flags, labels: list[str]) -> str:
    found = sorted(np.flatnonzero(chosen).tolist(), key=lambda index: rows.row_number[index])
    named = [f"{labels[index]} ({rows_named(rows, index)})" for index in found[:_MOST_NAMED]]
    rest = int(rows.count[found[_MOST_NAMED:]].sum())
    return ", ".join(named) + (f" and {rest:,} more" if rest else "")
