"""Which columns hold a dose-response test. Headers are hints, which the values must bear out."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listed
from assaystat.tables.columns import dose_counts
from assaystat.tables.columns.dose_headers import other_vessels
from assaystat.tables.columns.dose_layout import DoseLayout, DoseRequest, no_total
from assaystat.tables.columns.dose_records import find_records, holds_numbers
from assaystat.tables.columns.dose_roles import (
    DOSE,
    LOWERED,
    OUTCOMES,
    REPLICATE,
    REPLICATES,
    SD,
    Outcome,
    find_dose,
    find_total,
)
from assaystat.tables.columns.dose_wide import wide_layout
from assaystat.tables.columns.roles import Role, find_column, no_column
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import fold


def find_doses(source: Source, request: DoseRequest) -> DoseLayout:
    given = {outcome: name for outcome, name in request.outcomes.items() if name is not None}
    if len(given) > 1:
        raise InputError(f"Give only one of {listed(map(named, OUTCOMES))}.", list(given)[1])
    if given and request.across:
        either = f"{named('across')} or {named(next(iter(given)))}"
        raise InputError(f"Give {either}, not both.", "across")
    layout = (not given and wide_layout(source, request)) or _long(source, request, given)
    if given:
        unused = [c for c in other_vessels(source, layout.value) if c not in layout.taken.values()]
        layout = replace(layout, passed_over=unused)
    return _with_total(layout, request)


def find_endpoints(source: Source, request: DoseRequest) -> list[DoseLayout]:
    """Survival and every response that a header names, unless the user named one."""
    first = find_doses(source, request)
    if first.wide or any(request.outcomes.values()) or request.sd:
        return [first]
    spoken_for = request.spoken_for
    free = [
        c for c in source.columns if c not in first.taken.values() and fold(c) not in spoken_for
    ]
    # An inhibition is an endpoint beside another inhibition; beside growth, it was made from that.
    ranks = {0, OUTCOMES["response"].rank(first.value) or 0}
    further = [
        c for c in free if OUTCOMES["response"].rank(c) in ranks and _mostly_numbers(source, c)
    ]
    plain = replace(first, outcome="response", total=None, dead=None, sd=None)
    return [first, *(replace(plain, value=c, outcome_guessed=False) for c in further)]


def _mostly_numbers(source: Source, column: str) -> bool:
    """A column with one value throughout is a condition of the test, such as the day's length."""
    sample = {*source.sample(column)}
    numbers = sum(holds_numbers([text]) for text in sample)
    return numbers > 1 and 2 * numbers > len(sample)


def _long(source: Source, request: DoseRequest, given: Mapping[Outcome, str]) -> DoseLayout:
    if not (dose := find_dose(source, request.dose)):
        raise no_column(source, DOSE)
    if given.keys() <= {"response"} and (means := _means(source, request, dose, given)):
        return means
    total = None if "response" in given else find_total(source, request.total, ())
    outcome, value = _outcome(source, dose, total, given, request.spoken_for)
    return DoseLayout(
        source,
        dose,
        value,
        outcome,
        total,
        dose_guessed=not request.dose,
        outcome_guessed=not given,
    )


def _means(
    source: Source, request: DoseRequest, dose: str, given: Mapping[Outcome, str]
) -> DoseLayout | None:
    """A table with a row for each dose: its mean, standard deviation and number of replicates."""
    headed = SD.best([column for column in source.columns if column != dose])
    if not request.sd and len(headed) != 1:
        return None
    sd = source.column(request.sd, "sd") if request.sd else headed[0]
    size = find_total(source, request.total, (), REPLICATES)
    survival = any(OUTCOMES[each].best(source.columns) for each in ("alive", "affected"))
    if request.sd and not size:
        raise no_column(source, REPLICATES)
    if not size or (survival and not (given or request.sd)):
        return None
    value = _outcome(source, dose, None, given, {*request.spoken_for, fold(sd), fold(str(size))})[1]
    return DoseLayout(source, dose, value, "response", size, sd=sd, dose_guessed=not request.dose)


def _outcome(
    source: Source,
    dose: str,
    total: str | float | None,
    given: Mapping[Outcome, str],
    taken: Collection[str],
) -> tuple[Outcome, str]:
    for outcome, name in given.items():
        return outcome, source.column(name, outcome)
    for outcome in ("alive", "affected"):
        if column := find_column(source, OUTCOMES[outcome], None, required=False):
            return outcome, column
    free = [column for column in source.columns if column != dose and fold(column) not in taken]
    responses = OUTCOMES["response"].best(free)
    others = (column for column in free if REPLICATE.rank(column) is None)
    numeric = [c for c in others if holds_numbers(source.sample(c))]
    if total:
        unnamed = [c for c in numeric if c != total and c not in responses]
        if found := dose_counts.organisms_over_time(source, dose, unnamed):
            return found
        either = f"{named('alive')} or {named('affected')}"
        raise no_column(source, Role("affected", "the survivors or the dead"), either)
    if responses:
        return "response", responses[0]
    if len(numeric) != 1:
        ways = f"{named('response')}, or {named('alive')} or {named('affected')}"
        raise no_column(source, Role("response", "the results"), f"{ways} and {named('total')}")
    return "response", numeric[0]


def _with_total(layout: DoseLayout, request: DoseRequest) -> DoseLayout:
    if layout.outcome == "response":
        return layout if layout.sd else replace(layout, total=None)
    if layout.total is not None:
        return layout
    dead = [c for c in OUTCOMES["affected"].best(layout.source.columns) if c != layout.value]
    if layout.outcome == "alive" and len(dead) == 1:
        return replace(layout, dead=dead[0])
    source = layout.source
    # Beside its growth, a row that is alive or not is one organism.
    if LOWERED.best(source.columns) and {*source.sample(layout.value)} <= {"0", "1"}:
        return replace(layout, total=1.0)
    spoken_for = request.spoken_for
    records = find_records(source, layout.dose, spoken_for)
    if layout.outcome == "alive" and records and (records.time == 0).any():
        source = dose_counts.with_exposed(source, records, layout.value)
        return replace(layout, source=source, total=dose_counts.EXPOSED)
    roles = (DOSE, REPLICATE, *OUTCOMES.values())
    free = [c for c in source.columns if all(role.rank(c) is None for role in roles)]
    free = [c for c in free if c not in layout.taken.values() and fold(c) not in spoken_for]
    if total := dose_counts.total_among(source, free, layout.value):
        return replace(layout, total=total)
    raise no_total(source)
