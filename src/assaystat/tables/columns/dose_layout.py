"""Which columns hold a dose-response test. Headers are hints, which the values must bear out."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listed
from assaystat.tables.columns import dose_counts, dose_sheet
from assaystat.tables.columns.dose_records import REPLICATE as REPLICATE
from assaystat.tables.columns.dose_records import elapsed, find_records, holds_numbers
from assaystat.tables.columns.reshape import COUNT_COLUMN, stack
from assaystat.tables.columns.roles import Role, containing, find_column, no_column
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import fold, parse_number

type Outcome = Literal["alive", "affected", "response"]

_NUMBER_OF = r"(?:(?:n|no|num|number)(?: of)? ?)?"
_DOSE = "doses?|conc|concs|concentrations?"
_ALIVE = "alive|live|living|surv|survived|survivors?|surviving|survival"
_AFFECTED = "dead|deaths?|died|killed|mortality|affected|immobile|immobili[sz]ed|responded"
_YOUNG = "young|offspring|juveniles|neonates|n?repro|reproduction"
_LOWERED = f"weight|growth|length|biomass|yield|{_YOUNG}"
_INHIBITION = "inhibition|inhib|inh|effect|reduction"
_SD, _SE = (
    "sd|stdev|stddev|std(?! length)|standard deviation",
    "se|sem|stderr|std err|std error|standard error",
)
DOSE = Role("dose", "the doses", (_DOSE, containing(_DOSE), "treatment|effluent|x"), never="log|ln")
TOTAL = Role(
    "total",
    "the number of organisms",
    (rf"n|{_NUMBER_OF}(?:total|exposed|tested|organisms|initial)", containing("total|exposed")),
    never=f"{_ALIVE}|{_AFFECTED}",
)
OUTCOMES: dict[Outcome, Role] = {
    "alive": Role("alive", "the survivors", (_NUMBER_OF + f"(?:{_ALIVE})", containing(_ALIVE))),
    "affected": Role(
        "affected", "the dead", (_NUMBER_OF + f"(?:{_AFFECTED})", containing(_AFFECTED))
    ),
    "response": Role(
        "response",
        "the response",
        (containing(f"response|{_LOWERED}"), containing(_INHIBITION), "mean|average"),
        never=f"{_SD}|{_SE}|cv|initial|start",
    ),
}
LOWERED = Role("response", "a response that harm lowers", (containing(_LOWERED),))
YOUNG = Role("response", "the young", (containing(_YOUNG),), never="weight|length|biomass")
INHIBITION = Role("response", "a percent effect", (containing(_INHIBITION),), never="zones?")
SD = Role("sd", "the standard deviations", (containing(_SD), containing(_SE)), never=_DOSE)
STANDARD_ERROR = Role("sd", "the standard errors", (containing(_SE),))
REPLICATES = Role("total", "the number of replicates", (rf"n|{_NUMBER_OF}(?:replicates|reps)",))


@dataclass(frozen=True)
class DoseRequest:
    """What the user said about the table."""

    dose: str | None = None
    total: str | None = None
    outcomes: Mapping[Outcome, str | None] = frozendict()
    cells: Outcome | None = None
    across: Sequence[str] = ()
    pool: bool = False
    by: Sequence[str] = ()
    where: Sequence[str] | Mapping[str, str | float] = ()
    count: str | None = None
    response_is_count: bool | None = None
    direction: Literal["falls", "rises"] | None = None
    sd: str | None = None
    weighted: bool = True

    @property
    def spoken_for(self) -> set[str]:
        """The columns, in lower case, that group, filter or count the rows."""
        filtered = (condition.partition("=")[0] for condition in self.where)
        return set(map(fold, [*self.by, *filtered, self.count]))


@dataclass(frozen=True)
class DoseLayout:
    source: Source
    dose: str
    value: str
    outcome: Outcome
    total: str | float | None  # a column, or the same number for every row
    dead: str | None = None  # with the survivors, in place of a total
    wide: dose_sheet.HeaderKind | None = None  # what a wide sheet's headers were
    dose_guessed: bool = False
    outcome_guessed: bool = False
    corner: str | None = None  # a header such as "Conc" that stands over the replicates' names
    sd: str | None = None  # makes each value a mean, of as many replicates as `total` says
    time: str | None = None  # the column of times, where the answer follows the test through them
    remark: str = ""  # on how its values were worked out from the records
    added: int = 0  # rows that the source has gained by that

    @property
    def label(self) -> str:
        return "response" if self.wide else self.value

    @property
    def taken(self) -> dict[str, str | None]:
        total = self.total if isinstance(self.total, str) else None
        further = {"dead": self.dead, "sd": self.sd}
        return {"dose": self.dose, "total": total, self.outcome: self.value, **further}


def find_doses(source: Source, request: DoseRequest) -> DoseLayout:
    given = {outcome: name for outcome, name in request.outcomes.items() if name is not None}
    if len(given) > 1:
        raise InputError(f"Give only one of {listed(map(named, OUTCOMES))}.", list(given)[1])
    if given and request.across:
        either = f"{named('across')} or {named(next(iter(given)))}"
        raise InputError(f"Give {either}, not both.", "across")
    layout = (not given and _wide(source, request)) or _long(source, request, given)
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
    dose = find_column(source, DOSE, request.dose)
    if given.keys() <= {"response"} and (means := _means(source, request, dose, given)):
        return means
    total = None if "response" in given else _total(source, request.total, ())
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
    size = _total(source, request.total, (), REPLICATES)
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


def _wide(source: Source, request: DoseRequest) -> DoseLayout | None:
    """A wide sheet made long. A blank cell is a missing replicate."""
    dose = find_column(source, DOSE, request.dose, required=False)
    across = source.each_column(request.across, "across")
    said, times = _counted_at_times(source.columns) if dose and not across else (None, {})
    sheet = (
        dose_sheet.timed_sheet(source, list(times))
        if said
        else dose_sheet.find_sheet(source, dose, across, settled=bool(request.dose))
    )
    if sheet is None:
        if across:
            raise InputError(f"{named('across')} needs two replicates or three doses.", "across")
        return None
    spoken_for = request.spoken_for
    if sheet.heading != "dose" and request.pool:
        sheet = replace(sheet, heading="replicate")
    elif sheet.heading != "dose" and "time" in spoken_for - set(map(fold, source.columns)):
        sheet = replace(sheet, heading="time")
    elif not across:
        dose_sheet.check_headings(source, sheet, dose)
    total = _total(source, request.total, sheet.headers)
    if not across:
        known = [c for c in source.columns if fold(c) in spoken_for or REPLICATE.rank(c) == 0]
        totals = [total] if isinstance(total, str) else TOTAL.best(source.columns)
        dose_sheet.check_strays(source, sheet, [dose, *totals, *known, *source.summaries])
    cells = request.cells or said or dose_counts.organisms_across(sheet, bool(total))
    if total and cells is None:
        either = f"{named('cells', 'alive')} or {named('cells', 'affected')}"
        raise InputError(f"Say what the sheet's cells count: {either}.", "cells")
    outcome = cells or "response"
    if isinstance(total, str) and not request.total and outcome != "response":
        sizes = dose_sheet.numbers_in(source, total)
        if dose_sheet.counts_whole_rows(sheet, sizes, outcome == "alive"):
            raise InputError(
                f'Column "{total}" of {source.name} seems to count a whole row. Give the number '
                f"of organisms exposed in each replicate with {named('total')}.",
                "total",
            )
    long = stack(
        source, times or {header: header for header in sheet.headers}, sheet.heading, blank=""
    )
    return DoseLayout(
        long,
        dose if dose and sheet.heading != "dose" else "dose",
        COUNT_COLUMN,
        outcome,
        total,
        wide=sheet.heading,
        corner=dose if sheet.heading == "dose" else None,
        dose_guessed=not request.dose and sheet.heading != "dose",
        outcome_guessed=not (request.cells or said),
    )


def _counted_at_times(headers: Sequence[str]) -> tuple[Outcome | None, dict[str, str]]:
    """What headers such as "dead 24 h" and "dead 48 h" count, and each one's time."""
    fates: dict[Outcome, str] = {"alive": _ALIVE, "affected": _AFFECTED}
    for outcome, word in fates.items():
        named_so = rf"(?<![a-z]){_NUMBER_OF}(?:{word})(?![a-z])(?: (?:at|after|on)\b)?"
        rests = {each: re.subn(named_so, "", fold(each).replace("_", " ")) for each in headers}
        times = {each: rest.strip(" .,-()") for each, (rest, found) in rests.items() if found}
        # Bare numbers may as well be replicates.
        times = {each: time for each, time in times.items() if parse_number(time) is None}
        if len(times) > 1 and np.isfinite(elapsed(times.values())).all():
            return outcome, times
    return None, {}


def _total(
    source: Source, given: str | None, results: Sequence[str], role: Role = TOTAL
) -> str | float | None:
    """A number is not the header of `results` that happens to be the same."""
    fixed = (
        None
        if given is None or given in {*source.columns} - {*results}
        else parse_number(fold(given))
    )
    return fixed or find_column(source, role, given, required=False)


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


def no_total(source: Source) -> InputError:
    return InputError(
        f"{source.name} does not say how many organisms each replicate had. Give "
        f"{named('total')} with a column or a number. {source.describe_columns()}",
        "total",
    )
