"""The iterative method of Turnidge, Kahlmeter and Kronvall (2006), as ECOFFinder has it.

For each upper end from the first mode on, N x Phi((x - mean) / sd) is fitted to the cumulative
counts up to that end by least squares. The end whose N is nearest its own count is kept.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import ndtr

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.distributions import NORMAL
from assaystat.models.ecoff.histogram import Histogram
from assaystat.numerics.newton import Derivatives, maximise

_SMALLEST_MODE = 0.1  # of the isolates; a lower peak is stray results
_FEWEST_POINTS = 3  # as many as the curve has parameters


@dataclass(frozen=True)
class NormalCurve:
    """For each distribution of a batch; NaN where too few dilutions were tested."""

    size: Floats
    mean: Floats
    sd: Floats

    def __getitem__(self, member: int) -> NormalCurve:
        return NormalCurve(self.size[member], self.mean[member], self.sd[member])

    def quantile(self, share: float) -> Floats:
        return self.mean + NORMAL.quantile(np.array(share)) * self.sd


def fit(histograms: Sequence[Histogram]) -> NormalCurve:
    histogram = Histogram.stacked(histograms, margin=1)
    bins, total = histogram.bins, histogram.recorded.sum(axis=1)
    # The count up to an edge is known only within the tested range.
    highest = np.minimum(histogram.highest, histogram.last)
    tested = (bins >= histogram.lowest[:, None]) & (bins <= highest[:, None])
    counts = histogram.recorded * tested / total[:, None]
    running = counts.cumsum(axis=1)

    places = np.arange(counts.shape[1])
    enough = tested & (tested.cumsum(axis=1) >= _FEWEST_POINTS)
    member, end = np.nonzero(enough & (places > _first_mode(counts)[:, None]))
    best = np.full((len(counts), 3), np.nan)
    if len(member):
        edges, used = bins[member], tested[member] & (places <= end[:, None])
        # In units of the count up to the end, the size to beat is 1.
        target = running[member] / np.maximum(running[member, end], 1e-12)[:, None]
        shares = np.diff(target, prepend=0) * used
        mean = np.vecdot(shares, edges - 0.5)
        sd = np.sqrt((shares * (edges - 0.5 - mean[:, None]) ** 2).sum(axis=1) + 0.05)
        optimum = maximise(
            lambda at, rows: derivatives(edges[rows], target[rows], used[rows], at),
            np.column_stack([np.zeros(len(mean)), mean, np.log(sd)]),
            tolerance=1e-12,
            iterations=60,
        )
        log_size, mean, log_sd = optimum.parameters.T
        size = np.exp(np.minimum(log_size, 50)) * running[member, end]
        order = np.lexsort((np.abs(size - running[member, end]), member))
        first = order[np.unique(member[order], return_index=True)[1]]
        best[member[first]] = np.column_stack([size, mean, np.exp(log_sd)])[first]
    return NormalCurve(best[:, 0] * total, best[:, 1], best[:, 2])


def derivatives(edges: Floats, target: Floats, used: Flags, parameters: Floats) -> Derivatives:
    """Minus half the sum of squares in (log size, mean, log sd), with Gauss-Newton curvature."""
    size, sd = np.exp(parameters[:, :1]), np.exp(parameters[:, 2:])
    z = (edges - parameters[:, 1:2]) / sd
    curve, density = size * ndtr(z) * used, size * np.exp(-z * z / 2) / np.sqrt(2 * np.pi) * used
    jacobian = np.stack([curve, -density / sd, -density * z], axis=1)
    residual = target * used - curve
    gradient = (jacobian @ residual[..., None])[..., 0]
    return -0.5 * (residual**2).sum(axis=1), gradient, jacobian @ jacobian.mT


def _first_mode(shares: Floats) -> Integers:
    """Zones spread so thin that no bin may hold a tenth; the tallest then serves."""
    padded = np.pad(shares, ((0, 0), (1, 1)))
    peak = (shares >= padded[:, :-2]) & (shares >= padded[:, 2:])
    least = np.minimum(_SMALLEST_MODE, shares.max(axis=1, keepdims=True))
    return (peak & (shares >= least)).argmax(axis=1)
