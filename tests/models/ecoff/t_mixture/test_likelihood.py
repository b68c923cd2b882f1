import numpy as np
import pytest
from scipy import stats

from assaystat.models.ecoff.t_mixture.likelihood import Bins, degrees_of_freedom, derivatives

LOW = np.array([-np.inf, 0, 1, 2, 4, 1, 5])
HIGH = np.array([0, 1, 2, 3, 5, np.inf, np.inf])
COUNTS = np.array([3.0, 7, 0, 9, 4, 2, 1])


def objective(at):
    counts, rates = np.tile(COUNTS, (len(at), 1)), np.full(len(at), 0.7)
    return derivatives(Bins.between(LOW, HIGH), counts, rates, at)


@pytest.mark.parametrize(
    "at",
    [
        [0.9, 2, 0.3, 0.4],
        [0.6, 0.5, -0.2, 1.3, 0.7, 3, 0.1, 0.0],
        [0.5, 0, 0, -0.2, 0.0, 2, 0.5, 0.5, -0.8, 4, -0.5, 0.1],
    ],
)
def test_derivatives(check_derivatives, at):
    check_derivatives(objective, np.array(at), step=1e-4, tolerance=1e-4)


def test_value_is_the_likelihood_times_inverse_gamma_densities():
    def expected(at):
        root, location, log_scale, heaviness = at.reshape(-1, 4).T
        t = stats.t(degrees_of_freedom(heaviness), location, np.exp(log_scale))
        loglik = COUNTS @ np.log((t.cdf(HIGH[:, None]) - t.cdf(LOW[:, None])) @ root**2)
        return loglik + stats.invgamma.logpdf(np.exp(2 * log_scale), 0.05, scale=0.7).sum()

    at = np.array([[0.6, 0.5, -0.2, 1.3, 0.8, 3, 0.1, 0.2], [0.8, 1, 0.4, 0.3, 0.6, 2, -1, 0.5]])
    assert np.diff(objective(at)[0])[0] == pytest.approx(expected(at[1]) - expected(at[0]))
