import pickle

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.stats import binom

import assaystat

GROWTH = pl.DataFrame(
    {
        "conc": [0, 0, 0, 1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 32, 32],
        "growth": [10.2, 9.6, 10.5, 10.1, 9.7, 9.9, 9, 7.9, 7.1, 4.4, 5.1, 2.2, 2.9, 1.4, 1.9],
    }
)
# From R's nls: control, slope, the dose that places the curve, and floor; their standard errors;
# the correlation of slope and dose; the log-likelihood; the means at doses 3 and 12.
NLS = {
    "log-logistic": (
        [10.133610, 1.987425, 6.306910, 1.336319],
        [0.2028916, 0.2813980, 0.5240339, 0.4099497],
        [-0.3888919, -5.79554, 8.497993, 3.252521],
    ),
    "weibull": (
        [10.226210, 1.462116, 7.940163, 1.793182],
        [0.2303051, 0.1903129, 0.6457032, 0.3016826],
        [-0.3069273, -7.111312, 8.420448, 3.147197],
    ),
    "nec": (
        [10.02, 0.1491134, 1.5573939, 1.5577322],
        [0.18596799, 0.01892483, 0.29285979, 0.30538724],
        [0.5259044, -5.795989, 8.382138, 3.341066],
    ),
}


def survival(alive, conc=(0, 1, 2, 4, 8, 16), n=60):
    return pl.DataFrame({"conc": conc, "n": n, "alive": alive})


USUAL = survival([54, 53, 47, 33, 14, 3])


def errors(fit):
    return dict(zip(fit.coefficients, np.sqrt(np.diag(fit.vcov)), strict=True))


@pytest.mark.parametrize("model", NLS)
def test_a_measurement_matches_nls(model):
    fit = assaystat.dose(GROWTH, response="growth", model=model).fit
    terms = ["control", "slope", "threshold" if model == "nec" else "scale", "floor"]
    values, expected_errors, rest = NLS[model]
    assert [fit.coefficients[term] for term in terms] == approx(values, rel=1e-4)
    assert [errors(fit)[term] for term in terms] == approx(expected_errors, rel=1e-4)
    slope, place = map([*fit.coefficients].index, terms[1:3])
    correlation = fit.vcov[slope, place] / errors(fit)["slope"] / errors(fit)[terms[2]]
    assert [correlation, fit.loglik, *fit.predict([3, 12])] == approx(rest, rel=1e-4)


def test_survival_matches_drc():
    fit = assaystat.dose(USUAL, model="log-logistic").fit
    assert [*fit.coefficients.values()] == approx([0.901046, 2.258034, 4.869557], rel=1e-3)
    assert [fit.loglik, *fit.predict([3, 12])] == approx([-11.65155, 0.674966, 0.103999], rel=1e-3)
    # drc takes the observed information, which differs a little.
    assert [*errors(fit).values()] == approx([0.0315748, 0.3488754, 0.4975895], rel=0.03)


def test_a_probit_without_a_control_matches_glm():
    fit = assaystat.dose(survival([59, 52, 36, 14, 3], [1, 2, 4, 8, 16]), model="probit").fit
    ec50 = 10**0.6732204
    assert [*fit.coefficients.values(), fit.loglik] == approx([1, 3.099197, ec50, -8.779861], 1e-5)
    expected = [np.nan, 0.2897287, 0.03043134 * np.log(10) * ec50]
    assert [*errors(fit).values()] == approx(expected, rel=1e-4, nan_ok=True)


def test_the_average_gives_its_heaviest_curve_and_weighs_as_aic_does():
    report = assaystat.dose(GROWTH, response="growth")
    likelihoods = np.exp([rest[1] for *_, rest in NLS.values()])  # of curves of one size
    assert report["models"]["weight"].to_list() == approx(likelihoods / likelihoods.sum(), 1e-4)
    assert report.fit.model == "log-logistic"


@pytest.mark.parametrize("model", ["log-logistic", "weibull", "nec", "probit", "piecewise"])
def test_predictions_are_those_that_gave_the_likelihood(model):
    report = assaystat.dose(USUAL, model=model, breakpoints=2)
    fit = pickle.loads(pickle.dumps(report.fit))
    loglik = binom.logpmf(USUAL["alive"], 60, fit.predict(USUAL["conc"])).sum()
    assert loglik == approx(fit.loglik) == report["models"]["loglik"][0]


def test_each_group_has_its_own_fit_in_its_own_unit():
    larger = USUAL.with_columns(pl.col("conc") * 10**6, test=pl.lit("b"))
    both = pl.concat([USUAL.with_columns(test=pl.lit("a")), larger])
    first, second = assaystat.dose(both, by="test", model="log-logistic").fits.values()
    assert second.predict(3e6) == approx(first.predict(3))
    assert second.vcov == approx(first.vcov * np.outer([1, 1, 1e6], [1, 1, 1e6]), rel=1e-4)


def test_a_step_is_known_only_at_the_tested_doses():
    fit = assaystat.dose(survival([10, 10, 10, 0, 0, 0], n=10), model="log-logistic").fit
    assert fit.coefficients["slope"] == np.inf
    assert np.isnan(fit.vcov).all()
    assert fit.predict([2, 3, 4]) == approx([1, np.nan, 0], abs=1e-6, nan_ok=True)
    with pytest.raises(assaystat.InputError, match="negative"):
        fit.predict([-1])


def test_a_method_without_a_curve_has_no_fit():
    assert assaystat.dose(USUAL, model=["spearman-karber", "nec"]).fits == {}
