"""The epidemic curve, as a table and a chart."""

import math

import numpy as np

from assaystat.analyses.outbreak.investigate.timing import Timing
from assaystat.core.arrays import Floats
from assaystat.core.result import Axis, Bars, Chart, Columns, Panel
from assaystat.core.wording import number
from assaystat.models.outbreak.case_times import CaseTimes

_WIDTHS = (0.25, 0.5, 1, 2, 3, 4, 6, 12, 24, 48, 168, 672, 8736)
_MOST_BARS = 60


def curve_charts(timing: Timing) -> list[Chart]:
    if not _curve_times(timing).number:
        return []
    return [Chart("epidemic_curve", "Epidemic curve", lambda: [_curve_panel(timing)])]


def _curve_times(timing: Timing) -> CaseTimes:
    """The onsets, or failing them the hours since the meal."""
    return timing.kept_onset if timing.onset.number else timing.kept_incubation


def _curve(timing: Timing) -> tuple[Floats, Floats, float]:
    """The bars' starts and heights, and their width: about a quarter of the incubation time."""
    times = _curve_times(timing)
    seen, hours = np.unique(times.hours[times.known]), timing.kept_incubation
    if not len(seen):
        return seen, seen, 1
    span = float(np.ptp(seen))
    wanted = hours.quantile(0.5) / 6 if hours.number else span / 24
    # Bars narrower than the rounding of the times would leave false gaps.
    rounding = min(float(np.diff(seen).min(initial=math.inf)), span, 24)
    by_day = timing.onset.number and not timing.onset_clocks
    least = max(wanted, span / _MOST_BARS, 24 if by_day else rounding - 1e-6)
    width = next((each for each in _WIDTHS if each >= least), least)
    bars = np.floor(times.hours[times.known] / width + 1e-6).astype(np.intp)
    heights = np.bincount(bars - bars.min(), times.count[times.known])
    return width * (bars.min() + np.arange(len(heights))) * 1.0, heights * 1.0, width


def curve_table(timing: Timing) -> Columns:
    starts, heights, width = _curve(timing)
    return {
        "start": [_curve_label(timing, start) for start in starts],
        "width_hours": np.full(len(starts), float(width)),
        "cases": heights.astype(np.intp),
    }


def _curve_label(timing: Timing, hours: float) -> str:
    if timing.onset.number:
        return timing.calendar.label(hours, clock=timing.onset_clocks)
    return in_hours(hours)


def _curve_panel(timing: Timing) -> Panel:
    starts, heights, width = _curve(timing)
    dated = timing.onset.number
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


def in_hours(hours: float) -> str:
    return f"{hours:,.0f} h" if hours % 1 == 0 else f"{number(hours, 3 if hours > 10 else 2)} h"
