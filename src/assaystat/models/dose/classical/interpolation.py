"""The EPA's inhibition concentration (ICp): straight lines between means smoothed to fall."""

from collections.abc import Sequence

import numpy as np

from assaystat.core.arrays import Floats, ratio, sum_by
from assaystat.models.dose.assays import Concentrations
from assaystat.numerics.chunks import chunks
from assaystat.numerics.tails import LEVEL, critical_value

_ENOUGH_REPLICATES = 7  # with fewer, percentile limits are too narrow and are expanded
_ROUNDING = 1e-12


def falling_means(response: Floats, total: Floats) -> Floats:
    """The means [tests, doses], with neighbours pooled until none rises. Padding gives NaN."""
    starts = np.ones(response.shape, dtype=bool)
    while True:
        pool = starts.cumsum() - 1
        with np.errstate(invalid="ignore"):
            means = np.bincount(pool, response.ravel()) / np.bincount(pool, total.ravel())
        smoothed = means[pool].reshape(response.shape)
        rising = smoothed[:, 1:] > smoothed[:, :-1]
        if not rising.any():
            return smoothed
        starts[:, 1:] &= ~rising


def icp(
    dose: Floats,
    response: Floats,
    total: Floats | None,
    shares: Sequence[float],
    rng: np.random.Generator,
    draws: int = 1000,
    ceiling: float | None = None,
) -> Concentrations:
    """For one test's replicates, the doses at which the response has fallen by `shares`.

    Infinite where it never falls so far, and NaN without a positive control. The limits come from
    resampling each dose's replicates, or its organisms where there are no replicates. With a
    `ceiling`, the falls are shares of that less the control, which is a rising response's own.
    """
    unknown = np.full(len(shares), np.nan)
    doses, group, replicates = np.unique(dose, return_inverse=True, return_counts=True)
    if doses[0] > 0 or len(doses) < 2:
        return Concentrations(unknown, unknown, unknown)
    size = np.ones(len(dose)) if total is None else total
    sums, sizes = sum_by(group, np.column_stack([response, size]), len(doses)).T
    estimate = _interpolate(doses, sums[None], sizes[None], shares, ceiling)[:, 0]
    if replicates.min() > 1:
        order = np.lexsort((size, response, dose))  # so that the order of the rows is immaterial
        rows = np.split(np.stack([response, size])[:, order], replicates.cumsum()[:-1], axis=1)
        drawn_sums, drawn_sizes = np.stack([_resample(own, rng, draws) for own in rows], axis=2)
        fewest = float(replicates.min())
    elif total is not None and sizes.min() > 1:
        drawn_sizes = np.tile(np.ceil(sizes), (draws, 1))
        drawn_sums = rng.binomial(drawn_sizes.astype(int), sums / sizes).astype(float)
        fewest = sizes.min()
    else:
        return Concentrations(estimate, unknown, unknown)
    drawn = _interpolate(doses, drawn_sums, drawn_sizes, shares, ceiling)
    return Concentrations(estimate, *_limits(estimate, drawn, fewest))


def _interpolate(
    doses: Floats, sums: Floats, sizes: Floats, shares: Sequence[float], ceiling: float | None
) -> Floats:
    """Where each row's smoothed means first reach each fall, as [shares, rows]."""
    means = falling_means(sums, sizes)
    control = means[:, :1] if ceiling is None else ceiling - means[:, :1]
    fall = ratio(means[:, :1] - means, control)
    target = np.array(shares, dtype=float)[:, None]
    reached = fall >= target[..., None] - _ROUNDING
    rows, after = np.arange(len(fall)), np.maximum(reached.argmax(axis=2), 1)
    along = ratio(target - fall[rows, after - 1], fall[rows, after] - fall[rows, after - 1])
    crossing = doses[after - 1] + np.minimum(along, 1) * (doses[after] - doses[after - 1])
    return np.where(control[:, 0] > 0, np.where(reached[..., -1], crossing, np.inf), np.nan)


def _resample(columns: Floats, rng: np.random.Generator, draws: int) -> Floats:
    """The sums [2, draws] of one dose's responses and sizes, drawn with replacement."""
    count = columns.shape[1]
    shapes = [(len(range(draws)[part]), count) for part in chunks(draws, count)]
    return np.hstack([columns[:, rng.integers(count, size=shape)].sum(axis=2) for shape in shapes])


def _limits(estimate: Floats, drawn: Floats, replicates: float) -> tuple[Floats, Floats]:
    """Percentile limits. Few replicates understate the spread, so they expand as t does over z."""
    # A draw whose control has no response could lie on either side.
    lower = np.quantile(np.fmax(drawn, 0), LEVEL / 2, axis=1, method="lower")
    upper = np.quantile(np.fmin(drawn, np.inf), 1 - LEVEL / 2, axis=1, method="higher")
    few = replicates < _ENOUGH_REPLICATES
    expansion = critical_value(replicates - 1) / critical_value() if few else 1
    centre = np.where(np.isfinite(estimate) & (upper > lower * (1 + _ROUNDING)), estimate, np.nan)
    return (
        np.maximum(centre - expansion * np.maximum(centre - lower, 0), 0),
        centre + expansion * np.maximum(upper - centre, 0),
    )
