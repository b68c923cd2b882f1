"""The published censoring study: draw MICs, censor them, and fit them by each method.

    log2 MIC = intercept + age effect + hospital-size effect + sd x normal error

Each is rounded to the nearest dilution. Isolates are drawn as counts in each stratum and well.
"""

import numpy as np
lazy from scipy.special import ndtr

from assaystat.core.arrays import Floats
from assaystat.models.distributions import NORMAL
from assaystat.models.regression.censored import Censored
from assaystat.models.regression.shortcuts import SHORTCUTS, shortcuts
from assaystat.numerics.inference import standard_errors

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
    counts = (drawn @ (1.0 * reported)).reshape(len(drawn), -1)
    design, well = np.repeat(_DESIGN, len(wells), axis=0), np.tile(wells, len(_DESIGN))
    side = 1.0 * (well > highest) - (well == lowest)
    low = np.select([side < 0, side > 0], [-np.inf, highest + offset], well - 0.5)
    high = np.select([side < 0, side > 0], [lowest + offset, np.inf], well + 0.5)
    optimum = Censored(design, np.array([low, high]), counts, NORMAL).fit()
    estimates = [optimum.parameters[:, :-1]]
    errors = [standard_errors(optimum.information)[:, :-1]]
    recorded = np.minimum(well, highest)
    for coefficients, products, variance in shortcuts(design, recorded, side, counts):
        estimates.append(coefficients)
        errors.append(standard_errors(products) * np.sqrt(variance)[:, None])
    return np.stack(estimates, axis=1), np.stack(errors, axis=1)
