"""Which of a sheet's columns a guideline makes its endpoints of."""

from dataclasses import replace

from assaystat.analyses.dose.guidelines.algae import CELLS, derive_growth
from assaystat.analyses.dose.guidelines.records import (
    read_records,
    time_column,
    timed_headers,
)
from assaystat.analyses.dose.guidelines.sheet import DerivedSheet
from assaystat.analyses.dose.guidelines.table import Guideline
from assaystat.analyses.dose.guidelines.young import LIVING_YOUNG, derive_young, one_parent_a_row
from assaystat.tables.columns.dose_headers import row_for_each_vessel, times_by_vessels
from assaystat.tables.columns.dose_layout import DoseRequest
from assaystat.tables.columns.dose_roles import LOWERED
from assaystat.tables.columns.roles import Role, containing, find_column
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import fold

_COMPUTED = Role("response", "an endpoint", (containing("rate|yield|inhibition"),))
_DERIVATIONS = {
    "growth rate": (CELLS, derive_growth),
    "young per parent": (LIVING_YOUNG, derive_young),
}


def derived(guideline: Guideline, source: Source, request: DoseRequest) -> DerivedSheet:
    """The sheet as it is, if it holds no counts that the guideline makes endpoints of."""
    as_it_is = DerivedSheet(source, request)
    if (
        not guideline.derives
        or request.sd
        or request.pool
        or request.cells in ("alive", "affected")
    ):
        return as_it_is
    role, derive = _DERIVATIONS[guideline.derives[0]]
    given = request.outcomes.get("response")
    grid = times_by_vessels(source, lambda counted: not counted or role.rank(counted) is not None)
    across = source.each_column(request.across, "across")
    if grid and not given and (not across or {*across} == {each.text for each in grid}):
        source, request = row_for_each_vessel(source, grid), replace(request, across=())
    when = time_column(source, request)
    if not given and (headers := timed_headers(source, request, role)):
        return derive(guideline, read_records(source, request, headers, None), request)
    column = find_column(source, role, given, required=False)
    if not column or _COMPUTED.rank(column) is not None:
        return as_it_is
    if role is LIVING_YOUNG:
        a_size = LOWERED.rank(column) is not None and role.rank(column) is None
        # The reader sums the young up to a chosen time, where a filter here would lose the rest.
        time_chosen = when and fold(when) in request.spoken_for
        if a_size or time_chosen or not (when or one_parent_a_row(source, request, column)):
            return as_it_is
    elif not when:
        return as_it_is
    return derive(guideline, read_records(source, request, [column], when), request)
