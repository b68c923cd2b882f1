"""Two tests that come before any curve: whether the response falls, and whether controls differ.

The response falls if, for the best of the k places where the doses can be cut in two,

    2 (log-likelihood of a step down - that of one level) / dispersion >= 3.84 + 1.3 ln k
"""

from dataclasses import replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, ratio
from assaystat.models.dose.assays import Assays
from assaystat.numerics.tails import critical_value

# Chi-squared's 95% point on 1 df. Only a fall counts, so chance passes it 2.5% of the time.
_ONE_STEP = 3.84
# The best of many steps gains more by chance. With this allowance, tests of 2 to 50 steps and a
# known dispersion pass 2% to 5% of the time, as test_evidence.py simulates.
_PER_LOG_STEP = 1.3


def falls(assays: Assays, dispersion: Floats) -> Flags:
    """Whether the best single step down is more than chance explains."""
    left = replace(
        assays, total=assays.total.cumsum(axis=1), response=assays.response.cumsum(axis=1)
    )
    right = replace(
        assays,
        total=left.total[:, -1:] - left.total,
        response=left.response[:, -1:] - left.response,
    )
    before, after = ratio(left.response, left.total), ratio(right.response, right.total)
    split = left.loglik(before) + right.loglik(after)
    if assays.traits.continuous:  # pooling drops the scatter between the doses pooled
        split = (left.total * before**2 + right.total * after**2) / 2
    level = split[:, -1:]
    gain = 2 * np.where(before > after, split - level, 0).max(axis=1) / dispersion
    steps = assays.groups - 1
    return ~(gain < _ONE_STEP + _PER_LOG_STEP * np.log(steps))


def controls_differ(
    test: Integers,
    value: Floats,
    total: Floats,
    repeats: Integers,
    quantal: bool,
    sd: Floats | float = 0,
) -> Flags:
    """For each test, by a t test at 5%. `repeats` [2, rows] counts the rows of either control.

    A row with an `sd` is the mean of its repeats.
    """

    def sums(values: Floats) -> Floats:
        return np.array([np.bincount(test, own * np.nan_to_num(values)) for own in repeats])

    size = sums(total)
    if not size.all(axis=0).any():
        return np.zeros(size.shape[1], dtype=bool)
    mean, df = ratio(sums(value), size), np.maximum(size.sum(axis=0) - 2, 1)
    pooled = ratio(sums(value).sum(axis=0), size.sum(axis=0))
    squares = sums(value**2 + sd**2 * (1 - 1 / np.maximum(repeats.sum(axis=0), 1)))
    variance = pooled * (1 - pooled) if quantal else (squares - size * mean**2).sum(axis=0) / df
    error = np.sqrt(np.maximum(variance, 0) * ratio(size.sum(axis=0), size.prod(axis=0)))
    return (error > 0) & (np.abs(mean[0] - mean[1]) > critical_value(df) * error)
