import numpy as np
import pytest

from assaystat.models.dose.family import FAMILIES
from assaystat.models.dose.rising import rises
from assaystat.models.dose.series import Series
from assaystat.models.dose.variance import dose_weights

MEANS = np.array([[1, 0.9, 0.7, 0.4, 0.2, 0.1]])
FOUR = np.full(MEANS.shape, 4.0)


@pytest.mark.parametrize(("family", "power"), [("gaussian", 2), ("poisson", 1)])
def test_the_weights_undo_a_constant_cv(family, power):
    weights = dose_weights(MEANS, 3 * (0.1 * MEANS) ** 2, 10 * FOUR, FAMILIES[family])
    assert weights == pytest.approx(MEANS**-power, rel=0.1)


def test_a_constant_variance_is_seldom_given_weights():
    squares = np.random.default_rng(0).chisquare(3, (4000, 6))
    weights = dose_weights(MEANS.repeat(4000, axis=0), squares, FOUR, FAMILIES["gaussian"])
    assert 0.01 < (weights > 1).any(axis=1).mean() < 0.06


@pytest.mark.parametrize("replicates", [1, 3])
def test_noise_is_seldom_taken_for_a_rise(replicates):
    dose = np.tile(np.repeat([0.0, 1, 2, 4, 8, 16], replicates), 4000)
    test = np.arange(4000).repeat(6 * replicates)
    response = np.random.default_rng(0).normal(10, 1, len(dose))
    assert rises(Series.of(test, dose, response, 1 + 0 * dose, "gaussian")).mean() < 0.02
