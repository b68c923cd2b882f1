"""When the cases ate and fell ill, and how long that took. All times are in hours."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assaystat.analyses.outbreak.investigate.columns import LineListColumns
from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import counted
from assaystat.models.outbreak.case_times import CaseIntervals, CaseTimes
from assaystat.tables.rows.answers import Codes
from assaystat.tables.rows.moments import Moments, read_moments
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import NO_VALUE, parse_number
from assaystat.tables.values.calendar import Calendar
from assaystat.tables.values.durations import parse_hours, unit_hours

# A median outside these hours is as likely to be in days or in minutes.
_PLAINLY_HOURS = (8, 96)
_TOLERATED_ERROR = 0.25  # of the mean: half a day in two days
_NEW_YEAR_GAP = 300  # days: no outbreak lasts so long, so these dates are of the next year
_NEARLY_ALL = 0.9  # leaves room for a few wrong dates


@dataclass(frozen=True)
class RecordedTimes:
    """The times as the list gives them. `stated` is its own column of incubation times."""

    calendar: Calendar
    meal: Moments
    onset: Moments
    stated: Floats
    notes: list[Note]

    @property
    def has_onset(self) -> Flags:
        return ~np.isnan(self.onset.day) | ~np.isnan(self.onset.clock) | (self.stated > 0)


@dataclass(frozen=True)
class Timing:
    """NaN where unknown, and for all but the cases. A date with no clock time is an interval.

    `incubation` counts from the middle of the meal's interval. People share a meal, so that error
    does not average out: it can move the mean by `meal_slack`.
    """

    calendar: Calendar
    meal: CaseIntervals
    onset: CaseIntervals
    incubation: CaseIntervals
    meal_slack: Floats
    day_assumed: bool
    notes: list[Note]

    @cached_property
    def outliers(self) -> Flags:
        return self.incubation.outliers()

    @cached_property
    def kept_incubation(self) -> CaseIntervals:
        return self.incubation.without(self.outliers)

    @cached_property
    def kept_onset(self) -> CaseIntervals:
        return self.onset.without(self.onset.strays())

    @property
    def onset_clocks(self) -> bool:
        return self.kept_onset.number > self.kept_onset.number_inexact

    @cached_property
    def slack(self) -> float:
        kept = self.kept_incubation
        return CaseTimes(self.meal_slack, kept.count).without(~kept.middle.known).mean

    @cached_property
    def one_day(self) -> bool:
        """Whether nearly all onsets are one bare date, which says nothing of when in the day."""
        rough = self.onset.without(~self.kept_incubation.inexact).distinct_intervals()
        _, day = np.unique(rough.high, return_inverse=True)
        most = np.bincount(day, rough.count).max(initial=0)
        return bool(most >= _NEARLY_ALL * self.kept_incubation.number)

    @property
    def mean_bounds(self) -> tuple[float, float]:
        """How far the want of clock times leaves the mean open."""
        kept = self.kept_incubation
        low = high = kept.estimated.mean
        if self.one_day:
            low, high = (CaseTimes(end, kept.count).mean for end in (kept.low, kept.high))
        return max(low - self.slack, 0), high + self.slack

    @property
    def doubt(self) -> str:
        """Why the incubation times could be far off, if they could."""
        hours, (low, high) = self.kept_incubation.estimated, self.mean_bounds
        if (high - low) / 2 > _TOLERATED_ERROR * hours.mean:
            return "dates alone leave it too open"
        # Times spread by a tenth of their length or more, so close ones cannot be a day longer.
        if self.day_assumed and hours.sd > (hours.mean + 24) / 10:
            return "without dates it could be a day or more longer"
        return ""

    @property
    def sure_mean(self) -> float | None:
        """The mean incubation time without outliers, if it is sure enough to predict from."""
        kept = self.kept_incubation
        return kept.estimated.mean if kept.number and not self.doubt else None


def read_record(
    rows: Rows,
    layout: LineListColumns,
    codes: Codes,
    served: str | None,
    unit: str | None,
    day_first: bool | None,
) -> RecordedTimes:
    columns = [*layout.meal, *layout.onset]
    texts = [*rows.columns[column].labels for column in columns]
    calendar = Calendar.settle([*texts, served or ""], day_first)
    missing = {*codes.of(column) for column in (None, *columns)}
    meal = read_moments(rows, layout.meal, calendar, missing)
    onset = read_moments(rows, layout.onset, calendar, missing)
    if served:
        if not (moment := calendar.moment(served)):
            problem = f'takes a date or a time such as "2024-06-15 18:30", not "{served}"'
            raise InputError(f"{named('served')} {problem}.", "served")
        day, clock = moment
        meal = Moments(np.nan_to_num(meal.day, nan=day), np.nan_to_num(meal.clock, nan=clock))
    stated, notes = np.full(len(rows), np.nan), list[Note]()
    if layout.incubation:
        stated, notes = _stated(rows, layout.incubation, codes, unit)
    return RecordedTimes(calendar, meal, onset, stated, notes)


def time_cases(record: RecordedTimes, cases: Flags, count: Floats) -> Timing:
    given = record.meal.day, record.meal.clock, record.onset.day, record.onset.clock, record.stated
    meal_day, meal_clock, onset_day, onset_clock, stated = np.where(cases, given, np.nan)
    calendar, notes = record.calendar, list(record.notes)
    days = np.array([meal_day, onset_day])
    if not calendar.has_year and _any(days):  # without years, January follows December
        meal_day, onset_day = np.where(days < np.nanmax(days) - _NEW_YEAR_GAP, days + 365, days)
    borrowed = np.isnan(meal_clock) & ~np.isnan(usual := _usual_clock(record.meal, count)) & cases
    if borrowed.any():
        meal_clock = np.where(borrowed, usual, meal_clock)
        text = (
            f"The meal has a date but no clock time for {counted(int(count @ borrowed), 'case')}, "
            "and is put at the mean time of that day's other meals."
        )
        notes.append(Note("info", text))
    meal, onset = _intervals(meal_day, meal_clock, count), _intervals(onset_day, onset_clock, count)
    dated = _any(meal_day) and _any(onset_day)
    elapsed = onset.middle.hours - meal.without(meal.inexact).low
    day_assumed = not (dated or _any(stated)) and _any(onset_clock) and _any(elapsed)
    if dated:
        meal, onset = _in_order(meal, onset)
    elif day_assumed and _any(onset_day):
        # One meal for all, on the last day that lets nearly every onset follow it.
        later = np.round(CaseTimes(np.ceil(elapsed / 24) - 1, count).quantile(1 - _NEARLY_ALL))
        served_at = meal.low + 24 * later
        meal, onset = _in_order(CaseIntervals(served_at, served_at, count), onset)
        day = calendar.label(meal.middle.quantile(0.5), clock=False)
        text = (
            f"The meal has no date, and is taken to be on {day}, just before the first onsets. "
            "If it was earlier, the incubation times are too short: "
            f"give {named('served', 'DATE')}."
        )
        notes.append(Note("warning", text))
    slack = np.zeros(len(count))
    if _any(stated) or not (dated or day_assumed):
        low = high = stated
    elif _any(onset_day):
        low, high = onset.low - meal.middle.hours, onset.high - meal.middle.hours
        low, slack = np.maximum(low, np.minimum(high, 0)), (meal.high - meal.low) / 2
    else:
        low = high = elapsed % 24
        text = "The onsets have no dates, so each is taken to be within 24 h of the meal."
        notes.append(Note("warning", text))
    return Timing(calendar, meal, onset, CaseIntervals(low, high, count), slack, day_assumed, notes)


def _usual_clock(meal: Moments, count: Floats) -> Floats:
    """For each row, the mean clock time of all the meals of its day."""
    timed = count * ~np.isnan(meal.day + meal.clock)
    _, day = np.unique(meal.day, return_inverse=True)
    people = np.bincount(day, timed)
    hours = np.bincount(day, timed * np.nan_to_num(meal.clock))
    return (hours / np.where(people > 0, people, np.nan))[day]


def _in_order(meal: CaseIntervals, onset: CaseIntervals) -> tuple[CaseIntervals, CaseIntervals]:
    """Narrows the intervals: a meal comes before nearly all onsets, and an onset after its meal."""
    waits = CaseTimes(onset.high - meal.low, meal.count)
    waits = waits.without(~meal.inexact | (waits.hours <= 0))
    latest = waits.quantile(1 - _NEARLY_ALL) if waits.number else 24
    start = np.where((onset.low < meal.low) & (meal.low < onset.high), meal.low, onset.low)
    narrowed = replace(meal, high=np.minimum(meal.high, meal.low + latest))
    return narrowed, replace(onset, low=start)


def _stated(rows: Rows, column: str, codes: Codes, unit: str | None) -> tuple[Floats, list[Note]]:
    """A code for the whole list does not apply here: 9 is as good a time as any."""
    labels = [label.lower() for label in rows.columns[column].labels]
    labels = ["nan" if each in NO_VALUE or each in codes.of(column) else each for each in labels]
    bare, spelled = (
        np.array([read(label) for label in labels], dtype=float)[rows.codes[column]]
        for read in (parse_number, parse_hours)
    )
    given = np.array([label != "nan" for label in labels])[rows.codes[column]]
    if (wrong := given & np.isnan(spelled) & ~(np.abs(bare) < 1e9)).any():
        problem = (
            f"is not a length of time. Correct it, or give {named('missing', f'{column}=CODE')}"
        )
        raise rows.error(rows.first(wrong), column, problem, "missing")
    header = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column).lower())
    hours = next(filter(None, map(unit_hours, [unit] if unit else header)), None)
    notes, option = [], named("incubation_unit")
    if hours is None and (bare > 0).any():
        median = CaseTimes(bare, rows.count * 1.0).without(bare <= 0).quantile(0.5)
        if not _PLAINLY_HOURS[0] <= median <= _PLAINLY_HOURS[1]:
            raise InputError(
                f'Column "{column}" of {rows.name} has no unit, and its median of {median:g} could '
                f"be in several. Give {option}.",
                "incubation_unit",
            )
        text = f'"{column}" has no unit and is taken as hours. If not, give {option}.'
        notes.append(Note("warning", text))
    return np.where(np.isnan(bare), spelled, bare * (hours or 1)), notes


def _intervals(day: Floats, clock: Floats, count: Floats) -> CaseIntervals:
    if _any(day) or not _any(clock):
        low, high = (24 * day + np.nan_to_num(clock, nan=end) for end in (0, 24))
        return CaseIntervals(low, high, count)
    # Clock times alone begin after their longest pause, so that they can run past midnight.
    seen = np.unique(clock[~np.isnan(clock)] % 24)
    start = seen[np.diff(seen, prepend=seen[-1] - 24).argmax()]
    hours = start + (clock - start) % 24
    return CaseIntervals(hours, hours, count)


def _any(values: Floats) -> bool:
    return not np.isnan(values).all()
