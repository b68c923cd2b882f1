"""Counts that run across columns, turned into one count a row."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import polars as pl

from assaystat.core.scale import DISK
from assaystat.tables.columns.percentages import counts_from_shares
from assaystat.tables.files.cells import Cells, check_overflow
from assaystat.tables.files.source import Source
from assaystat.tables.files.stacking import Stacking
from assaystat.tables.spelling import NUMBER, fold
from assaystat.tables.values.dates import REMARKED_YEAR
from assaystat.tables.values.mic import parse_mic
from assaystat.tables.values.reading import attempt

COUNT_COLUMN = "count"
# R and some exports put a letter before a header that would begin with a digit.
_DILUTION_HEADER = re.compile(rf"(?:[mx]|mic[ _])?([<>= ]*{NUMBER})(?: ?\(?[mµu]g/m?l\)?)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_ZONE_HEADER = re.compile(r"(?:[zx]|zone[ _]?|mm[ _]?)?([<>= ]*\d\d?)(?:\.0)?(?: ?\(?mm\)?)?")


def dilution_headers(headers: list[str]) -> dict[str, str]:
    """The MIC that each header stands for, if the table has counts under dilutions."""
    labels = {header: label for header in headers if (label := _dilution_in(header))}
    on_series = sum(not attempt(parse_mic, label).left_out for label in labels.values())
    return labels if on_series >= 3 and 4 * on_series >= 3 * len(labels) else {}


def zone_headers(headers: list[str]) -> dict[str, str]:
    """The zone that each header stands for, if the table has counts under a run of millimetres."""
    found = {header: _ZONE_HEADER.fullmatch(fold(header)) for header in headers}
    labels = {header: match[1] for header, match in found.items() if match}
    sizes = {int(label.lstrip("<>= ")) for label in labels.values()}
    in_runs = sum(size + 1 in sizes for size in sizes if size >= DISK)
    return labels if in_runs >= 4 and 2 * in_runs >= len(sizes) else {}


def year_headers(headers: list[str]) -> dict[str, str]:
    """The year that each header stands for, if the table has counts under years."""
    if not _YEAR.search("|".join(headers)):
        return {}
    years = {header: REMARKED_YEAR.sub(r"\g<year>", fold(header)) for header in headers}
    years = {header: year for header, year in years.items() if _YEAR.fullmatch(year)}
    return years if len(years) >= 2 else {}


def stack(source: Source, labels: Mapping[str, str], name: str, blank: str = "0") -> Source:
    """The columns in `labels` made into two: their labels under `name`, and their cells.

    Where a `blank` is 0 the cells are counts, whose totals go and whose percentages are converted.
    """
    cells, counted = source.cells, blank == "0"
    spent = [each for each, of in source.summaries.items() if counted and of.parts[-1] in labels]
    labels = {header: label for header, label in labels.items() if header not in spent}
    columns = source.collect(list(labels))
    height = len(columns[next(iter(labels))])
    row_numbers = cells.row_numbers(np.arange(height))
    check_overflow(source.name, columns, row_numbers)
    texts = pl.concat([columns[header].cast(pl.String) for header in labels])
    # Such tables leave a cell empty, or put a dash in it, where there were no isolates.
    texts = texts.fill_null("").str.replace(r"^\s*(?:[-.\u2013]|NaN)?\s*$", blank)
    if counted and not source.as_written and (shares := counts_from_shares(source, list(labels))):
        counts, size = shares
        texts = pl.Series(counts.T.ravel().astype(int)).cast(pl.String)
        remark = f'Each row holds shares, which were turned into counts with its "{size}".'
        source, spent = replace(source, remarks=(*source.remarks, remark)), [*spent, size]
    original_row = np.repeat(np.arange(height), len(labels))
    original_column = np.tile(np.arange(len(labels)), height)

    @cache
    def column(wanted: str) -> pl.Series:
        if wanted == name:
            return pl.Series(list(labels.values())).gather(original_column)
        if wanted == COUNT_COLUMN:
            return texts.gather(original_column * height + original_row)
        return cells.collect([wanted])[wanted].gather(original_row)

    gone = {each.lower() for each in (name, COUNT_COLUMN, *labels, *spent)}
    stacked = Cells(
        [*(each for each in cells.columns if each.lower() not in gone), name, COUNT_COLUMN],
        lambda columns: {each: column(each) for each in columns},
        lambda positions: row_numbers[original_row[positions]],
        Stacking(cells.columns, labels, name, COUNT_COLUMN, texts, row_numbers),
        cells.sheets,
    )
    return replace(source, cells=stacked)


@lru_cache(maxsize=8192)
def _dilution_in(header: str) -> str | None:
    match = _DILUTION_HEADER.fullmatch(fold(header))
    return match[1] if match else None
