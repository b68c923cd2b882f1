"""Several sheets with the same columns, as one table."""

import re
from collections.abc import Mapping
from functools import cache

import numpy as np
import polars as pl

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.wording import listing
from assaystat.tables.files.block_headings import label_column
from assaystat.tables.files.cells import SHEET_STEP, Cells
from assaystat.tables.files.summary_labels import SUM_OR_MEAN
from assaystat.tables.spelling import fold, words

ALL_SHEETS = "all"
_OF_THE_OTHERS = re.compile(rf"\b(?:all|summary|combined|overall|pooled|{SUM_OR_MEAN})\b")
_NO_NAME = re.compile(
    r"\b(?:grand|of|to|data|(?:year|table|sheet|result|isolate|lab|site|count)s?)\b|[\d ]"
)


def repeats_others(sheet: str) -> bool:
    """Whether the name says that the sheet holds the other sheets' results once more."""
    rest, found = _OF_THE_OTHERS.subn("", words(sheet))
    return bool(found) and not _NO_NAME.sub("", rest)


def joined_sheets(name: str, sheets: Mapping[str, Cells], passed_over: list[str]) -> Cells:
    """Each row keeps its number in its own sheet, whose name a last column holds."""
    headers = {sheet: {fold(each): each for each in own.columns} for sheet, own in sheets.items()}
    columns: dict[str, str] = {}
    for sheet, own in headers.items():
        if _OF_THE_OTHERS.search(words(sheet)):  # "All farms", but also "All Saints"
            raise InputError(
                f'By its name, sheet "{sheet}" of {name} may repeat the other sheets\' results. '
                "If it does, hide it. If it has results of its own, rename it.",
                "sheet",
            )
        if 2 * len(own.keys() & columns) <= min(len(own), len(columns)) and columns:
            raise InputError(
                f'The sheets of {name} cannot be read as one, since "{sheet}" has other columns: '
                f"{listing(own.values())}. Hide that sheet, or choose one with {named('sheet')}.",
                "sheet",
            )
        columns |= {key: header for key, header in own.items() if key not in columns}
    added, labels = label_column(sheets, list(columns.values()), "sheet")
    heights = [own.height(own.columns[0]) for own in sheets.values()]

    def part(sheet: str, label: str, height: int, column: str) -> pl.Series:
        if header := headers[sheet].get(fold(column)):
            return sheets[sheet].collect([header])[header]
        return pl.Series([label if column == added else ""] * height, dtype=pl.String)

    @cache
    def series(column: str) -> pl.Series:
        parts = zip(sheets, labels, heights, strict=True)
        return pl.concat([part(*each, column) for each in parts])

    remarks = [f'Read as one table, with their names in column "{added}": {listing(sheets)}.']
    if passed_over:
        remarks.append(f"Left out as summaries of the other sheets: {listing(passed_over)}.")
    if gaps := [c for key, c in columns.items() if any(key not in own for own in headers.values())]:
        remarks.append(f"Not in every sheet, and left blank where missing: {listing(gaps)}.")
    numbers = [
        own.row_numbers(np.arange(heights[at])) + at * SHEET_STEP
        for at, own in enumerate(sheets.values())
    ]
    return Cells(
        [*columns.values(), added],
        lambda wanted: {column: series(column) for column in wanted},
        np.concatenate(numbers).__getitem__,
        sheets=list(sheets),
        turned=any(own.turned for own in sheets.values()),
        remarks=(*remarks, *dict.fromkeys(*own.remarks for own in sheets.values())),
    )
