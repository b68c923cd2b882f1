"""The joint posterior of a few tests that share their doses, as three nested integrals.

    posterior(location) = prior(location) * integral over slope and control of prior * likelihood

Each location gets its own nodes for the slope, and each of those its own for control survival, so
the nodes follow a ridge however narrow and curved it is.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

from assaystat.core.arrays import Floats, Integers
from assaystat.models.dose.bayes.control import ControlPosterior, ControlPrior
from assaystat.models.dose.bayes.curves import BayesCurve
from assaystat.models.dose.bayes.priors import EqualGaps, Prior
from assaystat.numerics.quadrature import Densities, PanelRule, integrate

_WIDE_PANELS, _NARROW_PANELS = PanelRule(7, 0.025), PanelRule(4, 0.025)
_SLOPES = PanelRule(7, 0.1)  # its errors average out over the locations

_SHEER = 1e30  # a slope that single precision holds

_SCORES = np.linspace(-3.6, 3.6, 73)
LEVELS = ndtr(_SCORES)
"""Quantiles at these levels are enough to rebuild a density."""


@dataclass(frozen=True)
class PosteriorPoints:
    """Weighted points [tests, points] that stand for the posterior. They are not random."""

    location: Floats
    slope: Floats
    control: Floats
    weight: Floats


@dataclass(frozen=True)
class Joint:
    curve: BayesCurve
    dose: Floats
    alive: Floats  # [doses, tests], divided by the dispersion
    dead: Floats
    control: ControlPrior
    slope: Prior
    location: Prior | EqualGaps
    single_precision: bool

    def locations(self) -> Densities:
        """The location's posterior, with the means of the log-likelihood and of each survival."""

        def integrand(at: Floats, tests: Integers) -> Floats:
            slopes = self._slopes(at.ravel(), np.tile(tests, len(at)))
            log_density = slopes.log_integral + self.location.log_density(at.ravel())
            return np.vstack([log_density, slopes.means]).reshape(-1, *at.shape)

        edges = self.location.edges(self.curve.kinks(self.dose[self.dose > 0]))
        rule = _NARROW_PANELS if len(edges) > 12 else _WIDE_PANELS
        return integrate(integrand, edges, np.arange(self.alive.shape[1]), rule)

    def points(self, quantiles: Floats) -> PosteriorPoints:
        """A lattice, carried through the location's `quantiles` at LEVELS and then the slope's."""
        tests = np.arange(len(quantiles))
        slopes = self._slopes(quantiles.ravel(), np.repeat(tests, len(LEVELS)))
        table = slopes.quantiles(LEVELS).reshape(len(tests), len(LEVELS), len(LEVELS))
        (row, column), (down, across), offset, log_weight = _lattice()
        location = self.location.value(_mix(quantiles[:, row], quantiles[:, row + 1], down))
        above, below = (
            _mix(table[:, near, column], table[:, near, column + 1], across)
            for near in (row, row + 1)
        )
        slope = self.slope.value(_mix(above, below, down))
        log_relative = self._log_relative(location, slope)
        control = ControlPosterior(
            self.control, self.alive[..., None], self.dead[..., None], log_relative
        )
        (log_density,), _, (survival,) = control.at(offset[None, None])
        log_share = log_density + control.loglik_of_relative - control.integrate()[0]
        weight = np.exp(log_share + log_weight) * control.spread
        return PosteriorPoints(location, slope, survival.astype(float), weight)

    def _log_relative(self, location: Floats, slope: Floats) -> Floats:
        if self.single_precision:
            slope = np.minimum(slope, _SHEER).astype(np.float32)
        return self.curve.log_relative(self.dose[:, None, None], location, slope)

    def _slopes(self, at: Floats, tests: Integers) -> Densities:
        """The slope's posterior at each location `at`, in the test beside it."""
        location = self.location.value(at)

        def integrand(slope: Floats, owner: Integers) -> Floats:
            log_relative = self._log_relative(location[owner], self.slope.value(slope))
            alive, dead = (side.take(tests[owner], 1)[:, None] for side in (self.alive, self.dead))
            control = ControlPosterior(self.control, alive, dead, log_relative)
            log_density, loglik, survival = control.integrate()
            log_density += self.slope.log_density(slope)
            return np.concatenate([[log_density, loglik], survival * control.relative])

        return integrate(integrand, self.slope.edges(np.empty(0)), tests, _SLOPES)


@cache
def _lattice() -> tuple[Integers, Floats, Floats, Floats]:
    """Each point's cell in a table of quantiles and its place there; its offset and log weight.

    The offsets of control survival are logistic, to reach further than its posterior does.
    """
    size, generator = 2039, np.array([[1], [653], [258]])  # the best of Korobov's form
    uniform = (np.arange(size) * generator % size + 0.5) / size
    place = np.interp(ndtri(uniform[:2]), _SCORES, np.arange(len(_SCORES)))
    cell = np.minimum(place.astype(np.intp), len(_SCORES) - 2)
    share = uniform[2]
    return cell, place - cell, np.log(share / (1 - share)), -np.log(share * (1 - share))


def _mix(first: Floats, second: Floats, share: Floats) -> Floats:
    return first + (second - first) * share
