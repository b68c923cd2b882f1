"""Many tests' replicates at once, checked and pooled by dose."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, cross_tabulate, distinct_rows, ratio
from assaystat.models.dose.assays import Assays
from assaystat.models.dose.family import FAMILIES, Family, ResponseFamily
from assaystat.models.dose.variance import dose_weights

MOST_DOSES = 200
_FEW_DOSES = 12


@dataclass(frozen=True)
class Series:
    """One entry a replicate, sorted by test and dose. Doses are in the user's unit."""

    test: Integers
    dose: Floats
    response: Floats  # survivors, a count or a measurement
    total: Floats  # organisms, or 1 for counts and measurements
    family: Family
    weighted: bool = True  # whether the variance may follow the mean
    summarised: bool = False  # the replicates only stand in for means and standard deviations
    # For each test, the lower mean of its plain and solvent controls, whichever was used.
    lower_control: Floats | None = None
    # For each test, if harm raises the response: `response` is then this less what was measured.
    ceiling: Floats | None = None

    @classmethod
    def of(
        cls, test: Integers, dose: Floats, response: Floats, total: Floats, family: Family
    ) -> Series:
        order = np.lexsort((total, response, dose, test))
        return cls(test[order], dose[order], response[order], total[order], family)

    def __len__(self) -> int:
        return int(self.test[-1]) + 1

    @property
    def traits(self) -> ResponseFamily:
        return FAMILIES[self.family]

    def per_test(self, values: Floats | Flags | Sequence[float]) -> Floats:
        return np.bincount(self.test, values).astype(float)

    def with_perfect_controls(self) -> Series:
        """Tests without a control get one in which a multitude all survived."""
        tests = np.flatnonzero(~self.has_control)
        many = np.full(len(tests), 1e5)
        return Series.of(
            np.append(self.test, tests),
            np.append(self.dose, 0 * many),
            np.append(self.response, many),
            np.append(self.total, many),
            self.family,
        )

    def batches(self) -> Iterator[tuple[Integers, Series]]:
        """Tests with like numbers of doses together, since a batch is padded to its longest."""
        doses = np.bincount(self.test[distinct_rows(self.test, self.dose)[0]])
        size = np.ceil(np.log2(np.maximum(doses / _FEW_DOSES, 1)))
        size[self.one_concentration] = -1  # limit tests get no curve
        for each in np.unique(size):
            tests = np.flatnonzero(size == each)
            yield tests, self.take(tests)

    def take(self, tests: Integers) -> Series:
        """The tests at these places, which are in ascending order."""
        rows = np.isin(self.test, tests)
        columns = {name: getattr(self, name)[rows] for name in ("dose", "response", "total")}
        lower = None if self.lower_control is None else self.lower_control[tests]
        ceiling = None if self.ceiling is None else self.ceiling[tests]
        test = np.searchsorted(tests, self.test[rows])
        return replace(self, test=test, **columns, lower_control=lower, ceiling=ceiling)

    @property
    def sign(self) -> int:
        """-1 where the measured response runs against the fitted one."""
        return 1 if self.ceiling is None else -1

    def turned(self, levels: Floats, tests: int | slice = slice(None)) -> Floats:
        """Levels [tests, ...] of the falling response as they were measured, or the reverse."""
        return levels if self.ceiling is None else (self.ceiling[tests] - levels.T).T

    @cached_property
    def measured_mean(self) -> Floats:
        return self.turned(self.mean * self.response_unit[:, None])

    def rows_of(self, test: int) -> slice:
        return slice(*np.searchsorted(self.test, [test, test + 1]))

    def replicates_of(self, test: int) -> tuple[Floats, Floats, Floats | None]:
        """One test's scaled doses, responses and, if it counts survivors, organisms."""
        rows = self.rows_of(test)
        total = self.total[rows] if self.traits.quantal else None
        return self.assays.dose[test, self.place[rows]], self.response[rows], total

    def as_given(self, test: int, share: float) -> float:
        """A tested dose in the user's unit, from its share of the highest."""
        return float(self.doses[test, np.abs(self.assays.dose[test] - share).argmin()])

    @cached_property
    def replicates(self) -> Floats:
        return np.bincount(self.test).astype(float)

    @cached_property
    def highest(self) -> Floats:
        return self.dose[self.replicates.cumsum().astype(np.intp) - 1]

    @cached_property
    def lowest(self) -> Floats:
        """The lowest dose above the control, as a share of the highest."""
        return np.where(self.assays.dose > 0, self.assays.dose, 1).min(axis=1)

    @cached_property
    def place(self) -> Integers:
        """Each replicate's column in the pooled arrays."""
        first, cell = distinct_rows(self.test, self.dose)
        return cell - np.searchsorted(self.test[first], self.test)

    @cached_property
    def response_unit(self) -> Floats:
        """Measurements are divided by the largest dose mean, so that no fit sees their unit."""
        if not self.traits.continuous:
            return np.ones(len(self))
        largest = np.abs(ratio(self.pooled(self.response), self.pooled(self.total))).max(axis=1)
        return np.where(largest > 0, largest, 1)

    @cached_property
    def sizes(self) -> Floats:
        """The organisms or replicates at each dose. The totals of `assays` are weighted."""
        return self.pooled(self.total)

    @cached_property
    def weights(self) -> Floats:
        """Of a replicate at each dose [tests, doses]: above 1 where the scatter is smaller."""
        if self.traits.quantal or not self.weighted:
            return np.ones_like(self.sizes)
        response = self.response / self.response_unit[self.test]
        mean = ratio(self.pooled(response), self.sizes)
        squares = self.pooled((response - mean[self.test, self.place]) ** 2)
        return dose_weights(mean, squares, self.sizes, self.traits)

    @cached_property
    def unequal_weights(self) -> Flags:
        return np.logical_or.reduce(self.weights > 1, axis=1)

    @cached_property
    def replicate_weights(self) -> Floats:
        return self.weights[self.test, self.place]

    @cached_property
    def assays(self) -> Assays:
        dose = np.ones((len(self), self.place.max() + 1))
        # Rounding makes the shares, and so the whole fit, the same in any unit.
        shares = self.dose / self.highest[self.test]
        dose[self.test, self.place] = _to_digits(shares)
        response = self.pooled(self.response) / self.response_unit[:, None]
        return Assays(dose, self.sizes * self.weights, response * self.weights, self.family)

    @cached_property
    def doses(self) -> Floats:
        """The pooled doses exactly as given."""
        doses = np.tile(self.highest[:, None], self.place.max() + 1)
        doses[self.test, self.place] = self.dose
        return doses

    @cached_property
    def mean(self) -> Floats:
        return ratio(self.assays.response, self.assays.total)

    @property
    def last_mean(self) -> Floats:
        """At the highest dose."""
        return self.mean[np.arange(len(self)), self.assays.groups - 1]

    @cached_property
    def one_concentration(self) -> Flags:
        return self.per_test((self.dose > 0) & (self.dose < self.highest[self.test])) == 0

    @cached_property
    def has_control(self) -> Flags:
        return self.assays.dose[:, 0] == 0

    @cached_property
    def control(self) -> Floats:
        """Its mean, or NaN for a test without one."""
        return np.where(self.has_control, self.mean[:, 0], np.nan)

    @cached_property
    def worst_control(self) -> Floats:
        """The survival by which a test's validity is judged."""
        return self.control if self.lower_control is None else self.lower_control

    @cached_property
    def lowest_dose(self) -> Floats:
        return np.where(self.doses > 0, self.doses, np.inf).min(axis=1)

    def crossing(self, response: Floats, level: Floats) -> tuple[Floats, Floats]:
        """The doses between which a falling response [tests, doses] passes below `level`."""
        doses, reached = self.doses, response <= level[:, None] * (1 + 1e-6)
        end = np.where(reached & (doses > 0), doses, np.inf).min(axis=1)
        return np.where(doses < end[:, None], doses, 0).max(axis=1), end

    def pooled(self, values: Floats) -> Floats:
        shape = (len(self), int(self.place.max()) + 1)
        return cross_tabulate(self.test, self.place, values, shape)

    def residuals(self, mean: Floats) -> Floats:
        """Each replicate's Pearson residual from means [tests, doses]."""
        fitted = mean[self.test, self.place]
        variance = self.total * self.traits.variance(fitted) / self.replicate_weights
        observed = self.response / self.response_unit[self.test]
        return (observed - self.total * fitted) / np.sqrt(np.maximum(variance, 1e-9))

    def pearson(self, mean: Floats) -> Floats:
        return self.per_test(self.residuals(mean) ** 2)


def _to_digits(shares: Floats, digits: int = 12) -> Floats:
    unit = 10.0 ** (digits - np.ceil(np.log10(np.where(shares > 0, shares, 1))))
    return np.round(shares * unit) / unit
