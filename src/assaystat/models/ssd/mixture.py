"""Two log-normal groups of species:

    F(y) = p Phi((y - m1) / s1) + (1 - p) Phi((y - m2) / s2)

The parameters are m1, m2, log(s1 s2) / 2, log(s1 / s2) / 2 and logit(p). The likelihood grows
without end as one group shrinks onto a single species, so the last three are bounded.
"""

from dataclasses import replace

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.distributions import NORMAL
from assaystat.models.interval import log_likelihood
from assaystat.models.ssd.families import LocationScale, typical
from assaystat.numerics.newton import Derivatives, Optimum, maximise
from assaystat.numerics.roots import bisect

SEARCHED_RATIO = 2.5
"""The maximum is global among groups whose spreads differ by up to this factor. From 3 on, a few
species that chance put close together beat the fit that ssdtools publishes for boron."""

WIDEST_RATIO = 5.0
"""That maximum is then followed up to this factor, so that distinct groups get their own spread."""

_LEAST_SPREAD = 0.01  # no toxicity test is good to 1%, so such groups are only tied values
_GROUP = LocationScale(NORMAL)
# From the parameters to each group's mean and log spread.
_TO_GROUPS = np.array([[(1, 0, 0, 0, 0), (0, 0, 1, 1, 0)], [(0, 1, 0, 0, 0), (0, 0, 1, -1, 0)]])
_SIGNS = np.array([1.0, -1.0])[:, None, None]
# The first group starts as each of these stretches of the ranked species: an end, or an inner part.
_STRETCHES = (
    *((0, end) for end in (0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95)),
    *((start, start + 0.3) for start in (0.1, 0.22, 0.35, 0.48, 0.6)),
    (0.15, 0.85),
)


class LogNormalMixture:
    size = 5
    adaptations = 3

    def fit(self, edges: Floats) -> Optimum:
        """The best of all starts, refined. It has no likelihood if it collapses onto ties."""
        starts = _starts(np.sort(typical(edges)))
        chemicals, tries, _ = starts.shape
        each, species = np.arange(chemicals), edges.shape[2]
        found = maximise(
            lambda parameters, members: _derivatives(parameters, edges, members // tries),
            starts.reshape(-1, self.size),
            bounds=_bounds(species, SEARCHED_RATIO),
        )
        top = found.parameters[each * tries + found.loglik.reshape(chemicals, tries).argmax(axis=1)]
        # With the lower group first, rounding cannot decide between two names for one fit.
        top = np.where(top[:, :1] > top[:, 1:2], top[:, [1, 0, 2, 3, 4]] * (1, 1, 1, -1, -1), top)
        best = maximise(
            lambda parameters, members: _derivatives(parameters, edges, members),
            top,
            bounds=_bounds(species, WIDEST_RATIO),
        )
        # The solver's information leaves out a parameter that is held on its bound.
        information = _derivatives(best.parameters, edges, each)[2]
        loglik = np.where(best.parameters[:, 2] > np.log(_LEAST_SPREAD), best.loglik, np.nan)
        return replace(best, loglik=loglik, information=information)

    def log_terms(self, parameters: Floats, edges: Floats) -> Floats:
        groups, log_shares = _groups(parameters)
        first, second = (_GROUP.log_terms(each, edges) for each in groups)
        return np.logaddexp(first + log_shares[0, ..., None], second + log_shares[1, ..., None])

    def log_prior(self, parameters: Floats, edges: Floats) -> Floats:
        """Flat within the bounds. A group may be empty, so its mean is kept near the species."""
        least, most = _bounds(edges.shape[2], WIDEST_RATIO)
        reach = np.ptp(typical(edges), axis=1)[:, None, None]
        inside = ((parameters >= least - 1e-9) & (parameters <= most + 1e-9)).all(axis=2)
        inside &= parameters[..., 0] <= parameters[..., 1] + 1e-6  # the other half is its mirror
        return np.where(inside, -2 * ((parameters[..., :2] / reach) ** 2).sum(axis=2), -np.inf)

    def cdf(self, parameters: Floats, at: Floats) -> Floats:
        groups, log_shares = _groups(parameters)
        return np.asarray((np.exp(log_shares) * _GROUP.cdf(groups, at)).sum(axis=0))

    def quantile(self, parameters: Floats, share: float) -> Floats:
        groups, log_shares = _groups(parameters)
        ends, shares = _GROUP.quantile(groups, share), np.exp(log_shares)
        mean, spread = groups[..., 0], np.exp(groups[..., 1])
        return bisect(
            lambda at: (shares * NORMAL.cdf((at - mean) / spread)).sum(axis=0) < share,
            ends.min(axis=0),
            ends.max(axis=0),
            halvings=24,
        )


def _bounds(species: int, ratio: float) -> tuple[Floats, Floats]:
    """As in ssdtools' `ssd_min_pmix`, a group has at least three species' share, and a tenth."""
    share = np.clip(3 / species, 0.1, 0.5)
    most = np.array([np.inf, np.inf, np.inf, np.log(ratio) / 2, np.log(1 / share - 1)])
    return np.where(np.arange(5) == 2, np.log(_LEAST_SPREAD), -most), most


def _groups(parameters: Floats) -> tuple[Floats, Floats]:
    """Each group's own parameters and the log of its share, with the group as the first axis."""
    own = parameters @ _TO_GROUPS.mT[:, None]
    return own, -np.logaddexp(0, -_SIGNS * parameters[..., 4])


def _starts(ranked: Floats) -> Floats:
    species, starts = ranked.shape[1], []
    least = ranked.std(axis=1) / 10
    for stretch in _STRETCHES:
        start, end = np.clip(np.rint(np.multiply(stretch, species)), (0, 1), species - 1)
        inside = (np.arange(species) >= start) & (np.arange(species) < end)
        parts = ranked[:, inside], ranked[:, ~inside]
        first, second = (np.log(np.maximum(part.std(axis=1), least)) for part in parts)
        logit = np.full(len(ranked), np.log(inside.sum() / (~inside).sum()))
        means = (part.mean(axis=1) for part in parts)
        starts.append([*means, (first + second) / 2, (first - second) / 2, logit])
    return np.array(starts).transpose(2, 0, 1)


def _derivatives(parameters: Floats, edges: Floats, chemicals: Integers) -> Derivatives:
    """With r a group's part of a species' likelihood, and g and H the group's own derivatives,

    gradient = sum r g,    Hessian = sum r H + r1 r2 (g1 - g2)(g1 - g2)'
    """
    groups, log_shares = _groups(parameters[:, None])
    location, scale = groups[..., 0], np.exp(groups[..., 1])
    own = log_likelihood(NORMAL, edges[:, None, chemicals], location, scale)
    total = np.logaddexp(*(own.value + log_shares))
    parts, shares = np.exp(own.value + log_shares - total), np.exp(log_shares)
    slopes = np.stack(own[1:3], axis=3) @ _TO_GROUPS[:, None]
    slopes[..., 4] = _SIGNS * shares[::-1]
    curvature = np.stack([(parts * each).sum(axis=2) for each in own[3:]], axis=2)
    hessian = _TO_GROUPS.mT[:, None] @ curvature[..., [[0, 1], [1, 2]]] @ _TO_GROUPS[:, None]
    apart = slopes[0] - slopes[1]
    hessian = hessian.sum(axis=0) + (apart * parts.prod(axis=0)[..., None]).mT @ apart
    hessian[:, 4, 4] -= edges.shape[2] * shares.prod(axis=0)[:, 0]
    return total.sum(axis=1), (parts[:, :, None] @ slopes).sum(axis=0)[:, 0], -hessian
