"""The published censoring study: draw MICs, censor them, and fit them by each method.

    log2 MIC = intercept + age effect + hospital-size effect + sd x normal error

Each is rounded to the nearest dilution. Isolates are drawn as counts in each stratum and well.
"""

import numpy as np
lazy from scipy.special import ndtr

from assaystat.core.arrays import Floats, Integers
from assaystat.models.distributions import NORMAL
from assaystat.models.interval import IntervalProbability, log_likelihood
from assaystat.models.regression.censored import TOLERANCE, solved_squares, summed
from assaystat.models.regression.products import RowProducts
from assaystat.models.regression.shortcuts import SHORTCUTS, shortcuts
from assaystat.numerics.chunks import IN_CACHE, chunks
from assaystat.numerics.inference import standard_errors
from assaystat.numerics.newton import Derivatives, Optimum, maximise

METHODS = ("censored regression", *SHORTCUTS)
TERMS = (
    "intercept",
    *(f"age={band}" for band in ("<=18", "41-60", "61-75", ">75")),
    *(f"beds={band}" for band in ("401-900", "901-1350", ">1350")),
)
_WELLS = np.arange(-15, 16)
# Five age bands by four hospital sizes, each with its reference first.
_DESIGN = np.hstack(
    [np.ones((20, 1)), np.repeat(np.eye(5)[:, 1:], 4, 0), np.tile(np.eye(4)[:, 1:], (5, 1))]
)


def draw_wells(
    random: np.random.Generator, size: int, isolates: int, effects: Floats, sd: float, mix: Floats
) -> Floats:
    """Counts by data set, stratum and well. `mix` holds each stratum's share."""
    edges = np.concatenate([[-np.inf], _WELLS[:-1] + 0.5, [np.inf]])
    chances = mix[:, None] * np.diff(ndtr((edges - (_DESIGN @ effects)[:, None]) / sd))
    return 1.0 * random.multinomial(isolates, chances.ravel(), size).reshape(size, *chances.shape)


def censored_totals(drawn: Floats, lowest: int, highest: int) -> Floats:
    """The results censored on the left and on the right."""
    return np.array([drawn[..., lowest >= _WELLS].sum(), drawn[..., highest < _WELLS].sum()])


def fit_each_way(drawn: Floats, lowest: int, highest: int, offset: float) -> tuple[Floats, Floats]:
    """Estimates and standard errors by data set, method and term, on a panel with these limits.

    Censored regression takes censoring to start `offset` above each limit.
    """
    wells = np.arange(lowest, highest + 2.0)
    reported = np.clip(_WELLS, wells[0], wells[-1])[:, None] == wells
    counts = drawn @ (1.0 * reported)
    side = 1.0 * (wells > highest) - (wells == lowest)
    low = np.select([side < 0, side > 0], [-np.inf, highest + offset], wells - 0.5)
    high = np.select([side < 0, side > 0], [lowest + offset, np.inf], wells + 0.5)
    # The fit to the wells before censoring is a start that saves a third of the steps.
    coefficients, _, variance = _least_squares(drawn, 1.0 * _WELLS)
    start = np.column_stack([coefficients, np.log(variance + 0.01) / 2])
    optimum = _censored_fit(counts, low, high, start)
    estimates, errors = [optimum.parameters[:, :-1]], [standard_errors(optimum.information)[:, :-1]]
    for kept, values in shortcuts(np.minimum(wells, highest), side):
        coefficients, products, variance = _least_squares(counts * kept, values)
        estimates.append(coefficients)
        errors.append(standard_errors(products) * np.sqrt(variance)[:, None])
    return np.stack(estimates, axis=1), np.stack(errors, axis=1)


def _least_squares(counts: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    n, total, squares = (counts @ values**power for power in range(3))
    products = RowProducts(_DESIGN).weighted(n)
    return solved_squares(products, total @ _DESIGN, squares.sum(axis=1), n.sum(axis=1))


def _censored_fit(counts: Floats, low: Floats, high: Floats, start: Floats) -> Optimum:
    """A stratum's wells share their location, and neighbours an edge, so each is paid for once."""
    edges, ends = np.unique_inverse(np.array([low, high]))
    by_well, products = counts.transpose(2, 0, 1).copy(), RowProducts(_DESIGN)

    def by_stratum(at: Floats, members: Integers) -> Floats:
        location, scale = at[:, :-1] @ _DESIGN.T, np.exp(at[:, -1:])
        wells = log_likelihood(NORMAL, edges[:, None, None], location, scale, *ends)
        own = by_well[:, members]
        return np.array([np.einsum("wbs,wbs->bs", own, each) for each in wells])

    def objective(at: Floats, members: Integers) -> Derivatives:
        parts = chunks(len(at), len(edges) * len(_DESIGN), IN_CACHE // 2)
        strata = np.hstack([by_stratum(at[part], members[part]) for part in parts])
        return summed(_DESIGN, products, IntervalProbability(*strata))

    return maximise(objective, start, TOLERANCE)
