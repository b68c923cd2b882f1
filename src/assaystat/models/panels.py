"""What the signs of censored results reveal about the panels that produced them."""

from dataclasses import dataclass, replace

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, cross_tabulate, distinct_rows, ratio
from assaystat.models.categories import position

# A few results at odds with the rest are more often slips or retests than another panel. In a small
# sample, a tenth of the results is enough.
_FEWEST_RESULTS, _ENOUGH_SHARE = 5, 0.1
_MAJORITY = 0.5  # of a period's tests, for a limit that results reached to be its main one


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
    mixed: Flags  # the periods in which several panels were in use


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
    reach = np.where(censored, high, low)  # each result's panel went at least this low
    eras = _firm_eras(values, shares, censored, reach, counts)
    fewest = _fewest(counts.sum(axis=1, keepdims=True))
    mixed = (np.minimum(counts[:, censored], counts @ (reach[:, None] < values)) >= fewest).any(1)
    for era in _eras(values, shares, _lowest_reached(reach, counts)):
        # A period without a sign most likely used the panel of its neighbours.
        run = shares[era.first : era.last + 1]
        run[run.sum(axis=1) == 0] = era.seen & (values == era.limit)
    return Limits(values, shares, eras, mixed)


def _lowest_reached(reach: Floats, counts: Floats) -> Floats:
    return np.where(counts > 0, reach, np.inf).min(axis=1)


def _fewest(isolates: Floats | float) -> Floats:
    return np.clip(_ENOUGH_SHARE * np.asarray(isolates), 1, _FEWEST_RESULTS)


def _firm_eras(
    values: Floats, shares: Floats, censored: Flags, reach: Floats, counts: Floats
) -> list[Era]:
    """The eras, after those that rest on a few results have joined their neighbours."""
    shares, at_most = shares.copy(), _lowest_reached(reach, counts)
    while len(eras := _eras(values, shares, at_most)) > 1:
        support = []
        for at, era in enumerate(eras):
            own = counts[era.first : era.last + 1].sum(axis=0)
            # An era shows in the signs at its limit, and in results past a neighbour's limit.
            beside = [other.limit for other in eras[max(at - 1, 0) : at + 2] if other.seen]
            evidence = (censored & (reach == era.limit)) | (reach < max(beside, default=-np.inf))
            support.append(own @ evidence / _fewest(own.sum()))
        if min(support) >= 1:
            break
        weakest = eras[int(np.argmin(support))]
        shares[weakest.first : weakest.last + 1] = 0
        at_most[weakest.first : weakest.last + 1] = np.inf
    return eras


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
    eras = _eras(values, shares, np.full(periods, np.inf))
    return Limits(values, shares, eras, (tests > 0).sum(axis=1) > 1)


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
        seen = bool(row.sum() >= _MAJORITY)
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
    return replace(limits, values=-limits.values, eras=eras)
