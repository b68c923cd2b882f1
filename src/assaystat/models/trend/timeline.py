"""The variable along which MICs may change: time, another number, or a set of levels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named

_MOST_PLAIN_VALUES = 30  # a number with more values is shown in bins, but fitted as it is
_BINS = 12


@dataclass(frozen=True)
class TimeEffect:
    """Columns for one function of time, each divided by its `scale` to suit the solver."""

    names: list[str]
    columns: Floats
    scale: Floats


@dataclass(frozen=True)
class Timeline:
    column: str
    kind: Literal["calendar", "number", "levels"]
    values: Floats  # distinct and ascending
    period_of: Integers
    labels: list[str]  # one for each period

    @classmethod
    def of_dates(cls, column: str, years: Floats, labels: list[str]) -> Timeline:
        return cls(column, "calendar", years, np.arange(len(years)), labels)

    @classmethod
    def of_levels(cls, column: str, labels: list[str]) -> Timeline:
        return cls(column, "levels", np.arange(float(len(labels))), np.arange(len(labels)), labels)

    @classmethod
    def of_numbers(cls, column: str, values: Floats) -> Timeline:
        if len(values) <= _MOST_PLAIN_VALUES:
            labels = [f"{value:.12g}" for value in values]
            return cls(column, "number", values, np.arange(len(values)), labels)
        bins = np.array_split(values, _BINS)
        period_of = np.repeat(np.arange(_BINS), [len(members) for members in bins])
        labels = [f"{members[0]:.4g}\N{EN DASH}{members[-1]:.4g}" for members in bins]
        return cls(column, "number", values, period_of, labels)

    @property
    def ordered(self) -> bool:
        """Whether a slope has a meaning. Two levels are a step from 0 to 1."""
        return self.kind != "levels" or len(self.labels) <= 2

    @cached_property
    def shown(self) -> Integers:
        """The index of the value at which each period is shown."""
        sizes = np.bincount(self.period_of)
        return sizes.cumsum() - (sizes + 1) // 2

    @property
    def span(self) -> float:
        return float(self.values[-1] - self.values[0])

    @property
    def step(self) -> str:
        """The words for one unit along the timeline."""
        if self.kind == "calendar":
            return "a year"
        if self.kind == "levels":
            return f"for {self.labels[-1]} against {self.labels[0]}"
        return f"per unit of {self.column}"

    @cached_property
    def linear(self) -> Floats:
        """The columns of the effect `t`: time from 0 to 1, or the levels after the first."""
        return self.effect("t").columns

    def effect(self, name: str, cycle: float = 1.0) -> TimeEffect:
        names, columns = self.columns(name, cycle, self.values)
        if name == "season" and len(self.values) > 1 and not columns.any():
            raise InputError(
                f"A season needs several periods in each cycle: give {named('period', 'month')} or "
                f"{named('period', 'quarter')}, or a longer {named('cycle')}.",
                "period",
            )
        scale = np.abs(columns).max(axis=0, initial=0)
        scale[scale == 0] = 1
        return TimeEffect(names, columns / scale, scale)

    def columns(self, name: str, cycle: float, at: Floats) -> tuple[list[str], Floats]:
        """An effect's names, and its columns at any values: NaN where it is not defined."""
        time = at - self.values[0]
        if name == "period" or (name == "t" and not self.ordered):
            period = self.period_of[np.searchsorted(self.values[:-1], at)]
            columns = period[:, None] == np.arange(1, len(self.labels))
            return self.labels[1:], np.where(np.isin(at, self.values)[:, None], columns, np.nan)
        if not self.ordered:
            raise InputError(f"{self.column} has no order, so it has no effect {name!r}.", "model")
        if name == "season":
            angle = 2 * np.pi * time / cycle
            waves = np.column_stack([np.sin(angle), np.cos(angle) - 1])
            return ["sin", "cos"], np.where(np.abs(waves) < 1e-9, 0, waves)
        return [name], _curve(name, time)[:, None]

    def describe(self, periods: Integers) -> str:
        """Periods in words, with runs joined: '2002-2007 and 2012'."""
        runs = np.split(periods, np.flatnonzero(np.diff(periods) > 1) + 1)
        if self.kind == "levels":
            runs = list(periods[:, None])
        words = [" to ".join(dict.fromkeys(self.labels[at] for at in run[[0, -1]])) for run in runs]
        return ", ".join(words) if len(words) <= 6 else ", ".join(words[:6]) + " and others"


def _curve(name: str, time: Floats) -> Floats:
    """Plain powers of t, or fractional polynomials of t + 1 so that the first period is finite."""
    if name in ("t", "t2", "t3"):
        return time ** int(name[1:] or 1)
    shifted = np.where(time > -1, time + 1, np.nan)
    power = float(name.split()[0][2:]) if name.startswith("t^") else 0
    logs = name.count("log t")
    return np.log(shifted) ** logs * shifted**power - (logs == 0)
