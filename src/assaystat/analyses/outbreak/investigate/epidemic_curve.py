"""The epidemic curve, as a table and a chart."""

import math

import numpy as np

from assaystat.analyses.outbreak.investigate.timing import Timing
from assaystat.core.arrays import Floats
from assaystat.core.result import Axis, Bars, Chart, Columns, Panel
from assaystat.core.wording import counted, number
from assaystat.models.outbreak.case_times import CaseIntervals

_WIDTHS = (0.25, 0.5, 1, 2, 3, 4, 6, 12, 24, 48, 168, 672, 8736)
_MOST_BARS = 60


def curve_charts(timing: Timing, cases: int) -> list[Chart]:
    if not _curve_times(timing).number:
        return []
    caption = left_off(timing, cases)
    return [Chart("epidemic_curve", "Epidemic curve", lambda: [_curve_panel(timing)], caption)]


def left_off(timing: Timing, cases: int) -> str:
    """Counts the cases that the curve cannot show, if there are any."""
    shown = _curve_times(timing).number
    timed = (timing.onset if timing.onset.number else timing.incubation).number
    reasons = {"no known time of onset": cases - timed, "a time far from the rest": timed - shown}
    absent = " and ".join(f"{n:,} with {reason}" for reason, n in reasons.items() if n)
    return absent and f"The curve shows {shown:,} of {counted(cases, 'case')}, without {absent}."


def _curve_times(timing: Timing) -> CaseIntervals:
    """The onsets, or failing them the hours since the meal."""
    return timing.kept_onset if timing.onset.number else timing.kept_incubation


def _bar_width(timing: Timing) -> float:
    """About a quarter of the incubation time."""
    times, hours = _curve_times(timing), timing.kept_incubation
    seen = np.unique(times.low[times.low == times.high])
    first, last = times.span
    span = last - first
    wanted = hours.estimated.quantile(0.5) / 6 if hours.number else span / 24
    # Bars narrower than the rounding of the times would leave false gaps.
    rounding = min(float(np.diff(seen).min(initial=math.inf)), span, 24) if len(seen) else 24
    least = max(wanted, span / _MOST_BARS, rounding - 1e-6)
    return next((each for each in _WIDTHS if each >= least), 24 * math.ceil(least / 24))


def _bars(times: CaseIntervals, width: float) -> tuple[Floats, Floats]:
    """The starts and the heights of bars that each hold whole cases."""
    known = times.middle.known
    if not known.any():
        return np.zeros(0), np.zeros(0)
    bars = np.floor(times.low[known] / width + 1e-6).astype(np.intp)
    heights = np.bincount(bars - bars.min(), times.count[known])
    return width * (bars.min() + np.arange(len(heights))) * 1.0, heights * 1.0


def curve_table(timing: Timing) -> Columns:
    """Where the bars are narrower than a day, the cases with only a date have a row for the day."""
    times, found = _curve_times(timing), []
    if times.number:
        width = _bar_width(timing)
        apart = times.inexact & (width < 24)
        for part, hours in ((times.without(apart), width), (times.without(~apart), 24)):
            found += [(start, hours, n) for start, n in zip(*_bars(part, hours), strict=True)]
    starts, widths, heights = np.array(sorted(found), float).reshape(-1, 3).T
    return {
        "start": [_curve_label(timing, start) for start in starts],
        "width_hours": widths,
        "cases": heights.astype(np.intp),
    }


def _curve_label(timing: Timing, hours: float) -> str:
    if timing.onset.number:
        return timing.calendar.label(hours, clock=timing.onset_clocks)
    return in_hours(hours)


def _curve_panel(timing: Timing) -> Panel:
    times, width = _curve_times(timing), _bar_width(timing)
    first, last = times.span
    edges = width * np.arange(math.floor(first / width + 1e-6), math.floor(last / width + 1e-6) + 2)
    exact, by_date = times.middle.without(times.inexact), times.spread_evenly(edges)
    at = exact.hours[exact.known] + 1e-6 * width
    heights = np.histogram(at, edges, weights=exact.count[exact.known])[0] + by_date
    heights = np.trim_zeros(heights, "b")
    starts = edges[: len(heights)]
    dated = timing.onset.number
    # A day's label stands under its bar, and a moment's at the bar's edge.
    shift = 0.5 if dated and not timing.onset_clocks and width == 24 else 0
    places = np.arange(len(starts))
    ticks = {
        at + shift: _curve_label(timing, starts[at]) for at in places[:: 1 + len(places) // 16]
    }
    x = Axis("Onset" if dated else "Time from the meal to onset", ticks=ticks)
    top = math.ceil(heights.max() - 1e-6)
    y = Axis(
        "Cases",
        ticks={at: str(at) for at in range(top + 1)} if top < 8 else None,
        limits=(0, 1.1 * top),
    )
    if not (exact.number and times.number_inexact):
        return Panel(x, y, [Bars(places + 0.5, heights, 0.96)])
    timed = f"Clock time known: {counted(exact.number, 'case')}"
    rough = f"Date only: {counted(times.number_inexact, 'case')}, spread evenly over the day"
    by_date = by_date[: len(places)]
    upper = Bars(places + 0.5, heights - by_date, 0.96, by_date, label=timed)
    return Panel(x, y, [upper, Bars(places + 0.5, by_date, 0.96, label=rough, colour="muted")])


def in_hours(hours: float) -> str:
    return f"{hours:,.0f} h" if hours % 1 == 0 else f"{number(hours, 3 if hours > 10 else 2)} h"
