"""The tables of a dose-response analysis, built for all tests at once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from assaystat.analyses.dose.estimates import EVERY_METHOD, DoseEstimates
from assaystat.analyses.dose.figures import DoseFigure
from assaystat.analyses.dose.limit import LimitEstimates, limit_columns
from assaystat.analyses.dose.noec import noec_columns
from assaystat.analyses.dose.overview import results
from assaystat.analyses.dose.read import DoseReading
from assaystat.analyses.dose.shapes import fit_rows
from assaystat.analyses.dose.validity import validity
from assaystat.analyses.dose.weights import WEIGHTS, model_rows
from assaystat.analyses.groups import Key, led_by
from assaystat.analyses.headings import in_unit
from assaystat.core.arrays import Integers
from assaystat.core.relation import relations_of
from assaystat.core.result import Table, as_frame
from assaystat.models.dose.fit import DoseFits
from assaystat.models.dose.study import DoseStudy

type _Block = dict[str, Any]
"""Columns with one value for each test, or one for all."""
type _Part = tuple[Integers, _Block]
"""Rows of a table, and the test in its batch that each belongs to."""


def tables_of(
    batches: Sequence[tuple[Integers, DoseEstimates]],
    reading: DoseReading,
    by: Sequence[str],
    many: bool,
) -> tuple[Table, ...]:
    """Each batch has the places of its tests among the reading's. `many` lead with `results`."""
    keys = reading.keys

    def gathered(part: Callable[[DoseEstimates], _Part]) -> tuple[list[Key], pl.DataFrame]:
        places, blocks = zip(*(part(estimates) for _, estimates in batches), strict=True)
        tests = np.concatenate([own[at] for (own, _), at in zip(batches, places, strict=True)])
        order = np.argsort(tests, kind="stable")
        frame = pl.concat(map(as_frame, blocks), how="diagonal_relaxed")
        return [keys[test] for test in tests[order]], frame[order]

    def ragged(part: Callable[[DoseEstimates], _Part]) -> Callable[[], pl.DataFrame]:
        return lambda: led_by(by, *gathered(part))

    def stacked(blocks: Callable[[DoseEstimates], list[_Block]]) -> Callable[[], pl.DataFrame]:
        return ragged(lambda each: _interleaved(blocks(each), len(each.series)))

    def summary() -> pl.DataFrame:
        reasons = pl.DataFrame({"reason": list(map(str, reading.failed.values()))}, {"reason": str})
        _, frame = gathered(lambda each: (np.arange(len(each.series)), _summary(each.study)))
        return led_by(by, [*keys, *reading.failed], pl.concat([frame, reasons], how="diagonal"))

    limits = (
        "With 95% limits; an empty one is open. A bound has its fitted value under extrapolated."
    )
    amounts = in_unit(reading.unit, dose="Concentration", extrapolated="Extrapolated")
    found = [
        Table(
            "reported",
            "Figures to report",
            stacked(lambda each: list(map(DoseFigure.columns, each.reported))),
            limits,
            main=not many,
            headings=amounts,
        ),
        Table(
            "results",
            "One row a test",
            stacked(lambda each: [results(each, reading.unit) | _validity(each.study)]),
            "With 95% limits; an empty one is open.",
            main=many,
        ),
        Table("summary", "The test", summary, main=True),
        Table(
            "estimates",
            EVERY_METHOD,
            stacked(lambda each: list(map(DoseFigure.columns, each.all))),
            limits,
            headings=amounts,
        ),
        Table(
            "doses",
            "Each concentration",
            ragged(lambda each: _doses(each.study)),
            "The p-values are the NOEC test's.",
            headings=amounts,
        ),
    ]
    if any(isinstance(each, LimitEstimates) for _, each in batches):
        caption = "TST is the EPA's test of significant toxicity, which passes below its alpha."
        found.append(Table("limit_test", "Limit test", stacked(limit_columns), caption, main=True))
    if any(each.study.curves or each.study.bayesian for _, each in batches):
        found += [
            Table("models", "Models compared", ragged(model_rows), WEIGHTS, main=True),
            Table("coefficients", "Coefficients", stacked(lambda each: _coefficients(each.study))),
        ]
    if any(each.study.curves for _, each in batches):
        caption = "With a small p-value, a curve misses the doses' means by more than chance."
        found.append(Table("fit", "Lack of fit", ragged(lambda e: fit_rows(e.study)), caption))
    return tuple(found)


def _interleaved(blocks: list[_Block], tests: int) -> _Part:
    columns = {
        name: np.column_stack([np.broadcast_to(block[name], tests) for block in blocks]).ravel()
        for name in (blocks[0] if blocks else ())
    }
    plain = {name: c if c.dtype.kind in "fib" else c.tolist() for name, c in columns.items()}
    return np.arange(tests).repeat(len(blocks)), plain


def _summary(study: DoseStudy) -> _Block:
    series = study.series
    control = series.turned(series.control * series.response_unit)
    return {
        "n": series.sizes.sum(axis=1).astype(int),
        "concentrations": series.assays.treated.sum(axis=1),
        "endpoint": [series.traits.endpoint] * len(series),
        "control": control,
        **noec_columns(study.noecs),
        **validity(study),
        **({} if series.traits.continuous else {"dispersion": study.dispersion}),
    }


def _validity(study: DoseStudy) -> _Block:
    return {name: values for name, values in validity(study).items() if name == "valid"}


def _coefficients(study: DoseStudy) -> list[_Block]:
    fits = DoseFits(study)
    errors = {name: fits.standard_errors(name) for name in study.curves}
    return [
        {"model": name, "term": term, "relation": relations_of(value), "estimate": value}
        | {"se": errors[name][term] if name in errors else np.nan}
        for name in (*study.curves, *study.bayesian)
        for term, value in study.as_measured(study.coefficients(name)).items()
    ]


def _doses(study: DoseStudy) -> _Part:
    series = study.series
    p_values = np.full(series.doses.shape, np.nan)
    for test, found in enumerate(study.noecs):
        if found:
            p_values[test, 1 : 1 + len(found.p_value)] = found.p_value
    tested = series.assays.tested
    columns = {
        "dose": series.doses,
        "replicates": series.pooled(np.ones(len(series.test))).astype(int),
        "n": series.sizes.astype(int),
        "mean": series.measured_mean,
        "effect": 1 - series.mean / series.control[:, None],
        "p_value": p_values,
    }
    return np.nonzero(tested)[0], {name: values[tested] for name, values in columns.items()}
