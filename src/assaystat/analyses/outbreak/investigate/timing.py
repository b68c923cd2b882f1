"""When the cases ate and fell ill, and how long that took. All times are in hours."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.analyses.outbreak.investigate.columns import LineListColumns
from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.models.outbreak.case_times import CaseTimes
from assaystat.tables.rows.answers import Codes
from assaystat.tables.rows.moments import Moments, read_moments
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import NO_VALUE, parse_number
from assaystat.tables.values.calendar import Calendar
from assaystat.tables.values.durations import parse_hours, unit_hours

# A median outside these hours is as likely to be in days or in minutes.
_PLAINLY_HOURS = (8, 96)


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
    """NaN where unknown, and for all but the cases. A time with no clock stands at noon."""

    calendar: Calendar
    meal: CaseTimes
    onset: CaseTimes
    incubation: CaseTimes
    meal_clocks: bool
    onset_clocks: bool
    whole_days: bool
    day_assumed: bool
    notes: list[Note]

    @cached_property
    def outliers(self) -> Flags:
        return self.incubation.outliers(self.whole_days)

    @cached_property
    def kept_incubation(self) -> CaseTimes:
        return self.incubation.without(self.outliers)

    @cached_property
    def kept_onset(self) -> CaseTimes:
        return self.onset.without(self.onset.strays())

    @property
    def doubt(self) -> str:
        """Why the incubation times could be far off, if they could."""
        hours = self.kept_incubation
        if self.whole_days and hours.mean < 48:
            return "dates alone cannot tell 3 h from 30 h"
        # Times spread by a tenth of their length or more, so close ones cannot be a day longer.
        if self.day_assumed and hours.sd > (hours.mean + 24) / 10:
            return "without dates it could be a day or more longer"
        return ""

    @property
    def sure_mean(self) -> float | None:
        """The mean incubation time without outliers, if it is sure enough to predict from."""
        return self.kept_incubation.mean if self.kept_incubation.number and not self.doubt else None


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
        meal_day, onset_day = np.where(days < np.nanmax(days) - 300, days + 365, days)
    meal, onset = _hours(meal_day, meal_clock), _hours(onset_day, onset_clock)
    clocks = _any(meal_clock), _any(onset_clock)
    whole_days = not all(clocks)
    incubation = 24 * (onset_day - meal_day) if whole_days else onset - meal
    dated = _any(meal_day) and _any(onset_day)
    day_assumed = not (whole_days or dated or _any(stated)) and _any(incubation)
    if day_assumed:
        if not _any(onset_day):
            incubation %= 24
            text = "The onsets have no dates, so each is taken to be within 24 h of the meal."
            notes.append(Note("warning", text))
        else:
            # One meal for all, on the last day that lets nearly every onset follow it.
            days = np.ceil(incubation / 24) - 1
            meal += 24 * np.round(CaseTimes(days, count).quantile(0.1))
            incubation = onset - meal
            day = calendar.label(CaseTimes(meal, count).quantile(0.5), clock=False)
            text = (
                f"The meal has no date, and is taken to be on {day}, just before the first onsets. "
                "If it was earlier, the incubation times are too short: "
                f"give {named('served', 'DATE')}."
            )
            notes.append(Note("warning", text))
    if _any(stated):
        incubation, whole_days = stated, False
    times = CaseTimes(meal, count), CaseTimes(onset, count), CaseTimes(incubation, count)
    return Timing(calendar, *times, *clocks, whole_days, day_assumed, notes)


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


def _hours(day: Floats, clock: Floats) -> Floats:
    if not _any(clock):
        return 24 * day + 12
    if _any(day):
        return 24 * day + clock
    # Clock times alone begin after their longest pause, so that they can run past midnight.
    seen = np.unique(clock[~np.isnan(clock)] % 24)
    start = seen[np.diff(seen, prepend=seen[-1] - 24).argmax()]
    return np.asarray(start + (clock - start) % 24)


def _any(values: Floats) -> bool:
    return not np.isnan(values).all()
