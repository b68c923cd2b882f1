"""The distributions of each drug and species, with their calls."""

import numpy as np

from assaystat.analyses.antibiogram.read import DrugPanel
from assaystat.analyses.distribution import METHODS, DistributionRow, distribution_tables
from assaystat.core.result import Result


def distribution_section(panel: DrugPanel) -> Result:
    rows = []
    for each in panel.drugs:
        for key, used in each.groups(panel.by):
            if not (measured := used & ~np.isnan(each.counts.low)).any():
                continue
            rows.append(
                DistributionRow(
                    key,
                    each.counts[measured],
                    None if each.source == "none" else each.calls[measured],
                    each.breakpoint,
                    each.source,
                    clinical=each.source in ("breakpoints", "export"),
                )
            )
    tables = tuple(distribution_tables(panel.leading, rows))
    return Result("", (), tables, methods=METHODS if tables else "")
