import numpy as np
import pytest
from scipy import stats

from assaystat.models.dose.family import FAMILIES

SUM_OF_TEN = {
    "binomial": lambda mean: stats.binom(10, mean),
    "poisson": lambda mean: stats.poisson(10 * mean),
    "gaussian": lambda mean: stats.norm(10 * mean, np.sqrt(10)),
}


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_agrees_with_scipy(name):
    family, step = FAMILIES[name], 1e-4
    mean = 0.3 + step * np.array([-1, 0, 1])
    data, peer = (np.full(3, 6.0), np.full(3, 10.0)), SUM_OF_TEN[name](mean)
    expected = peer.logpdf(6) if family.continuous else peer.logpmf(6)
    score, curvature = family.derivatives(mean, *data)
    assert np.diff(family.loglik(mean, *data)) == pytest.approx(np.diff(expected))
    assert score[1] == pytest.approx(np.diff(expected).mean() / step)
    assert curvature[1] == pytest.approx(np.diff(expected, 2)[0] / step**2, rel=1e-5)
    assert 10 * family.variance(mean) == pytest.approx(peer.var())
