"""The NEC and the piecewise logit against independent global maxima."""

import csv
import json

import numpy as np
import pytest
from scipy.special import gammaln

from assaystat.models.dose.assays import Assays, Spread
from assaystat.models.dose.threshold.nec import fit as nec
from assaystat.models.dose.threshold.piecewise import fit as piecewise


def pooled(dose, total, alive):
    """The test, the log of its replicates' binomial coefficients, and its highest dose."""
    total, alive = np.array(total, dtype=float), np.array(alive, dtype=float)
    doses, place = np.unique(np.array(dose, dtype=float), return_inverse=True)
    constant = (gammaln(total + 1) - gammaln(alive + 1) - gammaln(total - alive + 1)).sum()
    sums = (np.bincount(place, values)[None] for values in (total, alive))
    return Assays(doses[None] / doses[-1], *sums), constant, doses[-1]


def check_against_grid(fit, expected, top):
    """The references' limits are the last grid points within 1.92 of the maximum."""
    limits = np.minimum(fit.found.threshold.profile.hull(np.arange(1), np.array([1.920729])), 1)
    lower, upper = limits[:, 0] * top
    assert expected["lo"] - 0.01 * top <= lower <= expected["lo"] + 1e-4 * top
    assert expected["hi"] - 1e-4 * top <= upper <= expected["hi"] + 0.01 * top
    if expected["status"] == "ridge":
        assert fit.flat[0] < fit.flat[1] == pytest.approx(expected["hi"] / top, rel=1e-5)
    elif fit.flat[0] == fit.flat[1]:
        assert fit.flat[0] * top == pytest.approx(expected["loc"], abs=2e-4 * top)


def test_simulated_tests_reach_the_exact_maxima(examples, reference):
    tests = {}
    for row in csv.DictReader((examples / "survival_tests.csv").read_text().splitlines()):
        tests.setdefault(row["dataset"], []).append((row["conc"], row["n"], row["alive"]))
    fitters = {
        "exact_NEC": nec.fit,
        "exact_logit_hinge_ML": lambda assays: piecewise.fit(assays, firth=False),
    }
    rows = csv.DictReader((reference / "survival_tests.csv").read_text().splitlines())
    rows = [row for row in rows if row["method"] in fitters]
    assert len(rows) == 216
    for row in rows:
        assays, constant, _ = pooled(*zip(*tests[row["dataset"]], strict=True))
        fit = fitters[row["method"]](assays)
        assert fit.loglik + constant == pytest.approx(float(row["loglik"]), abs=0.002)
        # One partial kill and then none alive is a ridge, though narrow ones are marked "ok".
        if fit.flat[0] < fit.flat[1]:
            assert assays.response[assays.dose > fit.flat[1] * 1.001].sum() == 0
        else:
            assert row["status"] == "ok"
            assert fit.flat[0] == pytest.approx(float(row["loc"]), abs=5e-4)
            assert fit.coefficients["slope"] == pytest.approx(float(row["slope"]), rel=0.005)


def test_real_series_reach_the_global_maxima(validation):
    fits = json.loads((validation / "expected/dose_drc.json").read_text())["fits"]
    series = [fit for fit in fits if fit["model"] == "NEC.3" and fit.get("independent_global_mle")]
    assert len(series) == 12
    for one in series:
        assays, constant, top = pooled(one["x"], one["n"], one["y"])
        fit, expected = nec.fit(assays), one["independent_global_mle"]
        assert fit.loglik + constant == pytest.approx(expected["loglik"], abs=1e-4)
        check_against_grid(fit, expected, top)


def test_real_measurements_fit_at_least_as_well_as_in_drc(validation):
    fits = json.loads((validation / "expected/dose_drc.json").read_text())["fits"]
    series = [fit for fit in fits if fit["model"] == "NEC.4" and fit["parameters"]["e"] >= 0]
    assert len(series) == 6
    for one in series:
        dose, response = np.array(one["x"]), np.array(one["y"])
        doses, place, total = np.unique(dose / dose.max(), return_inverse=True, return_counts=True)
        sums = np.bincount(place, response)
        unit = (sums / total).max()
        fit = nec.fit(Assays(doses[None], 1.0 * total[None], sums[None] / unit, "gaussian"))
        variance = np.mean((response - unit * fit.predict(doses[None])[0, place]) ** 2)
        assert -len(dose) / 2 * (np.log(2 * np.pi * variance) + 1) > one["loglik"] - 1e-4


def test_hard_cases(validation):
    cases = json.loads((validation / "expected/dose_hard_cases.json").read_text())
    cases = [case for case in cases if "measured" in case]
    assert len(cases) == 7
    for case in cases:
        assays, constant, top = pooled(case["conc"], case["n"], case["alive"])
        fit, expected = nec.fit(assays), case["measured"]["NEC"]
        assert fit.loglik + constant == pytest.approx(expected["loglik"], abs=1e-4)
        check_against_grid(fit, expected, top)
        default = fit.threshold(Spread.known(1))
        assert default.lower * top <= expected["lo"] < expected["hi"] < default.upper * top
