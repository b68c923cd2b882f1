"""A large text file, split into cells by polars: once, where the table is narrow enough."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from assaystat.core.arrays import Integers
from assaystat.tables import limits
from assaystat.tables.files.cells import OVERFLOW, Cells, count_rows
from assaystat.tables.files.header import HeaderRow, Row, count_footnotes
from assaystat.tables.files.summary_labels import LABEL_COLUMNS
from assaystat.tables.files.texts import coded_text

# The columns of labels are all looked at, so they are held. So is the rest of a table that is
# narrow or light. A vast one is only ever streamed.
_NARROW = 2 * LABEL_COLUMNS
_LIGHT_BYTES, _VAST_BYTES = 4_000_000, 200_000_000


def scan_text(
    name: str,
    content: Path | bytes,
    size: int,
    separator: str,
    header: HeaderRow,
    start: Sequence[Row],
    ending: Sequence[Row],
) -> tuple[Cells, bool]:
    """The table, and whether its header comes again.

    `start` and `ending` are the first and the last rows below the header.
    """
    names, light = header.names, size <= _LIGHT_BYTES
    first = names if light or len(names) <= _NARROW else names[:LABEL_COLUMNS]
    schema: dict[str, pl.DataType] = dict.fromkeys([*names, OVERFLOW], pl.String())
    for at, column in enumerate(() if light else first):
        if 2 * len({"".join(row[at : at + 1]) for row in start}) < len(start):
            schema[column] = coded_text()
    table = pl.scan_csv(
        content,
        separator=separator,
        has_header=False,
        skip_rows=header.size,
        schema=schema,
        missing_columns="insert",
        extra_columns="ignore",
        encoding="utf8-lossy",
        glob=False,
    )
    held = table.select(pl.nth(*range(len(first)), -1))
    if size <= _VAST_BYTES:
        held = held.head(limits.ROWS + len(ending) + 1).collect(engine="streaming").lazy()
    footnotes = count_footnotes(ending)
    if footnotes or size > _VAST_BYTES:
        height = max(count_rows(held) - footnotes, 0)
        limits.check_size(name, height, limits.ROWS, "rows")
        table, held = table.head(height), held.head(height)
    skipped, repeated = np.zeros(0, np.intp), False
    if _may_have_rows_without_data(held, header):
        skipped, repeated = _rows_without_data(held if first is names else table, header)
    if len(skipped):
        table, held = (each.filter(~pl.row_index().is_in(skipped)) for each in (table, held))
    kept_before, place = skipped - np.arange(len(skipped)), {n: at for at, n in enumerate(names)}

    def read(columns: Sequence[str]) -> pl.LazyFrame:
        places = [place[column] for column in columns]
        return (held if max(places, default=0) < len(first) else table).select(pl.nth(*places, -1))

    cells = Cells(
        names,
        read,
        lambda positions: (
            positions + kept_before.searchsorted(positions, "right") + header.size + 1
        ),
        ending=ending[: len(ending) - footnotes],
    )
    return cells, repeated


def _may_have_rows_without_data(table: pl.LazyFrame, header: HeaderRow) -> bool:
    """Most files have none, which their first column shows."""
    cell = pl.nth(0) if table.collect_schema().dtypes()[0] == pl.String else pl.nth(0).unique()
    suspect = cell.cast(pl.String).str.strip_chars().is_in(["", header.row[0]]).fill_null(True)
    return bool(table.select(suspect.any()).collect(engine="streaming").item())


def _rows_without_data(table: pl.LazyFrame, header: HeaderRow) -> tuple[Integers, bool]:
    """The positions of blank rows and repeats of the header, and whether any is a repeat."""
    texts = (pl.nth(at).cast(pl.String) for at in range(len(header.names)))
    cells = [text.fill_null("").str.strip_chars() for text in texts]
    blank = pl.all_horizontal(cell == "" for cell in cells)
    again = pl.all_horizontal(cell == name for cell, name in zip(cells, header.row, strict=False))
    found = table.select(blank=blank, again=again).collect(engine="streaming")
    return np.flatnonzero((found["blank"] | found["again"]).to_numpy()), found["again"].any()
