"""What the signs of censored results reveal about the panels that produced them."""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Floats, Integers, cross_tabulate, distinct_rows, ratio
from assaystat.models.categories import position


@dataclass(frozen=True)
class Era:
    """A run of periods with one main limit; if no result hit it, the narrowest it can be."""

    first: int
    last: int
    limit: float
    seen: bool


@dataclass(frozen=True)
class Limits:
    """One end of the panels: the share of each period's tests that stopped at each value."""

    values: Floats
    shares: Floats  # [periods, values]; a row's shortfall is panels whose end no result reached
    eras: list[Era]


def lowest_tested(low: Floats, high: Floats, counts: Floats) -> Limits:
    """Infer lower limits from counts [periods, results], each result being (low, high].

    An exact result does not say which of a period's panels gave it. But of the results known to be
    at or below l, the share written `<=l` estimates P(limit = l | limit <= l) whatever the MIC
    distribution, and these multiply up as in Kaplan and Meier's estimator.
    """
    censored = np.isinf(low)
    values = high[censored]
    hazard = ratio(counts[:, censored], counts @ _at_or_below(low, high, counts, values))
    passed = (1 - hazard[:, None, :] * (values > values[:, None])).prod(axis=2)
    shares = hazard * passed
    at_most = np.where(counts > 0, np.where(censored, high, low), np.inf).min(axis=1)
    eras = _eras(values, shares, at_most)
    for era in eras:
        # A period without a sign most likely used the panel of its neighbours.
        run = shares[era.first : era.last + 1]
        run[run.sum(axis=1) == 0] = era.seen & (values == era.limit)
    return Limits(values, shares, eras)


def _at_or_below(low: Floats, high: Floats, counts: Floats, limits: Floats) -> Floats:
    """Whether each result is at or below each limit; a guess for `>1` against a limit of 2."""
    known = high[:, None] <= limits
    above = low[:, None] >= limits
    totals = (low >= low[:, None]) * counts.sum(axis=0)  # for each result, those that start in it
    guess = (totals @ known + 0.5) / (totals @ (known | above) + 1)
    return np.where(np.isfinite(low)[:, None] & ~known & ~above, guess, known)


def highest_tested(low: Floats, high: Floats, counts: Floats) -> Limits:
    return _mirror(lowest_tested(-high, -low, counts))


def stated_limits(limit: Floats, period: Integers, count: Floats, periods: int) -> Limits:
    """Limits that the user gave for each row."""
    values, code = np.unique(limit, return_inverse=True)
    tests = cross_tabulate(period, code, count, (periods, len(values)))
    shares = ratio(tests, tests.sum(axis=1, keepdims=True))
    return Limits(values, shares, _eras(values, shares, np.full(periods, np.inf)))


@dataclass(frozen=True)
class Reports:
    """Every result (low, high] that the panels could give, in ascending order."""

    low: Floats
    high: Floats
    chance: Floats  # [periods, results]: that an MIC within the result is reported as just that


def possible_reports(lowest: Limits, highest: Limits, low: Floats, high: Floats) -> Reports:
    """How the panels would report MICs from the categories (low, high]."""
    hidden = lowest.shares @ (lowest.values[:, None] >= high)
    hidden += highest.shares @ (highest.values[:, None] <= low)
    chance = np.hstack([lowest.shares, np.where(hidden < 1 - 1e-9, 1 - hidden, 0), highest.shares])
    low = np.concatenate([np.full(len(lowest.values), -np.inf), low, highest.values])
    high = np.concatenate([lowest.values, high, np.full(len(highest.values), np.inf)])
    first, code = distinct_rows(position(low, high), high, low)
    return Reports(low[first], high[first], chance @ (code[:, None] == np.arange(len(first))))


def _eras(values: Floats, shares: Floats, at_most: Floats) -> list[Era]:
    """Split the periods only where their results rule out one main limit for all."""
    eras: list[Era] = []
    for period, row in enumerate(shares):
        seen = bool(row.sum() >= 0.5)
        limit = float(values[row.argmax()] if seen else at_most[period])
        if eras:
            era = eras[-1]
            shared = min(limit, era.limit)
            if (not seen or limit == shared) and (not era.seen or era.limit == shared):
                eras[-1] = Era(era.first, period, shared, seen or era.seen)
                continue
        eras.append(Era(period, period, limit, seen))
    return eras


def _mirror(limits: Limits) -> Limits:
    eras = [Era(era.first, era.last, -era.limit, era.seen) for era in limits.eras]
    return Limits(-limits.values, limits.shares, eras)
