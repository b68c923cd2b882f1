"""A band for the NEC curve: the envelope of the curves that the likelihood does not reject.

The delta method would jump at the threshold, and vanish where control survival is 1.
"""

import itertools

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.dose.assays import Spread
from assaystat.models.dose.threshold.curves import HingeCurves, at_thresholds
from assaystat.models.dose.threshold.likelihood import HingeLikelihood, in_chunks
from assaystat.models.dose.threshold.limits import allowance
from assaystat.models.dose.threshold.nec.delta import information
from assaystat.models.dose.threshold.search import HingeSearch
from assaystat.numerics.roots import bisect

_SHARES = (1 - np.cos(np.pi * (np.arange(32) + 0.5) / 32)) / 2  # closer together near the limits
_HALVINGS = 12  # finer than a chart can show


def envelope(found: HingeSearch, dose: Floats, spread: Spread) -> tuple[Floats, Floats]:
    """At thresholds across their interval, follow rays from the best curve to the edge."""
    likelihood = found.likelihood
    limits, fall = found.threshold.interval(spread), allowance(spread)
    lower, upper = np.nan_to_num(limits.lower), np.fmin(limits.upper, 1)
    across = lower[:, None] + (upper - lower)[:, None] * _SHARES
    knots = found.threshold.profile.knots
    thresholds = np.column_stack([across, found.best.threshold, knots])
    size = 2 + likelihood.has_floor
    # The rays point at a grid on the faces of a cube.
    cube = np.array(list(itertools.product(range(-3, 4), repeat=size)))
    rays = cube[np.abs(cube).max(axis=1) == 3] / 3

    def extremes(tests: Integers, thresholds: Floats) -> Floats:
        centre = HingeCurves(*at_thresholds(likelihood, tests, thresholds))
        own, least = likelihood[tests], (found.best.loglik - fall)[tests]
        mean = _edge(own, centre, rays, least, fall[tests]).mean(own, dose[tests])
        return np.where(centre.loglik >= least, [mean.min(axis=0).T, mean.max(axis=0).T], np.nan)

    tests = np.arange(len(dose)).repeat(thresholds.shape[1])
    cells = len(rays) * max(dose.shape[1], knots.shape[1]) // 4
    ends = in_chunks(extremes, cells, tests, thresholds.ravel())
    ends = ends.reshape(2, dose.shape[1], *thresholds.shape)
    return np.fmin.reduce(ends[0], axis=2).T, np.fmax.reduce(ends[1], axis=2).T


def _edge(
    likelihood: HingeLikelihood, centre: HingeCurves, rays: Floats, least: Floats, fall: Floats
) -> HingeCurves:
    """The last curve [rays, rows] with a log-likelihood of `least`, along each ray."""
    assays, size = likelihood.assays, rays.shape[1]
    centre = centre._replace(slope=np.maximum(centre.slope, 1e-3))
    unit = np.nan_to_num(fall).clip(1e-9)[:, None, None]
    curvature = information(likelihood, centre)[:, 1:, 1:] / unit  # at a fixed threshold
    if not likelihood.has_floor:  # at a survival of 1 the log-likelihood falls linearly
        curvature[centre.height == 0, 0, 0] = assays.response.sum(axis=1)[centre.height == 0] ** 2
    scales, axes = np.linalg.eigh(curvature + np.eye(size))
    directions = np.einsum("tij,rj->irt", axes / np.sqrt(np.maximum(scales, 1))[:, None], rays)

    def along(share: Floats) -> HingeCurves:
        shift = directions * share / (1 - share)
        floor = centre.floor + (shift[2] * np.exp(centre.height) if size > 2 else 0)
        height = np.minimum(centre.height + shift[0].clip(max=50), likelihood.ceiling)
        slope = centre.slope * np.exp(shift[1].clip(max=50))
        return centre._replace(height=height, slope=slope, floor=np.maximum(floor, 0))

    def inside(share: Floats) -> Flags:
        return assays.loglik(along(share).mean(likelihood, assays.dose)).sum(axis=2) >= least

    start = np.zeros(directions.shape[1:])
    # Half the last bracket back from its middle is the end that is known to be inside.
    return along(bisect(inside, start, start + 1, _HALVINGS) - 0.5 ** (_HALVINGS + 1))
