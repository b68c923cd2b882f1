"""A batch of dose-response tests, and what an estimator says of a concentration in each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers
from assaystat.models.dose.family import FAMILIES, Family, ResponseFamily
from assaystat.numerics.tails import LEVEL, critical_value

_LEAST_SHARE = 1e-4  # under any effect that can be asked for


@dataclass(frozen=True)
class Assays:
    """Replicates pooled by dose, as arrays [tests, doses].

    Doses ascend and are divided by the test's highest, so no estimator sees their unit. A test with
    fewer doses than the others is padded with dose 1 and a `total` of 0.
    """

    dose: Floats
    total: Floats  # organisms; for counts and measurements, replicates
    response: Floats  # survivors; for counts and measurements, the sum over the replicates
    family: Family = "binomial"
    floor: Floats | None = None  # the curves' lower limit in each test, if it is not to be fitted

    def __len__(self) -> int:
        return len(self.dose)

    def __getitem__(self, tests: Flags | Integers | slice) -> Assays:
        floor = None if self.floor is None else self.floor[tests]
        dose, total, response = self.dose[tests], self.total[tests], self.response[tests]
        return replace(self, dose=dose, total=total, response=response, floor=floor)

    @property
    def traits(self) -> ResponseFamily:
        return FAMILIES[self.family]

    @property
    def tested(self) -> Flags:
        """The doses that are not padding."""
        return self.total > 0

    @property
    def treated(self) -> Flags:
        return self.tested & (self.dose > 0)

    @property
    def groups(self) -> Integers:
        """How many doses each test has, with its control."""
        return np.count_nonzero(self.tested, axis=1)

    def loglik(self, mean: Floats) -> Floats:
        """Each dose's log-likelihood for a mean response, less the terms that lack the mean."""
        return self.traits.loglik(mean, self.response, self.total)


@dataclass(frozen=True)
class Concentrations:
    """One for each test, as a share of its highest dose, with 95% limits.

    A value may lie outside the tested range. It is 0 or infinite where the data set no bound, and
    NaN where it cannot be estimated.
    """

    estimate: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class Effect:
    """A fall in the response by `share` of the control's, or if `absolute`, to 1 - `share`."""

    share: float
    absolute: bool = False
    factor: Floats | float = 1.0  # of the share, in each test; only a `Target` applies it


@dataclass(frozen=True)
class Target:
    """The response that defines an effect: `kept` itself if absolute, or that share of the top."""

    kept: Floats
    absolute: bool

    @classmethod
    def of(cls, effects: Sequence[Effect], tests: int) -> Target:
        """[effects, tests]. The effects are all relative, or all absolute."""
        [absolute] = {effect.absolute for effect in effects}
        shares = np.array([np.full(tests, effect.share * effect.factor) for effect in effects])
        return cls(1 - shares.clip(_LEAST_SHARE, 1 - _LEAST_SHARE), absolute)

    def __getitem__(self, index: Any) -> Target:
        return Target(self.kept[index], self.absolute)

    def response(self, top: Floats) -> Floats:
        return self.kept * (np.ones_like(top) if self.absolute else top)


@dataclass(frozen=True)
class Spread:
    """For each test: the variance as a multiple of the family's, and its degrees of freedom."""

    dispersion: Floats
    df: Floats  # infinite where the dispersion is known

    def __getitem__(self, tests: Flags | Integers | slice) -> Spread:
        return Spread(self.dispersion[tests], self.df[tests])

    def critical_value(self, level: float = LEVEL) -> Floats:
        """Two-sided, of the normal distribution, or of t where the dispersion was estimated."""
        found = np.full(len(self.df), critical_value(level=level))
        if (estimated := ~np.isinf(self.df)).any():  # importing SciPy slows a small command
            found[estimated] = critical_value(self.df[estimated], level)
        return found

    @property
    def arm(self) -> Floats:
        """Of a 95% interval, in standard errors that ignore the dispersion."""
        return self.critical_value() * np.sqrt(self.dispersion)

    def choose(self, tests: Flags, other: Spread) -> Spread:
        """This, but the other's for `tests`."""
        dispersion = np.where(tests, other.dispersion, self.dispersion)
        return Spread(dispersion, np.where(tests, other.df, self.df))

    @classmethod
    def known(cls, tests: int) -> Spread:
        return cls(np.ones(tests), np.full(tests, np.inf))
