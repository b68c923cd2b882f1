from collections import Counter

import numpy as np
import polars as pl
import pytest

from assaystat.tables.columns.layout import find_mics
from assaystat.tables.columns.roles import TIME, find_column
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.mics import read_mics
from assaystat.tables.rows.tally import tally
from assaystat.tables.rows.time import read_time


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def read():
    """Reads a table as an analysis does: isolates by (year, low, high), and the notes' text."""

    def read(data, *, sheet=None, where=(), log2=False, pooled_species=False, **columns):
        layout = find_mics(open_table(data, sheet), **columns)
        time = find_column(layout.source, TIME, None, required=False)
        needed = [*layout.columns, time] if time else layout.columns
        rows = tally(layout.source, needed, where=where, count=layout.count)
        years = (read_time(rows, time) if time else np.zeros(len(rows))).astype(int)
        mics = read_mics(rows, layout, log2=log2, within=years, pooled_species=pooled_species)
        usable, account = rows.account(mics.left_out)
        counts = Counter()
        for index in np.flatnonzero(usable):
            counts[years[index], mics.low[index], mics.high[index]] += rows.count[index]
        return counts, " ".join(note.text for note in (account, *mics.notes))

    return read


@pytest.fixture(scope="session")
def rows_of():
    """Unmerged rows, in the order given, of a column named `value`."""

    def rows_of(values):
        frame = pl.DataFrame({"row": range(len(values)), "value": values})
        return tally(open_table(frame), ["row", "value"])

    return rows_of
