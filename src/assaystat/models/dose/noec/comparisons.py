"""One-sided tests of each dose against the control."""

import math
from bisect import bisect_left
from functools import lru_cache

import numpy as np
lazy from scipy.special import gammaln, ndtr, stdtr, stdtrit

from assaystat.core.arrays import Floats, ratio
from assaystat.models.dose.classical.interpolation import falling_means
from assaystat.models.dose.noec import distributions
from assaystat.models.dose.noec.groups import Adjustment, ControlComparison, DoseGroups
from assaystat.numerics.tails import LEVEL

_MOST_TRIED = 1000  # survivor counts or ranks, which fixes the least significant fall to 0.1%


def fisher(data: DoseGroups) -> ControlComparison:
    """Fisher's exact test on the pooled counts. As in the EPA's manual, each dose stands alone."""
    alive, sizes = data.sums, data.sizes

    def tail(survivors: float, size: float) -> float:
        return _fisher_tail(alive[0], sizes[0], survivors, size)

    def least_fall(at: int) -> float:
        size = sizes[at + 1]
        most = bisect_left(range(round(size) + 1), LEVEL, key=lambda each: tail(each, size)) - 1
        return data.means[0] - most / size if most >= 0 else math.nan

    p_values = np.array([*map(tail, alive[1:], sizes[1:], strict=True)])
    return ControlComparison(p_values, least_fall, ("each alone",) if len(p_values) > 1 else ())


def cochran_armitage(data: DoseGroups) -> ControlComparison:
    """The step-down test for a trend over the doses' ranks.

    Where replicates vary more than binomially, the counts are divided by the design effect (Rao and
    Scott). It is pooled over the doses and judged by t, as one dose has too few replicates for it.
    """
    rank = np.arange(len(data.sizes))
    organisms, rank_sum = data.sizes.cumsum(), (data.sizes * rank).cumsum()
    rank_squares = (data.sizes * rank**2).cumsum() - rank_sum**2 / organisms
    replicated = np.bincount(data.group, data.total > 1) > 0  # a lone organism is always binomial
    df = ((data.counts - 1) * replicated).cumsum()
    scatter = ratio((data.squares * replicated).cumsum(), df)
    alive, alive_ranks = data.sums.cumsum(), (data.sums * rank).cumsum()

    def tail(top: slice | int, gained: Floats | float) -> tuple[Floats, bool]:
        """For the doses up to `top`, had that one `gained` survivors; and if it was adjusted."""
        survival = (alive[top] + gained) / organisms[top]
        variance = survival * (1 - survival)
        fall = survival * rank_sum[top] - alive_ranks[top] - gained * rank[top]
        statistic = ratio(fall, np.sqrt(np.maximum(variance, scatter[top]) * rank_squares[top]))
        differ = scatter[top] > variance * (1 + 1e-9)
        adjusted = stdtr(np.maximum(df[top], 1), -statistic)
        return np.where(differ, adjusted, ndtr(-statistic)), bool(differ.any())

    def least_fall(at: int) -> float:
        size = data.sizes[at + 1]
        survivors = np.linspace(0, size, min(round(size), _MOST_TRIED) + 1).round()
        falls = data.means[0] - survivors / size
        found = (tail(at + 1, survivors - data.sums[at + 1])[0] < LEVEL) & (falls > 0)
        return falls[found].min() if found.any() else math.nan

    p_values, adjusted = tail(slice(1, None), 0)
    made: tuple[Adjustment, ...] = ("step-down", "rao-scott") if adjusted else ("step-down",)
    return ControlComparison(_step_down(p_values), least_fall, made)


def dunnett(data: DoseGroups) -> ControlComparison:
    """Its least fall is the one that would be significant at any dose."""
    tail = distributions.dunnett(data.shared, data.df)
    statistics = (data.means[0] - data.means[1:]) / data.errors
    return ControlComparison(
        np.array([tail(t) for t in statistics]),
        lambda _: distributions.critical(tail) * data.errors.max(),
        ("many doses",),
    )


def welch(data: DoseGroups) -> ControlComparison:
    """Welch's t test, with each group's own variance. Several doses get Dunnett's adjustment."""
    # A group without variation, such as all zeros, is given a trace so that the ratios exist.
    parts = np.maximum(data.mean_variances, 1e-12 * data.mean_variances.max())
    errors, dfs = welch_errors(data, parts[0], parts[1:])
    statistics = (data.means[0] - data.means[1:]) / errors
    if len(errors) == 1:
        least = stdtrit(dfs, 1 - LEVEL) * errors
        return ControlComparison(stdtr(dfs, -statistics), lambda at: least[at])
    tails = [distributions.dunnett(parts[0] / errors**2, df) for df in dfs]
    return ControlComparison(
        np.array([tail(t) for tail, t in zip(tails, statistics, strict=True)]),
        lambda at: distributions.critical(tails[at]) * errors[at],
        ("own variances", "many doses"),
    )


def welch_errors(data: DoseGroups, control: float, treated: Floats) -> tuple[Floats, Floats]:
    """The standard errors of differences with these two parts of variance, and Welch's df."""
    shared = control / (control + treated)
    dfs = 1 / (shared**2 / (data.counts[0] - 1) + (1 - shared) ** 2 / (data.counts[1:] - 1))
    return np.sqrt(control + treated), dfs


def williams(data: DoseGroups) -> ControlComparison:
    """Its least fall is the one that would be significant at the highest dose."""
    tails = distributions.williams(data.shared, data.df)
    [smoothed] = falling_means(data.sums[None, 1:], data.sizes[None, 1:])
    statistics = (data.means[0] - smoothed) / data.errors
    return ControlComparison(
        _step_down(np.array([tail(t) for tail, t in zip(tails, statistics, strict=True)])),
        lambda _: distributions.critical(tails[-1]) * data.errors[-1],
        ("smoothed means", "step-down"),
    )


def steel(data: DoseGroups) -> ControlComparison:
    """Steel's many-one rank test as in the EPA's table: normal, with no correction for ties."""
    values = data.response / data.total
    control = np.sort(values[data.group == 0])
    below = sum(np.searchsorted(control, values, side) for side in ("left", "right")) / 2
    wins = np.bincount(data.group, below)[1:] / data.counts[1:] / len(control)

    def least_fall(at: int) -> float:
        """Were all the dose's replicates moved down together, until few enough pairs are won."""
        own = np.sort(values[data.group == at + 1])
        most_wins = 0.5 - distributions.critical(_steel_tail(data)) / _steel_scale(data)[at]
        if most_wins <= 0:
            return math.nan
        leads = np.subtract.outer(*(v[:: math.ceil(len(v) / _MOST_TRIED)] for v in (own, control)))
        shift = np.quantile(leads, 1 - most_wins, method="inverted_cdf")
        return float(control.mean() - own.mean() + shift)

    return ControlComparison(steel_p_values(data, wins), least_fall, ("many doses",))


def steel_p_values(data: DoseGroups, wins: Floats) -> Floats:
    """When each dose exceeds the control in this share of their pairs."""
    tail, treated = _steel_tail(data), data.counts[1:]
    # No ranking is rarer than one in all the rankings, whatever the approximation says.
    rarest = np.exp(-_log_choose(data.counts[0] + treated, treated)).round(12)
    return np.maximum([tail(z) for z in (0.5 - wins) * _steel_scale(data)], rarest)


def _steel_scale(data: DoseGroups) -> Floats:
    control, treated = data.counts[0], data.counts[1:]
    return np.sqrt(12 * control * treated / (control + treated + 1))


def _steel_tail(data: DoseGroups) -> distributions.Tail:
    return distributions.dunnett(data.counts[1:] / (data.counts[0] + data.counts[1:] + 1), math.inf)


def _step_down(p_values: Floats) -> Floats:
    """A dose is significant only if every higher one is."""
    return np.maximum.accumulate(p_values[::-1])[::-1]


@lru_cache(4096)
def _fisher_tail(control_alive: float, control: float, alive: float, treated: float) -> float:
    """The chance of so few treated survivors, given the survivors of both groups."""
    both = round(control_alive) + round(alive)
    # The hypergeometric has no mass to speak of beyond this many from its mean.
    centre, reach = both * treated / (control + treated), 20 * math.sqrt(both) + 20
    possible = np.arange(
        math.ceil(max(0, both - round(control), centre - reach)),
        math.floor(min(both, round(treated), centre + reach)) + 1,
        dtype=float,
    )
    log_mass = _log_choose(round(treated), possible) + _log_choose(round(control), both - possible)
    mass = np.exp(log_mass - log_mass.max())
    return round(float(mass[possible <= round(alive)].sum() / mass.sum()), 15)


def _log_choose(size: Floats | float, chosen: Floats) -> Floats:
    return gammaln(size + 1) - gammaln(chosen + 1) - gammaln(size - chosen + 1)
