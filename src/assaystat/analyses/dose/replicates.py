"""The replicates of all tests as they were read, and the choice among their controls."""

from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Flags, Floats, Integers, ratio
from assaystat.models.dose.evidence import controls_differ
from assaystat.tables.values.dose import Treatment

PLAIN_DIFFERS = "from a plain control that differs from the solvent control"


@dataclass(frozen=True)
class ReplicateRows:
    """One entry for `count` identical replicates. `kind` is a `Treatment`."""

    test: Integers
    dose: Floats
    value: Floats  # survivors, a count or a measurement
    total: Floats  # organisms, or 1 for counts and measurements
    kind: Integers
    count: Integers
    sd: Floats  # above 0 where the value is the mean of replicates that were not alike

    @property
    def tests(self) -> int:
        return int(self.test.max()) + 1

    @property
    def complete(self) -> Flags:
        return np.isfinite(self.dose + self.value + self.total) & (self.total != 0)

    def take(self, chosen: Flags | Integers) -> ReplicateRows:
        return ReplicateRows(**{name: each[chosen] for name, each in vars(self).items()})

    def sums(self, values: Floats | Flags | float, among: Flags) -> Floats:
        """For each test, over its replicates `among`."""
        return np.bincount(self.test, np.where(among, values * self.count, 0)).astype(float)

    def mean(self, among: Flags) -> Floats:
        return ratio(self.sums(self.value, among), self.sums(self.total, among))

    def lowest(self, among: Flags) -> Floats:
        """For each row, the lowest dose `among` its test's rows."""
        lowest = np.full(self.tests, np.inf)
        np.minimum.at(lowest, self.test[among], self.dose[among])
        return lowest[self.test]


def faults(found: ReplicateRows) -> dict[str, Flags]:
    """The rows that have a result and yet cannot be used, by reason."""
    return {"with no dose": np.isnan(found.dose), "with no total": np.isnan(found.total)}


def left_out(found: ReplicateRows, quantal: bool) -> dict[str, Flags]:
    """The rows that rightly have no part in a curve, by reason."""
    complete = found.complete
    of = {kind: complete & (found.kind == kind) for kind in Treatment}
    # A blank or an undetected dose is the control of a test that has no other, unless it shows
    # less than half of the lowest dose's response, as a well without cells does.
    controlled = (found.sums(1.0, of[Treatment.CONTROL]) > 0)[found.test]
    first = of[Treatment.DOSED] & (found.dose == found.lowest(of[Treatment.DOSED]))
    empty = (2 * found.mean(of[Treatment.BLANK]) < found.mean(first))[found.test] & (not quantal)
    blank = of[Treatment.BLANK] & (controlled | empty | (found.dose > 0))
    undetected = of[Treatment.UNDETECTED] & controlled
    solvent = of[Treatment.SOLVENT]
    plain = complete & (found.dose == 0) & ~(solvent | blank | undetected | of[Treatment.REFERENCE])
    repeats = found.count * [plain, solvent]
    differ = controls_differ(found.test, found.value, found.total, repeats, quantal, found.sd)
    return {
        "with no result": np.isnan(found.value),
        "with no organisms": found.total == 0,
        "from a positive control or reference item": of[Treatment.REFERENCE],
        "from a blank": blank,
        "with a dose too low to measure": undetected,
        PLAIN_DIFFERS: plain & differ[found.test],
    }
