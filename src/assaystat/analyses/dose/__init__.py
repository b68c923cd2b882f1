"""The dose-response analysis, as users call it."""

from collections.abc import Sequence
from typing import Literal

from assaystat.analyses.definition import TOXICITY, Listing, analysis, check_range, from_source
from assaystat.analyses.dose.charts import Charts
from assaystat.analyses.dose.estimates import Estimates
from assaystat.analyses.dose.priors import priors_for
from assaystat.analyses.dose.read import other_columns, read_tests
from assaystat.analyses.dose.study import (
    FOR_ANY_RESPONSE,
    MODELS,
    THRESHOLDS,
    Model,
    NoecTest,
    Settings,
    Study,
)
from assaystat.analyses.dose.tables import tables
from assaystat.analyses.dose.wording import Wording, methods
from assaystat.analyses.groups import group_name
from assaystat.analyses.options import By, Count, Seed, Sheet, TableOption, Where
from assaystat.core.errors import InputError
from assaystat.core.options import Data as Data
from assaystat.core.result import Chart, Note, Result
from assaystat.tables.columns.dose_layout import Outcome, find_doses
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.tally import tally


@analysis(Listing(TOXICITY, 5, {"data": ["effluent.csv"]}))
def dose(
    data: TableOption,
    *,
    dose: str | None = None,
    total: str | None = None,
    alive: str | None = None,
    affected: str | None = None,
    response: str | None = None,
    model: Sequence[Model] = (),
    ec: Sequence[float] = (5, 10, 20, 50),
    absolute: bool = False,
    interval: Literal["profile", "delta"] = "profile",
    noec: NoecTest | None = None,
    prior: Sequence[str] = (),
    breakpoints: int = 1,
    firth: bool = True,
    widen: bool = True,
    trim: float | None = None,
    control_survival: float = 80,
    endpoint: Literal["count", "measurement"] | None = None,
    cells: Outcome | None = None,
    pool: bool = False,
    count: Count = None,
    by: By = (),
    where: Where = (),
    sheet: Sheet = None,
    seed: Seed = 0,
) -> Result:
    """At what dose does harm begin?

    Estimates effect concentrations (ECx) and no-effect thresholds (NEC, NOEC) from a toxicity test.

    Args:
        dose: Column of doses or concentrations, in any unit. "Control" is 0.
        total: Column of the organisms in each row, or one number for all.
        alive: Column of survivors.
        affected: Column of the dead or affected.
        response: Column of a count or measurement that harm lowers, such as young or growth.
        model: Run this method in place of all that apply; the first is reported. May be repeated.
        ec: The effect in percent for which a concentration is wanted. May be repeated.
        absolute: Take EC50 as the dose at 50% survival, not at half the control's survival.
        interval: The kind of interval for the maximum-likelihood curves.
        noec: The test for NOEC and LOEC. With --model, they are given only if this is.
        prior: A prior such as "threshold=uniform(2,10)", or "publication". May be repeated.
        breakpoints: The number of breakpoints in the piecewise logit.
        firth: Reduce the piecewise logit's bias by Firth's method.
        widen: Widen the intervals for survival where the results are overdispersed.
        trim: Spearman-Karber's trim in percent. Otherwise the least that the data need.
        control_survival: The percentage that has to survive in the control of a valid test.
        endpoint: What the response is. Otherwise whole numbers are counts.
        cells: What the cells of a wide sheet of replicates hold.
        pool: Treat several dose series in one table as replicates of one test.
        count: Column of frequencies, if a row stands for several identical replicates.
    """
    if not ec and not (model and model[0] in THRESHOLDS):
        raise InputError("Give an --ec, or a threshold model as the first --model.", "ec")
    for percent in ec:
        check_range("ec", percent, 0.1, 99.9)
    check_range("breakpoints", breakpoints, 1, 3)
    check_range("trim", trim, 0, 49.9)
    check_range("control_survival", control_survival, 0, 100)
    priors_for(prior, "nec", 1)  # a mistyped one is refused whether or not it is used

    source = open_table(data, sheet)
    outcomes: dict[Outcome, str | None] = {
        "alive": alive,
        "affected": affected,
        "response": response,
    }
    layout = find_doses(source, dose, total, outcomes, cells)
    possible = FOR_ANY_RESPONSE if layout.outcome == "response" else MODELS
    for name in {*model} - {*possible}:
        raise InputError(f"--model {name} needs survivors out of a total, not a response.", "model")
    if absolute and layout.outcome == "response":
        raise InputError("--absolute needs survivors out of a total, not a response.", "absolute")
    by = layout.source.each_column(by, "by")
    count = count and layout.source.column(count, "count")
    others = [] if pool else other_columns(layout, [*by, count or ""])
    columns = [*filter(None, layout.taken.values()), *by, *others]
    rows = tally(
        layout.source, list(dict.fromkeys(columns)), where=where, count=count, noun="result"
    )
    reading = read_tests(
        rows, layout, by, others, None if endpoint is None else endpoint == "count"
    )

    settings = Settings(
        list(dict.fromkeys(model or possible)),
        sorted(set(ec)),
        absolute,
        interval,
        noec or (None if model else "auto"),
        prior,
        breakpoints,
        firth,
        None if trim is None else trim / 100,
        control_survival / 100,
        seed,
        widen,
    )
    batches = [
        (tests, Estimates(Study(part, settings))) for tests, part in reading.series.batches()
    ]
    places: dict[int, tuple[Charts, Wording, int]] = {}
    labels = (layout.dose, "response" if layout.wide else layout.value)
    for tests, estimates in batches:
        charts, wording = Charts(estimates.study, labels), Wording(estimates, reading.unit)
        places |= {test: (charts, wording, at) for at, test in enumerate(tests.tolist())}
    notes: list[Note] = []
    drawn: list[Chart] = []
    for test, key in enumerate(reading.keys):
        charts, wording, place = places[test]
        group = group_name(by, key)
        notes += wording.notes(place, group)
        drawn += charts.of(place, group)
    for key, error in reading.failed.items():
        notes.append(Note("warning", f"Not analysed: {error}", group_name(by, key)))
    result = Result(
        "Dose-response",
        (*notes, *reading.notes),
        tables(batches, reading, by),
        tuple(drawn),
        methods(batches[-1][1].study),
    )
    return from_source(result, source, {"cells": layout.outcome} if layout.wide else layout.taken)
