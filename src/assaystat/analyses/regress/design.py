"""From factors and interactions to a design that is well conditioned, and back to users' terms."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.core.errors import InputError
from assaystat.core.wording import listing
from assaystat.tables.files.source import Source
from assaystat.tables.rows.variables import Variable
from assaystat.tables.spelling import fold

MOST_TERMS = 600
MOST_CELLS = 200_000_000  # distinct rows x terms

Factor = tuple[str, ...]
"""One column, or several that interact."""

Atom = tuple[str, int | None]
"""A column, and one of its levels unless it holds numbers."""


def find_factors(source: Source, on: Sequence[str]) -> list[Factor]:
    """`a:b` and `a*b` both bring a, b and their interaction."""
    factors: dict[frozenset[str], Factor] = {}
    for text in on:
        named = [text] if fold(text) in map(fold, source.columns) else re.split("[:*]", text)
        columns = source.each_column(named, "on")
        if len(columns) > 4:
            raise InputError(f'--on "{text}": at most four columns can interact.', "on")
        for size in range(1, len(columns) + 1):
            for factor in combinations(columns, size):
                factors.setdefault(frozenset(factor), factor)
    return sorted(factors.values(), key=len)


@dataclass(frozen=True)
class Term:
    name: str
    factor: Factor
    atoms: frozenset[Atom]


class Design:
    """Numbers are centred and scaled before they interact, so a year costs no accuracy."""

    def __init__(
        self,
        variables: Mapping[str, Variable],
        factors: Sequence[Factor],
        references: Mapping[str, str],
        count: Floats,
    ) -> None:
        self.variables, self.factors, self.rows = variables, factors, len(count)
        self.references: dict[str, str] = {}
        self._units: dict[str, tuple[float, float]] = {}
        atoms = {name: self._atoms(v, references.get(name), count) for name, v in variables.items()}
        size = 1 + sum(prod(len(atoms[column]) for column in factor) for factor in factors)
        if size > MOST_TERMS or size * self.rows > MOST_CELLS:
            widest = max(atoms, key=lambda column: len(atoms[column]))
            raise InputError(
                f"The model has {size:,} terms on {self.rows:,} distinct rows; the limits are "
                f'{MOST_TERMS} terms and {MOST_CELLS:,} cells. Merge levels of "{widest}", or give '
                "it as --cluster or --random.",
                "on",
            )
        self.terms = [Term("intercept", (), frozenset())] + [
            Term(":".join(map(self._name, chosen)), factor, frozenset(chosen))
            for factor in factors
            for chosen in product(*(atoms[column] for column in factor))
        ]

    def matrix(
        self, rows: Integers | slice = slice(None), fixed: Mapping[str, float] = {}
    ) -> Floats:
        """The design of the chosen rows, with some columns set to `fixed` values."""
        size = len(range(self.rows)[rows]) if isinstance(rows, slice) else len(rows)
        matrix = np.ones((size, len(self.terms)), order="F")
        for place, term in enumerate(self.terms):
            for column, level in term.atoms:
                values = fixed[column] if column in fixed else self.variables[column].values[rows]
                if level is None:
                    centre, spread = self._units[column]
                    matrix[:, place] *= (values - centre) / spread
                else:
                    matrix[:, place] *= values == level
        return matrix

    def held_at(self, column: str) -> str:
        """A column's reference level, or its mean."""
        return self.references.get(column) or f"{self._units[column][0]:.5g}"

    def in_users_units(self, centred: bool = False) -> Floats:
        """What turns the fitted coefficients into those of the raw or the `centred` columns."""
        place = {term.atoms: index for index, term in enumerate(self.terms)}
        weights = np.zeros((len(place), len(place)))
        for index, term in enumerate(self.terms):
            numbers = [atom for atom in term.atoms if atom[1] is None]
            spread = prod(self._units[column][1] for column, _ in numbers)
            for size in range(1 if centred else len(numbers) + 1):
                for dropped in combinations(numbers, size):
                    shift = prod(-self._units[column][0] for column, _ in dropped)
                    weights[place[term.atoms - set(dropped)], index] = shift / spread
        return weights

    def level(self, column: str, label: str, option: str) -> int:
        labels = self.variables[column].labels or []
        if fold(label) not in map(fold, labels):
            raise InputError(
                f'--{option}: "{column}" has no level "{label}". It has {listing(labels, 30)}.',
                option,
            )
        return [fold(each) for each in labels].index(fold(label))

    def _atoms(self, variable: Variable, reference: str | None, count: Floats) -> list[Atom]:
        column = variable.column
        if variable.labels is None:
            centre = float(np.average(variable.values, weights=count))
            spread = float(np.sqrt(np.average((variable.values - centre) ** 2, weights=count)))
            self._units[column] = (
                centre,
                spread if spread > 1e-12 * abs(centre) else 1 + abs(centre),
            )
            return [(column, None)]
        first = 0 if reference is None else self.level(column, reference, "reference")
        self.references[column] = variable.labels[first]
        return [(column, level) for level in range(len(variable.labels)) if level != first]

    def _name(self, atom: Atom) -> str:
        labels = self.variables[atom[0]].labels
        return atom[0] if atom[1] is None or labels is None else f"{atom[0]}={labels[atom[1]]}"
