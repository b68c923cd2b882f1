import numpy as np
import pytest

from assaystat.models.dose.assays import Assays, Spread
from assaystat.models.dose.smooth import fit as smooth

DOSES = np.array([0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1])


@pytest.mark.parametrize(("family", "dispersion"), [("poisson", 1.0), ("gaussian", 12.0)])
def test_with_a_floor_the_band_is_the_range_of_a_fine_grid_of_allowed_curves(family, dispersion):
    test = Assays(
        DOSES[None], np.full((1, 6), 8.0), 8 * np.array([[40.0, 37, 31, 19, 11, 8]]), family
    )
    top, floor, slope, middle = (
        each.reshape(-1, 1)
        for each in np.meshgrid(
            np.linspace(35, 45, 26),
            np.linspace(0, 11, 26),
            np.geomspace(1.2, 4.5, 26),
            np.geomspace(0.14, 0.3, 26),
        )
    )
    means = floor + (top - floor) / (1 + (DOSES / middle) ** slope)
    loglik = test.loglik(means).sum(axis=1) / dispersion
    allowed = means[loglik > loglik.max() - 3.8415 / 2]
    spread = Spread(np.array([dispersion]), np.array([np.inf]))
    lower, upper = smooth.fit(test, "log-logistic").band(test.dose, spread)
    np.testing.assert_allclose(lower[0], allowed.min(axis=0), atol=0.35)
    np.testing.assert_allclose(upper[0], allowed.max(axis=0), atol=0.35)


@pytest.mark.parametrize("shape", ["log-logistic", "weibull"])
def test_very_precise_results_keep_a_band_at_least_as_wide_as_the_pooled_mean_has(shape):
    dose, size = np.array([[0, *10.0 ** np.arange(-5, 1)]]), 1e6
    means = np.array([[0.8, 0.8, 0.65, 0.12, 0.1, 0.1, 0.1]])
    test = Assays(dose, np.full_like(dose, size), size * means, "gaussian")
    lower, upper = smooth.fit(test, shape).band(dose, Spread.known(1))
    assert (upper - lower > 2 * 1.96 / np.sqrt(7 * size)).all()
