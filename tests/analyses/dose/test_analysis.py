import json

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

import assaystat
from assaystat import InputError
from assaystat.core.result import Band

DOSES = [0, 1, 2, 4, 8, 16]
USUAL = pl.DataFrame(
    {"conc": [0.0, 6.25, 12.5, 25, 50, 100], "n": 30, "alive": [28, 27, 28, 21, 6, 1]}
)


def survival(alive, n=10, conc=DOSES):
    return pl.DataFrame({"conc": np.array(conc, float), "n": n, "alive": alive})


def figure(report, quantity, model=None):
    rows = report["estimates" if model else "reported"].filter(quantity=quantity)
    return (rows.filter(model=model) if model else rows).row(0, named=True)


def stated(report, quantity, model=None):
    row = figure(report, quantity, model)
    return row["relation"], row["estimate"]


def warnings(report):
    return " ".join(note.text for note in report.notes if note.level == "warning")


def test_no_partial_kills_give_a_bracket():
    report = assaystat.dose(survival([10, 10, 10, 0, 0, 0]))
    for model in (None, "log-logistic", "weibull", "nec"):
        row = figure(report, "EC50", model)
        assert (row["relation"], row["lower"], row["upper"]) == ("between", 2, 4)
        assert row["estimate"] == pytest.approx(2.828, abs=1e-3)
        assert stated(report, "EC10", model)[0] == "between"


def test_one_partial_kill_is_reported_by_spearman_karber():
    row = figure(assaystat.dose(survival([10, 10, 10, 3, 0, 0])), "EC50")
    assert (row["model"], row["estimate"]) == ("spearman-karber", pytest.approx(2**1.8))


def test_no_deaths_give_no_fitted_number():
    report = assaystat.dose(survival([10] * 6))
    assert set(report["estimates"].select("estimate", "lower", "upper").rows()) == {
        (16, None, None)
    }
    assert stated(report, "EC50") == (">", 16)
    assert stated(report, "NOEC") == (">=", 16)


def test_noise_is_no_effect():
    report = assaystat.dose(survival([19, 20, 18, 19, 20, 18], n=20))
    assert report.answer.startswith("No effect")
    assert "=" not in report["estimates"]["relation"]
    assert stated(report, "EC50") == (">", 16)


def test_all_dead():
    report = assaystat.dose(survival([10, 0, 0, 0, 0, 0]))
    assert [stated(report, name) for name in ("EC50", "NOEC", "LOEC")] == [
        ("<", 1),
        ("<", 1),
        ("=", 1),
    ]


def test_an_ec50_beyond_the_range_is_a_bound():
    row = figure(assaystat.dose(survival([20, 20, 20, 19, 18, 16], n=20)), "EC50", "log-logistic")
    assert (row["relation"], row["estimate"]) == (">", 16)
    assert row["extrapolated"] == pytest.approx(37.08, abs=0.02)


def test_hormesis_is_flagged_and_measured_from_dose_zero():
    report = assaystat.dose(survival([40, 47, 48, 38, 16, 2], n=50))
    assert "not monotone" in warnings(report)
    assert stated(report, "EC50", "log-logistic") == ("=", pytest.approx(6.771, abs=2e-3))


def test_overdispersed_replicates_widen_the_intervals():
    data = survival([20, 19, 20, 12, 18, 6, 12, 1, 3, 0], 20, np.repeat([0, 1, 2, 4, 8], 2))
    even = survival([20, 19, 16, 16, 12, 12, 7, 6, 2, 1], 20, data["conc"])
    wide, narrow = (assaystat.dose(table, model="log-logistic") for table in (data, even))
    assert wide["models"]["pearson_per_df"][0] == pytest.approx(6.3817, abs=1e-3)
    assert wide["models"]["loglik"][0] == pytest.approx(-35.5464, abs=1e-3)
    assert "overdispersed" in warnings(wide)
    assert figure(wide, "EC50")["estimate"] == pytest.approx(figure(narrow, "EC50")["estimate"])
    assert figure(wide, "EC50")["lower"] < 0.6 * figure(narrow, "EC50")["lower"]


def test_low_control_survival_is_fitted_with_a_warning():
    data = survival([20, 21, 19, 12, 4, 1], n=100)
    assert "Control survival is 20%" in warnings(assaystat.dose(data, model="nec"))
    assert not warnings(assaystat.dose(data, model="nec", control_survival=15))


@settings(max_examples=12)
@given(st.floats(-9, 9), st.lists(st.integers(0, 20), min_size=5, max_size=5))
def test_every_concentration_follows_the_unit(power, alive):
    data = survival([19, *sorted(alive, reverse=True)], n=20)
    plain = assaystat.dose(data)["estimates"]
    scaled = assaystat.dose(data.with_columns(pl.col("conc") * 10**power))["estimates"]
    assert scaled["relation"].equals(plain["relation"])
    for column in ("estimate", "lower", "upper", "extrapolated"):
        np.testing.assert_allclose(scaled[column], plain[column] * 10**power, rtol=1e-6)


def test_a_prior_is_in_the_users_unit():
    report = assaystat.dose(USUAL, model="nec-bayes", prior="threshold=uniform(5, 10)")
    assert 5 < figure(report, "NEC")["lower"] < figure(report, "NEC")["upper"] < 10


def test_every_layout_gives_one_result():
    alive = np.array([[10, 9, 10], [9, 10, 8], [6, 7, 4], [1, 3, 2]])
    names = ["Control", "1 mg/L", "2 mg/L", "4 mg/L"]
    long = survival(alive.ravel(), conc=np.repeat([0, 1, 2, 4], 3))
    expected = assaystat.dose(long)["estimates"]
    deaths = long.select(Concentration=pl.Series(np.repeat(names, 3)), Dead=10 - pl.col("alive"))
    across = pl.DataFrame(alive.T, schema=names, orient="row")
    down = pl.DataFrame(10 - alive, schema=["Rep 1", "Rep 2", "Rep 3"], orient="row")
    for data, options in (
        (deaths.reverse(), {}),
        (across, {"cells": "alive"}),
        (down.with_columns(dose=pl.Series(names)), {"cells": "affected"}),
    ):
        assert assaystat.dose(data, total=10, **options)["estimates"].equals(expected)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (survival([10, 11, 5, 3, 1, 0]), 'row 2, column "alive": "11" is more than the organisms'),
        (survival([10, 9, 1], conc=[0, -1, 2]), 'row 2, column "conc": "-1" is negative'),
        (survival([10, 5], conc=[1, 1]), "at least two concentrations"),
        (pl.concat([USUAL.with_columns(pH=h) for h in (6, 8)]), 'by= "pH"'),
    ],
)
def test_bad_tests_name_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        assaystat.dose(data)


def test_a_batch_gives_what_each_test_gives_alone(examples):
    data = pl.read_csv(examples / "survival_tests.csv")
    chosen = data["dataset"].unique().sort()[[0, -1]].to_list()
    broken = USUAL.tail(1).with_columns(dataset=pl.lit(0, pl.Int64), n=pl.lit(30, pl.Int64))
    batch = pl.concat([data.filter(pl.col("dataset").is_in(chosen)), broken], how="diagonal")
    report = assaystat.dose(batch, by="dataset")
    assert "two concentrations" in report["summary"].filter(dataset="0")["reason"][0]
    for name in chosen:
        alone = assaystat.dose(data.filter(dataset=name))["estimates"]
        together = report["estimates"].filter(dataset=str(name))
        for column in ("estimate", "lower", "upper"):
            np.testing.assert_allclose(together[column], alone[column], rtol=5e-3)


def test_each_test_of_a_batch_is_charted_with_its_own_bands(monkeypatch):
    monkeypatch.setattr("assaystat.models.dose.traces._BLOCK", 2)
    tests = [
        USUAL,
        survival([10, 10, 10, 10, 10, 10]),
        survival([10, 9, 7, 4, 1, 0]),
        survival([9, 10, 8, 2], conc=[0, 0.01, 1, 3]),
    ]

    def bands(data, **options):
        charts = assaystat.dose(data, model=["log-logistic", "nec"], **options).result.charts
        panels = (panel for chart in charts for panel in chart.panels())
        return [(m.x, m.lower, m.upper) for p in panels for m in p.marks if isinstance(m, Band)]

    batch = pl.concat(test.with_columns(test=pl.lit(at)) for at, test in enumerate(tests))
    alone = [band for test in tests for band in bands(test)]
    assert len(alone) == 9
    np.testing.assert_allclose(bands(batch, by="test"), alone, atol=5e-3)


def test_reference_likelihoods_through_the_public_function(examples, reference):
    names = {"exact_LL3": "log-logistic", "exact_NEC": "nec", "exact_logit_hinge_ML": "piecewise"}
    report = assaystat.dose(
        examples / "survival_tests.csv", by="dataset", model=names.values(), firth=False
    )
    ours = {(dataset, model): loglik for dataset, model, loglik, *_ in report["models"].rows()}
    for row in pl.read_csv(reference / "survival_tests.csv", infer_schema=False).iter_rows(
        named=True
    ):
        if row["method"] in names:
            assert ours[row["dataset"], names[row["method"]]] > float(row["loglik"]) - 0.01


def test_epa_examples_through_the_public_function(validation):
    def run(name, **options):
        return assaystat.dose(validation / f"data/dose/{name}.csv", **options)

    def limits(report, model):
        return [figure(report, "EC50", model)[key] for key in ("estimate", "lower", "upper")]

    probit = run("epa_acute_table20", affected="probit")
    assert limits(probit, "probit") == pytest.approx([22.872, 18.787, 27.846], abs=0.005)
    karber = run("epa_acute_table20", affected="spearman_karber")
    assert limits(karber, "spearman-karber") == pytest.approx([45.3, 38.9, 52.8], abs=0.06)
    trimmed = run("epa_acute_table20", affected="trimmed")
    assert limits(trimmed, "spearman-karber") == pytest.approx([77.11, 69.74, 85.26], abs=0.02)
    graphical = run("epa_acute_table20", affected="graphical")
    assert limits(graphical, "graphical")[0] == pytest.approx(35.355, abs=0.001)
    for name, test, noec, loec in (
        ("epa_fathead_c1", "dunnett", 128, 256),
        ("epa_ceriodaphnia_g2", "cochran-armitage", 12, 25),
    ):
        report = run(name)
        assert (stated(report, "NOEC", test), stated(report, "LOEC")) == (("=", noec), ("=", loec))
    young = run("epa_ceriodaphnia_m1")
    assert stated(young, "IC25", "interpolation")[1] == pytest.approx(8.5715, abs=1e-3)


@settings(max_examples=25)
@given(st.lists(st.integers(0, 5), min_size=6, max_size=6), st.booleans())
def test_any_counts_give_ordered_limits(alive, control):
    data = survival([max(alive[0], 1), *alive[1:]], n=5)[1 - control :]
    for row in json.loads(assaystat.dose(data).to_json())["tables"]["estimates"]:
        if row["relation"] in ("=", "between"):
            assert (row["lower"] or 0) <= row["estimate"] * (1 + 1e-6)
            assert row["estimate"] <= (row["upper"] or np.inf) * (1 + 1e-6)
            assert row["estimate"] <= 16


def test_a_positive_control_is_no_control():
    data = pl.DataFrame(
        {
            "conc": ["Control", "Positive control", "1", "2", "4", "8"],
            "n": 20,
            "dead": [0, 20, 2, 8, 15, 20],
        }
    )
    assert assaystat.dose(data, model="nec")["estimates"].equals(
        assaystat.dose(data[[0, 2, 3, 4, 5]], model="nec")["estimates"]
    )


@pytest.mark.parametrize(("solvent", "control"), [(10, 0.5), (19, 39 / 40)])
def test_a_solvent_control_that_differs_stands_alone(solvent, control):
    data = pl.DataFrame(
        {
            "conc": ["Control", "Solvent control", "1", "2", "4"],
            "n": 20,
            "alive": [20, solvent, 10, 5, 0],
        }
    )
    assert assaystat.dose(data, model="probit")["summary"]["control"][0] == control


def test_without_a_control_survival_starts_at_100_percent():
    alive, doses = np.array([33, 30, 14, 3, 0]), np.array([5, 10, 20, 30, 50])
    report = assaystat.dose(survival(alive, 49, doses), model="log-logistic")
    line = sm.GLM(
        np.c_[alive, 49 - alive], sm.add_constant(np.log(doses)), sm.families.Binomial()
    ).fit()
    assert figure(report, "EC50")["estimate"] == pytest.approx(
        np.exp(-line.params[0] / line.params[1]), 1e-3
    )
    assert stated(assaystat.dose(survival([10, 8, 5, 5], 100, [1, 2, 4, 8])), "EC50") == ("<", 1)


def test_survivors_and_deaths_give_the_total():
    both = USUAL.select("conc", "alive", dead=30 - pl.col("alive"))
    assert assaystat.dose(both, model="probit")["estimates"].equals(
        assaystat.dose(USUAL, model="probit")["estimates"]
    )


def test_a_rising_response_is_not_called_no_effect():
    data = pl.DataFrame(
        {"conc": np.repeat([0, 1, 2, 4], 2), "response": [1.1, 1.5, 20, 22, 51, 55, 96, 93]}
    )
    assert assaystat.dose(data, direction="falls").answer.startswith("The response rises")


def test_without_a_control_a_response_is_drawn_only_over_the_doses_tested():
    dose = np.repeat([1, 3, 10, 30, 100.0], 4)
    young = np.random.default_rng(0).poisson(10 + 20 / dose**0.7)
    charts = assaystat.dose(pl.DataFrame({"dose": dose, "young": young})).result.charts
    marks = [mark for chart in charts for panel in chart.panels() for mark in panel.marks]
    bands = [mark for mark in marks if isinstance(mark, Band)]
    assert max(band.upper.max() for band in bands) < 2 * young.max()


def test_the_nsec_is_reported_beside_a_test_without_a_control():
    options = {"model": "log-logistic", "noec": "auto"}
    batch = pl.concat([USUAL.with_columns(test=0), USUAL.tail(5).with_columns(test=1)])
    found = assaystat.dose(batch, by="test", **options)["reported"].filter(quantity="NSEC")
    alone = figure(assaystat.dose(USUAL, **options), "NSEC")
    assert found["relation"].to_list() == ["=", "not estimable"]
    assert found["estimate"][0] == pytest.approx(alone["estimate"])
