"""Explanatory columns as a design matrix that is well conditioned, and back to users' units.

A number x enters as (x - centre) / spread, and a factor as an indicator of each level but its
reference. An interaction is the product of these, so that a year costs no accuracy there either.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from math import floor, log10, prod

import numpy as np

from assaystat.core.arrays import Flags, Floats

type Interaction = tuple[str, ...]
"""The columns that interact. A main effect has one, and the intercept has none."""


def centre_and_spread(values: Floats, count: Floats) -> tuple[float, float]:
    """The weighted mean and sd. Where the sd is mere rounding, a unit that leaves it so."""
    centre = float(np.average(values, weights=count))
    spread = float(np.sqrt(np.average((values - centre) ** 2, weights=count)))
    return centre, spread if spread > 1e-12 * abs(centre) else 1 + abs(centre)


@dataclass(frozen=True)
class Coding:
    """How one column enters. With `labels` its values are places in them, and otherwise numbers."""

    column: str
    labels: Sequence[str] = ()
    reference: int = 0
    centre: float = 0.0
    spread: float = 1.0
    span: float = 1.0  # the step in a number for which its effect is stated
    binary: bool = False  # 0 is absent and 1 is present
    calendar: bool = False  # in years
    constant: bool = False

    @classmethod
    def standardised(cls, column: str, values: Floats, count: Floats) -> Coding:
        return cls(column, (), 0, *centre_and_spread(values, count))

    @classmethod
    def of_number(cls, column: str, values: Floats, count: Floats, calendar: bool) -> Coding:
        """The span is a year, or the largest power of ten within two standard deviations."""
        least, most = values.min(), values.max()
        whole = bool((values == np.floor(values)).all())
        if whole and least == 0 and most == 1:
            return cls(column, binary=True)
        centre, spread = centre_and_spread(values, count)
        span = max(10.0 ** floor(log10(2 * spread)), float(whole))
        span = 1.0 if calendar or least == most else span
        return cls(column, (), 0, centre, spread, span, False, calendar, bool(least == most))

    @property
    def levels(self) -> Sequence[int | None]:
        """The level that each column of the matrix indicates; None for a number."""
        others = [level for level in range(len(self.labels)) if level != self.reference]
        return others if self.labels else [None]

    @property
    def names(self) -> list[str]:
        return [self.name(level) for level in self.levels]

    def name(self, level: int | None) -> str:
        return self.column if level is None else f"{self.column}={self.labels[level]}"

    def coded(self, values: Floats | float, level: int | None) -> Floats:
        own = np.asarray(values)
        return (own - self.centre) / self.spread if level is None else own == level

    def matrix(self, values: Floats) -> Floats:
        """[rows, names]"""
        coded = [self.coded(values, level) for level in self.levels]
        return np.array(coded, dtype=float).reshape(-1, len(values)).T


@dataclass(frozen=True)
class DesignTerm:
    """One column of the matrix: the product of its `parts`, each a column and its level."""

    name: str
    factor: Interaction
    parts: frozenset[tuple[str, int | None]]


@dataclass(frozen=True)
class LinearDesign:
    """An intercept, and then the terms of each factor. `codings` are by column."""

    codings: Mapping[str, Coding]
    factors: Sequence[Interaction]

    @property
    def width(self) -> int:
        """The number of terms, without listing them."""
        sizes = {column: len(coding.levels) for column, coding in self.codings.items()}
        return 1 + sum(prod(sizes[column] for column in factor) for factor in self.factors)

    @cached_property
    def terms(self) -> list[DesignTerm]:
        terms = [DesignTerm("intercept", (), frozenset())]
        for factor in self.factors:
            for levels in product(*(self.codings[column].levels for column in factor)):
                parts = list(zip(factor, levels, strict=True))
                name = ":".join(self.codings[column].name(level) for column, level in parts)
                terms.append(DesignTerm(name, factor, frozenset(parts)))
        return terms

    @cached_property
    def terms_of(self) -> dict[Interaction, Flags]:
        """Which of the terms belong to each factor."""
        own = {factor: np.zeros(len(self.terms), dtype=bool) for factor in self.factors}
        for at, term in enumerate(self.terms[1:], 1):
            own[term.factor][at] = True
        return own

    def around(self, factor: Interaction) -> list[Interaction]:
        """The interactions that contain a factor."""
        return [each for each in self.factors if len(each) > len(factor) and {*each} > {*factor}]

    def containing(self, factor: Interaction) -> Flags:
        """Their terms."""
        chosen = np.zeros(len(self.terms), dtype=bool)
        for other in self.around(factor):
            chosen |= self.terms_of[other]
        return chosen

    @cached_property
    def spans(self) -> Floats:
        """What turns each term's effect for one unit into that for its numbers' spans."""
        return np.array([prod(self.codings[c].span for c in t.factor) for t in self.terms], float)

    def matrix(self, values: Mapping[str, Floats | float], rows: int) -> Floats:
        """[rows, terms], from each column's values or from one value for all of its rows."""
        matrix = np.ones((rows, len(self.terms)), order="F")
        for place, term in enumerate(self.terms):
            for column, level in term.parts:
                matrix[:, place] *= self.codings[column].coded(values[column], level)
        return matrix

    @cached_property
    def in_users_units(self) -> Floats:
        """What turns the fitted coefficients into those of the raw columns.

        Its diagonal alone turns them into those of the centred columns.
        """
        place = {term.parts: index for index, term in enumerate(self.terms)}
        weights = np.zeros((len(place), len(place)))
        for index, term in enumerate(self.terms):
            numbers = [self.codings[column] for column, level in term.parts if level is None]
            spread = prod(each.spread for each in numbers)
            # Multiplying out the product of (x - centre) leaves a share to each lower term.
            for size in range(len(numbers) + 1):
                for dropped in combinations(numbers, size):
                    lower = term.parts - {(each.column, None) for each in dropped}
                    weights[place[lower], index] = prod(-each.centre for each in dropped) / spread
        return weights
