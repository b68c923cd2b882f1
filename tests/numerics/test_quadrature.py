import numpy as np
import pytest
from scipy import special, stats

from assaystat.numerics.quadrature import PanelRule, integrate, weighted_quantiles

LEVELS = np.array([0.025, 0.5, 0.975])
RULE = PanelRule(7, 0.025)


def test_finds_normal_peaks_of_any_width():
    mean, sd = np.array([0.3, -7.123, 2.5]), np.array([1, 1e-3, 1e-6])

    def integrand(at, owner):
        score = (at - mean[owner]) / sd[owner]
        return np.array([-(score**2) / 2, score**2])

    found = integrate(integrand, np.array([-10.0, 10]), np.arange(3), RULE)
    np.testing.assert_allclose(found.log_integral, np.log(sd * np.sqrt(2 * np.pi)), atol=1e-3)
    np.testing.assert_allclose(found.means, 1, atol=0.005)
    scores = (found.quantiles(LEVELS) - mean[:, None]) / sd[:, None]
    np.testing.assert_allclose(scores - special.ndtri(LEVELS), 0, atol=0.01)


@pytest.mark.parametrize("shape", [0.5, 3, 1e6])
def test_matches_the_gamma_function(shape):
    found = integrate(
        lambda at, _: np.array([shape * at - np.exp(at)]), np.array([-40.0, 20]), np.arange(1), RULE
    )
    assert found.log_integral[0] == pytest.approx(special.gammaln(shape), abs=0.003)
    levels = stats.gamma(shape).cdf(np.exp(found.quantiles(LEVELS)[0]))
    np.testing.assert_allclose(levels, LEVELS, atol=0.001)


def test_weighs_two_sharp_peaks():
    def integrand(at, _):
        left, right = -(((at - 0.21) / 1e-4) ** 2), np.log(3) - ((at - 0.83) / 1e-4) ** 2
        return np.array([np.logaddexp(left, right), at])

    found = integrate(integrand, np.array([0.0, 1]), np.arange(1), RULE)
    assert found.means[0, 0] == pytest.approx(0.25 * 0.21 + 0.75 * 0.83, abs=0.001)


def test_a_jump_at_an_edge_is_exact():
    found = integrate(lambda at, _: np.log([1 + 2 * (at > 1)]), np.arange(3.0), np.arange(1), RULE)
    np.testing.assert_allclose(found.quantiles(np.array([0.125, 0.625])), [[0.5, 1.5]])


def test_weighted_quantiles_match_numpy():
    values, weights = np.random.default_rng(0).random((2, 4, 50))
    expected = np.quantile(values, LEVELS, axis=1, weights=weights, method="inverted_cdf")
    np.testing.assert_array_equal(weighted_quantiles(values, weights, LEVELS), expected.T)
