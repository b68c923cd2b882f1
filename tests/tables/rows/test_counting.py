"""A long table is counted once, and gives the same rows as if each question had its own pass."""

from collections import Counter

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import assaystat
from assaystat.core.errors import InputError
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.tally import tally


def test_one_pass_serves_the_columns_of_few_labels(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "long.csv"
    table = pl.DataFrame(
        {
            "mic": rng.choice(["<=0.25", "0.5", "1"], 20_000),
            "ward": rng.choice(["north", "south", "east"], 20_000),
        }
    )
    table.write_csv(path)
    source = open_table(path)
    for columns in (["mic"], ["mic", "ward"], ["ward"]):
        rows = tally(source, columns)
        path.unlink(missing_ok=True)
        labels, codes = rows.combinations(columns)
        expected = table.select(columns).rows()
        found = [labels[code] for code in codes]
        assert dict(zip(found, rows.count.tolist(), strict=True)) == Counter(expected)
        assert rows.row_number.tolist() == [expected.index(each) + 2 for each in found]


def test_date_times_are_years_under_any_header():
    rng = np.random.default_rng(0)
    years = rng.integers(2010, 2020, 200)
    table = pl.DataFrame(
        {
            "Create date": [f"{y}-02-03T01:25:{at % 60:02}Z" for at, y in enumerate(years)],
            "mic": 2.0 ** rng.integers(-2, 4, 200),
        }
    )
    found = assaystat.regress(table, on=["Create date"])["estimates"]
    plain = table.with_columns(pl.Series("Create date", years))
    expected = assaystat.regress(plain, on=["Create date"], number=["Create date"])["estimates"]
    assert_frame_equal(found, expected)


def test_decimals_that_hardly_repeat_are_still_merged_and_checked(tmp_path):
    lines = [f"{at % 29_000 + 0.123456789},{at % 2}" for at in range(30_000)]
    path = tmp_path / "long.csv"
    path.write_text("\n".join(["stay,mic", *lines]))
    rows = tally(open_table(path), ["stay", "mic"])
    assert (len(rows), rows.count.sum(), rows.count.max()) == (29_000, 30_000, 2)
    lines[20_000] += ",5"
    path.write_text("\n".join(["stay,mic", *lines]))
    with pytest.raises(InputError, match="row 20002 has more cells"):
        tally(open_table(path), ["stay", "mic"])
