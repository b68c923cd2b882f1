"""The chain rule to second order, so that one likelihood serves several sets of parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.numerics.newton import Derivatives

Factor = Floats | float
Key = TypeVar("Key")


@dataclass(slots=True)
class Term:
    """A batch of values, with those derivatives by the parameters that are not zero."""

    value: Floats
    first: dict[int, Factor]
    second: dict[tuple[int, int], Factor]  # the upper triangle

    @classmethod
    def parameters(cls, points: Floats) -> list[Term]:
        return [cls(column, {index: 1.0}, {}) for index, column in enumerate(points.T.copy())]

    def through(self, value: Floats, first: Factor, second: Factor) -> Term:
        """A function of this term, given the function's value and two derivatives."""
        return chain([self], value, [first], {(0, 0): second})

    def scaled(self, factor: Factor, shift: Factor = 0.0) -> Term:
        return chain([self], self.value * factor + shift, [factor], {})

    def __add__(self, other: Term) -> Term:
        return chain([self, other], self.value + other.value, [1.0, 1.0], {})

    def __sub__(self, other: Term) -> Term:
        return chain([self, other], self.value - other.value, [1.0, -1.0], {})

    def __mul__(self, other: Term) -> Term:
        return chain(
            [self, other], self.value * other.value, [other.value, self.value], {(0, 1): 1.0}
        )

    def exp(self) -> Term:
        value = np.exp(self.value)
        return self.through(value, value, value)

    def log(self) -> Term:
        return self.through(np.log(self.value), 1 / self.value, -1 / self.value**2)

    def derivatives(self, size: int) -> Derivatives:
        gradient = np.zeros((size, len(self.value)))
        information = np.zeros((size, size, len(self.value)))
        for index, slope in self.first.items():
            gradient[index] = slope
        for (row, column), curvature in self.second.items():
            information[row, column] = information[column, row] = -curvature
        return self.value, gradient.T, information.transpose(2, 0, 1)


def chain(
    terms: Sequence[Term],
    value: Floats,
    first: Sequence[Factor],
    second: Mapping[tuple[int, int], Factor],
) -> Term:
    """A function of `terms`, given its value and its derivatives by them (one triangle)."""
    result = Term(value, {}, {})
    for term, slope in zip(terms, first, strict=True):
        for index, inner in term.first.items():
            _add(result.first, index, slope * inner)
        for pair, inner in term.second.items():
            _add(result.second, pair, slope * inner)
    for (one, other), curvature in second.items():
        for row, left in terms[one].first.items():
            for column, right in terms[other].first.items():
                if one != other:
                    pair = (row, column) if row < column else (column, row)
                    _add(result.second, pair, (1 + (row == column)) * left * right * curvature)
                elif row <= column:
                    _add(result.second, (row, column), left * right * curvature)
    return result


def _add[Key](sums: dict[Key, Factor], key: Key, part: Factor) -> None:
    sums[key] = sums[key] + part if key in sums else part
