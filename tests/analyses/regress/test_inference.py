import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import assaystat


def regress(columns, **options):
    return assaystat.regress(pl.DataFrame(columns), value="y", log=False, **options)


def test_small_samples_get_t_limits():
    row = regress({"x": range(8), "y": [1, 3, 2, 5, 4, 7, 9, 8]}, on="x")["estimates"][1]
    assert ((row["upper"] - row["estimate"]) / row["se"])[0] == approx(
        stats.t.ppf(0.975, 6) * (8 / 6) ** 0.5
    )


def test_a_factor_within_balanced_clusters_gets_hotellings_test():
    random = np.random.default_rng(0)
    y = random.normal([0, 0.2, 0.4], 0.2, (8, 3))[..., None] + random.normal(size=(8, 3, 100))
    lab, ward, _ = np.indices(y.shape).reshape(3, -1)
    report = regress(
        {"lab": lab, "ward": ward, "y": y.ravel()}, on="ward", factor="ward", cluster="lab"
    )
    contrasts = np.diff(y.mean(axis=2))
    t_squared = 8 * contrasts.mean(0) @ np.linalg.solve(np.cov(contrasts.T), contrasts.mean(0))
    assert report["tests"]["p_value"][0] == approx(stats.f.sf(t_squared * 6 / 14, 2, 6), rel=0.05)


def test_a_random_intercept_widens_the_predicted_distribution():
    random = np.random.default_rng(0)
    lab, x = np.arange(120) % 6, random.normal(size=120)
    y = x + random.normal(0, 2, 6)[lab] + random.normal(size=120)
    report = regress({"lab": lab, "x": x, "y": y}, on="x", random="lab", predict="x=0", cutoff=2)
    fit = report.fit
    expected = stats.norm.sf(2, fit.coefficients["intercept"], np.hypot(fit.scale, fit.cluster_sd))
    assert report["predictions"]["share_above"][0] == approx(expected, abs=1e-3)


def test_the_shortcuts_ignore_the_sign_or_move_one_dilution_outwards():
    data = pl.DataFrame({"x": range(7), "mic": ["<=1", "2", "<=1", "4", "2", ">8", "8"]})
    rows = assaystat.regress(data, on="x", compare=True)["comparison"].filter(term="x")
    ignored, adjusted = [0, 1, 0, 2, 1, 3, 3], [-1, 1, -1, 2, 1, 4, 3]
    slopes = [stats.linregress(range(7), y).slope for y in (ignored, adjusted)]
    assert rows["estimate"][2:].to_list() == approx(slopes)


@pytest.mark.parametrize("copies", [1, 1000])
def test_a_scale_on_its_way_to_infinity_is_not_reported(copies):
    """Nothing lies between 2 and 4, so the wider the curve, the better it fits."""
    data = {"y": ["<2", ">4"], "count": [71 * copies, 9 * copies]}
    report = regress(data)
    assert report["summary"].select("scale", "log_scale_se").row(0) == (None, None)
    assert report.answer.startswith("The mean and spread cannot be estimated")


def test_censored_results_alone_can_show_the_scale():
    """By hand: 20% lie under 2 and 70% under 4."""
    report = regress({"y": ["<2", ">2", "<4", ">4"], "count": [200, 800, 700, 300]})
    assert report.fit.scale == approx(2 / (stats.norm.ppf(0.7) - stats.norm.ppf(0.2)))


@pytest.mark.parametrize("copies", [1, 1000])
def test_at_an_infinite_scale_a_factor_gets_the_g_test_of_the_two_sides(copies):
    counts = np.array([[71, 9], [71, 9]]) * copies + [[0, 0], [0, 90]]
    data = {"ward": [*"aabb"], "y": ["<2", ">4"] * 2, "count": counts.ravel()}
    expected = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood")
    assert regress(data, on="ward")["tests"]["chi_squared"][0] == approx(expected.statistic)


def test_weights_get_wald_tests_by_name_and_one_effective_number():
    data = {"x": range(6), "y": [1, 3, 2, 5, 4, 7], "w": [1, 1, 1, 1, 1, 2]}
    report = regress(data, on="x", weight="w", count="none")
    table = next(each for each in report.result.tables if each.name == "tests")
    assert table.caption == "Wald tests that allow for the weights."
    assert "tested by Wald tests" in report.result.methods
    report = regress({**data, "w": [3, 3, 3, 3, 3, 4]}, on="x", weight="w", count="none")
    assert report["summary"]["n"][0] == 6  # Kish's is 19^2 / 61 = 5.9
    assert "(6 results" in report.answer
