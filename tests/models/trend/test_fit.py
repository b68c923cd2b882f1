import pickle

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat import InputError
from assaystat.core.counts import Counts
from assaystat.models.trend.candidates import parse_all
from assaystat.models.trend.fit import TrendFit
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.study import TrendStudy
from assaystat.models.trend.timeline import Timeline


@pytest.fixture(scope="module")
def report(examples):
    return assaystat.trend(examples / "salmonella_ciprofloxacin.csv", ecoff=0.06, scatter="none")


def two_by_two(counts, model="0/sign", timeline=None):
    """Susceptible and resistant isolates at time 0, and then at time 2."""
    high = np.array([0.0, 1, 0, 1])
    results = Counts(high - 1, high, np.array(counts, float))
    timeline = timeline or Timeline.of_numbers("t", np.array([0.0, 2]))
    sample = TrendSample.of(results, timeline, np.array([0, 0, 1, 1]))[results.count > 0]
    return TrendFit.of(TrendStudy(sample, 0, parse_all([model], 2)))


def test_the_fit_has_the_values_of_table_4(report):
    fit = pickle.loads(pickle.dumps(report.fit))
    se = dict(zip(fit.coefficients, np.sqrt(np.diag(fit.vcov)), strict=True))
    assert fit.model == "0/x"
    assert fit.coefficients["resistant_slope"] == pytest.approx(0.0590, abs=5e-5)
    assert se["resistant_slope"] == pytest.approx(0.0131, abs=5e-5)
    assert fit.coefficients["intercept 0.03"] == pytest.approx(2.515, abs=2e-3)
    assert se["intercept 0.03"] == pytest.approx(0.200, abs=2e-3)
    assert fit.coefficients["intercept <=0.008"] == -np.inf
    assert np.isnan(se["intercept <=0.008"])
    assert 8 * np.log(report["summary"]["n"][0]) - 2 * fit.loglik == pytest.approx(1745.8, abs=0.06)


@pytest.mark.parametrize("year", [2002, 2009, 2015.5])
def test_predictions_follow_from_the_published_estimates(report, year):
    intercepts = np.array([-np.inf, 1.181, 2.515, 0, -1.247, -0.892, -1.487, -3.788])
    odds = np.exp(intercepts + 0.059 * (year - 2002) * np.array([0, 0, 0, 0, 1, 2, 3, 4]))
    predicted = report.fit.predict(year)
    assert list(predicted.shares)[:4] == ["<=0.008", "0.016", "0.03", "0.06"]
    assert np.ravel([*predicted.shares.values()]) == pytest.approx(odds / odds.sum(), abs=1e-3)
    assert predicted.resistant == pytest.approx(odds[4:].sum() / odds.sum(), abs=1e-3)


@pytest.mark.parametrize("model", ["(x t, sign t2)/0", "x log t/x t^-0.5", "0/x period"])
def test_predictions_at_the_periods_give_the_models_likelihood(examples, model):
    table = pl.read_csv(examples / "salmonella_ceftiofur.csv").filter(pl.col("count") > 0)
    fit = assaystat.trend(table, ecoff=2, model=[model], scatter="none").fit
    shares = fit.predict(table["year"].to_numpy() * 1.0).shares
    chances = [shares[mic][row] for row, mic in enumerate(table["mic"])]
    assert table["count"].to_numpy() @ np.log(chances) == pytest.approx(fit.loglik)


@pytest.mark.parametrize(("scatter", "within"), [("none", 1e-5), ("auto", 0.05)])
def test_a_model_of_the_share_alone_predicts_the_share_table(examples, scatter, within):
    path = examples / "salmonella_ceftiofur.csv"
    report = assaystat.trend(path, ecoff=2, model="0/sign", scatter=scatter)
    predicted = report.fit.predict(report["share"]["period"].cast(int).to_numpy() * 1.0)
    ours = np.column_stack([predicted.resistant, predicted.lower, predicted.upper])
    shown = report["share"].select("fitted", "lower", "upper").to_numpy()
    assert ours == pytest.approx(shown, abs=within)


def test_counts_alone_give_woolfs_odds_ratio_and_covariance():
    fit = two_by_two([80, 20, 50, 50])
    assert list(fit.coefficients.values()) == pytest.approx([np.log(4) / 2, np.log(1 / 4)])
    first = 1 / 80 + 1 / 20
    expected = np.array([[(first + 2 / 50) / 4, -first / 2], [-first / 2, first]])
    assert fit.vcov == pytest.approx(expected, rel=1e-4)
    assert fit.predict([1, 4]).resistant == pytest.approx([1 / 3, 4 / 5])


@pytest.mark.parametrize(
    ("counts", "model"), [([80, 0, 50, 50], "0/sign"), ([80, 20, 50, 50], "0/sign period")]
)
def test_nothing_is_predicted_where_the_model_says_nothing(counts, model):
    between, last = two_by_two(counts, model).predict([1, 2]).resistant
    assert np.isnan(between)
    assert last == pytest.approx(0.5, abs=1e-4)


def test_levels_are_predicted_by_name():
    fit = two_by_two([80, 20, 50, 50], timeline=Timeline.of_levels("gene", ["no", "yes"]))
    assert fit.predict(["yes", "no"]).resistant == pytest.approx([0.5, 0.2])
    with pytest.raises(InputError, match='some of "no", "yes"'):
        fit.predict([0.5])


def test_each_group_has_its_own_fit(examples, report):
    table = pl.read_csv(examples / "salmonella_ciprofloxacin.csv")
    doubled = table.with_columns(pl.col("count") * 2)
    both = pl.concat([table.with_columns(lab=pl.lit("A")), doubled.with_columns(lab=pl.lit("B"))])
    fits = assaystat.trend(both, ecoff=0.06, model=["0/x"], by=["lab"], scatter="none").fits
    assert fits["lab A"].loglik == pytest.approx(report.fit.loglik)
    assert fits["lab B"].loglik == pytest.approx(2 * report.fit.loglik)
