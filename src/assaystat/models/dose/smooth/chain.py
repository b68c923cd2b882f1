"""The chain rule to second order, so that one likelihood serves several sets of parameters.

For f of terms u:  f_i = sum f_u u_i  and  f_ij = sum f_u u_ij + sum f_uv u_i v_j.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.numerics.newton import Derivatives

type Partial = Floats | float

_ONE = 1.0


@dataclass(slots=True)
class Taylor:
    """A batch of values, with those derivatives by the parameters that are not zero."""

    value: Floats
    first: dict[int, Partial]
    second: dict[tuple[int, int], Partial]  # the upper triangle

    @classmethod
    def parameters(cls, points: Floats) -> list[Taylor]:
        return [cls(column, {index: _ONE}, {}) for index, column in enumerate(points.T.copy())]

    def through(self, value: Floats, first: Partial, second: Partial) -> Taylor:
        """A function of this term, given the function's value and two derivatives."""
        return chain([self], value, [first], {(0, 0): second})

    def scaled(self, factor: Partial, shift: Partial = 0.0) -> Taylor:
        return chain([self], self.value * factor + shift, [factor], {})

    def __add__(self, other: Taylor) -> Taylor:
        return chain([self, other], self.value + other.value, [_ONE, _ONE], {})

    def __sub__(self, other: Taylor) -> Taylor:
        return chain([self, other], self.value - other.value, [_ONE, -1.0], {})

    def __mul__(self, other: Taylor) -> Taylor:
        return chain(
            [self, other], self.value * other.value, [other.value, self.value], {(0, 1): _ONE}
        )

    def exp(self) -> Taylor:
        value = np.exp(self.value)
        return self.through(value, value, value)

    def log(self) -> Taylor:
        return self.through(np.log(self.value), 1 / self.value, -1 / self.value**2)

    def derivatives(self) -> Derivatives:
        size = len(self.first)
        gradient = np.zeros((size, len(self.value)))
        information = np.zeros((size, size, len(self.value)))
        for index, slope in self.first.items():
            gradient[index] = slope
        for (row, column), curvature in self.second.items():
            information[row, column] = information[column, row] = -curvature
        return self.value, gradient.T, information.transpose(2, 0, 1)


def chain(
    terms: Sequence[Taylor],
    value: Floats,
    first: Sequence[Partial],
    second: Mapping[tuple[int, int], Partial],
) -> Taylor:
    """A function of `terms`, given its value and its derivatives by them (one triangle)."""
    result = Taylor(value, {}, {})
    for term, slope in zip(terms, first, strict=True):
        for index, inner in term.first.items():
            _add(result.first, index, slope, inner)
        for pair, inner in term.second.items():
            _add(result.second, pair, slope, inner)
    for (one, other), curvature in second.items():
        for row, left in terms[one].first.items():
            weight = _times(left, curvature)
            for column, right in terms[other].first.items():
                if row < column or (row == column and one == other):
                    _add(result.second, (row, column), weight, right)
                elif one != other:
                    both = 2 * weight if row == column else weight
                    _add(result.second, (column, row), both, right)
    return result


def _times(left: Partial, right: Partial) -> Partial:
    """Most factors are `_ONE`, and in a small batch each call of NumPy counts."""
    return right if left is _ONE else left if right is _ONE else left * right


def _add[Key](sums: dict[Key, Partial], key: Key, left: Partial, right: Partial) -> None:
    part = _times(left, right)
    sums[key] = sums[key] + part if key in sums else part
