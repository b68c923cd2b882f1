"""A transposed table is turned, whatever its size and wherever it comes from."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from assaystat.tables.files.source import open_table
from benchmarks import shapes

COUNTS = "year,2020,2020,2020,2021,2021,2021\nmic,1,2,4,1,2,4\ncount,5,9,3,4,8,6"
DOSES = "conc,0,0,0,0.1,0.1,0.1,1,1,1\nn,9,9,9,9,9,9,9,9,9\ndead,0,1,0,2,3,2,8,9,7"
SINGLE_DOSES = "conc,0,0.1,0.2,0.4,0.8\nn,10,10,10,10,10\ndead,0,1,5,9,10"
ONCE_A_BLOCK = "year,2020,,,2021,,,2022,,\nmic,1,2,4,1,2,4,1,2,4\ncount,5,9,3,4,8,6,7,7,2"


def cells(data):
    source = open_table(data)
    return {name: each.cells() for name, each in source.cells.texts(source.columns).items()}


@pytest.mark.parametrize("text", [COUNTS, DOSES, SINGLE_DOSES, ONCE_A_BLOCK])
@pytest.mark.parametrize(
    "frame", [pd.read_csv, pl.read_csv, pl.scan_csv, lambda path: pd.read_csv(path, index_col=0)]
)
def test_a_frame_is_turned_as_its_file_is(text, frame, write):
    path = write(text)
    assert list(cells(path)) == [line.partition(",")[0] for line in text.splitlines()]
    assert cells(frame(path)) == cells(path)


def test_frames_that_were_transposed_in_code(write, tmp_path):
    expected = cells(write(COUNTS))
    table = pl.DataFrame(expected).cast(pl.Int64)
    table.transpose(include_header=True).write_parquet(tmp_path / "turned.parquet")
    assert cells(table.transpose(include_header=True)) == expected
    assert cells(tmp_path / "turned.parquet") == expected
    assert cells(pd.DataFrame(table.to_dict(as_series=False)).T) == expected


@pytest.mark.parametrize("make", [shapes.counts_across, shapes.doses_across])
def test_upright_frames_stay_upright(make):
    rng = np.random.default_rng(0)
    for header, *rows in (make(rng) for _ in range(10)):
        assert not open_table(pl.DataFrame(rows, header, orient="row")).cells.turned


@pytest.mark.parametrize("results", [30, 4500])
def test_a_large_file_is_turned_as_a_small_one_is(results, write):
    table = {
        "year": [str(2020 + 3 * at // results) for at in range(results)],
        "site": [
            f"the hospital at the end of the road to the {'AB'[at % 2]}" for at in range(results)
        ],
        "mic": [str(2 ** (at % 5)) for at in range(results)],
    }
    assert cells(write("\n".join(",".join([name, *row]) for name, row in table.items()))) == table
