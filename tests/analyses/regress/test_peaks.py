import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

import assaystat

WILD = {"<=1": 20, "2": 100, "4": 60, "8": 6}


def table(groups):
    rows = [(name, mic, n) for name, counts in groups.items() for mic, n in counts.items()]
    return pl.DataFrame(rows, schema=["ward", "mic", "count"], orient="row")


def odds(report):
    return report["odds_ratios"].select("estimate", "lower", "upper").to_numpy()


def test_results_off_both_ends_get_woolfs_odds_ratio_and_no_fold_change():
    a, b = {"<=4": 180, "8": 2, ">32": 20}, {"<=4": 100, "16": 2, ">32": 90}
    report = assaystat.regress(table({"a": a, "b": b}), on="ward")
    margin = 1.959964 * np.sqrt(1 / 182 + 1 / 20 + 1 / 102 + 1 / 90)
    expected = 90 / 102 * 182 / 20 * np.exp([0, -margin, margin])
    assert odds(report)[0] == pytest.approx(expected, rel=1e-4)
    assert report.answer.startswith("The odds of a result above")
    assert "times the MIC" not in report.answer
    assert report["fold_changes"].select("relation", "estimate").row(0) == ("not estimable", None)


def test_separation_gives_brglms_estimates_and_the_penalised_profile():
    """Estimates from brglm(pl = TRUE); limits and p-values from R's optim on that likelihood."""
    cells = pl.DataFrame(
        {
            "ward": np.repeat(["a", "b", "c"], 3),
            "stay": [0.0, 1.5, 7.5] * 3,
            ">4": [1, 3, 6, 5, 4, 7, 0, 0, 0],
            "<=4": [29, 22, 14, 0, 0, 0, 6, 3, 4],
        }
    )
    data = cells.unpivot(index=["ward", "stay"], variable_name="mic", value_name="count")
    report = assaystat.regress(data, on=["ward", "stay"], cutoff=4)
    expected = [
        [5.543880, 3.310340, 10.455349],
        [-1.656003, -6.558490, 0.586790],
        np.array([0.376372, 0.085859, 0.694059]) / 1.5,
    ]
    assert np.log(odds(report)) == pytest.approx(np.array(expected), abs=1e-3)
    p_values = report["odds_ratios"]["p_value"].to_list()
    assert p_values == pytest.approx([1.8999e-11, 0.175807, 0.0111382], rel=1e-2)


def test_a_group_off_the_panel_gets_the_panels_span_and_half_a_count_in_each_cell():
    report = assaystat.regress(table({"a": WILD, "b": {">8": 400}}), on="ward", cutoff=8)
    assert "more than 8.00 times the MIC" in report.answer
    assert report["fold_changes"].select("relation", "estimate", "upper").row(0) == (">", 8, None)
    assert odds(report)[0, 0] == pytest.approx(400.5 / 0.5 * 186.5 / 0.5, rel=1e-4)


def test_odds_allow_for_clusters():
    random = np.random.default_rng(0)
    site = np.repeat(np.arange(60), 20)
    above = random.logistic(site % 2 + random.normal(0, 1.5, 60)[site]) > 0
    ward, mic = np.where(site % 2, "b", "a"), np.where(above, ">4", "<=4")
    data = pl.DataFrame({"site": site, "ward": ward, "mic": mic})
    estimate, _, upper = np.log(odds(assaystat.regress(data, on="ward", cluster="site"))[0])
    theirs = sm.Logit(above, sm.add_constant(site % 2)).fit(
        disp=False, cov_type="cluster", cov_kwds={"groups": site}
    )
    assert estimate == pytest.approx(theirs.params[1], abs=1e-5)
    assert 1.96 < (upper - estimate) / theirs.bse[1] < 2.15


def test_a_cutoff_that_one_panel_hides_is_warned_of():
    groups = {"a": WILD | {">64": 20}, "b": {"<=32": 186, ">64": 20}}
    assert odds(assaystat.regress(table(groups), on="ward"))[0, 0] == pytest.approx(1)
    said = " ".join(str(assaystat.regress(table(groups), on="ward", cutoff=8)).split())
    assert "leave out 186 results" in said
    assert "can then distort the odds ratios" in said


def test_narms_ampicillin_moves_both_ways(validation):
    path = validation / "data/mic/narms_now_ecoli_ccby.csv"
    report = assaystat.regress(path, drug="AMP", on="Data Year")
    assert odds(report)[0, 0] > 1
    assert "opposite way" in report.answer


counts = st.dictionaries(
    st.sampled_from(["<=1", "2", "4", "8", ">8"]), st.sampled_from([1, 3, 40, 500]), min_size=1
)


@settings(max_examples=20)
@given(st.fixed_dictionaries({"a": counts, "b": counts, "c": counts}))
def test_no_fold_change_is_past_a_censored_panel(groups):
    groups["a"] |= {"<=1": 30}
    report = assaystat.regress(table(groups), on="ward")
    for row in report["fold_changes"].to_dicts():
        folds = [row[name] for name in ("estimate", "lower", "upper") if row[name] is not None]
        assert all(1 / 8.001 < fold < 8.001 for fold in folds)
    for row in report["odds_ratios"].to_dicts():
        assert row["relation"] == "not estimable" or row["lower"] < row["estimate"] < row["upper"]


@pytest.mark.parametrize(("resistant", "claimed"), [(63, False), (70, True)])
def test_the_odds_share_their_level_with_the_wild_type(resistant, claimed):
    wild = {"0.25": 80, "0.5": 240, "1": 80}
    data = table({"a": wild | {">32": 40}, "b": wild | {">32": resistant}})
    report = assaystat.regress(data, on="ward")
    p_value = report["odds_ratios"]["p_value"][0]
    assert p_value < 0.05
    assert (p_value < 0.025) == claimed
    assert ("times the odds" in report.answer) == claimed


def test_narms_ampicillin_is_put_down_to_beta_lactamases_alone(validation):
    path = validation / "data/mic/narms_now_ecoli_ccby.csv"
    lines = assaystat.regress(path, drug="AMP", on="Resistance Determinants").answer.splitlines()
    effects = [line for line in lines if " times the " in line]
    assert "times the odds" in effects[0]
    assert all("bla" in line for line in effects)
