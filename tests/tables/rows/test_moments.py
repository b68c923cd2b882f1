from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assaystat import InputError
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.moments import read_moments
from assaystat.tables.rows.tally import tally
from assaystat.tables.values.calendar import Calendar

CALENDAR = Calendar(day_first=True, year=2024)
DAY = date(2024, 6, 15).toordinal()


@pytest.mark.parametrize(
    "text",
    [
        "2024-06-15 18:30",
        "2024-06-15T18:30:00+02:00",
        "15/06/24 6:30 PM",
        "15.6.2024, 18h30",
        "Sat 15 June 2024 at 6.30pm",
        "June 15th 18:30",
        "15/6 18:30",
        "15.06.2024 18.30",
        "2024-06-15 18.30 Uhr",
        "25670615183000",
        "45458.770833",
    ],
)
def test_spellings_of_a_moment(text):
    assert CALENDAR.moment(text) == (DAY, 18.5)


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("12:30 AM", 0.5),
        ("12 pm", 12),
        ("noon", 12),
        ("24:00", 24),
        ("0730", 7.5),
        ("15.00", 15),
        ("0.8125", 19.5),
    ],
)
def test_clock_times(text, hour):
    assert CALENDAR.moment(text)[1] == hour


@pytest.mark.parametrize("text", ["31/06/2024", "25:00", "18:75", "June 2024", "evening", "7"])
def test_what_is_not_a_moment(text):
    assert CALENDAR.moment(text) is None


@given(
    st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d %H:%M", "%d/%m/%y %I:%M %p", "%d-%b-%y %H:%M", "%Y%m%d%H%M"]),
)
def test_any_moment_is_read_back(moment, form):
    day, clock = CALENDAR.moment(moment.strftime(form))
    assert CALENDAR.label(24 * day + clock) == f"{moment:%Y-%m-%d %H:%M}"


def test_the_order_is_settled_by_all_dates_or_asked_for():
    assert Calendar.settle(["12/06/2024", "13/06/2024"], None).day_first
    assert not Calendar.settle(["4/12", "4/18"], None).day_first
    with pytest.raises(InputError, match="day_first="):
        Calendar.settle(["06/07/2024", "07/07/2024"], None)


def test_dates_without_a_year_allow_for_a_leap_day():
    for texts in (["28 Feb", "1 Mar"], ["28 Feb", "29 Feb", "1 Mar"]):
        calendar = Calendar.settle(texts, None)
        assert calendar.moment("1 Mar")[0] - calendar.moment("28 Feb")[0] == len(texts) - 1


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["23.30", "15.00", "08.00"], [8, 15, 23.5]),
        (["15.00", "9.00", "2:30 pm"], [9, 14.5, 15]),
        ([23.3, 15.0, 8.45], [8.75, 15, 23.5]),
        ([23.5, 15.0, 8.0], None),
        ([23.3, 15.0, 8.8], None),
        ([0.5, 0.4, 0.3125], None),
        (["18:30", "7"], None),
    ],
)
def test_times_with_a_dot_are_told_from_hours_with_decimals(cells, hours):
    rows = tally(open_table(pl.DataFrame({"onset": cells})), ["onset"])
    if hours:
        assert sorted(read_moments(rows, ["onset"], CALENDAR).clock) == hours
    else:
        with pytest.raises(InputError, match="not a date or a time"):
            read_moments(rows, ["onset"], CALENDAR)


def test_a_bad_cell_is_named():
    rows = tally(open_table(pl.DataFrame({"onset": ["18:00", "soon"]})), ["onset"])
    with pytest.raises(InputError, match='row 2, column "onset": "soon"'):
        read_moments(rows, ["onset"], CALENDAR)
