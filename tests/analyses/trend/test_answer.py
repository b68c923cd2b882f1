"""What the reader is told, and that the text, tables and charts agree."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat.core.result import Band, Line

CASES = Path(__file__).parents[2] / "cases" / "trend"


def case(name, **options):
    return assaystat.trend(CASES / f"{name}.csv", ecoff=0.12, **options)


def shares(resistant, n=400):
    sizes = np.broadcast_to(n, len(resistant)).tolist()
    rows = [
        (2010 + at, mic, count)
        for at, (above, size) in enumerate(zip(resistant, sizes, strict=True))
        for mic, count in (("<=1", size - above), (">8", above))
    ]
    data = pl.DataFrame(rows, schema=["year", "mic", "count"], orient="row")
    return assaystat.trend(data, ecoff=2)


def events(report):
    return report["events"].select("kind", "part", "period").rows()


def marks(report, chart):
    (panel,) = next(each for each in report.result.charts if each.name == chart).panels()
    return panel.marks


def test_years_that_only_differ_have_no_direction():
    report = case("five_years_no_trend")
    assert report.answer.startswith("The years differ, but with no clear direction")
    assert report["summary"].select("finding", "model").row(0) == ("no clear change", "none")
    assert report["events"].columns == ["kind", "part", "period", "p_value"]
    assert events(report) == []
    assert case("five_years_no_trend", scatter="none")["summary"]["p_value"][0] < 0.001


def test_a_step_is_dated_and_drawn():
    report = case("step")
    assert report.answer.startswith("The wild type took one step up between 2018 and 2019.")
    assert events(report) == [("step", "wild type", "2019")]
    line = next(mark for mark in marks(report, "wild_type") if isinstance(mark, Line))
    assert line.x[np.flatnonzero(np.diff(line.y))].tolist() == [2018.5]


def test_an_outbreak_in_the_last_year_is_no_rise():
    report = case("outbreak_in_last_year")
    assert report.answer.startswith("2023 stands out: 20% of its 360 isolates")
    assert "suggest about 5." in report.answer
    assert report["summary"]["finding"][0] == "no clear change"
    assert events(report) == [("unusual period", "resistant share", "2023")]
    unusual = next(mark for mark in marks(report, "share") if mark.label == "unusual period")
    assert unusual.x.tolist() == [2023]
    ahead = report["next_period"].row(0, named=True)
    assert ahead["unit"] == "percent"
    assert ahead["lower"] < 5 < ahead["upper"] < 20


def test_steady_years_show_no_clear_change():
    assert shares([40, 43, 38, 41, 39]).answer.startswith("There is no clear change")


def test_a_fall_is_quoted_with_its_years_and_n():
    report = shares([200, 150, 110, 80, 55, 40])
    assert report.answer.startswith("The resistant share (above 2 mg/L) fell from about")
    assert "50% in 2010 (n = 400) and 10% in 2015 (n = 400)" in report.answer
    assert report["summary"]["finding"][0] == "fell"


def test_a_year_of_three_isolates_is_not_quoted_alone():
    answer = shares([20, 40, 70, 110, 160, 200, 3], [400] * 6 + [3]).answer
    assert "50% in 2015\N{EN DASH}2016 (n = 403)" in answer
    assert "100%" not in answer


def test_a_step_in_the_share_is_quoted_for_each_side():
    report = shares([20, 22, 18, 20, 160, 158, 162, 160])
    assert "took one step up between 2013 and 2014" in report.answer
    assert "5.0% in 2010\N{EN DASH}2013 (n = 1,600) and 40% in 2014\N{EN DASH}2017" in report.answer


def test_smaller_zones_are_a_rise():
    random, year = np.random.default_rng(0), np.repeat(np.arange(8), 200)
    data = pl.DataFrame({"year": 2010 + year, "zone": random.normal(30 - year / 2, 2).round()})
    report = assaystat.trend(data, zone="zone", ecoff=15)
    assert report.answer.startswith("The wild type moved to smaller zones")
    assert report["summary"]["finding"][0] == "rose"
    ahead = report["next_period"].filter(part="wild type").row(0, named=True)
    assert ahead["lower"] < 26 < ahead["upper"] < ahead["lower"] + 3


def test_narms_ampicillin_tells_one_story(validation):
    report = assaystat.trend(validation / "data/mic/narms_now_ecoli_ccby.csv", drug="AMP", ecoff=8)
    table, drawn = report["share"], marks(report, "share")
    first, last = table["fitted"][0], table["fitted"][-1]
    assert f"rose from about {first:.1%} in 1996 to {last:.1%} in 2023" in report.answer
    assert "1.5% in 1996 (n = 201) and 7.6% in 2023 (n = 105)" in report.answer
    line, band = (next(m for m in drawn if isinstance(m, kind)) for kind in (Line, Band))
    assert line.y == pytest.approx(table["fitted"].to_numpy())
    assert band.upper == pytest.approx(table["upper"].to_numpy())
    assert report.fit.predict([1996, 2023]).resistant == pytest.approx([first, last], abs=0.005)


def test_a_share_with_no_trend_is_quoted_with_its_years_and_its_range():
    answer = shares([40, 90, 20, 70]).answer
    assert "In only 4 years, a change must be large to show." in answer
    assert "14% of 1,600 isolates in 2010\N{EN DASH}2013" in answer
    assert "ranged from 5.0% in 2012 (n = 400) to 22% in 2011 (n = 400)" in answer
    assert "In 2014, expect" in answer
    assert "ranged" not in shares([40, 43, 38, 41, 39]).answer


def test_the_range_after_an_unusual_last_year_says_what_it_assumes():
    assert "whether 2023 was a one-off. If so, in 2024," in case("outbreak_in_last_year").answer


def test_the_part_that_moved_comes_first_with_limits_in_its_own_direction():
    data = pl.read_csv(CASES / "step.csv", infer_schema=False)
    backwards = data.with_columns(year=4037 - pl.col("year").cast(int))
    answer = assaystat.trend(backwards, ecoff=0.12).answer
    assert answer.index("The wild type moved down by") < answer.index("The resistant share")
    assert "at the step (95% interval 0." in answer


def test_a_second_peak_has_its_own_chart():
    second = [10, 30, 50, 80, 120, 160]
    rows = [
        (2010 + at, mic, count)
        for at, n in enumerate(second)
        for mic, count in {"0.008": 60, "0.016": 280 - n, "0.03": 60, "0.25": n, "4": 20}.items()
    ]
    data = pl.DataFrame(rows, schema=["year", "mic", "count"], orient="row")
    drawn = marks(assaystat.trend(data, ecoff=1), "second_peak")
    observed = next(mark for mark in drawn if mark.label == "observed")
    assert observed.y == pytest.approx(np.array(second) / 400)
