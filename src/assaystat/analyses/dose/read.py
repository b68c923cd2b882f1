"""From a table's rows to the tests that can be analysed, and the reasons for the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from assaystat.analyses.dose.doubts import check_guesses
from assaystat.analyses.dose.refusals import DoseRefusals
from assaystat.analyses.dose.replicates import PLAIN_DIFFERS, ReplicateRows, faults, left_out
from assaystat.analyses.groups import Key
from assaystat.core.arrays import Floats, Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.models.dose.family import Family
from assaystat.models.dose.series import Series
from assaystat.tables.columns.dose_layout import (
    DOSE,
    OUTCOMES,
    REPLICATE,
    TOTAL,
    DoseLayout,
    DoseRequest,
)
from assaystat.tables.columns.roles import COUNT, find_column
from assaystat.tables.files.source import Source
from assaystat.tables.rows.dose_results import read_results
from assaystat.tables.rows.doses import MOST_LABELS, names_controls, read_doses, with_labels
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import tally

MOST_REPLICATES = 2_000_000
_MOST_OTHER_COLUMNS = 50


@dataclass(frozen=True)
class DoseReading:
    series: Series
    by: list[str]
    keys: list[Key]  # of the tests in the series
    replicates: ReplicateRows  # of those tests, with the controls that the series leaves out
    failed: dict[Key, InputError]
    unit: str
    notes: list[Note]


def read_tests(layout: DoseLayout, request: DoseRequest) -> DoseReading:
    timed = ["time"] if layout.wide == "time" else []
    by = layout.source.each_column([*request.by, *timed], "by")
    rows, others = _rows(layout, request, by)
    keys, test = rows.group_codes(by)
    found, unit, written = _replicates(rows, layout, others, test)
    reasons = left_out(found, layout.outcome != "response")
    used, account = rows.usable(reasons, faults(found))
    check_guesses(rows.take(used), layout, others, found.take(used))

    family = _family(layout, found.value[used], written, request.response_is_count)
    refusals = DoseRefusals(rows, found, used)
    refusals.check_results(layout, family)
    for column in others:
        if not request.pool and _could_divide(rows, column):
            refusals.check_column(column)
    refusals.check_design(layout, family)
    sound = refusals.sound_tests()

    found = replace(found, test=(sound.cumsum() - 1)[test])
    return DoseReading(
        _series(rows.name, found.take(used & sound[test]), family),
        by,
        [key for key, ok in zip(keys, sound, strict=True) if ok],
        found.take(sound[test] & found.complete),
        {keys[at]: error for at, error in sorted(refusals.errors.items())},
        unit,
        [*_remarks(layout, written, bool(reasons[PLAIN_DIFFERS].any())), account],
    )


def _rows(layout: DoseLayout, request: DoseRequest, by: Sequence[str]) -> tuple[Rows, list[str]]:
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
    unused = tuple(column for column in others if column not in (*filtered, *labels))
    return replace(rows, intake=rows.intake and replace(rows.intake, unused=unused)), looked_at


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
    return ReplicateRows(test, dose, value, total, kind, rows.count), unit, written


def _family(layout: DoseLayout, value: Floats, written: str, counts: bool | None) -> Family:
    if layout.outcome != "response":
        return "binomial"
    whole = not written and bool(((value >= 0) & (value % 1 == 0)).all())
    return "poisson" if (whole if counts is None else counts) else "gaussian"


def _could_divide(rows: Rows, column: str) -> bool:
    """Replicates run through all doses too, and so may the numbers of a further outcome."""
    harmless = (DOSE, TOTAL, *OUTCOMES.values()) if rows.is_numeric(column) else ()
    return all(role.rank(column) is None for role in (REPLICATE, *harmless))


def _series(name: str, found: ReplicateRows, family: Family) -> Series:
    if found.count.sum() > MOST_REPLICATES:
        raise InputError(f"{name} has more than {MOST_REPLICATES:,} replicates. Split it.")
    each = found.take(np.repeat(np.arange(len(found.count)), found.count))
    return Series.of(each.test, each.dose, each.value, each.total, family)


def _remarks(layout: DoseLayout, written: str, controls_differ: bool) -> Iterator[Note]:
    if controls_differ:
        yield Note(
            "warning", "The solvent control differs from the plain one, so it alone was used."
        )
    if written and layout.outcome != "response":
        yield Note("info", f"The results were read as {written} of the organisms exposed.")
    if layout.wide == "time":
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
