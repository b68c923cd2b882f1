"""Starts from which to look for another ridge of a profile, mostly one of another steepness."""

from dataclasses import replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, ratio
from assaystat.models.dose.smooth.likelihood import over_doses
from assaystat.models.dose.smooth.parameters import ByControl, ByEffect, Parameters, curves_at
from assaystat.models.dose.smooth.search import moderated

_RISES = np.array([0.1, 0.5, 1.2, 2.4, 5, 12])  # of the level, over a typical gap between doses
_MARGIN = 1.5  # the most that a climb from the grid is taken to gain


def restarts(
    parameters: Parameters, points: Floats, members: Integers, lowest: Floats | None
) -> tuple[Floats, Flags]:
    """Starts [starts, members, parameters] that share the first parameter, and those worth a climb.

    Given the `lowest` log-likelihood of interest, the points are taken to lie on a ridge already.
    """
    likelihood, tests = parameters.likelihood, parameters.tests[members]
    gap = likelihood.gap[tests]
    if isinstance(parameters, ByEffect):  # far from the doses, only a shallow curve can fit them
        nearest = np.clip(points[:, 0], likelihood.log_dose.min(axis=0)[tests], 0)
        gap += np.abs(points[:, 0] - nearest)
        if not (likelihood.floored or parameters.target.absolute):
            return _screened(parameters, points, members, _RISES[:, None] / gap, lowest)
    curves = moderated(likelihood, curves_at(parameters, points, members), tests)
    if isinstance(parameters, ByControl):
        curves = replace(curves, anchor=parameters.centre[members], level=0 * curves.top)
    variants = [curves]
    if likelihood.floored:
        shares = likelihood.lowest_floor[tests] + 0.05, 0.99
        variants += [replace(curves, floor=share * curves.top) for share in shares]
    if isinstance(parameters, ByEffect) and parameters.target.absolute:
        variants.append(replace(curves, top=0 * curves.top))  # becomes a top just over the target
    starts = np.array(
        [
            parameters.points(replace(variant, slope=rise / gap), members)
            for rise in _RISES[1::2]
            for variant in variants
        ]
    )
    starts[..., 0] = points[:, 0]
    return starts, np.ones(starts.shape[:2], dtype=bool)


def _screened(
    parameters: ByEffect, points: Floats, members: Integers, slopes: Floats, lowest: Floats | None
) -> tuple[Floats, Flags]:
    """With only a top beside it, a grid of slopes is cheap, and shows which climbs can pay."""
    likelihood, tests = parameters.likelihood, parameters.tests[members]
    dose, total, response = (
        values.take(tests, axis=1)
        for values in (likelihood.dose, likelihood.total, likelihood.response)
    )
    current = curves_at(parameters, points, members)
    pivot = replace(current, anchor=points[:, 0], level=current.level_at(points[:, 0]))
    starts, heights = [], []
    for slope in slopes:
        remaining = replace(pivot, slope=slope, top=1 + 0 * slope).mean(likelihood.shape, dose)
        weight = 1 / (1.01 - remaining * current.top)  # one step of weighted least squares
        top = ratio(over_doses(weight * response), over_doses(weight * total * remaining))
        top = np.clip(top, 1e-3, 0.998)
        starts.append(parameters.points(replace(pivot, slope=slope, top=top), members))
        heights.append(over_doses(likelihood.family.loglik(top * remaining, response, total)))
    grid, height = np.array(starts), np.array(heights)
    grid[..., 0] = points[:, 0]
    if lowest is None:
        return grid, np.arange(len(grid))[:, None] == height.argmax(axis=0)
    # A ridge is worth a climb if the grid rises to it from the side of the known one.
    steeper = slopes > current.slope
    rise = np.diff(height, axis=0)
    worthy = np.zeros_like(steeper)
    worthy[1:] |= steeper[:-1] & (rise > 0)
    worthy[:-1] |= ~steeper[1:] & (rise < 0)
    return grid, (worthy & (height > lowest - _MARGIN)) | (height > lowest)
