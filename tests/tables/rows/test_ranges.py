from datetime import date

import polars as pl
import pytest

from assaystat.core.errors import InputError
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.tally import tally

YEARS = ["2018", "2019", "2021*", "2023", "2024", "NA"]
DATES = ["2018-12-31", "2019-01-01", "2021-03-31 23:59", "2023-12-31", "2024-01-01", ""]


def kept(header, cells, *ranges):
    frame = pl.DataFrame({"row": range(len(cells)), header: cells})
    rows = tally(open_table(frame), ["row"], where=[f"{header}={each}" for each in ranges])
    return sorted(rows.numbers("row"))


@pytest.mark.parametrize(
    ("header", "cells", "ranges", "rows"),
    [
        ("year", YEARS, ["2019..2023"], [1, 2, 3]),
        ("xyz", YEARS, ["2019.."], [1, 2, 3, 4]),
        ("year", YEARS, ["..2019", "2024"], [0, 1, 4]),
        ("xyz", DATES, ["2019..2023"], [1, 2, 3]),
        ("date", DATES, ["2019-01-01..2021-Q1"], [1, 2]),
        ("date", DATES, ["2021-04.."], [3, 4]),
        ("date", [date(2018, 5, 1), date(2019, 5, 1), None], ["2019.."], [1]),
        ("date", [20181231, 20190101, 20240101], ["2019..2023"], [1]),
        ("date", ["03/04/2022", "04/03/2022", "25/03/2022"], ["..2022-03"], [1, 2]),
        ("date", ["03/04/2022", "04/03/2023"], ["2023.."], [1]),
        ("age", [-1.5, 0.5, 9, 10, None], ["-2..9"], [0, 1, 2]),
        ("dose", ["0,5", "1,5", "10"], ["0.5..2"], [0, 1]),
        ("dead", ["5%", "30.9%", "100%"], ["10..50%"], [1]),
        ("cost", [1500, 30000, 44635], ["2000.."], [1, 2]),
        ("band", ["1..5", "3", "6..9"], ["1..5"], [0]),
    ],
)
def test_a_range_keeps_both_its_ends(header, cells, ranges, rows):
    assert kept(header, cells, *ranges) == rows


@pytest.mark.parametrize(
    ("cells", "written", "message"),
    [
        (YEARS, "2023..2019", "no row"),
        (YEARS, "a..b", "no range"),
        (YEARS, "..", "no range"),
        (YEARS, "2019...2023", "no range"),
        (YEARS, "2019-06..", 'row 2.*"2019" lies only partly'),
        (["2019", "soon"], "2019..", '"soon" is not a year or a date'),
        (["20", ">89"], "18..65", '">89" is not a number'),
        (["03/04/2022", "04/03/2022"], "..2022-03", "day or the month"),
    ],
)
def test_what_cannot_be_placed_is_refused(cells, written, message):
    with pytest.raises(InputError, match=message) as error:
        kept("value", cells, written)
    assert error.value.option == "where"
