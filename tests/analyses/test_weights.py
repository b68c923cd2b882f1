"""Sampling weights, against the textbook estimators."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

import assaystat
from assaystat.core.errors import InputError

CUTOFFS = pl.DataFrame({"drug": ["CIP", "AMP", "TET"], "value": [2, 2, 2]})


@pytest.fixture(scope="module")
def survey():
    """Resistance is commonest where the weights are heavy, so Kish's size alone is too large."""
    rng, n = np.random.default_rng(0), 3000
    heavy = rng.random(n) < 0.2
    resistant = rng.random(n) < np.where(heavy, 0.3, 0.02)
    mic = np.where(resistant, 16, rng.choice([0.125, 0.25, 0.25, 0.5], n))
    columns = {"year": rng.integers(2018, 2024, n), "w": np.where(heavy, 12.5, 1.0)}
    return pl.DataFrame(columns | dict.fromkeys(CUTOFFS["drug"], mic))


def share_and_size(survey):
    """The ratio estimator, and the size at which a binomial has its linearised variance."""
    w, y = survey["w"].to_numpy(), survey["CIP"].to_numpy() > 2
    share = np.average(y, weights=w)
    return share, share * (1 - share) * w.sum() ** 2 / ((w * (y - share)) ** 2).sum()


@pytest.mark.parametrize("analysis", [assaystat.antibiogram, assaystat.screen])
def test_a_share_and_its_effective_size(survey, analysis):
    share, size = share_and_size(survey)
    row = analysis(survey, cutoffs=CUTOFFS, weight="w")["distribution"].row(0, named=True)
    assert (row["percent_resistant"], row["n"]) == (pytest.approx(100 * share), round(size))


def test_multidrug_resistance_is_weighted(survey):
    share, size = share_and_size(survey)
    answer = assaystat.antibiogram(survey, cutoffs=CUTOFFS, weight="w").answer
    assert f"Of {size:,.0f} isolates, {share:.0%}" in answer


def test_each_year_has_its_own_weighted_share(survey):
    yearly = survey.with_columns(w=pl.col("w") * (pl.col("year") - 2017))
    found = assaystat.trend(yearly, drug="CIP", ecoff=2, weight="w")["share"]
    shares, sizes = zip(
        *(share_and_size(g) for _, g in survey.sort("year").group_by("year", maintain_order=True)),
        strict=True,
    )
    assert found["share_at_least"].to_list() == pytest.approx(shares)
    assert found["n"].sum() == pytest.approx(sum(sizes), rel=0.02)


def test_regression_has_the_sandwich_errors():
    rng, n = np.random.default_rng(1), 2000
    w, x = rng.choice([1.0, 8.0], n, p=[0.8, 0.2]), rng.normal(size=n)
    y = 0.3 * x + rng.normal(size=n) * np.sqrt(w) * abs(x)
    data = pl.DataFrame({"y": y, "x": x, "w": w})
    found = assaystat.regress(data, value="y", log=False, on="x", weight="w")["estimates"]
    peer = sm.WLS(y, sm.add_constant(x), weights=w).fit(cov_type="HC0")
    row = found.filter(term="x").row(0, named=True)
    assert row["estimate"] == pytest.approx(peer.params[1], rel=1e-4)
    assert row["se"] == pytest.approx(peer.bse[1], rel=0.01)


def test_the_wild_type_of_an_ecoff_is_the_weighted_one():
    mics = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16]
    data = pl.DataFrame({"MIC": mics, "count": [50, 200, 50, 2, 2, 50, 200, 50]})
    data = data.with_columns(w=pl.Series([1.0, 1, 1, 0.001, 0.001, 0.001, 0.001, 0.001]))
    summary = assaystat.ecoff(data, weight="w", bootstrap=0)["summary"]
    assert summary["n"][0] == pytest.approx(301, abs=1)


@pytest.mark.parametrize("weight", [0, -1, None])
def test_a_weight_must_be_above_zero(weight):
    data = pl.DataFrame({"year": [2020, 2021], "MIC": [1, 2], "w": [1, weight]})
    with pytest.raises(InputError, match="not a sampling weight"):
        assaystat.trend(data, ecoff=1, weight="w")


def test_a_weighted_antibiogram_repeats_to_the_last_digit(survey):
    uneven = survey.with_columns(w=np.random.default_rng(1).uniform(1, 3, len(survey)).round(1))
    runs = {assaystat.antibiogram(uneven, cutoffs=CUTOFFS, weight="w").to_json() for _ in range(3)}
    assert len(runs) == 1
