import numpy as np
import polars as pl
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
