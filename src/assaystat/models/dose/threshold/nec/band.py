"""A band for the NEC curve: the envelope of the curves that the likelihood does not reject.

The delta method would jump at the threshold, and vanish where control survival is 1.
"""

import itertools

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.assays import Spread
from assaystat.models.dose.threshold.curves import Curves, at_thresholds
from assaystat.models.dose.threshold.likelihood import Likelihood, in_chunks
from assaystat.models.dose.threshold.limits import allowance
from assaystat.models.dose.threshold.nec.delta import information
from assaystat.models.dose.threshold.search import Search

_SHARES = (1 - np.cos(np.pi * (np.arange(32) + 0.5) / 32)) / 2  # closer together near the limits
_HALVINGS = 12


def envelope(
    likelihood: Likelihood, found: Search, dose: Floats, spread: Spread
) -> tuple[Floats, Floats]:
    """At thresholds across their interval, follow rays from the best curve to the edge."""
    limits, fall = found.threshold.interval(spread), allowance(spread)
    lower, upper = np.nan_to_num(limits.lower), np.fmin(limits.upper, 1)
    across = lower[:, None] + (upper - lower)[:, None] * _SHARES
    knots = found.threshold.profile.knots
    thresholds = np.column_stack([across, found.best.threshold, knots])
    size = 2 + likelihood.has_floor
    cube = np.array(list(itertools.product(range(-3, 4), repeat=size)))
    rays = cube[np.abs(cube).max(axis=1) == 3] / 3

    def extremes(tests: Integers, thresholds: Floats) -> Floats:
        centre = Curves(*at_thresholds(likelihood, tests, thresholds))
        own, least = likelihood[tests], (found.best.loglik - fall)[tests]
        mean = _edge(own, centre, rays, least, fall[tests]).mean(own, dose[tests])
        return np.where(centre.loglik >= least, [mean.min(axis=0).T, mean.max(axis=0).T], np.nan)

    tests = np.arange(len(dose)).repeat(thresholds.shape[1])
    cells = len(rays) * max(dose.shape[1], knots.shape[1]) // 4
    ends = in_chunks(extremes, cells, tests, thresholds.ravel())
    ends = ends.reshape(2, dose.shape[1], *thresholds.shape)
    return np.fmin.reduce(ends[0], axis=2).T, np.fmax.reduce(ends[1], axis=2).T


def _edge(
    likelihood: Likelihood, centre: Curves, rays: Floats, least: Floats, fall: Floats
) -> Curves:
    """The last curve [rays, rows] with a log-likelihood of `least`, along each ray."""
    assays, size = likelihood.assays, rays.shape[1]
    centre = centre._replace(slope=np.maximum(centre.slope, 1e-3))
    curvature = information(likelihood, centre)[:, 1:, 1:] / np.nan_to_num(fall)[
        :, None, None
    ].clip(1e-9)
    if not likelihood.has_floor:  # at a survival of 1 the log-likelihood falls linearly
        curvature[centre.height == 0, 0, 0] = assays.response.sum(axis=1)[centre.height == 0] ** 2
    scales, axes = np.linalg.eigh(curvature + np.eye(size))
    directions = np.einsum("tij,rj->irt", axes / np.sqrt(np.maximum(scales, 1))[:, None], rays)

    def along(share: Floats) -> Curves:
        shift = directions * share / (1 - share)
        floor = centre.floor + (shift[2] * np.exp(centre.height) if size > 2 else 0)
        height = np.minimum(centre.height + shift[0].clip(max=50), likelihood.ceiling)
        slope = centre.slope * np.exp(shift[1].clip(max=50))
        return centre._replace(height=height, slope=slope, floor=np.maximum(floor, 0))

    share = np.zeros(directions.shape[1:])
    for halving in range(1, _HALVINGS + 1):
        trial = share + 0.5**halving
        loglik = assays.loglik(along(trial).mean(likelihood, assays.dose)).sum(axis=2)
        share = np.where(loglik >= least, trial, share)
    return along(share)
