"""Trend and screen on tables that have calls and no MICs."""

import re

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

import assaystat
from assaystat.core.errors import InputError


@pytest.fixture(scope="module")
def calls():
    rng, n = np.random.default_rng(0), 1200
    year = rng.integers(2015, 2023, n)

    def drawn(share):
        return np.where(rng.random(n) < share, "R", rng.choice(["S", "S", "I", ""], n))

    return pl.DataFrame({"year": year, "AMP": drawn(0.3), "CIP": drawn(0.04 * (year - 2014))})


@pytest.mark.parametrize("long", [False, True])
def test_the_trend_is_that_of_a_logistic_regression(calls, long):
    called = calls.filter(pl.col("CIP") != "")
    design = sm.add_constant(called["year"].to_numpy() - 2015)
    peer = sm.Logit((called["CIP"] == "R").to_numpy(), design).fit(disp=0)
    data = calls.unpivot(index="year", variable_name="drug", value_name="result") if long else calls
    report = assaystat.trend(data, drug="CIP", scatter="none")
    assert report["parts"]["change"].to_list() == pytest.approx([peer.params[1]], rel=1e-4)
    assert not re.search("MIC|dilution|mg/L|wild type|cut-off", report.to_json())


def test_a_call_of_not_susceptible_is_undetermined(calls):
    data = pl.concat([calls, calls.head(4).with_columns(CIP=pl.lit("NS"))])
    summary = assaystat.trend(data, drug="CIP")["summary"]
    assert summary.select("undetermined", "finding").row(0) == (4, "rose")


def test_the_screen_flags_the_rise(calls):
    report = assaystat.screen(calls)
    assert report["summary"].select("drug", "finding", "resistant").rows() == [
        ("CIP", "rose", (calls["CIP"] == "R").sum()),
        ("AMP", "no clear change", (calls["AMP"] == "R").sum()),
    ]
    assert not re.search("MIC|dilution|mg/L|wild type|cut-off", report.to_json())


@pytest.mark.parametrize(
    ("options", "message"), [({}, "several columns"), ({"drug": "CIP", "ecoff": 1}, "only calls")]
)
def test_refusals_name_the_cause(calls, options, message):
    with pytest.raises(InputError, match=message):
        assaystat.trend(calls, **options)
