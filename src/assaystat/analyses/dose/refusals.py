"""The reasons for which one test cannot be analysed, while the others go on."""

from dataclasses import dataclass, field

import numpy as np

from assaystat.analyses.dose.replicates import ReplicateRows
from assaystat.core.arrays import Flags, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.models.dose.series import MOST_DOSES
from assaystat.tables.columns.dose_layout import DoseLayout
from assaystat.tables.rows.rows import Rows
from assaystat.tables.values.dose import Treatment

_WIDEST_RANGE = 1e15
_WHOLE_SERIES = 3  # doses


@dataclass(frozen=True)
class DoseRefusals:
    """`errors` keeps each test's first reason."""

    rows: Rows
    found: ReplicateRows
    used: Flags
    errors: dict[int, InputError] = field(default_factory=dict)

    def check_results(self, layout: DoseLayout, counts: Flags) -> None:
        """`counts` marks the tests whose responses are counts."""
        value, total = self.found.value, self.found.total
        if layout.outcome == "response":
            negative = (value < 0) & counts[self.found.test]
            self._cells(negative, layout.value, "is negative, so not a count")
            return
        given = total - value if layout.outcome == "affected" else value
        sizes = layout.total if isinstance(layout.total, str) else layout.value
        problem = "needs a whole, positive number of organisms"
        self._cells((total < 0) | (total % 1 > 0), sizes, problem, "total")
        self._cells(given < 0, layout.value, "is negative")
        problem = f"is more than the organisms in that row. Check {named('total')}"
        self._cells(given > total, layout.value, problem, "total")
        problem = f"is not a whole number of organisms. For a mean, give {named('response')}"
        self._cells(given % 1 > 0, layout.value, problem, "response")

    def check_column(self, column: str) -> None:
        """Refuses the tests that an unused column divides."""
        labels, level = self.rows.text(column)
        known = self.used & (level >= 0)
        if len(labels) < 2 or not known.any():
            return
        found, level, tests = self.found.take(known), level[known], self.found.tests
        numeric, where = self.rows.is_numeric(column), f'Column "{column}" of {self.rows.name}'
        self._tests(
            _several_series(found, level, tests, numeric),
            f"{where} divides the rows into several dose series: {listing(labels)}. Take each in "
            f'turn with {named("by")} "{column}", choose one with {named("where")}, or give '
            f"{named('pool')} if they are replicates.",
            "by",
        )
        if not numeric and known.sum() == self.used.sum():
            self._tests(
                _odd_group(found, level, tests),
                f"{where} sets some rows apart, as it would a solvent control or a reference item: "
                f"{listing(labels)}. Call them so, choose with {named('where')}, or give "
                f"{named('pool')} if all belong to one series.",
                "where",
            )

    def check_design(self, layout: DoseLayout) -> None:
        found, used, dose = self.found, self.used, self.found.dose
        problem = "is negative. Give the doses themselves, not their logarithms"
        self._cells(dose < 0, layout.dose, problem)
        dosed, control = used & (dose > 0), used & (dose == 0)
        doses = _distinct(found.test[dosed], dose[dosed], found.tests)
        fewest = np.minimum(found.sums(1.0, control), found.sums(1.0, dosed))
        self._tests(
            (doses < 2) & (fewest < (2 if layout.outcome == "response" else 1)),
            "A curve needs at least two concentrations besides the control. A limit test needs one "
            "and a control, and for a response two replicates of each.",
        )
        self._tests(doses > MOST_DOSES, f"A test may have {MOST_DOSES} concentrations. Round them.")
        far = dose / _WIDEST_RANGE > found.lowest(dosed)
        self._cells(far, layout.dose, "is too far above the lowest dose")
        few = (found.sums(1.0, used) < 5) & (layout.outcome == "response") & (doses > 1)
        self._tests(few, "A curve for a response has four parameters, so it needs five results.")
        self._tests(
            (found.sums(1.0, control) > 0) & (found.sums(found.value, control) <= 0),
            "The control has no survivors or response, so no fall can be measured. For deaths, "
            f"give {named('cells', 'affected') if layout.wide else named('affected')}; for a "
            f"response that harm raises, give {named('direction', 'rises')}.",
        )

    def sound_tests(self) -> Flags:
        """Raises the first test's reason if none is left."""
        sound = ~np.isin(np.arange(self.found.tests), list(self.errors))
        if not sound.any():
            raise self.errors[0]
        return sound

    def _cells(self, wrong: Flags, column: str, problem: str, option: str | None = None) -> None:
        wrong, test = wrong & self.used, self.found.test
        for at in np.unique(test[wrong]).tolist():
            first = self.rows.first(wrong & (test == at))
            self.errors.setdefault(at, self.rows.error(first, column, problem, option))

    def _tests(self, wrong: Flags, message: str, option: str | None = None) -> None:
        for at in np.flatnonzero(wrong).tolist():
            self.errors.setdefault(at, InputError(message, option))


def _distinct(group: Integers, values: np.ndarray, groups: int = 0) -> Integers:
    """How many different values each group has."""
    return np.bincount(group[distinct_rows(group, values)[0]], minlength=groups)


def _several_series(found: ReplicateRows, level: Integers, tests: int, numeric: bool) -> Flags:
    """The tests in which each level is a whole series, such as a time or a chemical."""
    first, series = distinct_rows(found.test, level)
    whole = _distinct(series, found.dose) >= _WHOLE_SERIES
    counted = np.bincount(series, found.dose > 0) > 0  # the series may share a control
    if numeric:
        # A second outcome repeats its values too, but seldom each of them at the lowest dose.
        whole &= np.bincount(series, found.dose == found.lowest(np.isfinite(found.dose))) > 0
        counted[:] = True
    count = np.bincount(found.test[first], counted, tests)
    return (count > 1) & (np.bincount(found.test[first], whole, tests) == count)


def _odd_group(found: ReplicateRows, level: Integers, tests: int) -> Flags:
    """The tests whose labels name the groups, but for one group that the doses do not explain."""
    test, dosed = found.test, found.dose > 0
    first, series = distinct_rows(test, level)
    treated, control = np.bincount(series, dosed) > 0, np.bincount(series, ~dosed) > 0
    tells_controls = np.bincount(test[first], treated & control, tests) == 0
    tells_controls &= np.bincount(test[first], control, tests) > 0
    leading, group = distinct_rows(test, found.dose, 1 * (found.kind == Treatment.SOLVENT))
    mixed = np.bincount(test[leading], _distinct(group, level) > 1, tests)
    names_groups = tells_controls & (2 * mixed < np.bincount(test[leading], minlength=tests) - 1)
    doses = _distinct(series, found.dose)
    whole, lone = (
        np.bincount(test[first], treated & chosen, tests)
        for chosen in (doses >= _WHOLE_SERIES, doses == 1)
    )
    return names_groups & ((mixed > 0) | ((whole == 1) & (lone == 1)))
