from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

from assaystat.models.outbreak.case_times import CaseIntervals
from assaystat.outbreak import investigate
from assaystat.tables.values.dates import parse_moment

CASES = Path(__file__).parents[2] / "cases/outbreak"


def ill(columns, **options):
    return investigate(pl.DataFrame(columns).with_columns(ill=pl.lit("yes")), **options)


@pytest.mark.parametrize(
    ("name", "cases", "last"),
    [("clock_on_first_day_only", 43, "2026-06-23"), ("dates_among_timestamps", 16, "2024-08-24")],
)
def test_every_case_is_on_the_curve(name, cases, last):
    report = investigate(CASES / f"{name}.csv")
    curve = report.as_polars()["epidemic_curve"]
    assert (curve["cases"].sum(), curve["start"][-1][:10]) == (cases, last)
    bars = report.result.charts[0].panels()[0].marks
    assert sum(sum(each.height) for each in bars) == pytest.approx(cases)


def test_intervals_give_the_mean_and_median_of_the_hidden_times():
    hours = stats.lognorm(0.45, scale=30).ppf((np.arange(500) + 0.5) / 500)
    start = 24 * ((hours - 29) // 24) + 29
    low, high = np.where(hours < 29, hours, [start, start + 24])
    found = CaseIntervals(low, high, np.ones(500)).estimated
    assert (found.mean, found.quantile(0.5)) == pytest.approx((hours.mean(), 30), rel=0.01)


def test_a_meal_with_only_a_date_gives_a_range_and_says_what_to_give():
    report = ill({"onset": ["2024-06-16 06:00", "2024-06-16 10:00"]}, served="2024-06-15")
    assert "between 8 h and 32 h" in report.answer
    assert "served='HH:MM'" in report.answer
    assert report.as_polars()["summary"]["mean_incubation"][0] is None


def test_a_meal_takes_the_clock_time_of_the_others_that_day():
    report = ill({"meal": ["15 Jun 2024 18:00", "15 Jun 2024"], "onset": ["16 Jun 2024 6:00"] * 2})
    assert "mean 12 h, median 12 h, range 12 h, in 2 of 2" in report.answer


def test_date_and_time_of_illness_and_the_cases_beside_the_curve():
    days, clocks = ["15. März 2024", "16. März 2024", ""], ["22:00", "", ""]
    report = ill({"Date of illness": days, "Time of illness": clocks})
    assert "from 2024-03-15 22:00 to 2024-03-16. The curve shows 2 of 3 cases" in report.answer
    assert "Give served=" in report.answer


@pytest.mark.parametrize(
    ("text", "month"),
    [
        ("15 de marzo de 2022", 3),
        ("1er août 2022", 8),
        ("15-fevr.-22", 2),
        ("15. mrz 22", 3),
        ("3 października 2022", 10),
        ("3 мая 2022", 5),
        ("2022. március 15.", 3),
        ("okt 2022", 10),
        ("15 jui 2022", None),
    ],
)
def test_month_names(text, month):
    moment = parse_moment(text, day_first=True)
    assert (moment and moment.month) == month


@pytest.mark.parametrize(("midnights", "date_only"), [(1, 0), (4, 4)])
def test_a_workbook_has_few_true_midnights(tmp_path, midnights, date_only):
    onsets = ["2024-06-15 22:00", "2024-06-16 03:00", *["2024-06-16 00:00"] * midnights]
    cases = pl.DataFrame({"onset": onsets, "ill": "yes"})
    cases.with_columns(pl.col("onset").str.to_datetime()).write_excel(tmp_path / "cases.xlsx")
    report = investigate(tmp_path / "cases.xlsx", served="2024-06-15 19:00")
    assert report.as_polars()["incubation"]["date_only"][0] == date_only


def test_a_date_in_text_is_never_midnight():
    report = ill({"onset": ["2024-06-15 22:00:00", "2024-06-16"]}, served="2024-06-15 19:00")
    assert report.as_polars()["incubation"]["date_only"][0] == 1
