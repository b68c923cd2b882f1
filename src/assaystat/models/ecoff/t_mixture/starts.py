"""Starting values for a t mixture, whose likelihood has many local maxima.

Each mixture grows from the best with one component fewer. A start is [component, 4], in the
parameters of `likelihood`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.counts import Counts
from assaystat.models.ecoff.t_mixture.likelihood import Bins, degrees_of_freedom

_HEAVINESS = 0.3  # about 11 degrees of freedom
_MOST_PLACES = 60
# Two parts of one component, each as a share of its weight, a shift and a ratio of scales.
_HALVES = np.array([[0.5, -0.6, 0.8], [0.5, 0.6, 0.8]])
_SHOULDERS = np.array([[[0.8, -side / 8, 0.85], [0.2, side, 1.6]] for side in (-0.8, 0.8)])


@dataclass(frozen=True)
class BinnedSample:
    """Counts in bins, with a point that stands for each bin and the width of a usual one."""

    bins: Bins
    counts: Floats
    points: Floats
    width: float

    @classmethod
    def of(cls, results: Counts) -> BinnedSample:
        results = results[(results.count > 0) & ~(np.isinf(results.low) & np.isinf(results.high))]
        low, high = results.low, results.high
        widths = (high - low)[np.isfinite(high - low)]
        width = float(np.median(widths)) if len(widths) else 1.0
        points = (
            np.where(np.isfinite(low), low, high - width)
            + np.where(np.isfinite(high), high, low + width)
        ) / 2
        return cls(Bins.between(low, high), results.count, points, width)

    def quantiles(self, levels: Floats) -> Floats:
        return np.quantile(self.points, levels, weights=self.counts, method="inverted_cdf")

    @cached_property
    def spread(self) -> float:
        """q90 - q10, and one bin where they are equal."""
        return max(float(np.ptp(self.quantiles(np.array([0.1, 0.9])))), self.width)

    def probability(self, components: Floats) -> Floats:
        """Of each bin, under a mixture."""
        root, location, log_scale, heaviness = components.T
        dfs = degrees_of_freedom(heaviness[None])
        each = self.bins.cells(location, np.exp(log_scale), dfs).value[:, 0]
        return each @ root**2 / (root @ root) @ self.bins.covers[0]

    @cached_property
    def candidates(self) -> tuple[Floats, Floats, Floats]:
        """Scales and places for a new component, and each one's probability [scale, place, bin]."""
        scales = np.geomspace(0.45 * self.width, self.width + 0.4 * self.spread, 4)
        places = np.sort(self.points)[:: 1 + len(self.points) // _MOST_PLACES]
        df = degrees_of_freedom(np.full((1, 1, 1), _HEAVINESS))
        each = self.bins.cells(places, scales[:, None], df).value[:, 0]
        return scales, places, each.transpose(1, 2, 0) @ self.bins.covers


def evenly_spaced(sample: BinnedSample, size: int) -> Floats:
    """Equal components at the data's quantiles."""
    levels = (np.arange(size) + 0.5) / size
    start = np.tile([size**-0.5, 0, np.log(0.4 * sample.spread / size**0.7), _HEAVINESS], (size, 1))
    # Components that start alike would stay alike, so tied quantiles are moved apart.
    start[:, 1] = sample.quantiles(levels) + (levels - 0.5) * sample.width / 4
    return start


def loosened(components: Floats) -> Floats:
    """A fit as a start. Exactly normal components would stay so, as that slope is always zero."""
    return np.column_stack([components[:, :3], np.maximum(np.abs(components[:, 3]), 0.15)])


def grown(sample: BinnedSample, components: Floats, fitted: Floats) -> Floats:
    """Starts with one component more than a mixture that gives the bins the `fitted` shares."""
    base = loosened(components)
    base[:, 3] = np.minimum(base[:, 3], 0.7)  # very heavy tails stood in for the missing component
    heaviest = int(np.abs(base[:, 0]).argmax())
    return np.array(
        [
            evenly_spaced(sample, len(base) + 1),
            *(_split(base, place, _HALVES) for place in range(len(base))),
            *(_split(base, heaviest, parts) for parts in _SHOULDERS),
            *(
                np.vstack([base * [np.sqrt(1 - new[0] ** 2), 1, 1, 1], new])
                for new in _additions(sample, fitted)
            ),
        ]
    )


def _split(components: Floats, place: int, parts: Floats) -> Floats:
    (share, shift, ratio), pair = parts.T, components[[place, place]]
    pair[:, 0] *= np.sqrt(share)
    pair[:, 1] += shift * np.exp(pair[:, 2])
    pair[:, 2] += np.log(ratio)
    return np.concatenate([components[:place], components[place + 1 :], pair])


def _additions(sample: BinnedSample, fitted: Floats) -> Floats:
    """For each of a few scales, the one component that would add most to the likelihood."""
    scales, places, added = sample.candidates
    weights = 0.4 * max(sample.counts.sum(), 1) ** np.linspace(-1, 0, 12)
    mixed = fitted + weights[:, None] * (added[:, :, None] - fitted)  # [scale, place, weight, bin]
    best = (np.log(mixed) @ sample.counts).reshape(len(scales), -1).argmax(axis=1)
    place, weight = np.divmod(best, len(weights))
    return np.column_stack(
        np.broadcast_arrays(np.sqrt(weights[weight]), places[place], np.log(scales), _HEAVINESS)
    )
