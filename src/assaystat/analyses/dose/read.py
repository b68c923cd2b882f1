"""From a table's rows to the tests that can be analysed, and the reasons for the others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from assaystat.analyses.groups import Key
from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import listing
from assaystat.models.dose.evidence import controls_differ
from assaystat.models.dose.family import Family
from assaystat.models.dose.series import MOST_DOSES, Series
from assaystat.tables.columns.dose_layout import DOSE, OUTCOMES, REPLICATE, TOTAL, DoseLayout
from assaystat.tables.rows.doses import read_doses, solvent_controls
from assaystat.tables.rows.rows import Rows

MOST_REPLICATES = 2_000_000
_MOST_OTHER_COLUMNS = 30
_WIDEST_RANGE = 1e15


@dataclass(frozen=True)
class DoseReading:
    series: Series
    keys: list[Key]  # of the tests in the series
    failed: dict[Key, InputError]
    unit: str
    notes: list[Note]


def other_columns(layout: DoseLayout, by: Sequence[str]) -> list[str]:
    """The columns that could tell one test from another."""
    known = (REPLICATE, DOSE, TOTAL, *OUTCOMES.values())
    taken = {*by, *layout.taken.values()}
    others = [c for c in layout.source.columns if c not in taken]
    return [c for c in others if all(role.rank(c) is None for role in known)][:_MOST_OTHER_COLUMNS]


def read_tests(
    rows: Rows, layout: DoseLayout, by: Sequence[str], others: Sequence[str], counts: bool | None
) -> DoseReading:
    keys, test = rows.group_codes(by)
    dose, unit = read_doses(rows, layout.dose)
    value = rows.numbers(layout.value)
    total = np.full(len(rows), 1.0 if isinstance(layout.total, str | None) else layout.total)
    if isinstance(layout.total, str):
        total = rows.numbers(layout.total)
    if layout.dead:
        total = value + rows.numbers(layout.dead)
    left_out = {
        "with no dose or from a positive control": np.isnan(dose),
        "with no result": np.isnan(value),
        "with no organisms": np.isnan(total) | (total == 0),
    }
    used = ~np.any(list(left_out.values()), axis=0)
    solvent = solvent_controls(rows, layout.dose) & used
    plain = (dose == 0) & ~solvent & used
    differ = controls_differ(
        test, value, total, rows.count * [plain, solvent], layout.outcome != "response"
    )
    left_out["from a plain control that differs from the solvent control"] = plain & differ[test]
    used, account = rows.usable(left_out)
    errors: dict[int, InputError] = {}

    def refuse(wrong: Flags, column: str, problem: str, option: str | None = None) -> None:
        for at in np.unique(test[wrong & used]).tolist():
            error = rows.error(rows.first(wrong & used & (test == at)), column, problem, option)
            errors.setdefault(at, error)

    def refuse_tests(wrong: Flags, message: str, option: str | None = None) -> None:
        for at in np.flatnonzero(wrong).tolist():
            errors.setdefault(at, InputError(message, option))

    def per_test(values: Floats | Flags) -> Floats:
        return np.bincount(test[used], values[used], len(keys)).astype(float)

    refuse(dose < 0, layout.dose, "is negative. Give the doses themselves, not their logarithms")
    family: Family = "binomial"
    if layout.outcome == "response":
        whole = bool(((value >= 0) & (value % 1 == 0))[used].all())
        family = "poisson" if (whole if counts is None else counts) else "gaussian"
        refuse((value < 0) & (family == "poisson"), layout.value, "is negative, so not a count")
    else:
        if re.search("%|percent|pct", layout.value, re.I):
            refuse(value > 100, layout.value, "is more than 100%")
            value = np.round(value * total / 100)
        sizes = layout.total if isinstance(layout.total, str) else layout.value
        refuse((total < 0) | (total % 1 > 0), sizes, "needs a whole, positive number of organisms")
        refuse(value < 0, layout.value, "is negative")
        refuse(value > total, layout.value, "is more than the organisms in that row")
        shares = (per_test(value > 1) == 0)[test] & (value % 1 > 0)
        refuse(shares, layout.value, "looks like a share. Give the number of organisms")
        value = total - value if layout.outcome == "affected" else value

    for column in others:
        if (split := _splits(rows, column, test, dose, used, len(keys))).any():
            refuse_tests(split, _pooled(rows, column), "by")
    dosed = used & (dose > 0)
    treated = np.bincount(test[dosed][distinct_rows(test[dosed], dose[dosed])[0]], None, len(keys))
    refuse_tests(treated < 2, "A curve needs at least two concentrations besides the control.")
    refuse_tests(treated > MOST_DOSES, f"A test may have {MOST_DOSES} concentrations. Round them.")
    smallest = np.full(len(keys), np.inf)
    np.minimum.at(smallest, test[dosed], dose[dosed])
    refuse(dose / _WIDEST_RANGE > smallest[test], layout.dose, "is too far above the lowest dose")
    few = (per_test(1.0 * rows.count) < 5) & (family != "binomial")
    refuse_tests(few, "A curve for a response has four parameters, so it needs five results.")
    lifeless = (per_test(dose == 0) > 0) & (per_test(value * (dose == 0)) <= 0)
    refuse_tests(
        lifeless,
        "The control has no survivors or response, so no fall can be measured. For deaths, give "
        f"{named('affected')}; for an inhibition, give what is left of the response.",
    )

    sound = np.ones(len(keys), dtype=bool)
    sound[list(errors)] = False
    if not sound.any():
        raise errors[0]
    repeats = rows.count * (used & sound[test])
    if repeats.sum() > MOST_REPLICATES:
        raise InputError(f"{rows.name} has more than {MOST_REPLICATES:,} replicates. Split it.")
    index = np.repeat(np.arange(len(rows)), repeats)
    series = Series.of(
        (sound.cumsum() - 1)[test[index]], dose[index], value[index], total[index], family
    )
    return DoseReading(
        series,
        [key for key, ok in zip(keys, sound, strict=True) if ok],
        {keys[at]: errors[at] for at in sorted(errors)},
        unit,
        [*_remarks(layout, differ), account],
    )


def _remarks(layout: DoseLayout, differ: Flags) -> Iterator[Note]:
    if differ.any():
        yield Note(
            "warning", "The solvent control differs from the plain one, so it alone was used."
        )
    if layout.wide and layout.outcome == "response":
        yield Note(
            "warning",
            "The cells were taken as a response such as offspring or growth. If they count "
            f"survivors or deaths, give {named('total')} with {named('cells', 'alive')} or "
            f"{named('cells', 'affected')}.",
        )


def _splits(
    rows: Rows, column: str, test: Integers, dose: Floats, used: Flags, tests: int
) -> Flags:
    """The tests that a column divides into whole dose series, such as times or chemicals."""
    level = rows.text(column)[1]
    known = used & (level >= 0)
    test, level, dose = test[known], level[known], dose[known]
    first, series = distinct_rows(test, level)
    whole = np.bincount(series[distinct_rows(series, dose)[0]], minlength=len(first)) >= 3
    if rows.is_numeric(column):
        # A second outcome repeats its values too, but seldom each of them at the lowest dose.
        lowest = np.full(tests, np.inf)
        np.minimum.at(lowest, test, dose)
        whole &= np.bincount(series, dose == lowest[test], len(first)) > 0
    count = np.bincount(test[first], minlength=tests)
    return (count > 1) & (np.bincount(test[first], whole, tests) == count)


def _pooled(rows: Rows, column: str) -> str:
    return (
        f'Column "{column}" of {rows.name} divides the rows into several dose series: '
        f'{listing(rows.text(column)[0])}. Take each in turn with {named("by")} "{column}", '
        f"choose one with {named('where')}, or give {named('pool')} if they are replicates."
    )
