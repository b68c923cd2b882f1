import json

import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from assaystat.models.dose.classical.interpolation import falling_means, icp

DOSES = np.array([0, 0.25, 0.5, 1])


def figures(dose, response, total=None, share=0.5):
    found = icp(dose, np.array(response, dtype=float), total, [share], np.random.default_rng(0))
    return np.array([found.estimate, found.lower, found.upper])[:, 0]


def test_smoothing_is_isotonic_regression():
    rng = np.random.default_rng(1)
    means, total = rng.normal(size=(100, 8)), rng.integers(1, 9, (100, 8)).astype(float)
    expected = [
        isotonic_regression(row, weights=weights, increasing=False).x
        for row, weights in zip(means, total, strict=True)
    ]
    np.testing.assert_allclose(falling_means(means * total, total), expected)


def test_epa_worked_example(validation):
    examples = json.loads((validation / "expected/dose_drc.json").read_text())
    printed = examples["epa_worked_examples"]["epa_ceriodaphnia_m1.csv"]
    path = validation / "data/dose/epa_ceriodaphnia_m1.csv"
    dose, young = np.loadtxt(path, delimiter=",", skiprows=1).T
    found = 25 * icp(dose / 25, young, None, [0.25, 0.5], np.random.default_rng(0)).estimate
    assert found[0] == pytest.approx(printed["ic25"], abs=5e-5)
    assert found[1] == pytest.approx(printed["ic50"], abs=5e-3)


@pytest.mark.parametrize(
    ("response", "ic50"),
    [
        ([10, 8, 6, 2], 0.625),
        ([8, 12, 6, 2], 0.625),
        ([10, 9, 8, 5], 1),
        ([10, 9, 8, 7], np.inf),
        ([0, 0, 0, 0], np.nan),
    ],
)
def test_lone_measurements_have_an_estimate_but_no_limits(response, ic50):
    assert figures(DOSES, response) == pytest.approx([ic50, np.nan, np.nan], nan_ok=True)


def test_no_estimate_without_a_control():
    assert np.isnan(figures(DOSES[1:], [9, 5, 1])).all()


def test_upper_limit_is_open_when_resamples_miss_the_effect():
    found = figures(DOSES, [20, 19, 15, 9], np.full(4, 20.0))
    assert 0.5 < found[1] < found[0] < 1
    assert found[2] == np.inf


def test_row_order_changes_nothing():
    dose = DOSES.repeat(4)
    response = np.random.default_rng(2).normal(10 - 8 * dose)
    assert figures(dose[::-1], response[::-1]) == pytest.approx(figures(dose, response))


@pytest.mark.parametrize(("replicates", "coverage"), [(3, 0.92), (5, 0.92), (10, 0.86)])
def test_limits_cover_the_truth(replicates, coverage):
    """From seven replicates the EPA leaves the limits unexpanded, and they fall short of 95%."""
    rng, dose = np.random.default_rng(3), DOSES.repeat(replicates)
    found = np.array([figures(dose, rng.normal(10 - 8 * dose, 0.8)) for _ in range(300)])
    assert np.mean((found[:, 1] < 0.625) & (found[:, 2] > 0.625)) > coverage
    assert np.median(found[:, 2] - found[:, 1]) < 8 * found[:, 0].std()


def test_two_replicates_expand_the_limits_by_t_on_one_degree_of_freedom():
    # The treated mean is 2, 3 or 4 against a control of 10, so the IC50 is 5/8, 5/7 or 5/6.
    dose, response = np.array([0.0, 0, 1, 1]), np.array([10.0, 10, 2, 4])
    found = icp(dose, response, None, [0.5], np.random.default_rng(1))
    expected = 5 / 7 + 12.706 / 1.96 * (np.array([5 / 8, 5 / 6]) - 5 / 7)
    np.testing.assert_allclose(np.r_[found.lower, found.upper], expected, rtol=1e-3)


def test_the_limits_of_a_modest_rise_allow_for_its_control():
    """The response rises in a straight line by 80%, so by half at dose 0.625."""
    random, dose = np.random.default_rng(3), np.repeat(np.linspace(0, 1, 5), 4)
    covered = []
    for _ in range(200):
        measured = random.normal(10 + 8 * dose, 1)
        ceiling = 2 * measured[dose == 0].mean()
        found = [
            icp(dose, ceiling - measured, None, [0.5], random, 200, given)
            for given in (ceiling, None)
        ]
        covered.append([each.lower[0] < 0.625 < each.upper[0] for each in found])
    allowed, exact = np.mean(covered, axis=0)
    assert exact < 0.87 < allowed
