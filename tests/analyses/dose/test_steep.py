"""What is reported where the doses cannot fix a slope, or do not reach around the effect."""

from pathlib import Path

import polars as pl
import pytest

import assaystat
from benchmarks.accuracy.dose import reported

CASES = Path(__file__).parents[2] / "cases" / "dose"


def row(result, quantity, table="reported", **where):
    return result[table].filter(quantity=quantity, **where).row(0, named=True)


def survival(alive, n, **options):
    data = pl.DataFrame({"conc": [0, 1, 2, 4, 8, 16], "n": n, "alive": alive})
    return assaystat.dose(data, **options)


def test_a_steep_yield_gets_limits_that_hold_the_true_ec10():
    result = assaystat.dose(CASES / "steep_yield.csv")
    ec10, ec50 = row(result, "EC10"), row(result, "EC50")
    assert ec10["lower"] < 6.35 < ec10["upper"]
    assert "interpolation" not in result["reported"]["model"]
    # 60% is left at 10, which holds the EC50 far closer than the next dose, 32.
    assert 10 <= ec50["lower"] < ec50["upper"] < 16


def test_interpolation_is_reported_when_named():
    result = assaystat.dose(CASES / "steep_yield.csv", model=["interpolation"])
    assert row(result, "IC10")["estimate"] == pytest.approx(4.64, abs=0.01)


def test_a_step_gives_the_bracket_and_its_geometric_mean():
    result = assaystat.dose(CASES / "fish203_step.csv")
    ec50 = row(result, "EC50")
    assert (ec50["relation"], ec50["lower"], ec50["upper"]) == ("between", 4.6, 10)
    assert ec50["estimate"] == pytest.approx(46**0.5)
    assert "between 4.6 and 10 (geometric mean 6.78)" in result.answer


def test_spearman_karber_is_reported_with_limits_no_narrower_than_the_curves():
    result = survival([10, 10, 10, 1, 0, 0], 10, ec=[50], model=["average", "spearman-karber"])
    found, both = row(result, "EC50"), result["estimates"].filter(quantity="EC50")
    assert found["model"] == "spearman-karber"
    assert (found["lower"], found["upper"]) == (both["lower"].min(), both["upper"].max())


@pytest.mark.parametrize(
    ("alive", "percent", "relation", "limit"),
    [([20, 17, 14, 10, 5, 2], 10, "<", "upper"), ([20, 20, 19, 18, 15, 11], 50, ">", "lower")],
)
def test_a_bound_is_one_that_its_interval_backs(alive, percent, relation, limit):
    found = row(survival(alive, 20, ec=[percent], model=["log-logistic"]), f"EC{percent}")
    assert (found["relation"], found["estimate"]) == (relation, found[limit])
    assert 1 < found["estimate"] < 16
    assert not 1 <= found["extrapolated"] <= 16


def test_steep_algal_tests_hold_the_truth():
    rows = reported("OECD 201", "steep", runs=40)
    for quantity in ("EC10", "EC50"):
        assert rows.filter(quantity=quantity)["holds"].mean() >= 0.88
