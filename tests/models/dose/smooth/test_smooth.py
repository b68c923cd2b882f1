import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import gammaln
from scipy.stats import norm, t

from assaystat.models.dose.assays import Assays, Effect, Spread, Target
from assaystat.models.dose.smooth import fit as smooth
from assaystat.models.dose.smooth.curves import SHAPES
from assaystat.models.dose.smooth.likelihood import SmoothLikelihood
from assaystat.models.dose.smooth.parameters import ByControl, ByEffect

DOSES = [0, 1, 2, 4, 8, 16]
KNOWN = Spread.known(1)
INF, NAN = np.inf, np.nan


def pooled(dose, total, response, family="binomial"):
    doses, group = np.unique(dose, return_inverse=True)
    sums = (
        np.bincount(group, np.broadcast_to(each, len(dose)))[None] for each in (total, response)
    )
    return Assays(doses[None] / doses.max(), *sums, family)


def binomial_coefficients(total, alive):
    total, alive = np.array(total), np.array(alive)
    return (gammaln(total + 1) - gammaln(alive + 1) - gammaln(total - alive + 1)).sum()


def triple(found, unit=16):
    return unit * np.r_[found.estimate, found.lower, found.upper]


@pytest.mark.parametrize("curve", SHAPES)
@pytest.mark.parametrize("family", ["binomial", "poisson", "gaussian"])
@pytest.mark.parametrize("by", ["top", "log top", "relative", "absolute"])
def test_derivatives(check_derivatives, curve, family, by):
    likelihood = SmoothLikelihood(pooled(DOSES, 10, [9, 8, 8, 5, 2, 1], family), SHAPES[curve])
    tests = np.zeros(4, dtype=int)
    if "top" in by:
        parameters = ByControl(likelihood, tests, np.full(4, -1.2), by == "top")
    else:
        parameters = ByEffect(likelihood, tests, Target(np.full(4, 0.6), by == "absolute"))

    def objective(points):
        members = np.arange(len(points))
        terms = parameters.terms(points, members)
        return likelihood(terms, tests[members]).derivatives()

    check_derivatives(objective, np.array([-0.7, 1.8, 0.4, 0.6])[: 3 + likelihood.floored])


def test_the_example_tests_reach_their_global_maxima(examples, reference):
    data = pl.read_csv(examples / "survival_tests.csv")
    exact = pl.read_csv(reference / "survival_tests.csv", infer_schema_length=None)
    exact = exact.filter(method="exact_LL3")
    dose, total, alive = np.ones((len(exact), 16)), *np.zeros((2, len(exact), 16))
    constant = np.zeros(len(exact))
    for row, name in enumerate(exact["dataset"]):
        own = data.filter(dataset=name)
        test = pooled(own["conc"], own["n"], own["alive"])
        for batch, values in ((dose, test.dose), (total, test.total), (alive, test.response)):
            batch[row, : values.size] = values
        constant[row] = binomial_coefficients(own["n"], own["alive"])
    fit = smooth.fit(Assays(dose, total, alive), "log-logistic")
    np.testing.assert_allclose(fit.loglik + constant, exact["loglik"], atol=1e-4)
    ok = (exact["status"] == "ok").to_numpy()
    for ours, theirs in (("control", "top"), ("slope", "slope"), ("ec50", "loc")):
        np.testing.assert_allclose(fit.coefficients[ours][ok], exact[theirs].filter(ok), rtol=1e-3)
    assert np.isinf(fit.coefficients["slope"][~ok]).all()
    assert ((fit.coefficients["control"] == 1) == (exact["top"] == 1).to_numpy()).all()


def test_real_series_fit_at_least_as_well_as_in_drc(validation):
    curves = {"LL.3": "log-logistic", "LL.4": "log-logistic", "W1.3": "weibull", "W1.4": "weibull"}
    compared = 0
    for case in json.loads((validation / "expected/dose_drc.json").read_text())["fits"]:
        survival = case["type"] == "binomial"
        if case["model"] not in curves or case["model"].endswith("3") != survival:
            continue
        x, y, theirs = np.array(case["x"]), np.array(case["y"]), case["parameters"]
        if survival and "independent_global_mle" not in case and theirs["d"] > 1:
            continue
        if survival:
            fit = smooth.fit(pooled(x, case["n"], y), curves[case["model"]])
            loglik = fit.loglik[0] + binomial_coefficients(case["n"], y)
        else:
            unit = max(y[x == dose].mean() for dose in x)
            fit = smooth.fit(pooled(x, 1, y / unit, "gaussian"), curves[case["model"]])
            residuals = y - unit * fit.predict(x[None] / x.max())[0]
            loglik = norm.logpdf(residuals, scale=np.sqrt(np.mean(residuals**2))).sum()
        best = case.get("independent_global_mle", theirs | {"loglik": case["loglik"]})
        if not survival and best["c"] < 0 <= min(y[x == dose].mean() for dose in x):
            # drc lets the floor of a positive response go negative.
            assert fit.coefficients["floor"][0] == pytest.approx(0, abs=1e-6), case["file"]
            assert loglik < best["loglik"]
            compared += 1
            continue
        assert -1e-5 < loglik - best["loglik"] < 0.02, case["file"]
        if np.isfinite(fit.coefficients["slope"][0]):
            location = fit.coefficients.get("ec50", fit.coefficients.get("scale"))
            assert location[0] * x.max() == pytest.approx(best["e"], rel=0.01), case["file"]
        compared += 1
    assert compared >= 35


def test_hard_cases(validation):
    cases = json.loads((validation / "expected/dose_hard_cases.json").read_text())
    for case in (case for case in cases if "measured" in case):
        fit = smooth.fit(pooled(case["conc"], case["n"], case["alive"]), "log-logistic")
        unit, values = max(case["conc"]), fit.coefficients
        ours = {
            "top": values["control"][0],
            "slope": values["slope"][0],
            "ec50": values["ec50"][0] * unit,
            "loglik": fit.loglik[0] + binomial_coefficients(case["n"], case["alive"]),
        }
        assert ours == pytest.approx(case["measured"]["LL3"], rel=1e-5)
        if "absolute_se" in case["measured"]:
            half = Effect(0.5, absolute=True)
            dose = fit.effects([half], KNOWN)[0].estimate[0] * unit
            se = dose * fit.log_se(half, KNOWN)[0]
            assert se == pytest.approx(case["measured"]["absolute_se"], rel=1e-3)


@pytest.mark.parametrize("curve", SHAPES)
@pytest.mark.parametrize(
    ("alive", "slope", "ec50"),
    [
        ([10, 10, 10, 0, 0, 0], INF, [NAN, 2, 4]),
        ([10, 10, 10, 10, 10, 10], NAN, [INF, 16, INF]),
        ([10, 0, 0, 0, 0, 0], NAN, [0, 0, 1]),
        ([0, 0, 0, 0, 0, 0], NAN, [NAN, 0, INF]),
    ],
)
def test_data_without_partial_kills_give_a_bracket(curve, alive, slope, ec50):
    fit = smooth.fit(pooled(DOSES, 10, alive), curve)
    np.testing.assert_equal(fit.coefficients["slope"], [slope])
    np.testing.assert_equal(triple(fit.effects([Effect(0.5)], KNOWN)[0]), ec50)
    assert np.isnan(fit.effects([Effect(0.5)], KNOWN, "delta")[0].lower)
    assert fit.loglik[0] == pytest.approx(0)


def test_one_partial_kill_is_a_step_at_that_dose():
    fit = smooth.fit(pooled(DOSES, 10, [10, 10, 10, 3, 0, 0]), "log-logistic")
    assert (fit.coefficients["slope"], fit.coefficients["ec50"]) == (INF, 0.25)
    np.testing.assert_allclose(
        fit.predict(np.array([[0.24, 0.25, 0.26]])), [[1, 0.3, 0]], atol=1e-9
    )


def test_an_effect_below_the_floor_is_infinite():
    dose = np.array(DOSES)
    mean = 0.6 + 0.4 / (1 + (dose / 3) ** 2)
    fit = smooth.fit(pooled(dose, 4, 4 * mean, "gaussian"), "log-logistic")
    expected = {"control": 1, "slope": 2, "scale": 3 / 16, "floor": 0.6}
    assert {name: v[0] for name, v in fit.coefficients.items()} == pytest.approx(expected, rel=1e-5)
    fifth, half = fit.effects([Effect(0.2), Effect(0.5)], Spread(np.array([1e-4]), np.array([18])))
    assert 16 * fifth.estimate[0] == pytest.approx(3)
    np.testing.assert_equal(triple(half), [INF, INF, INF])


def test_spread_widens_both_kinds_of_interval_alike():
    test = pooled(DOSES, 2e5, np.array([16, 15, 13, 8, 3, 1]) * 1e4)
    fit, spread = smooth.fit(test, "weibull"), Spread(np.array([4.0]), np.array([5.0]))
    se = fit.log_se(Effect(0.1), KNOWN)[0]
    for interval in ("profile", "delta"):
        [found] = fit.effects([Effect(0.1)], spread, interval)
        width = np.log(found.upper / found.lower)[0]
        assert width == pytest.approx(2 * t.ppf(0.975, 5) * 2 * se, rel=2e-3)


def test_nsec_is_where_the_curve_meets_the_lower_limit_of_a_perfect_control():
    test = pooled(DOSES, 20, [20, 20, 18, 10, 3, 0])
    fit = smooth.fit(test, "log-logistic")
    assert fit.coefficients["control"] == 1
    nsec = fit.nsec(KNOWN)
    slope, middle = np.meshgrid(np.linspace(2, 6, 400), np.linspace(0.2, 0.35, 400))
    top = fit.predict(nsec.estimate[None])
    means = top / (1 + (test.dose / middle.reshape(-1, 1)) ** slope.reshape(-1, 1))
    drop = fit.loglik[0] - test.loglik(means).sum(axis=1).max()
    assert drop == pytest.approx(norm.ppf(0.95) ** 2 / 2, abs=2e-3)
    assert nsec.lower < nsec.estimate < nsec.upper


@pytest.mark.parametrize(
    ("family", "curve"),
    [("binomial", "log-logistic"), ("poisson", "weibull"), ("gaussian", "log-logistic")],
)
def test_a_result_is_the_same_alone_in_a_batch_and_in_chunks(monkeypatch, family, curve):
    means = [0.9, 0.9, 0.9, 0.8, 0.7, 0.5, 0.3, 0.2, 0.05]
    response = np.random.default_rng(1).binomial(10, means, (3, 9)).astype(float)
    dose, total = np.tile(np.r_[0, 2.0 ** np.arange(-7, 1)], (3, 1)), np.full((3, 9), 10.0)
    dose[1, 5:], total[1, 6:], response[1, 6:] = 1, 0, 0  # a shorter test, padded
    assays = Assays(dose, total, response, family)
    scale = 0.1 if family == "gaussian" else 1
    spread = Spread(scale * np.array([1, 1.5, 2]), np.array([INF, 12, 12]))

    def results(assays, spread):
        fit = smooth.fit(assays, curve)
        found = [*fit.effects([each], spread) for each in (Effect(0.1), Effect(0.5, True))]
        found.append(fit.nsec(spread))
        band = fit.band(np.tile(dose[0], (len(assays), 1)), spread)
        return np.column_stack([*(triple(each).reshape(3, -1).T for each in found), *band])

    whole = results(assays, spread)
    for test, doses in enumerate([9, 6]):
        alone = Assays(*(each[[test], :doses] for each in (dose, total, response)), family)
        np.testing.assert_array_equal(results(alone, spread[[test]])[0], whole[test])
    monkeypatch.setattr(smooth, "IN_CACHE", 18)
    np.testing.assert_array_equal(results(assays, spread), whole)


@settings(max_examples=25)
@given(
    st.lists(st.integers(0, 10), min_size=2, max_size=6),
    st.booleans(),
    st.sampled_from(list(SHAPES)),
    st.sampled_from(["binomial", "poisson", "gaussian"]),
)
def test_any_counts_give_ordered_limits(response, control, curve, family):
    test = pooled(DOSES[1 - control :][: len(response)], 10, response[: 5 + control], family)
    fit, spread = smooth.fit(test, curve), Spread(np.array([0.05]), np.array([20.0]))
    flat = test.loglik(np.full_like(test.dose, test.response.sum() / test.total.sum())).sum()
    assert fit.loglik[0] >= flat - 1e-6
    for found in fit.effects([Effect(0.1), Effect(0.5)], spread):
        assert found.lower <= found.upper
        assert not (found.estimate < found.lower or found.estimate > found.upper)
