"""The dose-response analysis, as users call it."""

from collections.abc import Sequence
from typing import Annotated, Literal

from assaystat.analyses import options as shared
from assaystat.analyses import picks
from assaystat.analyses.definition import TOXICITY, Listing, analysis, from_source
from assaystat.analyses.dose.guidelines.table import GUIDELINES, guideline_named
from assaystat.analyses.dose.headings import HEADINGS
from assaystat.analyses.rehearsal import before_fit, taking
from assaystat.core.errors import InputError
from assaystat.core.options import Header, Label, Menu, Picked, Within, named
from assaystat.models.dose.methods import METHODS, DoseModel, DoseSettings, NoecChoice
lazy from assaystat.analyses.dose.comparison import PotencyComparison
lazy from assaystat.analyses.dose.endpoints import read_endpoints
lazy from assaystat.analyses.dose.guidelines.derive import derived
lazy from assaystat.analyses.dose.guidelines.verdicts import check_outcome, judged
lazy from assaystat.analyses.dose.result import result_of
lazy from assaystat.analyses.dose.shapes import check_floor
lazy from assaystat.analyses.groups import not_analysed
lazy from assaystat.core.result import Result
lazy from assaystat.models.dose.written_priors import priors_for
lazy from assaystat.tables.columns.dose_endpoints import find_endpoints
lazy from assaystat.tables.columns.dose_layout import DoseRequest
lazy from assaystat.tables.columns.dose_roles import Outcome
lazy from assaystat.tables.files.source import open_table
lazy from assaystat.tables.rows.dose_times import over_time

_USUAL_EC, _USUAL_SURVIVAL = (5, 10, 20, 50), 80


@analysis(
    Listing(
        TOXICITY,
        5,
        {"data": ["effluent.csv"]},
        ("cells", "guideline", "compare", "reference", "count"),
    ),
    HEADINGS,
)
def dose(
    data: shared.TableOption,
    *,
    dose: shared.ColumnName = None,
    total: Annotated[str | None, Header(or_typed=True)] = None,
    alive: shared.ColumnName = None,
    affected: shared.ColumnName = None,
    response: shared.ColumnName = None,
    sd: shared.ColumnName = None,
    guideline: Annotated[str | None, Menu(tuple(each.name for each in GUIDELINES))] = None,
    model: Sequence[DoseModel] = (),
    ec: Annotated[Sequence[float], Within(0.1, 99.9), Label("EC")] = _USUAL_EC,
    compare: shared.ColumnName = None,
    reference: Annotated[str | None, Picked(picks.values_of("compare"))] = None,
    absolute: bool = False,
    floor: float | None = None,
    interval: Literal["profile", "delta"] = "profile",
    noec: Annotated[NoecChoice | None, Label("NOEC")] = None,
    prior: Sequence[str] = (),
    breakpoints: Annotated[int, Within(1, 3)] = 1,
    firth: bool = True,
    widen: bool = True,
    trim: Annotated[float | None, Within(0, 49.9)] = None,
    control_survival: Annotated[float, Within(0, 100)] = _USUAL_SURVIVAL,
    endpoint: Literal["count", "measurement"] | None = None,
    direction: Literal["falls", "rises"] | None = None,
    variance: Literal["auto", "constant"] | None = None,
    cells: Literal["alive", "affected", "response"] | None = None,
    across: shared.ColumnNames = (),
    pool: bool = False,
    count: shared.Count = None,
    by: shared.By = (),
    where: shared.Where = (),
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    fill_down: shared.FillDown = (),
    as_written: shared.AsWritten = False,
    seed: shared.Seed = 0,
) -> Result:
    """At what dose does harm begin?

    Estimates effect concentrations (ECx) and no-effect thresholds (NEC, NOEC) from a toxicity test.

    Args:
        dose: Column of doses or concentrations, in any unit. "Control" is 0.
        total: Column of the organisms in each row, or one number for all.
        alive: Column of survivors.
        affected: Column of the dead or affected.
        response: Column of a count or measurement, such as young, growth or an inhibition.
        sd: Column of standard deviations, if each response is the mean of `total` replicates.
        guideline: Derive the endpoints, report the figures and judge validity by this guideline:
            OECD 201, 202, 203 or 211, EPA acute or EPA chronic.
        model: Run this method in place of all that apply; the first is reported. May be repeated.
        ec: The effect in percent for which a concentration is wanted. May be repeated.
        compare: Column of chemicals, strains or sexes whose potencies are to be compared.
        reference: The level that the others are compared with. Otherwise the first in order.
        absolute: Take EC50 as the dose at 50% survival, not at half the control's survival.
        floor: Fix the lower limit of a count or measurement's curves here, such as at 0.
        interval: The kind of interval for the maximum-likelihood curves.
        noec: The test for NOEC and LOEC. If models are named, they are given only if this is.
        prior: A prior such as "threshold=uniform(2,10)", or "publication". May be repeated.
        breakpoints: The number of breakpoints in the piecewise logit.
        firth: Reduce the piecewise logit's bias by Firth's method.
        widen: Widen the intervals for survival where the results are overdispersed.
        trim: Spearman-Karber's trim in percent. Otherwise the least that the data need.
        control_survival: The percentage that has to survive in the control of a valid test.
        endpoint: What the response is. Otherwise whole numbers are counts.
        direction: What harm does to the response. Otherwise its header and values decide.
        variance: With auto, a response's scatter may grow with its mean. If models are named, it
            is constant unless this is given.
        cells: What the cells of a wide sheet of replicates hold.
        across: A wide sheet's column of results, if its headers leave a doubt. Repeat it for each.
        pool: Treat several dose series in one table as replicates of one test.
        count: Column of frequencies, if a row stands for several identical replicates.
    """
    if not ec and not (model and METHODS[model[0]].has_threshold):
        raise InputError(
            f"Give an {named('ec')}, or a threshold model as the first {named('model')}.", "ec"
        )
    priors_for(prior, "nec", 1)  # a mistyped one is refused whether or not it is used
    rules = guideline_named(guideline) if guideline else None
    if rules:
        if control_survival != _USUAL_SURVIVAL:
            either = f"{named('guideline')} or {named('control_survival')}"
            raise InputError(f"Give {either}, not both.", "control_survival")
        ec = rules.percents if tuple(ec) == _USUAL_EC else ec
        model, noec, control_survival = model or rules.models, noec or rules.noec, 0

    source = open_table(data, sheet, encoding, fill_down, as_written)
    if compare:
        compare = source.column(compare, "compare")
        by = [*by, compare]
    elif reference:
        raise InputError(f"{named('reference')} needs {named('compare')}.", "reference")
    outcomes: dict[Outcome, str | None] = {
        "alive": alive,
        "affected": affected,
        "response": response,
    }
    counts = None if endpoint is None else endpoint == "count"
    weighted = variance == "auto" or not (variance or model)
    request = DoseRequest(
        dose,
        total,
        outcomes,
        cells,
        across,
        pool,
        by,
        where,
        count,
        counts,
        direction,
        sd,
        weighted,
    )
    plain = derived(rules, source, request) if rules else None
    if plain:
        source, request = plain.source, plain.request
    layout, *further = over_time(find_endpoints(source, request), request)
    taking(layout.source, layout.taken)
    if further:  # a form that named one endpoint would leave out the others
        endpoints = [each.value for each in (layout, *further)]
        taking(layout.source, {layout.outcome: None, "endpoints": endpoints})
    survival = layout.outcome != "response"
    if rules:
        check_outcome(rules, survival)
    possible = [name for name, method in METHODS.items() if method.suits(survival)]
    needs = "needs survivors out of a total, not a response."
    for name in {*model} - {*possible}:
        why = "needs a count or a measurement, since survival cannot rise past 100%."
        raise InputError(f"{named('model', name)} {why if survival else needs}", "model")
    if absolute and not survival:
        raise InputError(f"{named('absolute', True)} {needs}", "absolute")
    if absolute or not all(METHODS[name].any_response for name in model):
        further = []  # these were asked of survival alone
    reading = read_endpoints([layout, *further], request)
    if noec == "steel" and any(part.series.summarised for part in reading.parts):
        raise InputError(f"{named('noec', noec)} needs the replicates, not their means.", "noec")
    if floor is not None:
        for part in reading.parts:
            check_floor(floor, model, part.series)
        possible.remove("nec")

    if reading.keys:
        before_fit([*reading.notes, *not_analysed(reading.by, reading.failed)])
    settings = DoseSettings(
        list(dict.fromkeys(model or (name for name in possible if not METHODS[name].rival))),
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
        floor,
    )
    comparison = PotencyComparison(compare, reference, reading, settings) if compare else None
    result = result_of(reading, settings, comparison)
    if rules and plain:
        result = judged(result, rules, plain, reading)
    more = {f"endpoint {order}": each.value for order, each in enumerate(further, 2)}
    return from_source(result, layout.source, layout.taken | more)
