"""Y = design @ coefficients + scale x error, with each Y known only to lie in (low, high].

The parameters are the coefficients and then the log scale. Response and design should be centred
and scaled, as the solver expects.
"""

from dataclasses import dataclass, replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.distributions import Distribution
from assaystat.models.interval import IntervalProbability, log_likelihood
from assaystat.numerics.chunks import IN_CACHE, chunks
from assaystat.numerics.newton import Derivatives, Optimum, maximise

_PILOT = 20_000  # rows, whose fit starts that of a much longer table
_FEWEST_ROWS = 500  # in a chunk, or NumPy's cost for each call would dominate a large batch


@dataclass(frozen=True)
class Censored:
    design: Floats  # [rows, coefficients]
    edges: Floats  # [2, rows]
    counts: Floats  # [batch, rows]: data sets that share their rows
    errors: Distribution

    def take(self, rows: Flags | Integers | slice) -> Censored:
        return Censored(self.design[rows], self.edges[:, rows], self.counts[:, rows], self.errors)

    def fit(self, start: Floats | None = None, free: Floats | None = None) -> Optimum:
        """`free` [P, P] projects onto the directions that may move from the start."""

        def objective(at: Floats, members: Integers) -> Derivatives:
            return within(free, *replace(self, counts=self.counts[members]).derivatives(at))

        # With more rows the errors shrink, so the same digits are reached with more left to gain.
        tolerance = 1e-10 * max(1, len(self.design) / 2_000) ** 1.5
        return maximise(objective, self.start() if start is None else start, tolerance)

    def start(self) -> Floats:
        if len(self.design) > 3 * _PILOT:
            rows = np.random.default_rng(0).integers(len(self.design), size=_PILOT)
            pilot = self.take(rows).fit().parameters
            if np.abs(pilot).max() < 4:  # a rare group may be wholly censored in the pilot alone
                return pilot
        low, high = self.edges
        middle = np.where(np.isinf(low), high, np.where(np.isinf(high), low, (low + high) / 2))
        middle = middle + 0.6 * np.isinf(high) - 0.6 * np.isinf(low)
        coefficients, _, variance = least_squares(self.design, middle, self.counts)
        return np.column_stack([coefficients, 0.5 * np.log(np.nan_to_num(variance) + 0.01)])

    def rows(self, parameters: Floats, offset: Floats | float = 0.0) -> IntervalProbability:
        """Each row's log-likelihood and its derivatives, as [batch, rows]."""
        location = parameters[:, :-1] @ self.design.T + offset
        return log_likelihood(
            self.errors, self.edges[:, None], location, np.exp(parameters[:, -1:])
        )

    def derivatives(self, parameters: Floats) -> Derivatives:
        budget = max(IN_CACHE, _FEWEST_ROWS * len(parameters))
        parts = map(self.take, chunks(len(self.design), len(parameters), budget))
        loglik, gradient, information = zip(
            *(summed(part.design, part.counts, part.rows(parameters)) for part in parts),
            strict=True,
        )
        return np.add.reduce(loglik), np.add.reduce(gradient), np.add.reduce(information)

    def gradients(self, parameters: Floats) -> Floats:
        """One observation's gradient for each row of a single data set."""
        rows = self.rows(parameters[None])
        return np.column_stack([self.design * rows.by_location.T, rows.by_scale[0]])


def summed(design: Floats, counts: Floats, rows: IntervalProbability) -> Derivatives:
    """The rows' derivatives in location and log scale, as those of the parameters."""
    width = design.shape[1]
    gradient = np.empty((len(counts), width + 1))
    information = np.empty((len(counts), width + 1, width + 1))
    gradient[:, :-1] = (counts * rows.by_location) @ design
    gradient[:, -1] = np.vecdot(counts, rows.by_scale)
    information[:, :-1, :-1] = _weighted_products(design, counts * rows.by_location_location)
    information[:, -1, :-1] = information[:, :-1, -1] = (counts * rows.by_location_scale) @ design
    information[:, -1, -1] = np.vecdot(counts, rows.by_scale_scale)
    return np.vecdot(counts, rows.value), gradient, -information


def within(
    free: Floats | None, loglik: Floats, gradient: Floats, information: Floats
) -> Derivatives:
    if free is None:
        return loglik, gradient, information
    return loglik, gradient @ free, free @ information @ free


def least_squares(
    design: Floats, response: Floats, counts: Floats
) -> tuple[Floats, Floats, Floats]:
    """Coefficients, cross-products and residual variance, for each row of counts."""
    products = _weighted_products(design, counts)
    moments = (counts * response) @ design
    # The ridge sends a coefficient that the design cannot give to zero.
    ridge = 1e-12 * (1 + counts.sum(axis=1))[:, None, None] * np.eye(design.shape[1])
    coefficients = np.linalg.solve(products + ridge, moments[..., None])[..., 0]
    squares = np.maximum(counts @ response**2 - np.vecdot(coefficients, moments), 0)
    df = counts.sum(axis=1) - design.shape[1]
    return coefficients, products, squares / np.where(df > 0, df, np.nan)


def _weighted_products(design: Floats, weights: Floats) -> Floats:
    rows, width = design.shape
    if len(weights) <= width:
        return (design.T * weights[:, None]) @ design
    return (weights @ (design[:, :, None] * design[:, None]).reshape(rows, -1)).reshape(
        -1, width, width
    )
