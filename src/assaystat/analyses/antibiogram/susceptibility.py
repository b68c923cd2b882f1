"""The antibiogram itself: the calls of each drug and species."""

import numpy as np
import polars as pl

from assaystat.analyses.antibiogram.read import DrugPanel
from assaystat.analyses.groups import led_by
from assaystat.core.result import Note, Result, Table, as_frame
from assaystat.core.wording import counted
from assaystat.models.calls import CALLS


def susceptibility_section(panel: DrugPanel) -> Result:
    drugs = counted(len({each.results.drug for each in panel.drugs}), "drug")
    table = Table("susceptibility", "Susceptibility", lambda: _counts(panel), main=True)
    return Result("", (Note("answer", f"The table gives the calls for {drugs}."),), (table,))


def _counts(panel: DrugPanel) -> pl.DataFrame:
    found = {
        key: np.bincount(each.calls[rows], each.counts.count[rows], len(CALLS)).astype(int)
        for each in panel.drugs
        for key, rows in each.groups(panel.by)
    }
    counts = np.array([*found.values()])
    columns = {"n": counts.sum(axis=1), **dict(zip(CALLS, counts.T, strict=True))}
    return led_by(panel.leading, [*found], as_frame(columns))
