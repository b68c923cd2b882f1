"""How large an effect the panel could show. Past that, a size comes from the errors' tails."""

import math

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.numerics.inference import Intervals

# In dilutions. The middle 95% of a population with this sd would span 12, as the widest panels do.
_WIDEST_POPULATION = 3.0


def outermost_edges(results: Counts) -> tuple[float, float]:
    edges = np.concatenate([results.low, results.high])
    finite = edges[np.isfinite(edges)]
    return float(finite.min()), float(finite.max())


def panel_span(results: Counts) -> float:
    """The dilutions between the panels' ends. Only censored MICs have a limit."""
    if results.scale.kind != "MIC" or not results.censored.any():
        return math.inf
    least, most = outermost_edges(results)
    return most - least


def stretched(results: Counts, scale: float) -> bool:
    """Whether the errors reach the results off the panel only by being wider than a population."""
    if results.scale.kind != "MIC" or not scale > _WIDEST_POPULATION:
        return False
    return bool(results.count @ results.censored > results.total / 2)


def within_reach(
    relations: list[str], found: Intervals, reach: Floats
) -> tuple[list[str], Intervals]:
    """An estimate past its `reach` becomes a bound, and a limit past it becomes infinite.

    The bound is the 95% limit nearer to no effect, or the reach if that is nearer still. A reach
    of NaN leaves only the p-value.
    """
    if (np.maximum(-found.lower, found.upper) <= reach).all():
        return relations, found
    kind = np.array(relations, dtype=object)
    plain = kind == "="
    rising = (kind == ">") | (plain & (found.estimate > reach))
    falling = (kind == "<") | (plain & (found.estimate < -reach))
    rising &= found.lower >= -reach
    falling &= found.upper <= reach
    plain &= np.abs(found.estimate) <= reach
    least, most = np.minimum(found.lower, reach), np.maximum(found.upper, -reach)
    lower = np.where(found.lower < -reach, -np.inf, found.lower)
    upper = np.where(found.upper > reach, np.inf, found.upper)
    cases = [plain, rising, falling]
    return np.select(cases, ["=", ">", "<"], "not estimable").tolist(), Intervals(
        np.select(cases, [found.estimate, least, most], np.nan),
        np.where(plain, found.se, np.nan),
        np.select([plain, rising], [lower, least], np.nan),
        np.select([plain, falling], [upper, most], np.nan),
        found.p_value,
    )
