"""The distributions of each drug and species, with their calls."""

import numpy as np

from assaystat.analyses.antibiogram.read import CalledResults, DrugPanel
from assaystat.analyses.distribution import METHODS, DistributionRow, distribution_tables
from assaystat.analyses.groups import Key
from assaystat.core.arrays import Flags
from assaystat.core.result import Result
from assaystat.models.calls import call_shares
from assaystat.models.implied_breakpoint import implied_breakpoint


def distribution_section(panel: DrugPanel) -> Result:
    rows = [
        _row(each, key, measured)
        for each in panel.drugs
        for key, used in each.groups(panel.by)
        if (measured := used & ~np.isnan(each.counts.low)).any()
    ]
    tables = tuple(distribution_tables(panel.leading, rows))
    return Result("", (), tables, methods=METHODS if tables else "")


def _row(drug: CalledResults, key: Key, measured: Flags) -> DistributionRow:
    results, calls = drug.counts[measured], drug.calls[measured]
    if drug.source == "none":
        return DistributionRow(key, results, None, None, drug.source)
    # By group, since a laboratory's breakpoints change over the years.
    bars = implied_breakpoint(results, calls) if drug.source == "export" else drug.breakpoint
    called = "resistant" if drug.clinical else "non-wild type"
    shares = call_shares(calls, drug.allowed[:, measured], results.count)
    return DistributionRow(key, results, shares, bars, drug.source, called)
