"""Options and awkward data, against statsmodels and answers derived by hand."""

import json

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

import assaystat
from assaystat import InputError


def table(periods, name="year"):
    rows = [(at, mic, n) for at, counts in periods.items() for mic, n in counts.items()]
    return pl.DataFrame(rows, schema=[name, "mic", "count"], orient="row")


def row(report, name, **key):
    return report[name].filter(**key).row(0, named=True)


def deviance(data, model, **options):
    return row(assaystat.trend(data, model=model, **options), "models", model=model)[
        "minus2_loglik"
    ]


@pytest.fixture(scope="module")
def ceftiofur(examples):
    return pl.read_csv(examples / "salmonella_ceftiofur.csv")


@pytest.fixture(scope="module")
def isolates(ceftiofur):
    rows = ceftiofur[np.repeat(np.arange(len(ceftiofur)), ceftiofur["count"])].drop("count")
    return rows.with_columns(
        t=pl.col("year") - 2011, resistant=pl.col("mic").is_in(["4", "8", ">8"])
    )


def multinomial_deviance(isolates, *columns):
    design = np.column_stack([np.ones(len(isolates)), *columns])
    codes = np.unique(isolates["mic"].to_numpy(), return_inverse=True)[1]
    return -2 * sm.MNLogit(codes, design).fit(disp=False).llf


def test_share_tests_are_the_textbook_ones(isolates):
    report = assaystat.trend(isolates, ecoff=2, time="year")
    t, resistant = isolates["t"].to_numpy(), isolates["resistant"].to_numpy() * 1.0
    fit = sm.Logit(resistant, sm.add_constant(t)).fit(disp=False)
    logistic = row(report, "share_tests", test="logistic")
    assert logistic["odds_ratio"] == pytest.approx(np.exp(fit.params[1]), rel=1e-5)
    assert logistic["p_value"] == pytest.approx(fit.pvalues[1], rel=1e-3)
    statistic = row(report, "share_tests", test="Cochran-Armitage")["chi_squared"]
    assert statistic == pytest.approx(len(t) * np.corrcoef(t, resistant)[0, 1] ** 2, rel=1e-4)


@pytest.mark.parametrize(
    ("effects", "curves"),
    [
        ("free t, free t2", lambda t: [t, t**2]),
        ("free t^-0.5, free log t", lambda t: [(t + 1) ** -0.5, np.log(t + 1)]),
        ("free t^2 log t", lambda t: [(t + 1) ** 2 * np.log(t + 1)]),
        ("free season", lambda t: [np.sin(2 * np.pi * t / 5), np.cos(2 * np.pi * t / 5)]),
    ],
)
def test_curved_effects(isolates, effects, curves):
    ours = deviance(isolates, f"({effects})/({effects})", ecoff=2, time="year", cycle=5)
    assert ours == pytest.approx(multinomial_deviance(isolates, *curves(isolates["t"].to_numpy())))


def test_free_effects_for_each_period_fit_the_table_exactly(ceftiofur):
    n = ceftiofur["count"].to_numpy()
    totals = ceftiofur.select(pl.col("count").sum().over("year")).to_series().to_numpy()
    ours = deviance(ceftiofur, "(free period)/(free period)", ecoff=2)
    assert ours == pytest.approx(-2 * (n * np.log(n / totals)).sum())


def test_fp_tries_each_power(ceftiofur):
    models = assaystat.trend(ceftiofur, ecoff=2, model="(x fp)/0")["models"]
    assert len(models.filter(pl.col("role").is_in(["chosen", "candidate"]))) == 8


def test_own_scores_scale_the_slope(ceftiofur):
    scores = ["0.25=-30", "0.5=-20", "1=-10", "4=1", "8=2", ">8=3"]
    report = assaystat.trend(ceftiofur, ecoff=2, model="user/0", score=scores, scatter="none")
    slope = row(report, "estimates", term="susceptible_slope")["estimate"]
    assert slope == pytest.approx(0.01088, abs=1e-5)
    with pytest.raises(InputError, match=r"score= MIC=SCORE for 0\.25"):
        assaystat.trend(ceftiofur, ecoff=2, model="user/0", score=scores[1:])


def test_further_cutoffs(ceftiofur):
    options = {"ecoff": 2, "split": [0.5, 8]}
    assert deviance(ceftiofur, "x/x/x/x shared", **options) == pytest.approx(5539.34, abs=0.01)
    # Above 8 against the rest, with nothing else moving, is that share's logistic regression.
    assert deviance(ceftiofur, "0/0/0/sign", **options) == pytest.approx(
        deviance(ceftiofur, "0/sign", ecoff=8)
    )


def test_a_gene_as_the_effect():
    data = table({"absent": {"1": 80, "4": 20}, "present": {"1": 10, "4": 30}}, "qnrS")
    report = assaystat.trend(data, ecoff=1, time="qnrS", model="0/sign")
    slope = row(report, "estimates", term="resistant_slope")
    assert slope["estimate"] == pytest.approx(np.log(12), abs=1e-5)
    assert slope["se"] == pytest.approx(np.sqrt(1 / 80 + 1 / 20 + 1 / 10 + 1 / 30), abs=1e-5)
    assert "for present against absent" in report.answer


def test_adjusting_removes_a_trend_made_by_the_mix_of_sources():
    source = {"pig": {"1": 2, "2": 3, "8": 5}, "hen": {"1": 7, "2": 2, "8": 1}}
    data = pl.DataFrame(
        [
            (2010 + t, name, mic, n * (10 + 10 * t if name == "pig" else 60 - 10 * t))
            for t in range(5)
            for name, counts in source.items()
            for mic, n in counts.items()
        ],
        schema=["year", "source", "mic", "count"],
        orient="row",
    )
    assert assaystat.trend(data.drop("source"), ecoff=2)["summary"]["finding"][0] == "rose"
    adjusted = assaystat.trend(data, ecoff=2, adjust="source")
    assert adjusted["summary"].select("model", "p_value").row(0) == ("none", pytest.approx(1))


def test_adjusting_for_a_number(isolates):
    age = np.random.default_rng(0).uniform(20, 80, len(isolates))
    ours = deviance(
        isolates.with_columns(age=age), "free slopes", ecoff=2, time="year", adjust="age"
    )
    assert ours == pytest.approx(multinomial_deviance(isolates, age, isolates["t"]))


def test_panel_columns_censor_unsigned_results(examples):
    signed = pl.read_csv(examples / "salmonella_ciprofloxacin.csv")
    bare = signed.with_columns(pl.col("mic").str.strip_chars("<="))
    assert deviance(bare, "0/x", ecoff=0.06) == pytest.approx(1689.11, abs=0.01)
    with pytest.raises(InputError, match="lowest_tested"):
        assaystat.trend(signed.with_columns(lowest_tested=0.25), ecoff=0.06)


@pytest.mark.parametrize(
    ("periods", "statement"),
    [
        ({2020: {"1": 30, "4": 10}}, "No trend can be estimated"),
        ({2020: {"<=1": 30}, 2021: {"<=1": 40}}, "No change can be seen"),
        ({2020: {"<=0.5": 30, "1": 9}, 2021: {"<=0.5": 30, "1": 12}}, "No isolate was resistant"),
        ({2020: {"<=8": 30, "16": 10}, 2021: {"<=8": 30, "16": 10}}, "between 25% and 100%"),
    ],
)
def test_data_that_cannot_show_a_resistant_trend_say_so(periods, statement):
    report = assaystat.trend(table(periods), ecoff=2)
    assert statement in report.answer
    assert row(report, "share_tests", test="logistic")["odds_ratio"] is None


def test_resistance_that_first_appears_in_the_last_year_has_no_finite_slope():
    data = table({2020: {"<=1": 50}, 2021: {"<=1": 50}, 2022: {"<=1": 40, ">8": 10}})
    report = assaystat.trend(data, ecoff=2, model="0/sign", scatter="none")
    slope = row(report, "estimates", term="resistant_slope")
    assert (slope["relation"], slope["estimate"], slope["upper"]) == ("+inf", None, None)
    assert report["summary"]["p_value"][0] < 0.001


def test_a_shared_slope_is_not_claimed_for_a_side_without_isolates():
    data = table({2020: {"<=0.5": 30, "1": 9, "2": 1}, 2021: {"<=0.5": 9, "1": 30, "2": 9}})
    report = assaystat.trend(data, ecoff=2, model="x/x shared")
    assert row(report, "estimates", term="resistant_slope")["relation"] == "not estimable"


def test_undetermined_results_invent_no_trend():
    wide = {"<=0.25": 60, "0.5": 10, "1": 10, "2": 5, "4": 5, ">4": 10}
    narrow = {"<=2": 85, "4": 5, ">4": 10}
    report = assaystat.trend(table({2020: narrow, 2021: narrow, 2022: wide, 2023: wide}), ecoff=0.5)
    assert report["summary"].select("undetermined", "p_value").row(0) == (170, pytest.approx(1))
    assert report["parts"]["p_value"].min() == pytest.approx(1, abs=1e-3)
    assert report["share"]["fitted"].to_list() == pytest.approx([0.3] * 4, abs=1e-5)


def test_a_group_that_fails_gets_its_reason(ceftiofur):
    data = pl.concat([ceftiofur.with_columns(lab=pl.lit("A")),
                      ceftiofur.with_columns(mic=pl.lit("N/R"), lab=pl.lit("B"))])  # fmt: skip
    summary = assaystat.trend(data, ecoff=2, by="lab")["summary"]
    assert summary.select("lab", "n").rows() == [("A", 1796), ("B", None)]
    assert summary["reason"][0] is None
    assert "No row can be analysed" in summary["reason"][1]


@pytest.mark.parametrize("model", ["y/x", "x/x/x", "(x t, x t2)/x shared", "(x season)/0"])
def test_a_bad_model_name_is_explained(ceftiofur, model):
    with pytest.raises(InputError, match=r"model=|period="):
        assaystat.trend(ceftiofur, ecoff=2, model=model)


LABELS = ["<=0.25", "<=2", "0.5", "1", "2", "4", "16", ">1", ">8"]
cell = st.tuples(st.integers(2015, 2021), st.sampled_from(LABELS), st.integers(1, 300))


@given(st.lists(cell, min_size=1, max_size=25), st.sampled_from([0.125, 1, 4, 64]))
def test_any_table_gives_a_consistent_result(cells, cutoff):
    data = pl.DataFrame(cells, schema=["year", "mic", "count"], orient="row")
    tables = json.loads(assaystat.trend(data, ecoff=cutoff).to_json())["tables"]
    n = data["count"].sum()
    assert sum(cell["observed"] for cell in tables["counts"]) == n
    assert sum(cell["expected"] for cell in tables["fitted"]) == pytest.approx(n)
    assert sum(cell["expected"] for cell in tables["counts"]) == pytest.approx(n)
    fits = {m["model"]: m["minus2_loglik"] for m in tables["models"] if "naive" not in m["model"]}
    assert max(fits.values()) <= fits["none"] + 1e-6


def test_creep_up_to_the_cutoff_is_not_taken_for_stripped_signs():
    data = {
        2010: {"<=0.25": 10, "0.5": 60, "1": 25, "2": 5},
        2011: {"<=0.25": 5, "0.5": 40, "1": 40, "2": 15},
        2012: {"<=0.25": 2, "0.5": 15, "1": 40, "2": 45},
    }
    report = assaystat.trend(table(data), ecoff=2)
    assert report["summary"]["undetermined"][0] == 0
    assert "The wild type moved up" in report.answer


def test_a_drifting_tail_behind_a_narrow_panel_is_no_change_in_the_share():
    data = {
        2010: {"<=2": 97, "4": 2, ">4": 1},
        2011: {"<=2": 90, "4": 7, ">4": 3},
        2012: {"<=0.25": 70, "1": 5, "2": 5, "4": 12, ">4": 8},
        2013: {"<=0.25": 70, "1": 2, "2": 2, "4": 12, ">4": 14},
        2014: {"<=0.25": 70, "1": 1, "2": 1, "4": 8, ">4": 20},
    }
    share = row(assaystat.trend(table(data), ecoff=0.5), "parts", part="resistant share")
    assert (share["n"], share["change"]) == (300, pytest.approx(0, abs=1e-5))


def test_a_wild_type_is_followed_below_a_panel_that_ends_early():
    data = {
        2010: {"<=0.25": 60, "0.5": 30, "1": 7, ">2": 3},
        2011: {"<=0.25": 30, "0.5": 50, "1": 17, ">2": 3},
        2012: {"<=0.25": 7, "0.5": 40, "1": 50, ">2": 3},
    }
    assert "The wild type moved up" in assaystat.trend(table(data), ecoff=4).answer


def test_a_dip_is_not_called_no_change():
    high, low = {"<=1": 50, ">8": 50}, {"<=1": 95, ">8": 5}
    answer = assaystat.trend(table({2010: high, 2011: low, 2012: low, 2013: high}), ecoff=2).answer
    assert answer.startswith("The years differ")


def test_one_isolate_gives_no_more_evidence_than_one_isolate_can():
    data = {year: {"0.5": 50, "1": 50} for year in range(2010, 2014)} | {2020: {"8": 1}}
    report = assaystat.trend(table(data), ecoff=2, scatter="none")
    assert report["summary"]["p_value"][0] == pytest.approx(1 / 401, rel=0.6)
    assert "2020 has 1 isolate" in str(report)


def test_periods_that_do_not_overlap_have_a_finite_shift():
    data = {2010: {"0.12": 20, "0.25": 60, "0.5": 20}, 2011: {"0.5": 20, "1": 60, "2": 20}}
    shift = row(assaystat.trend(table(data), ecoff=8), "parts", part="wild type")
    assert shift["change"] == pytest.approx(2, abs=0.01)


def test_a_gene_in_one_cluster_cannot_be_tested_with_clusters(isolates):
    farm = np.arange(len(isolates)) % 12
    data = isolates.with_columns(farm=farm, gene=np.where(farm == 0, "qnrS", ""))
    report = assaystat.trend(data, ecoff=2, time="gene", cluster="farm")
    assert report["summary"].select("n", "p_value").row(0) == (1796, None)
    assert report["parts"]["p_value"].null_count() == 3


def test_an_adjusting_column_that_copies_time_is_named(isolates):
    with pytest.raises(InputError, match='follows entirely from "t"'):
        assaystat.trend(isolates, ecoff=2, time="year", adjust="t")


def test_reporting_years_are_time(ceftiofur):
    seasons = ceftiofur.with_columns(year=pl.format("{}/{}", "year", pl.col("year") - 1999))
    assert deviance(seasons, "x/0", ecoff=2) == pytest.approx(5509.19, abs=0.01)


def test_without_a_cutoff_a_local_one_is_estimated(ceftiofur):
    report = assaystat.trend(ceftiofur)
    assert report["summary"]["ecoff"][0] == assaystat.ecoff(ceftiofur)["summary"]["ecoff"][0]
    assert "is local" in report.answer


def test_years_that_scatter_widen_the_share_but_not_the_textbook_test():
    resistant, t = np.array([90, 150, 80, 170, 110, 190, 120, 170]), np.arange(8)
    data = table({2010 + at: {"1": 1000 - n, "8": n} for at, n in enumerate(resistant.tolist())})
    outcome = np.column_stack([resistant, 1000 - resistant])
    line = sm.GLM(outcome, np.vander(t, 2), sm.families.Binomial()).fit()
    by_year = sm.OLS(np.log(outcome[:, 0] / outcome[:, 1]), np.vander(t, 2)).fit()
    report = assaystat.trend(data, ecoff=2)
    share = row(report, "parts", part="resistant share")
    assert share["change"] == pytest.approx(by_year.params[0], rel=0.1)
    assert [share["lower"], share["upper"]] == pytest.approx(by_year.conf_int()[0], abs=0.02)
    assert "share (above 2 mg/L) rose" not in report.answer
    plain = row(report, "share_tests", test="logistic")["p_value"]
    assert plain == pytest.approx(line.pvalues[0], rel=1e-2)


def test_a_rise_that_levels_off_is_still_a_rise():
    resistant = [50, 200, 300, 330, 340, 340]
    data = table({2010 + at: {"1": 1000 - n, "8": n} for at, n in enumerate(resistant)})
    assert "share (above 2 mg/L) rose" in assaystat.trend(data, ecoff=2).answer


def test_batches_that_shift_whole_years_seldom_pass_for_a_drift():
    random, year, alarms = np.random.default_rng(0), np.repeat(np.arange(10), 400), 0
    for _ in range(100):
        wells = np.ceil(random.normal(random.normal(0, 0.2, 10)[year], 0.7))
        report = assaystat.trend(pl.DataFrame({"year": 2010 + year, "mic": 2**wells}), ecoff=32)
        alarms += row(report, "parts", part="wild type")["p_value"] < 0.05
    assert alarms <= 11  # with independent errors, about 70
