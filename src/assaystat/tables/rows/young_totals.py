"""Each vessel's young in all, from counts of new young or from running totals."""

import re
from collections.abc import Sequence

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.tables.columns.dose_layout import DoseRequest
from assaystat.tables.columns.dose_records import VesselRecords
from assaystat.tables.columns.dose_roles import CUMULATIVE, YOUNG
from assaystat.tables.spelling import words

# Our choice. Broods vary enough to fall more often than once for every twenty rises.
_MOST_SLIPS = 0.05


def total_young(
    name: str, headers: Sequence[str], records: VesselRecords, young: Floats, request: DoseRequest
) -> tuple[Floats, str]:
    """With a sentence on how. `young` is NaN in a row without a count, as is a vessel's total."""
    highest = np.full(records.vessel.max() + 1, np.nan)
    np.fmax.at(highest, records.vessel, young)
    if _are_running_totals(name, headers, records.steps(young), request):
        return highest, "The young were taken as running totals, so they were not summed."
    sums = np.bincount(records.vessel, np.nan_to_num(young))
    remark = "The young of each replicate were summed over the times."
    return np.where(np.isnan(highest), np.nan, sums), remark


def _are_running_totals(
    name: str, headers: Sequence[str], steps: Floats, request: DoseRequest
) -> bool:
    if any(re.search(rf"\b{CUMULATIVE}", words(header)) for header in headers):
        return True
    if request.cells == "response":
        return False
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    of_young = all(YOUNG.rank(header) is not None for header in headers)
    if not rises and not of_young and len(headers) > 1:
        raise InputError(
            f"The counts in {name} never rise, as if they were survivors. Give "
            f"{named('cells', 'alive')}, or {named('cells', 'response')} if they are young.",
            "cells",
        )
    if not rises or falls > _MOST_SLIPS * rises:
        return False
    if of_young and not falls:
        return True
    deaths = "" if of_young else f"; if of deaths, give {named('cells', 'affected')}"
    raise InputError(
        f"The counts in {name} {'hardly ever' if falls else 'never'} fall, as if they were running "
        f'totals. If they are of young, put "cumulative" in their header{deaths}. '
        f"If each counts new young, give {named('cells', 'response')}.",
        "cells",
    )
