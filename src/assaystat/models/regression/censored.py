"""Y = design @ coefficients + scale x error, with each Y known only to lie in (low, high].

The parameters are the coefficients and then the log scale. Response and design should be centred
and scaled, as the solver expects.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.distributions import Distribution
from assaystat.models.interval import IntervalProbability, log_likelihood
from assaystat.models.regression.products import RowProducts, times
from assaystat.numerics.chunks import IN_CACHE, chunks
from assaystat.numerics.newton import Derivatives, Optimum, maximise

SHORT = 2_000  # rows, up to which the solver's own cost matters and its tolerance is the same
TOLERANCE = 1e-10
_PAST_THE_END = 0.6  # standard deviations: where a censored result is put, for the start alone


@dataclass(frozen=True)
class Censored:
    """One data set or, with a batch axis before the rows, a stack of them."""

    design: Floats  # [rows, coefficients]
    edges: Floats  # [2, rows]
    count: Floats  # [rows]
    errors: Distribution

    @classmethod
    def stacked(cls, models: Sequence[Censored]) -> Censored:
        """The shorter ones are filled up with their last row, which then counts for nothing."""
        if len(models) == 1:
            return models[0]
        lengths = np.array([len(each.count) for each in models])[:, None]
        places, ends = np.arange(lengths.max()), lengths.cumsum(axis=0)
        rows = np.minimum(ends - lengths + places, ends - 1)
        design = np.concatenate([each.design for each in models])
        edges = np.concatenate([each.edges for each in models], axis=1)
        count = np.concatenate([each.count for each in models])[rows] * (places < lengths)
        return cls(design[rows], edges.take(rows, axis=1), count, models[0].errors)

    def take(self, chosen: Flags | Integers | slice) -> Censored:
        """Some rows of a data set, or some data sets of a stack."""
        return Censored(self.design[chosen], self.edges[:, chosen], self.count[chosen], self.errors)

    def around(self, rows: Flags) -> Censored:
        """The part of the likelihood that these rows enter."""
        return self.take(rows)

    def fit(self, start: Floats | None = None, held: Floats | None = None) -> Optimum:
        """The `held` [parameters, directions], which are orthonormal, stay as they start."""

        def objective(at: Floats, members: Integers) -> Derivatives:
            some = self.count.ndim > 1 and len(members) < len(self.count)
            return holding(held, *(self.take(members) if some else self).derivatives(at))

        # With more rows the errors shrink, so the same digits are reached with more left to gain.
        tolerance = TOLERANCE * max(1, self.count.shape[-1] / SHORT) ** 1.5
        return maximise(objective, self.start() if start is None else start, tolerance)

    def start(self) -> Floats:
        """Least squares on the intervals' middles, with a scale that is never zero."""
        low, high = self.edges
        middle = np.where(np.isinf(low), high - _PAST_THE_END, (low + high) / 2)
        middle = np.where(np.isinf(high), low + _PAST_THE_END, middle)
        coefficients, _, variance = least_squares(self.design, middle, np.atleast_2d(self.count))
        return np.column_stack([coefficients, 0.5 * np.log(np.fmax(variance, 0) + 0.01)])

    def rows(self, parameters: Floats, offset: Floats | float = 0.0) -> IntervalProbability:
        """Each row's log-likelihood and its derivatives, as [batch, rows]."""
        location = times(parameters[:, :-1], self.design.mT) + offset
        edges = self.edges if self.count.ndim > 1 else self.edges[:, None]
        return log_likelihood(self.errors, edges, location, np.exp(parameters[:, -1:]))

    def loglik(self, parameters: Floats) -> Floats:
        parts = [np.vecdot(part.count, part.rows(parameters).value) for part in self._parts]
        return np.add.reduce(parts)

    def derivatives(self, parameters: Floats) -> Derivatives:
        first, *others = (part._derivatives(parameters) for part in self._parts)
        for each in others:
            for total, more in zip(first, each, strict=True):
                total += more
        return first

    def gradients(self, parameters: Floats) -> Floats:
        """One observation's gradient for each row of a single data set."""
        rows = self.rows(parameters[None])
        return np.column_stack([self.design * rows.by_location.T, rows.by_scale[0]])

    def _derivatives(self, parameters: Floats) -> Derivatives:
        rows = IntervalProbability(*(self.count * each for each in self.rows(parameters)))
        return summed(self.design, self._products, rows)

    @property
    def _parts(self) -> Sequence[Censored]:
        return self._chunks if len(self.count) > IN_CACHE // 2 else (self,)

    @cached_property
    def _chunks(self) -> list[Censored]:
        return [self.take(rows) for rows in chunks(len(self.count), 2, IN_CACHE)]

    @cached_property
    def _products(self) -> RowProducts:
        return RowProducts(self.design)


def summed(design: Floats, products: RowProducts, rows: IntervalProbability) -> Derivatives:
    """The rows' derivatives in location and log scale, times their counts, as the parameters'."""
    size, width = len(rows.value), design.shape[-1] + 1
    gradient, curvature = np.empty((size, width)), np.empty((size, width, width))
    gradient[:, :-1] = times(rows.by_location, design)
    gradient[:, -1] = rows.by_scale.sum(axis=1)
    curvature[:, :-1, :-1] = products.weighted(rows.by_location_location)
    curvature[:, -1, :-1] = curvature[:, :-1, -1] = times(rows.by_location_scale, design)
    curvature[:, -1, -1] = rows.by_scale_scale.sum(axis=1)
    return rows.value.sum(axis=1), gradient, -curvature


def holding(
    held: Floats | None, loglik: Floats, gradient: Floats, information: Floats
) -> Derivatives:
    """With no slope along the `held` directions, and a curvature of 1 to keep the step regular."""
    if held is None:
        return loglik, gradient, information
    information = information - (information @ held) @ held.T
    information -= held @ (held.T @ information - held.T)
    return loglik, gradient - (gradient @ held) @ held.T, information


def least_squares(
    design: Floats, response: Floats, counts: Floats
) -> tuple[Floats, Floats, Floats]:
    """Coefficients, cross-products and residual variance, for each row of counts."""
    weighted = counts * response
    products, moments = RowProducts(design).weighted(counts), times(weighted, design)
    return solved_squares(products, moments, np.vecdot(weighted, response), counts.sum(axis=1))


def solved_squares(
    products: Floats, moments: Floats, squares: Floats, n: Floats
) -> tuple[Floats, Floats, Floats]:
    """`least_squares` from X'X, X'y, y'y and the number of results."""
    width = moments.shape[1]
    # The ridge sends a coefficient that the design cannot give to zero.
    ridge = 1e-12 * (1 + n)[:, None, None] * np.eye(width)
    coefficients = np.linalg.solve(products + ridge, moments[..., None])[..., 0]
    residual = np.maximum(squares - np.vecdot(coefficients, moments), 0)
    return coefficients, products, residual / np.where(n > width, n - width, np.nan)
