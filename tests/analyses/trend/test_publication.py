"""The two published tables, against the publication and independent fits."""

import numpy as np
import polars as pl
import pytest

import assaystat

CUTOFFS = {"salmonella_ciprofloxacin": 0.06, "salmonella_ceftiofur": 2}


@pytest.fixture(scope="module")
def reports(examples):
    return {
        name: assaystat.trend(examples / f"{name}.csv", ecoff=at, scatter="none")
        for name, at in CUTOFFS.items()
    }


def keyed(frame, key):
    return {row[key]: row for row in frame.iter_rows(named=True)}


def test_every_reference_likelihood(reports, reference):
    for data, model, deviance, _ in pl.read_csv(reference / "trend_models.csv").iter_rows():
        ours = keyed(reports[data]["models"], "model")[model]["minus2_loglik"]
        assert ours <= deviance + 0.02, (data, model)
        assert model == "free slopes" or ours >= deviance - 0.02, (data, model)


def test_every_reference_slope(examples, reference):
    for data, model, _, slopes in pl.read_csv(reference / "trend_models.csv").drop_nulls().rows():
        estimates = assaystat.trend(
            examples / f"{data}.csv", ecoff=CUTOFFS[data], model=model, scatter="none"
        )
        ours = estimates["estimates"].filter(~pl.col("term").str.starts_with("intercept"))
        expected = [float(slope) for slope in slopes.split()] * (2 if "shared" in model else 1)
        assert ours["estimate"].to_list() == pytest.approx(expected, abs=1e-3), (data, model)


def test_parameter_counts_of_table_2(reports):
    models = keyed(reports["salmonella_ciprofloxacin"]["models"], "model")
    counts = {"none": 7, "free slopes": 14, "x/x shared": 8, "0/x": 8, "x/x": 9}
    counts |= {"x/x nonnegative": 9, "naive intercepts": 6, "naive baseline": 12}
    counts |= {"naive proportional odds": 7, "naive adjacent": 7}
    assert {name: models[name]["parameters"] for name in counts} == counts


@pytest.mark.parametrize(
    ("data", "model", "bic"),
    [
        ("salmonella_ciprofloxacin", "0/x", 1745.8),
        ("salmonella_ceftiofur", "(x t, sign t2)/0", 5541.8),
    ],
)
def test_the_choice_is_the_publications(reports, data, model, bic):
    assert reports[data]["summary"]["model"][0] == model
    assert keyed(reports[data]["models"], "model")[model]["bic"] == pytest.approx(bic, abs=0.06)


def test_estimates_of_table_4(reports):
    rows = keyed(reports["salmonella_ciprofloxacin"]["estimates"], "term")
    slope = rows["resistant_slope"]
    assert (slope["estimate"], slope["se"]) == pytest.approx((0.0590, 0.0131), abs=5e-5)
    assert slope["p_value"] == pytest.approx(6.9e-6, rel=0.05)  # two-sided, from z = 4.498
    intercept = rows["intercept 0.03"]
    assert (intercept["estimate"], intercept["se"]) == pytest.approx((2.515, 0.200), abs=2e-3)
    assert (rows["intercept <=0.008"]["relation"], rows["intercept <=0.008"]["estimate"]) == (
        "-inf",
        None,
    )


def test_expected_counts_of_table_5(reports):
    report = reports["salmonella_ciprofloxacin"]
    raw = report["fitted"].filter(period="2009")["expected"].to_list()
    assert raw == pytest.approx([0, 36, 138, 11, 5, 10, 9, 1], abs=0.6)
    censored = keyed(report["counts"].filter(period="2003"), "mic")["<=0.06"]
    assert (censored["observed"], round(censored["expected"])) == (124, 121)


def test_odds_ratios_follow_from_the_slope(reports):
    rows = reports["salmonella_ciprofloxacin"]["odds_ratios"]
    ratio = {(kind, mic, against): value for kind, mic, against, value in
             rows.select("kind", "mic", "against", "odds_ratio").rows()}  # fmt: skip
    assert ratio["adjacent", "0.5", "0.25"] == pytest.approx(1.061, abs=1e-3)
    assert ratio["baseline", "1", "0.06"] == pytest.approx(np.exp(0.236), abs=1e-3)
    assert ratio["across the cut-off", "0.25", "0.03"] == pytest.approx(np.exp(0.118), abs=1e-3)


def test_the_fitted_share_has_every_category_in_its_denominator(reports):
    susceptible = np.exp([1.181, 2.515, 0]).sum()
    resistant = np.exp(
        np.array([-1.247, -0.892, -1.487, -3.788]) + 0.059 * 11 * np.arange(1, 5)
    ).sum()
    last = reports["salmonella_ciprofloxacin"].fit.predict([2013])
    assert last.resistant[0] == pytest.approx(resistant / (resistant + susceptible), abs=1e-3)
    assert last.lower < last.resistant < last.upper


def test_signs_alone_give_the_same_likelihoods(reports, examples):
    table = pl.read_csv(examples / "salmonella_ciprofloxacin.csv").select("year", "mic", "count")
    inferred = assaystat.trend(table, ecoff=0.06)
    stated = keyed(reports["salmonella_ciprofloxacin"]["models"], "model")
    for name, row in keyed(inferred["models"], "model").items():
        assert row["minus2_loglik"] == pytest.approx(stated[name]["minus2_loglik"], abs=1e-4)
    assert (
        inferred["panels"]["lowest"].to_list()
        == ["0.06"] * 6 + ["0.008 or less"] * 4 + ["0.016"] * 2
    )


def test_the_answer_names_what_moved(reports):
    assert "resistant share (above 0.06 mg/L) rose" in reports["salmonella_ciprofloxacin"].answer
    assert "The wild type moved up by about" in reports["salmonella_ceftiofur"].answer
    assert "a new panel can simply read differently" in reports["salmonella_ciprofloxacin"].answer
    model_12 = keyed(reports["salmonella_ciprofloxacin"]["models"], "model")["x/x"]
    assert model_12["note"] == "its susceptible slope rests on 2008 to 2013"


def test_the_lab_file_behind_the_ceftiofur_table(reports, validation):
    report = assaystat.trend(
        validation / "data/mic/isu_vdl_ceftiofur.xlsx", ecoff=2, scatter="none"
    )
    for name in ("summary", "models", "estimates"):
        assert report[name].equals(reports["salmonella_ceftiofur"][name])


def test_the_panel_changes_of_a_surveillance_export(validation):
    report = assaystat.trend(
        validation / "data/mic/narms_now_ecoli_ccby.csv",
        time="Data Year",
        mic="STR Rslt",
        sign="STR Equiv",
        ecoff=32,
    )
    assert "32 (1996 to 2013), then 2 (2014 to 2019)" in report.answer
    assert "256 (1996 to 2000), then 64 (2001 to 2019)" in report.answer
