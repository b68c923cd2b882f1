import numpy as np
import pytest

from assaystat.models.dose.assays import Spread
from assaystat.models.dose.family import FAMILIES
from assaystat.models.dose.rising import rises
from assaystat.models.dose.series import Series
from assaystat.models.dose.variance import count_spread, dose_weights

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


def test_small_counts_do_not_pull_the_dispersion_down():
    mean = np.tile([30, 25, 15, 4, 0.8, 0.15], (2000, 1))
    random, four = np.random.default_rng(0), np.full(mean.shape, 4)
    counts = random.poisson(random.gamma(mean / 2, 2, (4, *mean.shape)))
    squares = ((counts - mean) ** 2 / mean).sum(axis=0)
    pearson = Spread(squares.sum(axis=1) / 24, np.full(2000, 24.0))
    found = count_spread(pearson, mean, squares, four)
    assert abs(np.median(found.dispersion) - 3) < abs(np.median(pearson.dispersion) - 3)
    assert found.dispersion.std() < 0.7 * pearson.dispersion.std()
    # A variance on df degrees of freedom has the relative variance 2 / df.
    assert 0.7 < found.dispersion.var() / 9 / (2 / found.df.mean()) < 1.3
