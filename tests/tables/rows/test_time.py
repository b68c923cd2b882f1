import datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assaystat.core.errors import InputError
from assaystat.tables.rows.time import read_time

MARCH_2022 = [
    *["2022-03-15", "2022/3/15", "20220315", "15.03.2022", "3/15/22", "44635", "44635.5"],
    *["2022-03-31T23:30:00-08:00", "3/15/2022 12:00:00 AM", "15-Mar-22", "March 15th, 2022"],
    *["2022-03", "03/2022", "202203", "Mar 2022", "Mar-22", "2022M03"],
]


@pytest.mark.parametrize("cell", MARCH_2022)
def test_dates(cell, rows_of):
    starts = [read_time(rows_of([cell]), "value", each)[0] for each in ("year", "quarter", "month")]
    assert starts == [2022, 2022, 2022 + 2 / 12]


def test_years_and_quarters(rows_of):
    years = read_time(rows_of(["2022", "2022*", "2022.0", "2,022", "", "unknown"]), "value")
    np.testing.assert_array_equal(years, [2022] * 4 + [np.nan] * 2)
    quarters = read_time(rows_of(["2022-Q2", "Q4 2021"]), "value", "quarter")
    assert quarters.tolist() == [2022.25, 2021.75]


def test_a_frame_keeps_its_own_clock(rows_of):
    moments = pl.Series([datetime.datetime(2021, 12, 31, 23)]).dt.replace_time_zone("US/Pacific")
    assert read_time(rows_of(moments), "value").tolist() == [2021]


@pytest.mark.parametrize("cells", [["present", "absent"], [1, 2, 12]])
def test_other_variables_are_not_time(cells, rows_of):
    assert read_time(rows_of(cells), "value") is None


def test_day_order_is_settled_once_a_column(rows_of):
    rows = rows_of(["01/07/2022", "25/01/2022"])
    assert read_time(rows.take(np.array([0])), "value", "month").tolist() == [2022.5]


def test_day_order_is_asked_for_only_when_it_matters(rows_of):
    rows = rows_of(["01/07/2022"])
    assert read_time(rows, "value").tolist() == [2022]
    assert read_time(rows, "value", "month", day_first=False).tolist() == [2022]
    assert read_time(rows_of(["01/02/2022"]), "value", "quarter").tolist() == [2022]
    with pytest.raises(InputError, match="day_first=True or day_first=False"):
        read_time(rows, "value", "month")


@pytest.mark.parametrize(
    ("cells", "period", "message"),
    [
        (["2020", "2021", "20x1"], "year", "row 3.*not a year or a date"),
        (["2020", "2021", "20222"], "year", "row 3.*not a year"),
        (["2020-01-05", "2021-02-30"], "year", "row 2.*not a date that exists"),
        (["13/01/2020", "14/01/2020", "01/15/2020"], "month", "row 3.*when the day comes first"),
        (["2020"], "month", "which month"),
        (["2020-Q1"], "month", "which month"),
    ],
)
def test_messages(cells, period, message, rows_of):
    with pytest.raises(InputError, match=message):
        read_time(rows_of(cells), "value", period)


@given(
    st.dates(datetime.date(1970, 1, 1), datetime.date(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y %H:%M"]),
)
def test_any_date_falls_in_its_month(rows_of, day, form):
    start = read_time(rows_of([day.strftime(form)]), "value", "month", day_first=True)
    assert start.tolist() == [day.year + (day.month - 1) / 12]
