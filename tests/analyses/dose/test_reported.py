from pathlib import Path

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

import assaystat
from assaystat.core.result import Band, Line, Rule
from assaystat.models.dose import reliability

CASES = Path(__file__).parents[2] / "cases" / "dose"
DOSES = [0.0, 1, 2, 4, 8, 16]


def organisms(counts, header="alive", **more):
    return pl.DataFrame({"conc (mg/L)": DOSES, "n": 20, header: counts, **more})


def test_twenty_tests_have_a_row_each_and_one_answer():
    report = assaystat.dose(CASES / "twenty_tests.csv", by="Test")
    results, ec50 = report["results"], report["reported"].filter(quantity="EC50")
    assert results["Test"].to_list() == [f"T{at}" for at in range(1, 21)]
    assert set(results["unit"]) == {"mg/L"}
    wide = results.select("EC50", "EC50_relation", "EC50_lower", "EC50_upper")
    assert wide.rows() == ec50.select("estimate", "relation", "lower", "upper").rows()
    assert report.answer.startswith("20 tests were analysed.\nThe LC50 runs from")
    assert f"(Test {results.sort('EC50')['Test'][0]}) to" in report.answer.splitlines()[1]


def test_bounds_are_numbers_with_their_relation():
    tests = [[20] * 6, [20, 0, 0, 0, 0, 0], [20, 19, 15, 9, 3, 0], [20, 17, 11, 5, 1, 0]]
    data = pl.concat(organisms(each, test=str(at)) for at, each in enumerate(tests))
    report = assaystat.dose(data, by="test", model="log-logistic")
    rows = report["results"].select("EC50_relation", "EC50", "EC10_rating").rows()
    assert rows[:2] == [(">", 16, None), ("<", 1, None)]
    assert "above the highest concentration in 1 test and below the lowest" in report.answer
    assert report.to_html().count("<figure>") == 4


@pytest.mark.parametrize(("header", "name"), [("dead", "LC50"), ("immobile", "EC50")])
def test_only_deaths_give_a_lethal_concentration(header, name):
    report = assaystat.dose(organisms([0, 1, 5, 11, 17, 20], header), affected=header)
    assert report.answer.startswith(f"Report {name} = ")
    assert "EC50" in report["reported"]["quantity"]
    [panel] = report.result.charts[0].panels()
    rules = [mark.label.split()[0] for mark in panel.marks if isinstance(mark, Rule)]
    assert rules == [name.replace("5", "1"), name, "NOEC"]


def test_the_first_chart_follows_a_plateau():
    [panel] = assaystat.dose(CASES / "plateau.csv").result.charts[0].panels()
    band, line = (next(m for m in panel.marks if isinstance(m, kind)) for kind in (Band, Line))
    assert band.lower[-1] < line.y[-1] < band.upper[-1]
    assert line.y[-1] == pytest.approx(0.4, abs=0.02)


def test_the_reliability_classes():
    widths = reliability.normalised_width(np.full(4, 2.0), 1.9, np.array([2.1, 3, np.inf, np.nan]))
    assert list(reliability.width_rating(widths)) == ["excellent", "fair", "bad", None]
    levels = reliability.protection(np.array([1, 3, 5, np.nan]), np.full(4, 2), np.full(4, 4))
    assert list(levels) == ["high", "medium", "low", None]


def test_the_slope_has_the_standard_error_of_a_logistic_regression():
    alive = np.array([20, 19, 15, 9, 3, 1])
    logit = sm.GLM(
        np.c_[alive, 20 - alive][1:], sm.add_constant(np.log(DOSES[1:])), sm.families.Binomial()
    ).fit()
    found = assaystat.dose(organisms(alive), model="log-logistic")["coefficients"]
    assert found.filter(term="slope")["se"][0] == pytest.approx(logit.bse[1], rel=1e-3)


def test_nothing_contradicts_an_answer_of_no_effect():
    alive = np.random.default_rng(0).binomial(20, 0.9, (60, 6))
    data = pl.concat(organisms(each, test=str(at)) for at, each in enumerate(alive))
    report = assaystat.dose(data, by="test", model=["average", "nec", "probit"], noec="auto")
    quiet = [note.group[5:] for note in report.notes if note.text.startswith("No effect was")]
    assert len(quiet) > 45
    for table in ("reported", "estimates"):
        rows = report[table].filter(pl.col("test").is_in(quiet))
        assert set(rows["relation"]) <= {">", ">=", "not estimable"}
        assert rows["upper"].null_count() == rows["extrapolated"].null_count() == len(rows)
