import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import assaystat
from assaystat import InputError

NEW = {"age": ["41-60", ">75"], "beds": "0-400", "los": [5, 20]}
# R's survival: predict(survreg(...), NEW, type = "lp", se.fit = TRUE)
LP, SE = [1.776006, 2.002611], 0.118598


@pytest.fixture(scope="module")
def fit(examples):
    return assaystat.regress(
        examples / "mic_hospitals.csv",
        on=["age", "beds", "los"],
        reference={"age": "19-40", "beds": "0-400"},
        range="tested",
        cluster="none",
    ).fit


def wards(groups, **options):
    rows = [(name, mic, n) for name, counts in groups.items() for mic, n in counts.items()]
    data = pl.DataFrame(rows, schema=["ward", "mic", "count"], orient="row")
    return assaystat.regress(data, on="ward", **options).fit


def test_the_fit_is_survregs(fit, reference):
    expected = json.loads((reference / "regression_survreg.json").read_text())["gaussian"]
    assert [*fit.coefficients.values(), np.log(fit.scale)] == approx(expected["coef"], abs=1e-5)
    assert np.sqrt(np.diag(fit.vcov)) == approx(expected["se"][:-1], abs=1e-5)
    assert (fit.loglik, fit.unit) == (approx(expected["loglik"]), "log2 mg/L")


@pytest.mark.parametrize("kind", [dict, pl.DataFrame, pd.DataFrame])
def test_predictions_are_survregs_after_pickling(fit, kind):
    assert pickle.loads(pickle.dumps(fit)).predict(kind(NEW)) == approx(LP, abs=1e-5)


def test_the_covariances_give_survregs_error_of_a_prediction(fit):
    row = {"intercept": 1, "age=41-60": 1, "los": 5}
    weights = np.array([row.get(term, 0) for term in fit.coefficients])
    assert np.sqrt(weights @ fit.vcov @ weights) == approx(SE, abs=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"age": "old"}, 'no level "old"'),
        ({"los": [1, None]}, "not a number"),
        ({"los": [1, np.nan]}, "not a number"),
        ({"los": [1, 2, 3]}, "differ in length"),
    ],
)
def test_bad_rows_are_refused(fit, change, message):
    with pytest.raises(InputError, match=message):
        fit.predict(NEW | change)


def test_a_missing_column_is_named(fit):
    with pytest.raises(InputError, match='need "beds", "los"'):
        fit.predict({"age": "41-60"})


@pytest.mark.parametrize("errors", ["normal", "logistic", "extreme", "t"])
@pytest.mark.parametrize(("censored", "limit"), [(">4", np.inf), ("<=0.5", -np.inf)])
def test_a_wholly_censored_group_is_infinite(censored, limit, errors):
    groups = {"a": {"<=0.5": 2, "1": 10, "2": 20, "4": 10, ">4": 2}, "b": {censored: 8}}
    fit = wards(groups, errors=errors)
    assert fit.coefficients["ward=b"] == limit
    assert np.isnan(fit.vcov).tolist() == [[False, True], [True, True]]
    assert np.isfinite(fit.predict({"ward": ["a", "b"]})).tolist() == [True, False]


def test_an_unknown_scale_gives_no_numbers():
    fit = wards({"a": {"1": 10}, "b": {"4": 10}})
    numbers = [*fit.coefficients.values(), *fit.vcov.ravel(), *fit.predict({"ward": "a"})]
    assert np.isnan([*numbers, fit.scale]).all()


def test_each_group_has_its_fit(examples):
    path = examples / "mic_hospitals.csv"
    fits = assaystat.regress(path, on="los", by="age").fits
    alone = assaystat.regress(path, on="los", where={"age": "41-60"}).fit
    assert fits["age 41-60"].coefficients == approx(alone.coefficients)
