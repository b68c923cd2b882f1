"""EUCAST's distributions with the ECOFFs that it set, on the working scale of the analysis."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from assaystat.core.counts import Counts
from assaystat.core.scale import Scale
from assaystat.tables.columns.layout import find_measurements
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.rows.tally import tally
from benchmarks.measure import validation_folder


@dataclass(frozen=True)
class Decision:
    results: Counts
    ecoff: int
    species: str
    guessed_ends: bool


def path(scale: Scale) -> Path:
    return validation_folder() / "data/ecoff" / f"eucast_{'zones' if scale.zones else 'mics'}.csv"


def group_columns(scale: Scale) -> list[str]:
    return ["Antimicrobial", "Bacterium", *(["DiskContent"] if scale.zones else [])]


def decisions(scale: Scale) -> list[Decision]:
    layout = find_measurements(open_table(path(scale)))
    by = [*group_columns(scale), "ECOFF"]
    found = []
    for key, rows in tally(layout.source, [*layout.columns, *by], count=layout.count).groups(by):
        results = read_measurements(rows, layout, log2=False, pool_species=False)
        measured = results.low < results.high
        value = float(key[-1].replace(",", "."))
        found.append(
            Decision(
                results[measured].working(),
                round(1 - value if scale.zones else np.log2(value)),
                # MRSA, or Candida by two methods, must not count as another species.
                " ".join(key[1].replace(",", "").split()[:2]),
                results.guessed,
            )
        )
    return found
