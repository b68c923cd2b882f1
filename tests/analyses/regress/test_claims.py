"""What the answer may claim in small samples, and where the panel changes."""

import numpy as np
import polars as pl
from pytest import approx
from scipy import stats

import assaystat
from benchmarks import mics
from benchmarks.accuracy.regress import one_shared_edge


def test_a_small_uncensored_sample_gets_the_exact_limits_and_test():
    random = np.random.default_rng(0)
    x = random.normal(size=15).round(2)
    y = random.normal(20 + x).round(3)
    report = assaystat.regress(pl.DataFrame({"x": x, "y": y}), on="x", value="y", log=False)
    exact, found = stats.linregress(x, y), report["estimates"].row(1, named=True)
    assert found["upper"] == approx(exact.slope + stats.t.ppf(0.975, 13) * exact.stderr, 1e-4)
    assert found["p_value"] == approx(exact.pvalue, 1e-3)
    assert report["tests"]["p_value"][0] == approx(exact.pvalue, 1e-3)


def test_many_levels_get_the_analysis_of_variance():
    y = np.random.default_rng(0).normal(20, 1, (50, 8)).round(3)
    data = pl.DataFrame({"ward": [f"w{at // 8}" for at in range(400)], "y": y.ravel()})
    report = assaystat.regress(data, on="ward", value="y", log=False)
    assert report["tests"]["p_value"][0] == approx(stats.f_oneway(*y).pvalue, 1e-4)


def two_panels(shift):
    """A peak with a long tail. Lab 0 sees only the tail."""
    random, lab = np.random.default_rng(0), np.arange(4000) % 2
    true = random.normal(-1 + shift * lab, 0.7) + random.exponential(2, 4000) * (
        lab.cumsum() % 4 == 0
    )
    return pl.DataFrame({"lab": lab, "mic": mics.reported(true, np.where(lab, -6, 1), 7)})


def test_the_tested_range_claims_no_effect_of_the_panel():
    report = assaystat.regress(two_panels(0), on="lab", range="tested")
    assert report["estimates"]["p_value"][1] < 0.001
    assert report.answer.startswith("No factor clearly shifts")
    assert "effect of lab on the MIC, which a change of panel alone may explain" in report.answer
    real = assaystat.regress(two_panels(1), on="lab", range="tested")
    assert real.answer.startswith("The MIC varies with lab")


def test_a_hidden_cutoff_claims_no_effect_of_the_panel():
    report = assaystat.regress(two_panels(0), on="lab", cutoff="0.5")
    assert report["odds_ratios"]["p_value"][0] < 0.001
    assert "No factor clearly changes the odds" in report.answer
    assert "on these odds, which a change of panel alone may explain" in report.answer


def test_the_count_follows_the_effects():
    data = two_panels(1)
    first, effect, *_, last = assaystat.regress(data, on="lab", range="tested").answer.splitlines()
    assert first.startswith("The MIC varies") and effect.startswith("lab present against absent")
    assert last.startswith("Counted 4,000 isolates")


def test_a_rejected_shape_lends_no_scale():
    report = assaystat.regress(one_shared_edge(np.random.default_rng(0), 2000, 0.25), on="x")
    assert report["estimates"]["relation"][1] == "not estimable"
    assert report.answer.startswith("The odds of a result above 1 mg/L vary with x")
    assert "too narrow to show the spread" in report.answer


def test_a_shape_that_fits_lends_its_scale():
    data = one_shared_edge(np.random.default_rng(0), 2000, 0)
    found = assaystat.regress(data, on="x", range="common")["estimates"].row(1, named=True)
    assert 0.8 < found["lower"] < 1 < found["upper"] < 1.2
