import numpy as np
import pytest
from scipy import optimize, stats

from assaystat.models.dose.assays import Concentrations
from assaystat.models.dose.averaging import average


def test_the_average_has_the_quantiles_of_the_mixture():
    centres, errors, weights = np.log([0.2, 0.4]), np.array([0.1, 0.3]), np.array([0.7, 0.3])
    shares = [0.5, 0.025, 0.975]
    found = [
        Concentrations(*np.exp(stats.norm.ppf(shares, centre, error))[:, None])
        for centre, error in zip(centres, errors, strict=True)
    ]
    expected = [
        optimize.brentq(lambda x, p: weights @ stats.norm.cdf(x, centres, errors) - p, -9, 9, share)
        for share in shares
    ]
    mixed = average(found, weights[:, None])
    assert np.log([mixed.estimate, mixed.lower, mixed.upper])[:, 0] == pytest.approx(expected)
