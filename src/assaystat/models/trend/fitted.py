"""The chosen model beside the data: expected counts, the resistant share, goodness of fit."""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, ratio
from assaystat.models.trend.study import TrendStudy
from assaystat.numerics.inference import Intervals, Test, log_odds
from assaystat.numerics.tails import chi_squared_tail

_SMALLEST_EXPECTED = 5  # the usual rule for Pearson's test
_PANEL_IN_USE = 0.05  # a rarer panel has too few results to cost a degree of freedom


@dataclass(frozen=True)
class ReportedCounts:
    """Counts [periods, results] of each result (low, high] as the panels report it."""

    low: Floats
    high: Floats
    observed: Floats
    expected: Floats


def reported(study: TrendStudy) -> ReportedCounts:
    likelihood = study.likelihood
    reports = likelihood.reports
    expected = likelihood.period_totals(likelihood.report_probabilities(study.chosen.fit))
    # An exact result in an open end category has no report of its own, so match by what is covered.
    alike = (likelihood.model.covers[:, None] == likelihood.report_covers).all(axis=2)
    same = (likelihood.low[:, None] == reports.low) & (likelihood.high[:, None] == reports.high)
    itself = (reports.low[:, None] == study.categories.low) & (
        reports.high[:, None] == study.categories.high
    )
    match = (4 * same + alike * (1 + itself.any(axis=1))).argmax(axis=1)
    observed = likelihood.by_period @ np.eye(len(reports.low))[match]
    return ReportedCounts(reports.low, reports.high, observed, expected)


def resistant_share(study: TrendStudy) -> tuple[Floats, ...]:
    """The fitted share in each period and its limits, or NaN if no panel shows the cut-off.

    It is the share's own fit, and the chosen model's only where the share has none.
    """
    if (band := study.parts.share.band) is not None:
        return tuple(band)
    return shares_at(study, study.likelihood.effects[study.timeline.shown])[1].as_shares()


def shares_at(study: TrendStudy, effects: Floats) -> tuple[Floats, Intervals]:
    """The categories' shares for each row of effects, and the log odds of resistance."""
    shares, gradients = study.likelihood.standardised(study.chosen.fit, effects)
    above = study.categories.above(study.cutoff)
    return shares, log_odds(study.estimate, shares @ above, above @ gradients)


def with_empty_dilutions(study: TrendStudy, values: Floats) -> tuple[list[str], Floats]:
    """Labels, and `values` [rows, categories] with a zero for each dilution that holds nothing."""
    categories = study.categories
    intervals = [*zip(categories.low, categories.high, strict=True), *categories.empty]
    order = np.argsort([high for _, high in intervals])
    padded = np.pad(values, ((0, 0), (0, len(categories.empty))))
    return [study.scale.interval(*intervals[at]) for at in order], padded[:, order]


def goodness_of_fit(study: TrendStudy) -> Test:
    """Pearson's test on the reported counts, with sparse neighbours pooled within each period."""
    counts = reported(study)
    statistic, cells = 0.0, 0
    for observed, expected in zip(counts.observed, counts.expected, strict=True):
        pool = _pools(expected)
        pooled = np.bincount(pool, expected).astype(float)
        statistic += float(ratio((np.bincount(pool, observed) - pooled) ** 2, pooled).sum())
        cells += len(pooled) - 1
    # Pooling can hide parameters, so only those that move the pooled cells are charged for.
    intercepts = min(len(study.categories) - 1, max(map(max, map(_pools, counts.expected))))
    mixed = sum(
        int(np.maximum((limits.shares > _PANEL_IN_USE).sum(axis=1) - 1, 0).sum())
        for limits in study.likelihood.limits
    )
    df = cells - int(intercepts) - sum(study.chosen.active) - mixed
    return Test(statistic, df, chi_squared_tail(statistic, df)) if df > 0 else Test()


def _pools(expected: Floats) -> list[int]:
    """Number the cells so that each run of one number expects enough isolates."""
    pools, current, total = [], 0, 0.0
    for value, remaining in zip(expected, expected[::-1].cumsum()[::-1], strict=True):
        if min(total, remaining) >= _SMALLEST_EXPECTED:
            current, total = current + 1, 0.0
        pools.append(current)
        total += value
    return pools
