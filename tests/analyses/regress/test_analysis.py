import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import assaystat
from assaystat import InputError
from assaystat.cli import main

ON = {"on": ["age", "beds", "los"], "reference": ["age=19-40", "beds=0-400"]}


@pytest.fixture(scope="module")
def hospitals(examples):
    return pl.read_csv(examples / "mic_hospitals.csv")


def terms(report):
    return {row["term"]: row for row in report["estimates"].iter_rows(named=True)}


def table(groups):
    rows = [(name, mic, n) for name, counts in groups.items() for mic, n in counts.items()]
    return pl.DataFrame(rows, schema=["ward", "mic", "count"], orient="row")


@pytest.mark.parametrize("errors", ["normal", "logistic", "extreme", "t"])
def test_matches_survreg(hospitals, reference, errors):
    stored = json.loads((reference / "regression_survreg.json").read_text())
    expected = stored["gaussian" if errors == "normal" else errors]
    plain = assaystat.regress(hospitals, errors=errors, range="tested", cluster="none", **ON)
    clustered = assaystat.regress(
        hospitals, errors=errors, range="tested", cluster="hospital", **ON
    )
    summary = plain["summary"].row(0, named=True)
    ours = {
        "coef": [*plain["estimates"]["estimate"], np.log(summary["scale"])],
        "se": [*plain["estimates"]["se"], summary["log_scale_se"]],
        "cluster_se": [*clustered["estimates"]["se_uncorrected"]],
    }
    for name, values in ours.items():
        assert values == pytest.approx(expected[name][: len(values)], abs=1e-5)
    assert summary["loglik"] == pytest.approx(expected["loglik"], abs=1e-5)
    assert (clustered["estimates"]["se"] > clustered["estimates"]["se_uncorrected"]).all()


def test_the_command_takes_several_columns_after_on(examples, capsys):
    assert (
        main(["regress", str(examples / "mic_hospitals.csv"), "--on", "age", "los", "--json"]) == 0
    )
    tests = json.loads(capsys.readouterr().out)["tables"]["tests"]
    assert [(row["factor"], row["df"]) for row in tests] == [("age", 4), ("los", 1)]


def test_uncensored_values_with_a_year_in_an_interaction_are_least_squares():
    random = np.random.default_rng(0)
    year, ward = random.integers(2015, 2021, 400), random.choice(["a", "b", "c"], 400)
    value = 0.2 * (year - 2015) * (ward == "b") + random.normal(size=400)
    data = pl.DataFrame({"year": year, "ward": ward, "cfu": 10**value, "y": value})
    report = assaystat.regress(data, on="year:ward", value="cfu", scatter="none")
    frame = pd.DataFrame(data.to_dict(as_series=False))
    full, additive = (smf.ols(f, frame).fit() for f in ("y ~ year * ward", "y ~ year + ward"))
    names = {"intercept": "Intercept", "year": "year", "ward=b": "ward[T.b]"}
    for ours, theirs in (names | {"year:ward=c": "year:ward[T.c]"}).items():
        assert terms(report)[ours]["estimate"] == pytest.approx(full.params[theirs], rel=1e-5)
    assert report["summary"]["loglik"][0] == pytest.approx(full.llf)
    at_mean = full.params["ward[T.b]"] + year.mean() * full.params["year:ward[T.b]"]
    assert report["fold_changes"].filter(term="ward=b")["estimate"][0] == pytest.approx(
        10**at_mean, rel=1e-4
    )
    statistic = report["tests"].filter(factor="year:ward")["chi_squared"][0]
    assert statistic == pytest.approx(2 * (full.llf - additive.llf))


def test_detection_limits_are_censored():
    data = pl.DataFrame(
        {"site": ["a"] * 4 + ["b"] * 4, "lead": ["<0,5", "1", "2", "3", "2", "5", "9", ">10"]}
    )
    summary = assaystat.regress(data, on="site", value="lead")["summary"]
    assert summary.select("censored_below", "censored_above").row(0) == (1, 1)
    with pytest.raises(InputError, match=r"row 1.*gives no limit"):
        assaystat.regress(
            data.with_columns(pl.col("lead").replace("<0,5", "ND")), on="site", value="lead"
        )


def test_no_zone_is_censored():
    random = np.random.default_rng(1)
    ward = np.repeat([0, 1], 2000)
    zones = random.normal(14 - 6 * ward, 3).round().clip(6)
    effect = terms(assaystat.regress(pl.DataFrame({"ward": ward, "zone": zones}), on="ward"))[
        "ward"
    ]
    assert effect["lower"] < -6 < effect["upper"]


def test_a_wholly_censored_group_gets_its_profile_bound():
    general = {"1": 10, "2": 20, "4": 10, ">4": 2}
    row = terms(assaystat.regress(table({"a": general, "b": {">4": 8}}), on="ward"))["ward=b"]
    assert (row["relation"], row["upper"], row["se"]) == (">", None, None)

    def best(effect):
        def loss(at):
            cdf = stats.norm.cdf([-1, 0, 1, 2, np.inf], at[0], np.exp(at[1]))
            censored = stats.norm.logsf(2, at[0] + effect, np.exp(at[1]))
            return -np.log(np.diff(cdf)) @ list(general.values()) - 8 * censored

        return optimize.minimize(loss, [0.5, 0]).fun

    assert 2 * (best(row["estimate"]) - best(50)) == pytest.approx(3.841, abs=0.01)


def test_collinear_columns_are_named(hospitals):
    report = assaystat.regress(
        hospitals.with_columns(weeks=pl.col("los") / 7), on=["los", "weeks", "age"]
    )
    assert "cannot be told apart: los and weeks" in str(report).replace("\n ", "")
    assert [terms(report)[name]["relation"] for name in ("los", "age=>75")] == [
        "not estimable",
        "=",
    ]


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ({"a": {"1": 300, "2": 10}, "b": {"1": 10, "2": 300}}, "is higher with ward=b"),
        ({"a": {"1": 10}, "b": {"4": 10}}, "scale goes to zero"),
        ({"a": {"1": 10, "2": 5}, "b": {"4": 10, "8": 3}}, "scale goes to zero"),
        ({"a": {"<=1": 10, ">1": 5}, "b": {"<=1": 4, ">1": 9}}, "every result is censored"),
    ],
)
def test_an_unknown_scale_gives_no_numbers(groups, cause):
    report = assaystat.regress(table(groups), on="ward")
    assert cause in report.answer
    assert report["estimates"]["estimate"].null_count() == 2


def test_a_change_of_panel_is_no_effect():
    wide = {"<=2": 30, "4": 650, "8": 160, "16": 20, "32": 20, "64": 30, ">64": 90}
    data = table({"new": wide, "old": {"<=32": 879, "<=128": 1, "64": 30, ">64": 90}})
    assert terms(assaystat.regress(data, on="ward", range="tested"))["ward=old"]["p_value"] < 1e-4
    report = assaystat.regress(data, on="ward")
    assert terms(report)["ward=old"]["p_value"] > 0.9
    assert "at <=32 mg/L" in report.answer


def test_predictions_by_hand(hospitals):
    report = assaystat.regress(hospitals, predict="age=41-60, beds=0-400, los=5", cutoff=4, **ON)
    found, scale = terms(report), report["summary"]["scale"][0]
    mean = sum(
        found[t]["estimate"] * x for t, x in (("intercept", 1), ("age=41-60", 1), ("los", 5))
    )
    row = report["predictions"].row(0, named=True)
    assert row["share_above"] == pytest.approx(stats.norm.sf(2, mean, scale))
    assert row["mic50"] == 2 ** np.ceil(mean)


def test_the_shortcuts_are_ordinary_least_squares(hospitals):
    rows = assaystat.regress(hospitals, on="los", compare=True)["comparison"].filter(term="los")
    kept = hospitals.filter(~pl.col("mic").str.contains("[<>]"))
    fit = stats.linregress(kept["los"], np.log2(kept["mic"].cast(float)))
    assert rows.filter(method="exclude").select("estimate", "se").row(0) == pytest.approx(
        (fit.slope, fit.stderr)
    )


def test_intervals_cover():
    random = np.random.default_rng(0)
    ward, covered = np.arange(200) % 2, 0
    for _ in range(300):
        well = np.ceil(random.normal(0.5 + ward, 1.9))
        mic = [f"{'<=' * (w <= 0)}{'>' * (w > 3)}{2 ** min(max(w, 0), 3)}" for w in well.tolist()]
        row = terms(assaystat.regress(pl.DataFrame({"ward": ward, "mic": mic}), on="ward"))["ward"]
        covered += row["lower"] < 1 < row["upper"]
    assert 274 <= covered <= 294  # 99% of binomial(300, 0.95)


counts = st.dictionaries(
    st.sampled_from(["<=0.25", "<=2", "0.5", "1", "2", "4", "16", ">1", ">8"]),
    st.integers(1, 60),
    min_size=1,
)


@given(st.fixed_dictionaries({"a": counts, "b": counts}))
def test_any_table_gives_a_consistent_result(groups):
    tables = json.loads(assaystat.regress(table(groups), on="ward", cutoff=1).to_json())["tables"]
    assert sum(row["observed"] for row in tables["counts"]) == tables["summary"][0]["n"]
    assert all(abs(row["estimate"] or 0) < 300 for row in tables["estimates"])
