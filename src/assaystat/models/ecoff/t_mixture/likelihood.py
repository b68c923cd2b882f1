"""The penalised likelihood of a t mixture, for counts in intervals.

With P_kj the probability that component k gives interval j, and N isolates, it is

    sum_j n_j log sum_k w_k P_kj  -  N (sum_k w_k - 1)  -  sum_k [(1 + a) log s_k^2 + b / s_k^2]

The second term makes free weights add up to 1 at the maximum. The third is the inverse-gamma
penalty of the R package t.mix, which keeps a component from shrinking into one bin.

A component's parameters are sqrt(w), the location, log s and 1 / sqrt(df). The roots put a weight
of zero and a normal shape at an ordinary maximum, where logs would put them at infinity.
"""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.models.distributions import student_t
from assaystat.models.interval import IntervalProbability, interval_probability
from assaystat.numerics.newton import Derivatives

PENALTY_SHAPE = 0.05  # a, as in t.mix
NORMAL_DF = 1e6
"""The most degrees of freedom that a fit has: such a component is normal."""

# The t cdf has no closed-form derivative in the degrees of freedom, so that one is a difference.
_STEP = 2e-4
_STENCIL = np.array([0, -_STEP, _STEP])[:, None]


def degrees_of_freedom(heaviness: Floats) -> Floats:
    return 1 / (heaviness**2 + 1 / NORMAL_DF)


@dataclass(frozen=True)
class Bins:
    """The intervals of each member of a batch, as runs of the cells between its distinct edges.

    A batch of one stands for any number of members.
    """

    edges: Floats  # [batch, edges]
    covers: Floats  # [batch, cells, bins], 1 where the cell is part of the bin

    @classmethod
    def between(cls, low: Floats, high: Floats) -> Bins:
        edges = np.unique(np.concatenate([low, high]))
        covers = (edges[:-1, None] >= low) & (edges[1:, None] <= high)
        return cls(edges[None], 1.0 * covers[None])

    def cells(self, location: Floats, scale: Floats, df: Floats) -> IntervalProbability:
        """Under each t distribution [batch, ...]; the cells are a new first axis."""
        edges = self.edges.T.reshape(-1, len(self.edges), *[1] * (df.ndim - 1))
        return interval_probability(student_t(df), edges, np.s_[:-1], np.s_[1:], location, scale)


def derivatives(bins: Bins, counts: Floats, rate: Floats, parameters: Floats) -> Derivatives:
    """For counts [batch, bins], the penalty's b as `rate` [batch], and parameters [batch, 4 K].

    One row of parameters may serve all the rows of counts.
    """
    batch, size = len(counts), parameters.shape[1]
    root, location, log_scale, heaviness = parameters.reshape(-1, size // 4, 4).transpose(2, 0, 1)
    scale, weight, total = np.exp(log_scale), root**2, counts.sum(axis=1)[:, None]
    dfs = degrees_of_freedom(heaviness[:, None] + _STENCIL)
    cells = bins.cells(location[:, None], scale[:, None], dfs)
    # P and its derivatives by location m, scale s and heaviness h: [batch, component, term, cell].
    p, m, s, mm, ms, ss = (each.transpose(2, 1, 3, 0) for each in cells)
    h, mh, sh = ((each[2] - each[1]) / (2 * _STEP) for each in (p, m, s))
    hh = (p[2] - 2 * p[0] + p[1]) / _STEP**2
    terms = np.stack([p[0], m[0], s[0], h, mm[0], ms[0], ss[0], mh, sh, hh], axis=2)

    mixed = (weight[:, None] @ terms[:, :, 0]) @ bins.covers
    mixed = np.where(counts > 0, mixed[:, 0], 1)
    # First derivatives of w P are these factors times those of P, and the second ones likewise.
    factor = np.stack([2 * root, weight, weight, weight], axis=2)
    scores = (terms[:, :, :4] * factor[..., None]).reshape(len(parameters), size, -1)
    scores = scores @ bins.covers / mixed[:, None]
    gradient = (scores @ counts[..., None]).reshape(batch, -1, 4)
    information = (scores * counts[:, None]) @ scores.mT

    # Each component's own curvature.
    of_cells = bins.covers @ (counts / mixed)[..., None]
    sums = terms.reshape(len(parameters), -1, terms.shape[3]) @ of_cells
    p, m, s, h, mm, ms, ss, mh, sh, hh = sums.reshape(batch, size // 4, -1).transpose(2, 0, 1)
    own = np.array([[p, m, s, h], [m, mm, ms, mh], [s, ms, ss, sh], [h, mh, sh, hh]]).transpose(
        2, 3, 0, 1
    )
    own[..., 1:, :] *= factor[..., None, :]
    own[..., 0, 1:] = own[..., 1:, 0]
    own[..., 0, 0] = 2 * (own[..., 0, 0] - total)
    rate_term = rate[:, None] / scale**2
    own[..., 2, 2] -= 4 * rate_term
    gradient[..., 0] -= 2 * total * root
    gradient[..., 2] += 2 * (rate_term - 1 - PENALTY_SHAPE)
    np.einsum("bkpkq->bkpq", information.reshape(batch, size // 4, 4, -1, 4))[...] -= own

    penalty = total * weight + 2 * (1 + PENALTY_SHAPE) * log_scale + rate_term
    value = (counts * np.log(mixed)).sum(axis=1) + total[:, 0] - penalty.sum(axis=1)
    return value, gradient.reshape(batch, size), information
