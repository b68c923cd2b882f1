"""One test's replicates by dose, and what a comparison of them with the control gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from assaystat.core.arrays import Floats, Integers, ratio
from assaystat.numerics.tails import LEVEL, chi_squared_tail

type Adjustment = Literal[
    "each alone",
    "step-down",
    "many doses",
    "smoothed means",
    "own variances",
    "rao-scott",
    "angles",
    "half",
]


@dataclass(frozen=True)
class ControlComparison:
    p_value: Floats  # one-sided, for each treated dose
    least_fall: Callable[[int], float]  # that would be significant at a treated dose; NaN if none
    adjustments: tuple[Adjustment, ...] = ()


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

    @property
    def mean_variances(self) -> Floats:
        """The variance of each group's mean, from its own replicates."""
        return self.squares / (self.counts - 1) / self.counts

    @property
    def in_vessels(self) -> bool:
        """Whether organisms were kept in replicate groups, and not singly or all together."""
        return self.df > 0 and bool(self.total.max() > 1)

    @property
    def overdispersion(self) -> tuple[float, int] | None:
        """Pearson's statistic per df, and the df, if replicates differ more than binomially."""
        variance = self.means * (1 - self.means)
        pearson = float(ratio(self.squares, variance).sum())
        df = int((self.counts - 1)[variance > 0].sum())
        differ = self.in_vessels and chi_squared_tail(pearson, df) < LEVEL
        return (pearson / df, df) if differ else None

    def angles(self) -> Self:
        """Arcsine square roots of survival, with none and all moved in by a quarter organism."""
        survival = np.clip(self.response, 0.25, self.total - 0.25) / self.total
        return type(self)(self.group, np.arcsin(np.sqrt(survival)), np.ones(len(survival)))
