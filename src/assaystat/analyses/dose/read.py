"""From a table's rows to the tests that can be analysed, and the reasons for the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from assaystat.analyses.dose import responses
from assaystat.analyses.dose.controls import (
    SOLVENT_METHOD,
    lost_doses,
    lower_control,
    shared_controls,
    solvent_notes,
)
from assaystat.analyses.dose.doubts import check_guesses
from assaystat.analyses.dose.refusals import DoseRefusals
from assaystat.analyses.dose.replicates import PLAIN_DIFFERS, ReplicateRows, faults, left_out
from assaystat.analyses.dose.terms import DoseTerms
from assaystat.analyses.groups import Key
from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import listing
from assaystat.models.dose.family import Family
from assaystat.models.dose.series import Series
from assaystat.models.dose.summaries import standard_scores
from assaystat.tables.columns.dose_layout import DoseLayout, DoseRequest
from assaystat.tables.columns.dose_roles import DOSE, OUTCOMES, REPLICATE, TOTAL, names_replicates
from assaystat.tables.columns.roles import COUNT, find_column
from assaystat.tables.files.source import Source
from assaystat.tables.rows.dose_results import read_results, read_spreads
from assaystat.tables.rows.doses import (
    MOST_LABELS,
    names_controls,
    read_doses,
    refuse_mixed_units,
    with_labels,
)
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import tally

MOST_REPLICATES = 2_000_000
_MOST_OTHER_COLUMNS = 50


@dataclass(frozen=True)
class DosePart:
    """Tests of one endpoint and family, and their places among the keys."""

    tests: Integers
    series: Series
    terms: DoseTerms


@dataclass(frozen=True)
class DoseReading:
    parts: list[DosePart]
    by: list[str]
    keys: list[Key]  # of the tests in the parts
    failed: dict[Key, InputError]
    remarks: dict[Key, list[Note]]  # on single tests
    unit: str
    notes: list[Note]
    several_endpoints: bool = False  # the last of each key then names one
    time: str | None = None  # the one of `by` through which the answer follows each test
    method: str = ""  # what the methods paragraph says of the controls

    def study_of(self, key: Key) -> Key:
        """A test's key without the time that is followed and the endpoint, which come last."""
        return key[: len(key) - bool(self.time) - self.several_endpoints]


def read_tests(
    layout: DoseLayout, request: DoseRequest, endpoints: Sequence[DoseLayout] = ()
) -> DoseReading:
    """One endpoint, among the `endpoints` that are analysed."""
    timed = [layout.time or "time"] if layout.time or layout.wide == "time" else []
    by = layout.source.each_column([*request.by, *timed], "by")
    read, others = _rows(layout, request, by, endpoints)
    keys, test = read.group_codes(by)
    found, unit, written = _replicates(read, layout, others, test)
    refuse_mixed_units(read, others, found.dose > 0)
    origin, test = shared_controls(keys, found)
    present, test = np.unique(test, return_inverse=True)
    shared, keys = len(present) < len(keys), [keys[at] for at in present]
    rows, found = read.take(origin), replace(found.take(origin), test=test)
    found = _with_spreads(rows, layout, found, request)
    reasons, faulty = left_out(found, layout.outcome != "response"), faults(found)
    # A shared control is counted once, as the first test that it serves took it.
    once = np.unique(origin, return_index=True)[1]
    account = read.usable(
        *({why: each[once] for why, each in own.items()} for own in (reasons, faulty))
    )[1]
    used = ~np.any([*reasons.values(), *faulty.values()], axis=0)
    check_guesses(rows.take(used), layout, others, found.take(used))

    ceiling = responses.ceilings_of(found, used, layout, written, request)
    rising, summarised = np.isfinite(ceiling), found.sd.any()
    counts = responses.counted(found, used, written, request) & ~rising & ~summarised
    remarks = lost_doses(rows, layout, others, found)
    found = replace(found, value=np.where(rising[test], ceiling[test] - found.value, found.value))

    refusals = DoseRefusals(rows, found, used)
    refusals.check_results(layout, counts)
    for column in others:
        if not request.pool and _could_divide(rows, column):
            refusals.check_column(column)
    refusals.check_design(layout)
    sound = refusals.sound_tests()

    parts = []
    kinds = distinct_rows(counts * 1, rising * 1)[1]
    for kind in np.unique(kinds[sound]):
        own = sound & (kinds == kind)
        family: Family = "poisson" if counts[own][0] else "gaussian"
        family = family if layout.outcome == "response" else "binomial"
        series = replace(_series(rows.name, found, used, own, family), weighted=request.weighted)
        if rising[own][0]:
            # What is left under a ceiling scatters the less, the more there is of it.
            series = replace(series, weighted=False, ceiling=ceiling[own])
        terms = DoseTerms.of(layout, unit, series.traits.quantal)
        parts.append(DosePart((sound.cumsum() - 1)[own], series, terms))
    controls = solvent_notes(found, used, reasons[PLAIN_DIFFERS])
    return DoseReading(
        parts,
        by,
        [key for key, ok in zip(keys, sound, strict=True) if ok],
        {keys[at]: error for at, error in sorted(refusals.errors.items())},
        {keys[at]: notes for at, notes in remarks.items()},
        unit,
        [*controls, *_remarks(layout, written, shared, bool(summarised)), account],
        time=layout.time,
        method=SOLVENT_METHOD if controls else "",
    )


def _rows(
    layout: DoseLayout, request: DoseRequest, by: Sequence[str], endpoints: Sequence[DoseLayout]
) -> tuple[Rows, list[str]]:
    """The rows, and their further columns, which could name controls or tell tests apart."""
    source = layout.source
    count = request.count and find_column(source, COUNT, request.count, required=False)
    columns = list(dict.fromkeys([*filter(None, layout.taken.values()), *by]))
    filtered = [each.column for each in source.conditions(request.where)]
    known = (*columns, count, layout.wide, layout.corner)
    others = [column for column in source.columns if column not in known]
    looked_at = [each for each in others if not _names_vessels(source, each)][:_MOST_OTHER_COLUMNS]
    rows = tally(source, [*columns, *looked_at], where=request.where, count=count, noun="result")
    labels = [column for column in looked_at if names_controls(rows, column)]
    analysed = [*each.taken.values() for each in endpoints]
    unused = tuple(column for column in others if column not in (*filtered, *labels, *analysed))
    assert rows.intake
    intake = replace(rows.intake, rows=rows.intake.rows - layout.added, unused=unused)
    return replace(rows, intake=intake), looked_at


def _names_vessels(source: Source, column: str) -> bool:
    """Whether each row has a name of its own, so that reading them would only stop rows merging."""
    if REPLICATE.rank(column) is None:
        return False
    return source.collect([column], MOST_LABELS + 1)[column].n_unique() > MOST_LABELS


def _replicates(
    rows: Rows, layout: DoseLayout, others: Sequence[str], test: Integers
) -> tuple[ReplicateRows, str, str]:
    """With the doses' unit, and how the results were written."""
    dose, kind, unit = read_doses(rows, layout.dose)
    dose, kind = with_labels(rows, others, test, dose, kind)
    value, total, written = read_results(rows, layout)
    value = total - value if layout.outcome == "affected" else value
    return (
        ReplicateRows(test, dose, value, total, kind, rows.count, np.zeros(len(rows))),
        unit,
        written,
    )


def _with_spreads(
    rows: Rows, layout: DoseLayout, found: ReplicateRows, request: DoseRequest
) -> ReplicateRows:
    """A mean stands for its replicates. Several means at each dose are themselves replicates."""
    groups = len(distinct_rows(found.test, np.nan_to_num(found.dose), found.kind)[0])
    if not layout.sd or (2 * groups <= found.count.sum() and not request.sd):
        return found
    sd, size = read_spreads(rows, layout)
    rows.refuse(found.count > 1, layout.value, "stands in two rows that are alike. Keep one")
    return replace(found, sd=sd, count=np.minimum(size, MOST_REPLICATES + 1).astype(np.intp))


def _could_divide(rows: Rows, column: str) -> bool:
    """Replicates run through all doses too, and so may the numbers of a further outcome."""
    harmless = (DOSE, TOTAL, *OUTCOMES.values()) if rows.is_numeric(column) else ()
    if any(role.rank(column) is not None for role in harmless):
        return False
    return not names_replicates(column, rows.text(column)[0])


def _series(name: str, found: ReplicateRows, used: Flags, tests: Flags, family: Family) -> Series:
    own = found.take(used & tests[found.test])
    if own.count.sum() > MOST_REPLICATES:
        raise InputError(f"{name} has more than {MOST_REPLICATES:,} replicates. Split it.")
    each, summarised = own.take(np.repeat(np.arange(len(own.count)), own.count)), own.sd.any()
    value: Floats = each.value + each.sd * standard_scores(own.count) if summarised else each.value
    series = Series.of((tests.cumsum() - 1)[each.test], each.dose, value, each.total, family)
    lower = lower_control(found, used)[tests]
    return replace(series, summarised=bool(summarised), lower_control=lower)


def _remarks(layout: DoseLayout, written: str, shared: bool, summarised: bool) -> Iterator[Note]:
    if layout.remark:
        yield Note("info", layout.remark)
    if layout.passed_over:
        yield Note(
            "answer",
            f'These figures rest on "{layout.value}" alone, and not on '
            f"{listing(layout.passed_over)}. If those are further replicates, name each column "
            f"with {named('across')}, in place of {named(layout.outcome)}.",
        )
    if shared:
        yield Note("info", "A control in a group of its own served each test that had none.")
    if summarised:
        yield Note(
            "info",
            "Each row was taken as a mean with its scatter and its number of replicates. These "
            "cannot show whether the replicates are normal, so that is assumed.",
        )
    if written and layout.outcome != "response":
        yield Note("info", f"The results were read as {written} of the organisms exposed.")
    if layout.outcome_guessed and layout.outcome != "response":
        role = OUTCOMES[layout.outcome]
        if role.rank(layout.value) is None:
            where = "the cells" if layout.wide else f'"{layout.value}"'
            yield Note(
                "info", f"The course over time shows that {where} must count {role.meaning}."
            )
    if layout.wide == "time" and not layout.said:
        yield Note(
            "info",
            f"The headers were taken as times. If they are replicates, give {named('pool')}.",
        )
    if layout.wide and layout.outcome == "response" and layout.outcome_guessed:
        yield Note(
            "warning",
            "The cells were taken as a response such as offspring or growth. If they count "
            f"survivors or deaths, give {named('total')} with {named('cells', 'alive')} or "
            f"{named('cells', 'affected')}.",
        )
