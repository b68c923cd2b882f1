"""The chosen model beside the data: expected counts, the resistant share, goodness of fit."""

from dataclasses import dataclass

import numpy as np

from assaystat.analyses.trend.study import Study
from assaystat.core.arrays import Floats, ratio
from assaystat.models.categories import straddles
from assaystat.numerics.inference import Test, log_odds
from assaystat.numerics.tails import chi_squared_tail

_SMALLEST_EXPECTED = 5


@dataclass(frozen=True)
class Reported:
    """Counts [periods, results] of each result (low, high] as the panels report it."""

    low: Floats
    high: Floats
    observed: Floats
    expected: Floats


@dataclass(frozen=True)
class Share:
    """The resistant share in each period. The fit is NaN where no panel shows the cut-off."""

    n: Floats
    resistant: Floats
    undetermined: Floats
    fitted: Floats
    lower: Floats
    upper: Floats


def reported(study: Study) -> Reported:
    likelihood = study.likelihood
    reports = likelihood.reports
    expected = likelihood.period_totals(likelihood.report_probabilities(study.chosen.fit))
    # An exact result in an open end category has no report of its own, so match by what is covered.
    covered = study.categories.covered_by(reports.low, reports.high)
    alike = (likelihood.model.covers[:, None] == covered).all(axis=2)
    same = (likelihood.low[:, None] == reports.low) & (likelihood.high[:, None] == reports.high)
    itself = (reports.low[:, None] == study.categories.low) & (
        reports.high[:, None] == study.categories.high
    )
    match = (4 * same + alike * (1 + itself.any(axis=1))).argmax(axis=1)
    observed = likelihood.by_period @ np.eye(len(reports.low))[match]
    return Reported(reports.low, reports.high, observed, expected)


def resistant_share(study: Study) -> Share:
    sample, cutoff, categories = study.sample, study.settings.cutoff, study.categories
    shares, gradients = study.likelihood.standardised(study.chosen.fit, study.timeline.shown)
    above = (categories.low >= cutoff).astype(float)
    if straddles(categories.low, categories.high, cutoff).any():
        above[:] = np.nan
    odds = log_odds(study.estimate, shares @ above, above @ gradients)
    return Share(
        sample.per_period(),
        sample.per_period(sample.low >= cutoff),
        sample.per_period(straddles(sample.low, sample.high, cutoff)),
        *odds.as_shares(),
    )


def goodness_of_fit(study: Study) -> Test:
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
        int(np.maximum((limits.shares > 0.05).sum(axis=1) - 1, 0).sum())
        for limits in study.likelihood.limits
    )
    df = cells - int(intercepts) - int(study.chosen.active.sum()) - mixed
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
