"""One-sided tests of each dose against the control, with p-values adjusted for their number."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy from scipy.special import gammaln, ndtr, stdtr

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.models.dose.classical.interpolation import falling_means
from assaystat.models.dose.noec import distributions


@dataclass(frozen=True)
class DoseGroups:
    """One test's rows. Group 0 is the control, and the groups ascend with the dose."""

    group: Integers
    response: Floats
    total: Floats  # 1 for counts and measurements

    @cached_property
    def counts(self) -> Floats:
        return np.bincount(self.group).astype(float)

    @cached_property
    def sums(self) -> Floats:
        return np.bincount(self.group, self.response).astype(float)

    @cached_property
    def sizes(self) -> Floats:
        return np.bincount(self.group, self.total).astype(float)

    @cached_property
    def means(self) -> Floats:
        return self.sums / self.sizes

    @cached_property
    def residuals(self) -> Floats:
        residuals = self.response - self.total * self.means[self.group]
        residuals[np.abs(residuals) <= 1e-12 * np.abs(self.response)] = 0  # rounding in the mean
        return residuals / np.sqrt(self.total)

    @cached_property
    def squares(self) -> Floats:
        return np.bincount(self.group, self.residuals**2).astype(float)

    @property
    def df(self) -> int:
        return len(self.group) - len(self.counts)

    @property
    def shared(self) -> Floats:
        """The control's part of each comparison's variance."""
        return self.counts[1:] / (self.counts[1:] + self.counts[0])

    @property
    def errors(self) -> Floats:
        """The standard error of each comparison, from the pooled variance."""
        return np.sqrt(self.squares.sum() / self.df * (1 / self.counts[0] + 1 / self.counts[1:]))


def fisher(data: DoseGroups) -> Floats:
    """Fisher's exact test on the pooled counts, with Holm's adjustment."""
    alive, sizes = data.sums, data.sizes
    treated = zip(alive[1:], sizes[1:], strict=True)
    exact = np.array([_fisher_tail(alive[0], sizes[0], *own) for own in treated])
    order = np.argsort(exact)
    exact[order] = np.maximum.accumulate(exact[order] * np.arange(len(exact), 0, -1))
    return np.minimum(exact, 1)


def cochran_armitage(data: DoseGroups) -> Floats:
    """The step-down test for a trend over the doses' ranks.

    Where replicates vary more than binomially, the counts are divided by the design effect (Rao and
    Scott). It is pooled over the doses and judged by t, as one dose has too few replicates for it.
    """
    rank = np.arange(len(data.sizes))
    organisms, rank_sum = data.sizes.cumsum(), (data.sizes * rank).cumsum()
    survival = data.sums.cumsum() / organisms
    variance = survival * (1 - survival)
    fall = survival * rank_sum - (data.sums * rank).cumsum()
    rank_squares = (data.sizes * rank**2).cumsum() - rank_sum**2 / organisms
    statistic = ratio(fall, np.sqrt(variance * rank_squares))
    replicated = np.bincount(data.group, data.total > 1) > 0  # a lone organism is always binomial
    df = ((data.counts - 1) * replicated).cumsum()
    design_effect = ratio((data.squares * replicated).cumsum(), variance * df)
    adjusted = stdtr(np.maximum(df, 1), -ratio(statistic, np.sqrt(design_effect)))
    return _step_down(np.where(design_effect > 1 + 1e-9, adjusted, ndtr(-statistic))[1:])


def dunnett(data: DoseGroups) -> tuple[Floats, float]:
    """The p-values, and the least fall that would be significant at any dose."""
    tail = distributions.dunnett(data.shared, data.df)
    statistics = (data.means[0] - data.means[1:]) / data.errors
    return np.array([tail(t) for t in statistics]), distributions.critical(tail) * data.errors.max()


def dunnett_welch(data: DoseGroups) -> Floats:
    """Dunnett's test with each group's own variance, and Welch's degrees of freedom."""
    # A group without variation, such as all zeros, is given a trace so that the ratios exist.
    squares = np.maximum(data.squares, 1e-12 * data.squares.max())
    parts = squares / (data.counts - 1) / data.counts
    variance = parts[0] + parts[1:]
    shared = parts[0] / variance
    dfs = 1 / (shared**2 / (data.counts[0] - 1) + (1 - shared) ** 2 / (data.counts[1:] - 1))
    statistics = (data.means[0] - data.means[1:]) / np.sqrt(variance)
    tails = (distributions.dunnett(shared, df) for df in dfs)
    return np.array([tail(t) for tail, t in zip(tails, statistics, strict=True)])


def williams(data: DoseGroups) -> tuple[Floats, float]:
    """The step-down p-values, and the least fall that would be significant at the highest dose."""
    tails = distributions.williams(data.shared, data.df)
    [smoothed] = falling_means(data.sums[None, 1:], data.sizes[None, 1:])
    statistics = (data.means[0] - smoothed) / data.errors
    p_values = np.array([tail(t) for tail, t in zip(tails, statistics, strict=True)])
    return _step_down(p_values), distributions.critical(tails[-1]) * data.errors[-1]


def steel(data: DoseGroups) -> Floats:
    """Steel's many-one rank test as in the EPA's table: normal, with no correction for ties."""
    control = np.sort(data.response[data.group == 0])
    below = sum(np.searchsorted(control, data.response, side) for side in ("left", "right")) / 2
    return steel_tail(data, np.bincount(data.group, below)[1:] / data.counts[1:] / len(control))


def steel_tail(data: DoseGroups, wins: Floats) -> Floats:
    """The p-values when each dose exceeds the control in this share of their pairs."""
    control, treated = data.counts[0], data.counts[1:]
    statistics = (0.5 - wins) * np.sqrt(12 * control * treated / (control + treated + 1))
    tail = distributions.dunnett(treated / (control + treated + 1), math.inf)
    # No ranking is rarer than one in all the rankings, whatever the approximation says.
    rarest = np.exp(-_log_choose(control + treated, treated)).round(12)
    return np.maximum([tail(z) for z in statistics], rarest)


def _step_down(p_values: Floats) -> Floats:
    """A dose is significant only if every higher one is."""
    return np.maximum.accumulate(p_values[::-1])[::-1]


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
