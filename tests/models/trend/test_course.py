"""The default analysis on designs at the edge of what can be fitted."""

import numpy as np
import polars as pl
import pytest
from scipy import special

import assaystat

pytestmark = pytest.mark.filterwarnings("error")

MICS = ("<=0.25", "0.5", "1", "8", ">8")
USUAL = [20, 50, 20, 6, 4]
NONE_RESISTANT, ALL_RESISTANT = [20, 50, 20, 0, 0], [0, 0, 0, 50, 40]


def table(rows, times=range(2010, 2030), results=MICS, schema=("year", "mic", "count")):
    cells = [
        (time, result, count)
        for time, row in zip(times, rows, strict=False)
        for result, count in zip(results, row, strict=True)
    ]
    return pl.DataFrame(cells, schema=schema, orient="row")


def with_log_odds(log_odds, n=400):
    """Counts whose two sides keep their shapes."""
    shapes = np.array([NONE_RESISTANT, ALL_RESISTANT]) / 90
    return (n * special.expit(np.outer(log_odds, [-1, 1])) @ shapes).round().astype(int).tolist()


def share(report):
    return report["parts"].filter(part="resistant share").row(0, named=True)


def events(report):
    return report["events"].select("kind", "part", "period").rows()


def test_two_periods_give_woolfs_estimate_with_wider_limits():
    report = assaystat.trend(table([USUAL, [14, 35, 14, 22, 15]]), ecoff=2)
    found, woolf = share(report), np.sqrt(1 / 90 + 1 / 10 + 1 / 63 + 1 / 37)
    assert found["change"] == pytest.approx(np.log(37 / 63 * 9), abs=0.02)
    assert found["upper"] - found["lower"] > 2 * (2 * 1.96 * woolf)
    assert events(report) == []


def test_a_period_of_three_isolates_makes_no_trend():
    report = assaystat.trend(table([*[USUAL] * 4, [0, 0, 0, 2, 1]]), ecoff=2)
    assert report["summary"]["finding"][0] == "no clear change"
    assert report["next_period"]["expected"][0] == pytest.approx(10, abs=1)


def test_the_wild_type_is_still_tested_when_no_isolate_is_resistant():
    rows = [[45 - 8 * year, 50, 5 + 8 * year, 0, 0] for year in range(6)]
    report = assaystat.trend(table(rows), ecoff=2)
    assert report["summary"]["finding"][0] == "rose"
    # The recorded mean rises by 0.16 a year, and a little more of the shift lies below the panel.
    assert 0.16 < report["parts"]["change"][0] < 0.18
    assert share(report)["p_value"] is None


@pytest.mark.parametrize(("run", "steps"), [(1, []), (3, [("step", "resistant share", "2013")])])
def test_a_share_that_goes_from_none_to_all(run, steps):
    report = assaystat.trend(table([NONE_RESISTANT] * run + [ALL_RESISTANT] * run), ecoff=2)
    assert report["summary"]["finding"][0] == "rose"
    assert 0 < share(report)["lower"] < share(report)["upper"] < np.inf
    assert report["share"]["fitted"].to_list() == pytest.approx([0] * run + [1] * run, abs=0.02)
    assert events(report) == steps


def test_a_steady_rise_is_no_step_and_a_step_is_no_steady_rise():
    steady = assaystat.trend(table(with_log_odds(np.linspace(-2, 0, 8))), ecoff=2)
    stepped = assaystat.trend(table(with_log_odds([-2] * 5 + [0] * 3)), ecoff=2)
    assert events(steady) == []
    assert events(stepped) == [("step", "resistant share", "2015")]
    for report in steady, stepped:
        assert 7 * share(report)["change"] == pytest.approx(2, abs=0.05)


def test_the_slope_of_months_is_for_a_year():
    dates = [f"{2020 + month // 12}-{month % 12 + 1:02}-15" for month in range(36)]
    data = table(with_log_odds(np.arange(36) / 24 - 2), dates, schema=("date", "mic", "count"))
    found = share(assaystat.trend(data, ecoff=2, period="month"))
    assert found["change"] == pytest.approx(0.5, abs=0.02)
    assert 0 < found["lower"] < 0.5 < found["upper"]


def test_zones_that_shrink_are_a_rise():
    rows = [[45 - 8 * year, 50, 5 + 8 * year, 6, 4] for year in range(6)]
    data = table(rows, results=(26, 25, 24, 8, 6), schema=("year", "zone", "count"))
    report = assaystat.trend(data, ecoff=20)
    assert report["summary"]["finding"][0] == "rose"
    assert report["parts"]["change"][0] == pytest.approx(0.16, abs=0.01)


def labs(starts, slopes):
    return pl.concat(
        table(with_log_odds(start + slope * np.arange(6))).with_columns(lab=pl.lit(f"lab {at}"))
        for at, (start, slope) in enumerate(zip(starts, slopes, strict=True))
    )


def test_adjusting_gives_the_slope_within_the_labs():
    data = labs([-3, 1], [0.4, 0.4])
    assert share(assaystat.trend(data, ecoff=2))["change"] < 0.2
    adjusted = share(assaystat.trend(data, ecoff=2, adjust="lab"))
    assert adjusted["change"] == pytest.approx(0.4, abs=0.01)


def test_a_rise_in_one_lab_of_five_is_no_trend_among_labs():
    data = labs([-2] * 5, [1, 0, 0, 0, 0])
    assert share(assaystat.trend(data, ecoff=2))["lower"] > 0
    assert share(assaystat.trend(data, ecoff=2, cluster="lab"))["lower"] < 0
