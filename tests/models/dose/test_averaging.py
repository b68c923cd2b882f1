import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import norm

from assaystat.models.dose.assays import Concentrations
from assaystat.models.dose.averaging import average


def lognormal(centre, error):
    return Concentrations(*np.exp(centre + error * norm.ppf([[0.5], [0.025], [0.975]])))


def test_the_limits_are_quantiles_of_the_weighted_mixture():
    found = average([lognormal(-2, 0.2), lognormal(-1, 0.5)], np.array([[0.7], [0.3]]))

    def excess(x, share):
        return 0.7 * norm.cdf(x, -2, 0.2) + 0.3 * norm.cdf(x, -1, 0.5) - share

    expected = [brentq(excess, -9, 9, args=(share,)) for share in (0.5, 0.025, 0.975)]
    assert np.log(np.r_[found.estimate, found.lower, found.upper]) == pytest.approx(expected)


def test_a_single_model_keeps_its_uneven_limits():
    found = average([Concentrations(*np.array([[0.3], [0.1], [0.4]]))], np.ones((1, 1)))
    assert np.r_[found.estimate, found.lower, found.upper] == pytest.approx([0.3, 0.1, 0.4])


def test_a_step_with_limits_but_no_estimate_still_counts():
    step = Concentrations(*np.array([[np.nan], [0.1], [0.4]]))
    found = average([step, lognormal(np.log(0.2), 0.01)], np.array([[0.5], [0.5]]))
    # The step alone has tails, at half the weight: they are its 5% points.
    factor = 2 ** (norm.ppf(0.95) / norm.ppf(0.975))
    assert np.r_[found.lower, found.upper] == pytest.approx([0.2 / factor, 0.2 * factor])
