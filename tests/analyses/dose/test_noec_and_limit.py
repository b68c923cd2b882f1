from pathlib import Path

import polars as pl
import pytest

import assaystat

CASES = Path(__file__).parents[2] / "cases/dose"


def stated(result):
    rows = result["reported"].select("quantity", "relation", "estimate").rows()
    return {quantity: (relation, estimate) for quantity, relation, estimate in rows}


def answer(result):
    return " ".join(note.text for note in result.notes if note.level == "answer")


def limit(control, treated, **columns):
    name = "alive" if columns else "weight"
    dose = [0] * len(control) + [100] * len(treated)
    return pl.DataFrame({"conc": dose, name: [*control, *treated], **columns})


def test_seven_fish_a_dose_get_a_trend_test():
    result = assaystat.dose(CASES / "fish203_graded.csv")
    assert stated(result)["NOEC"] == ("=", 2.2)
    assert "steps down" in answer(result)
    effects = result["summary"].select("effect_at_noec", "smallest_detectable_effect").row(0)
    assert effects == pytest.approx((1 / 7, 2 / 7))


@pytest.mark.parametrize("noec", [None, "fisher", "pairwise"])
def test_fishers_tests_are_pairwise(noec):
    result = assaystat.dose(CASES / "fisher_epa.csv", noec=noec)
    assert stated(result)["NOEC"] == ("=", 12.5)
    assert ("no adjustment" in answer(result)) == bool(noec)


def test_a_limit_test_bounds_only_what_it_can():
    result = assaystat.dose(CASES / "limit_surv.csv")
    found = stated(result)
    assert (found["EC50"], found["NOEC"]) == ((">", 100), (">=", 100))
    assert found["EC10"] == ("not estimable", None)
    assert "LC50 > 100" in answer(result)
    assert all(chart.panels() for chart in result.result.charts)


@pytest.mark.parametrize(
    ("alive", "relation"), [(7, ">"), (6, "not estimable"), (3, "not estimable"), (0, "<")]
)
def test_the_lc50_of_seven_fish(alive, relation):
    assert stated(assaystat.dose(limit([7], [alive], total=7)))["EC50"][0] == relation


def test_welch_and_significant_toxicity_match_r():
    """t.test(y, x, "less") and t.test(y, 0.75 * x, "greater")."""
    result = assaystat.dose(limit([10.1, 9.4, 11.2, 10.6], [8.1, 9.3, 7.2, 8.8]))
    row = result["limit_test"].row(0, named=True)
    assert (row["p_value"], row["tst_p_value"]) == pytest.approx((0.008333105, 0.1552328), rel=1e-5)
    assert (row["tst"], stated(result)["NOEC"]) == ("pass", ("<", 100))


@pytest.mark.parametrize(
    ("treated", "verdict"), [([10] * 4, "pass"), ([10, 10, 9, 10], "pass"), ([9, 6, 8, 7], "fail")]
)
def test_significant_toxicity_for_survival(treated, verdict):
    assert assaystat.dose(limit([10] * 4, treated, total=10))["limit_test"]["tst"][0] == verdict


def test_limit_tests_and_curves_in_one_table():
    graded = pl.read_csv(CASES / "fish203_graded.csv").with_columns(test=pl.lit("graded"))
    single = graded[[0, 1]].with_columns(test=pl.lit("limit"))
    result = assaystat.dose(pl.concat([graded, single]), by="test")
    tests = {name: set(result[name]["test"]) for name in result.tables}
    assert (tests["limit_test"], tests["models"]) == ({"limit"}, {"graded"})
    assert tests["reported"] == tests["summary"] == {"graded", "limit"}
