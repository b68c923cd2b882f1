"""Sensititre's export: no header, an isolate's details, then triplets of drug, MIC and call."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import polars as pl

from assaystat.tables.files.cells import Cells, SeriesByName

# The details that the instrument writes before the first drug, by their place.
_DETAILS = 40
_NAMED = {3: "Date", 6: "Isolate ID", 7: "Plate", 9: "Organism", 11: "Source", 39: "Read at"}
# Plates differ in length, and the longest need not be among the first rows.
_MOST_DRUGS = 100
_TRIPLET = re.compile(r"[A-Z][A-Z\d/]{2,}\t[<>=]+ ?[\d.,/]+\t[A-Z]*")
_PARTS = ("\0drug", "\0mic", "\0call")


def triplet_names(rows: Sequence[Sequence[str]]) -> list[str]:
    """A name for each column, if the rows hold triplets from the first one on."""
    if len(_starts(rows[0])) < 3:
        return []
    start = min(place for row in rows for place in _starts(row))
    standard = start >= _DETAILS and (start - _DETAILS) % 3 == 0
    details = [
        (standard and _NAMED.get(place)) or f"column {place + 1}"
        for place in range(_DETAILS if standard else start)
    ]
    return details + [f"{part}{number}" for number in range(_MOST_DRUGS) for part in _PARTS]


def spread_triplets(cells: Cells) -> Cells:
    """Two columns a drug, wherever each plate has put it. Other tables are left as they are."""
    details = list(takewhile(lambda name: not name.startswith(_PARTS), cells.columns))
    if details == cells.columns:
        return cells
    results: SeriesByName = {}
    for number in range(_MOST_DRUGS):
        triplet = [f"{part}{number}" for part in _PARTS]
        drugs, mics, calls = map(cells.collect(triplet).__getitem__, triplet)
        drugs = drugs.fill_null("").str.strip_chars(" \0")
        if (drugs == "").all():
            break
        for drug in filter(None, drugs.unique(maintain_order=True)):
            for name, values in ((f"{drug} MIC", mics), (f"{drug} call", calls)):
                own = pl.when(drugs == drug).then(values)
                results[name] = pl.select(pl.coalesce(results.get(name), own)).to_series()

    def read(columns: Sequence[str]) -> SeriesByName:
        others = [column for column in columns if column not in results]
        drugs = {column: results[column] for column in columns if column in results}
        return (cells.collect(others) if others else {}) | drugs

    return replace(cells, columns=[*details, *results], read=read)


def _starts(row: Sequence[str]) -> list[int]:
    return [at for at in range(len(row)) if _TRIPLET.fullmatch("\t".join(row[at : at + 3]))]
