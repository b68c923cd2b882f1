"""The probability of an interval (low, high], for censored regression and for mixtures:

P = F(z_high) - F(z_low), with z = (edge - location) / scale.
"""

from typing import NamedTuple

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.distributions import Distribution

# Under this a probability is about to underflow. Its log is then taken from the density at the
# nearer edge, over that density's log slope.
_VANISHING = 1e-200


class IntervalProbability(NamedTuple):
    """A probability with its first and second derivatives. `scale` stands for the log scale."""

    value: Floats
    by_location: Floats
    by_scale: Floats
    by_location_location: Floats
    by_location_scale: Floats
    by_scale_scale: Floats


def interval_probability(
    distribution: Distribution,
    edges: Floats,
    low: Integers | int | slice,
    high: Integers | int | slice,
    location: Floats,
    scale: Floats,
) -> IntervalProbability:
    """P(edges[low] < location + scale Z <= edges[high]), where an edge may be infinite.

    `low` and `high` index the first axis of `edges`, so that neighbouring bins pay once for the
    edge that they share. The other axes broadcast against `location` and `scale`.
    """

    def across(values: Floats) -> Floats:
        return values[high] - values[low]

    z = (edges - location) / scale
    # The cdf is `upper` plus a signed tail. Taken apart, two values near 1 never cancel.
    upper = (z > 0).astype(float)
    value = across(upper) + across((1 - 2 * upper) * distribution.tail(z))
    finite = np.isfinite(z)
    z = np.where(finite, z, 0)
    density = distribution.density(z) * finite
    slope = density * distribution.log_density_slope(z)
    moment_slope = density + z * slope  # of z f(z)
    return IntervalProbability(
        value,
        -across(density) / scale,
        -across(z * density),
        across(slope) / scale**2,
        across(moment_slope) / scale,
        across(z * moment_slope),
    )


def log_likelihood(
    distribution: Distribution,
    edges: Floats,
    location: Floats,
    scale: Floats,
    low: Integers | int = 0,
    high: Integers | int = 1,
) -> IntervalProbability:
    """The log of `interval_probability` with its derivatives; the density where the edges meet."""
    plain = interval_probability(distribution, edges, low, high, location, scale)
    pointlike: Flags = plain.value < _VANISHING
    value = np.where(pointlike, 1, plain.value)
    inverse = 1 / value
    by_location, by_scale = plain.by_location * inverse, plain.by_scale * inverse
    logs = IntervalProbability(
        np.log(value),
        by_location,
        by_scale,
        plain.by_location_location * inverse - by_location * by_location,
        plain.by_location_scale * inverse - by_location * by_scale,
        plain.by_scale_scale * inverse - by_scale * by_scale,
    )
    if pointlike.any():
        lower, upper, centre, spread = (
            np.broadcast_to(each, value.shape)[pointlike]
            for each in (edges[low], edges[high], location, scale)
        )
        z = (np.clip(centre, lower, upper) - centre) / spread
        slope = distribution.log_density_slope(z)
        curvature = distribution.log_density_curvature(z)
        exact = lower == upper
        at_point = (
            distribution.log_density(z) - np.log(np.where(exact, spread, np.abs(slope) + 1e-300)),
            -slope / spread,
            -z * slope - exact,
            curvature / spread**2,
            (slope + z * curvature) / spread,
            z * (slope + z * curvature),
        )
        for whole, part in zip(logs, at_point, strict=True):
            whole[pointlike] = part
    return logs
