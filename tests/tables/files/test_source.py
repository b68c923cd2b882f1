import hashlib
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assaystat.core.errors import InputError
from assaystat.tables.files.source import Filter, open_table
from assaystat.tables.rows.tally import tally

WARDS = "Ward,Data Year,count\nA,2020,1\na ,2020*,2\nB,2020.0,4\nC,2021,8\n"


def test_frames_and_parquet_match_the_file(read, examples, tmp_path):
    path = examples / "salmonella_ciprofloxacin.csv"
    polars, pandas = pl.read_csv(path), pd.read_csv(path)
    polars.write_parquet(tmp_path / "table.parquet")
    for data in (
        polars,
        polars.lazy(),
        polars.cast({"mic": pl.Categorical, "year": pl.Float32}),
        pandas,
        pandas.convert_dtypes(),
        pandas.astype({"mic": "category", "year": object}).set_index("year"),
        tmp_path / "table.parquet",
    ):
        assert read(data) == read(str(path))


def test_missing_values_in_a_pandas_frame(read):
    frame = pd.DataFrame({"mic": [0.5, ">8", None], "count": pd.array([1, None, 2], "Int64")})
    assert read(frame)[1].endswith("used 1, left out: 2 with no MIC; 1 row with no count.")


def test_pandas_needs_no_arrow(write):
    script = (
        "import sys; sys.modules['pyarrow'] = None; import pandas;"
        "from assaystat.tables.files.source import open_table;"
        "from assaystat.tables.rows.tally import tally;"
        "tally(open_table(pandas.read_csv(sys.argv[1])), ['year', 'mic'])"
    )
    subprocess.run([sys.executable, "-c", script, write("year,mic\n2020,≤1\n")], check=True)


def test_name_and_hash(write):
    source = open_table(write(WARDS))
    assert (source.name, source.sha256) == ("table.csv", hashlib.sha256(WARDS.encode()).hexdigest())
    assert open_table(pl.DataFrame({"a": [1]})).sha256 is None


def test_what_is_not_a_table(tmp_path):
    for data in (tmp_path, tmp_path / "absent.csv", [1, 2], pd.DataFrame([[1, 2]], columns=[0, 0])):
        with pytest.raises(InputError):
            open_table(data)


def test_column_names(write):
    source = open_table(write(WARDS))
    assert source.column(" data YEAR", "time") == source.column("data_year", "time") == "Data Year"
    with pytest.raises(InputError, match=r'time=: .* no column "Date Year".*"Data Year"'):
        source.column("Date Year", "time")


def test_filters(write):
    where = ["ward=a", "WARD = C", "data year=2020"]
    rows = tally(open_table(write(WARDS)), [], where=where[:1] + where[2:], count="count")
    assert rows.account({})[1].text == "Read 4 rows (15 isolates), used 3, left out: 12 by where=."
    assert tally(open_table(write(WARDS)), [], where=where[:2], count="count").count.tolist() == [
        11
    ]


@pytest.mark.parametrize(("where", "message"), [("ward=D", '"A", "B", "C"'), ("A", "COLUMN=VALUE")])
def test_filters_that_cannot_work(where, message, write):
    with pytest.raises(InputError, match=message):
        tally(open_table(write(WARDS)), ["Ward"], where=[where])


@pytest.mark.parametrize("count", ["-1", "2.5", "inf", "many", "1e30"])
def test_counts_are_validated(count, write):
    with pytest.raises(InputError, match=r'row 3, column "count".*not a count'):
        tally(open_table(write(f"mic,count\n1,2\n2,{count}")), ["mic"], count="count")


@pytest.mark.parametrize("thousand", ["1,000", "1.000", "1 000", "1e3", "1000.0"])
def test_counts_with_thousands_marks(thousand, write):
    rows = tally(open_table(write(f"mic;count\n1;12\n2;{thousand}")), [], count="count")
    assert rows.count.tolist() == [1012]


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 3), st.integers(1, 5)), min_size=1),
    st.sampled_from([1, 700]),
)
def test_a_tally_equals_a_plain_count(records, copies):
    frame = pl.DataFrame(records * copies, schema=["ward", "age", "count"], orient="row")
    rows = tally(open_table(frame), ["ward", "age"], count="count")
    expected = Counter()
    for ward, age, count in records:
        expected[ward, age] += count * copies
    wards, codes = rows.text("ward")
    keys = zip(np.array(wards)[codes], rows.numbers("age"), strict=True)
    assert dict(zip(keys, rows.count, strict=True)) == expected


def test_measurements_in_a_frame_keep_every_digit():
    values = np.random.default_rng(1).random(5000)
    np.testing.assert_array_equal(
        tally(open_table(pl.DataFrame({"x": values})), ["x"]).numbers("x"), values
    )


def test_distinct_cells_are_those_that_pass_the_filters(write):
    source = open_table(write("drug,mic,unit\nAMP,4,mg/L\namp.,4,MG/L\nAMP,8,\nCIP,20,mm"))
    assert source.distinct(["unit"]) == {("mg/l",), ("",), ("mm",)}
    ampicillin = source.only(Filter("drug", ("Amp",), "drug"))
    assert ampicillin.distinct(["mic", "unit"]) == {("4", "mg/l"), ("8", "")}
