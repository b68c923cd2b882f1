"""A sheet of derived endpoints, and what its counts show of each test's controls."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from assaystat.analyses.dose.controls import shared_controls
from assaystat.analyses.dose.guidelines.records import TimedCounts
from assaystat.analyses.dose.guidelines.table import ControlMeasure
from assaystat.analyses.dose.replicates import ReplicateRows
from assaystat.analyses.groups import Key
from assaystat.core.arrays import Floats, Integers
from assaystat.tables.columns.dose_layout import DoseRequest
from assaystat.tables.files.source import Source
from assaystat.tables.rows.doses import read_doses, with_labels
from assaystat.tables.values.dose import Treatment

type _Summary = Callable[[Integers, Floats], Floats]
type ControlValues = Mapping[ControlMeasure, Mapping[Key, Floats]]
"""For each test, the values of its plain and its solvent control. NaN for one that it lacks."""


@dataclass(frozen=True)
class DerivedSheet:
    """A table of plain endpoints and the request that reads it. `method` says how it was made."""

    source: Source
    request: DoseRequest
    controls: ControlValues = frozendict()
    method: str = ""


def plain_request(request: DoseRequest) -> DoseRequest:
    return replace(request, total=None, outcomes=frozendict(), cells=None, across=(), where=())


def of_controls(
    records: TimedCounts, measures: Mapping[ControlMeasure, tuple[_Summary, Floats]]
) -> ControlValues:
    """Each measure's summary of the vessels' values, in each control of each test."""
    rows = records.rows.take(records.first)
    keys, test = rows.group_codes(records.by)
    dose, kind, _ = read_doses(rows, records.dose)
    others = [column for column in rows.columns if column not in (records.dose, *records.by)]
    dose, kind = with_labels(rows, others, test, dose, kind)
    ones = np.ones(len(rows))
    vessel, test = shared_controls(
        keys, ReplicateRows(test, dose, ones, ones, kind, rows.count, ones)
    )
    kind = kind[vessel]
    plain, solvent = kind == Treatment.CONTROL, kind == Treatment.SOLVENT
    # A blank or an undetected dose is the control of a test that has no other.
    stand_in = np.isin(kind, (Treatment.BLANK, Treatment.UNDETECTED))
    control = plain | solvent | (stand_in & (np.bincount(test, plain) == 0)[test])
    group = np.append(2 * test + solvent, 2 * len(keys) - 1)  # so that every test has both

    def by_test(summary: _Summary, values: Floats) -> dict[Key, Floats]:
        own = np.append(np.where(control, values[vessel], np.nan), np.nan)
        return dict(zip(keys, summary(group, own).reshape(-1, 2), strict=True))

    return {measure: by_test(*each) for measure, each in measures.items()}
