import json

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from assaystat.models.dose.assays import Assays, Effect, Spread
from assaystat.models.dose.classical import probit

DOSES = np.array([0, 1, 2, 4, 8, 16]) / 16
KNOWN = Spread.known(1)


def assays(alive, total=20, dose=DOSES):
    alive = np.atleast_2d(alive).astype(float)
    return Assays(np.broadcast_to(dose, alive.shape), np.zeros_like(alive) + total, alive)


def figures(fit, share=0.5, spread=KNOWN):
    (found,) = fit.effects([Effect(share)], spread)
    return np.array([found.estimate, found.lower, found.upper])[:, 0]


def survival(control, slope, lc50):
    return control * ndtr(-slope * np.log10(np.maximum(DOSES, 1e-300) / lc50))


def test_epa_worked_example(validation):
    examples = json.loads((validation / "expected/dose_drc.json").read_text())
    printed = examples["epa_worked_examples"]["epa_acute_table20.csv"]["probit"]
    table = np.genfromtxt(validation / "data/dose/epa_acute_table20.csv", delimiter=",", names=True)
    data = assays(20 - table["probit"], 20, table["conc"] / 100)
    fit = probit.fit(data)
    assert fit.coefficients["control"][0] == 1
    assert 100 * figures(fit) == pytest.approx([printed["lc50"], *printed["ci"]], abs=6e-4)
    lc1 = 100 * figures(fit, 0.01)
    assert lc1 == pytest.approx([printed["lc1"], *printed["lc1_ci"]], abs=6e-4)
    fitted, alive = fit.predict(data.dose)[0, 1:], data.response[0, 1:]
    pearson = ((alive - 20 * fitted) ** 2 / (20 * fitted * (1 - fitted))).sum()
    assert pearson == pytest.approx(printed["pearson"], abs=6e-4)


def test_natural_mortality_matches_optim_in_r():
    fit = probit.fit(assays([17, 17, 15, 9, 3, 0]))
    found = [fit.control[0], fit.coefficients["slope"][0], 16 * figures(fit)[0], fit.loglik[0]]
    assert found == pytest.approx([0.8497167, 3.861059, 4.245298, -50.676127], rel=1e-5)


def test_derivatives(check_derivatives):
    data = assays([17, 17, 15, 9, 3, 0])
    position = np.linspace(-1.5, 1, 6)

    def objective(parameters):
        return probit.derivatives(parameters, data, np.tile(position, (len(parameters), 1)))

    check_derivatives(objective, np.array([0.4, 0.3, 1.7]))


@pytest.mark.parametrize(
    ("alive", "slope"),
    [
        ([20, 20, 20, 0, 0, 0], np.inf),
        ([20, 20, 20, 6, 0, 0], np.inf),
        ([18, 19, 18, 19, 7, 0], np.inf),
        ([20, 8, 9, 10, 11, 12], 0),
        ([20, 20, 20, 20, 20, 20], np.nan),
        ([20, 0, 0, 0, 0, 0], np.nan),
        ([0, 0, 0, 0, 0, 0], np.nan),
    ],
)
def test_no_concentration_without_a_finite_slope(alive, slope):
    fit = probit.fit(assays(alive))
    np.testing.assert_equal(fit.coefficients["slope"], [slope])
    assert np.isnan(figures(fit)).all()


def test_limits_are_unbounded_when_the_slope_is_in_doubt():
    fit = probit.fit(assays([20, 17, 14, 9, 5, 2]))
    assert np.isfinite(np.log(figures(fit))).all()
    assert figures(fit, spread=Spread(np.array([9.0]), np.array([3.0])))[1:].tolist() == [0, np.inf]


def test_padding_changes_nothing():
    alive = [17, 17, 15, 9, 3, 0]
    padded = assays([*alive, 0], np.array([20] * 6 + [0]), np.append(DOSES, 1))
    assert figures(probit.fit(padded)) == pytest.approx(figures(probit.fit(assays(alive))))


def test_no_curve_on_a_grid_fits_better():
    rng = np.random.default_rng(2)
    truth = survival(*rng.uniform([0.6, 0, 0.05], [1, 6, 1.5], (300, 3)).T[..., None])
    data = assays(rng.binomial(20, truth))
    axes = np.linspace(0.5, 1, 26), np.geomspace(0.1, 30, 25), np.geomspace(0.02, 50, 50)
    grid = survival(*(axis.reshape(-1, 1) for axis in np.meshgrid(*axes))).clip(1e-99, 1 - 1e-16)
    best = (data.response @ np.log(grid).T + (20 - data.response) @ np.log1p(-grid).T).max(axis=1)
    fit = probit.fit(data)
    assert (fit.loglik > best - 1e-6).all()
    assert data.loglik(fit.predict(data.dose)).sum(axis=1) == pytest.approx(fit.loglik, abs=1e-4)


@pytest.mark.parametrize("control", [1, 0.85])
@pytest.mark.parametrize("effect", [Effect(0.1), Effect(0.5), Effect(0.5, absolute=True)])
def test_limits_cover_the_truth(control, effect):
    alive = np.random.default_rng(3).binomial(40, survival(control, 3, 0.25), (1500, 6))
    (found,) = probit.fit(assays(alive, 40)).effects([effect], Spread.known(1500))
    truth = 0.25 * 10 ** (-ndtri((1 - effect.share) / (control if effect.absolute else 1)) / 3)
    # Fieller's limits take the estimates as normal, which costs the LC10 a few points.
    assert 0.91 < np.mean((found.lower < truth) & (truth < found.upper)) < 0.98
