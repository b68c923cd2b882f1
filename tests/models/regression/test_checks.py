import numpy as np
import pytest

from assaystat.models.distributions import NORMAL
from assaystat.models.regression.censored import Censored
from assaystat.models.regression.checks import shape_test


def rejected(n, resistant):
    random, p_values = np.random.default_rng(1), []
    for _ in range(100):
        true = random.normal(random.random(), 0.6, n) + 4 * (random.random(n) < resistant)
        high, count = np.unique_counts(np.ceil(true))
        model = Censored(np.ones((len(high), 1)), np.array([high - 1, high]), 1.0 * count, NORMAL)
        p_values.append(shape_test(model, model.fit().parameters[0]).p_value)
    return np.mean(np.array(p_values) < 0.01)


@pytest.mark.parametrize("n", [40, 400])
def test_a_narrow_bell_curve_is_rarely_rejected(n):
    assert rejected(n, resistant=0) <= 0.04


def test_a_small_second_peak_is_found():
    assert rejected(80, resistant=0.1) >= 0.9
