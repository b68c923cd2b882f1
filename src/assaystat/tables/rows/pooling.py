"""Checks that no unused column divides the results into sets that must not be pooled."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from assaystat.core.arrays import Flags, Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables.columns.first_rows import Glimpse, first_rows
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.columns.outcomes import holds_findings, names_finding, names_origin
from assaystat.tables.columns.roles import TIME
from assaystat.tables.columns.unnamed import repeated_tests
from assaystat.tables.rows.readings import attempt_cells
from assaystat.tables.rows.rows import Rows, places_of
from assaystat.tables.rows.tally import tally
from assaystat.tables.values.mic import parse_mic
from assaystat.tables.values.zone import parse_zone

_MOST_LEVELS = 12
_FEWEST_ISOLATES = 20
_IN_RUNS = 0.7  # of the isolates: the resistant ones may be scattered
# Two sets are wholly different if all but 5% of one lie beyond the other's median by more than
# half a wild type's width: a dilution, or 4 mm.
_STRAYS, _DILUTIONS_APART, _MM_APART = 0.05, 1, 4


def tally_results(
    layout: ResultLayout,
    columns: Sequence[str],
    where: Iterable[str],
    by: Sequence[str],
    pooled: bool,
    spare: Sequence[str] = (),
) -> Rows:
    """The rows of `columns` and `by`, once the other columns are known to be harmless.

    The `spare` columns are read too, but are checked like any other that is not used.
    """
    used = [*columns, *by]
    rows = tally(layout.source, [*used, *spare], where=where, count=layout.count, by=by)
    for column, doubt in () if pooled else dividers(layout, used, where):
        raise InputError(
            f"{doubt} Take each in turn with {named('by', column)}, choose one "
            f"with {named('where')}, or pool them with {named('pool_species', True)}.",
            "by",
        )
    return rows


def dividers(
    layout: ResultLayout, used: Sequence[str], where: Iterable[str]
) -> Iterator[tuple[str, str]]:
    """Each unused column that divides the results, with a sentence on the evidence."""
    source, seen = layout.source, first_rows(layout.source)
    labelling = [each for each in used if each not in (layout.value, layout.sign)]
    repeated = {} if layout.count else dict(repeated_tests(source, labelling))
    mixed = layout.unit is not None and len(seen[layout.unit].labels) > 1
    unsure = bool(mixed or where or source.filters or layout.count)
    suspects = [
        column
        for column, glimpse in seen.items()
        if column not in (*used, *repeated)
        and _is_unexplained(column, glimpse)
        and (unsure or _may_differ(glimpse, seen[layout.value].numbers, layout.zones))
    ]
    if not (repeated or suspects):
        return
    with suppress(InputError):  # a bad count is reported where the results are read
        rows = tally(source, [*used, *repeated, *suspects], where=where, count=layout.count)
        parse = parse_zone if layout.zones else parse_mic
        found = attempt_cells(rows, layout.value, [layout.sign, layout.unit], parse)
        results = found.measurements(layout.scale)
        low, high = layout.scale.working(results.low, results.high)
        measured = ~np.isnan(low)

        def doubt(column: str, why: str) -> tuple[str, str]:
            holds = f"several drugs, species or tests: {listing(rows.labels(column, measured))}"
            return column, f'Column "{column}" of {rows.name} seems to hold {holds}. {why}'

        for column, ids in repeated.items():
            if len(rows.labels(column, measured)) > 1:
                yield doubt(column, f'The same "{ids}" occurs once under each.')
        gap = _MM_APART if layout.zones else _DILUTIONS_APART
        for column in suspects:
            chosen = _in_runs(rows, column, labelling, high) if layout.count else measured
            differ = _differ(rows, column, measured & chosen, low, high, gap)
            if differ and not any(_follows(rows, column, other) for other in labelling):
                yield doubt(column, "Their results hardly overlap.")


def _is_unexplained(column: str, glimpse: Glimpse) -> bool:
    """A gene, a call, a period or a place can be all resistant, and is no other wild type."""
    labels = glimpse.filled.keys()
    if not glimpse.is_text or len(labels) > _MOST_LEVELS or TIME.rank(column) is not None:
        return False
    return not (names_finding(column) or names_origin(column) or holds_findings(column, labels))


def _may_differ(glimpse: Glimpse, results: Floats, zones: bool) -> bool:
    """Whether the first rows leave a doubt: they may be sorted, or differ by more than the gap."""
    if np.count_nonzero(np.diff(glimpse.codes)) < 2 * len(glimpse.labels):
        return True
    values = results / _MM_APART if zones else np.log2(results.clip(1e-9))
    parts = (values[at][np.isfinite(values[at])] for at in places_of(glimpse.codes))
    medians = [np.median(part) for part in parts if len(part)]
    return not medians or bool(np.ptp(medians) > _DILUTIONS_APART + 0.1)  # 0.12 is 0.125


def _follows(rows: Rows, column: str, other: str) -> bool:
    return len(rows.group_codes([column, other])[0]) == len(rows.group_codes([other])[0])


def _in_runs(rows: Rows, column: str, others: Sequence[str], high: Floats) -> Flags:
    """The rows of the levels that hold whole distributions, not scattered lines of counts."""
    group, level = rows.group_codes([column, *others])[1], rows.text(column)[1] + 1
    order = np.lexsort((high, group))
    with np.errstate(invalid="ignore"):
        joined = (np.diff(group[order]) == 0) & (np.diff(high[order]) <= 1)
    in_run = np.zeros(len(rows), dtype=bool)
    for shift in range(3):  # three steps of the scale, one after another
        in_run[order[np.flatnonzero(joined[1:] & joined[:-1]) + shift]] = True
    sizes = np.bincount(level, rows.count)
    return (np.bincount(level, rows.count * in_run) >= _IN_RUNS * sizes)[level]


def _differ(rows: Rows, column: str, measured: Flags, low: Floats, high: Floats, gap: int) -> bool:
    level = rows.text(column)[1]
    level, count = level + 1, rows.count * (measured & (level >= 0))
    sizes = np.bincount(level, count)

    def quantiles(values: Floats, share: float) -> Floats:
        order = np.lexsort((values, level))
        reached = count[order].cumsum().searchsorted(sizes.cumsum() - sizes + share * sizes)
        return values[order[reached[sizes >= _FEWEST_ISOLATES]]]

    middles, starts = quantiles(high, 0.5), quantiles(low, _STRAYS)
    within = np.isfinite(middles)  # a set that lies beyond the panel is resistant
    return bool(within.any() and starts[within].max() >= middles[within].min() + gap)
