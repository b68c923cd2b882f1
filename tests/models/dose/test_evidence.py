import math

import numpy as np
import pytest
from scipy import stats

from assaystat.models.dose import evidence
from assaystat.models.dose.assays import Assays


def falls(total, response, family, dispersion=1.0):
    dose = np.broadcast_to(np.linspace(0, 1, total.shape[1]), total.shape)
    return evidence.falls(Assays(dose, total, response, family), np.full(len(total), dispersion))


@pytest.mark.parametrize("steps", [2, 5, 20, 50])
@pytest.mark.parametrize("family", ["binomial", "poisson", "gaussian"])
def test_chance_alone_seldom_shows_a_fall_however_many_the_doses(family, steps):
    random, total = np.random.default_rng(steps), np.full((10_000, steps + 1), 30)
    response = {
        "binomial": lambda: random.binomial(total, 0.9),
        "poisson": lambda: random.poisson(2 * total),
        "gaussian": lambda: random.normal(total, np.sqrt(total)),
    }[family]()
    assert 0.018 < falls(1.0 * total, 1.0 * response, family).mean() < 0.05


@pytest.mark.parametrize(("gain", "found"), [(5.90, False), (5.96, True)])
def test_five_steps_need_a_gain_of_5_93(gain, found):
    # Three results against three: the gain is difference^2 / (2/3 x variance).
    difference = math.sqrt(gain * 2 / 3 * 4)
    response = np.array([[10 + difference] * 3 + [10] * 3])
    assert falls(np.ones((1, 6)), response, "gaussian", 4.0)[0] == found
    assert not falls(np.ones((1, 6)), response[:, ::-1], "gaussian", 4.0)[0]


def test_controls_differ_where_students_test_says_so():
    values = np.random.default_rng(0).normal([0, 0, 0, 2, 2, 2, 2], 1, (300, 7))
    test, plain = np.arange(300).repeat(7), np.tile(np.arange(7) < 3, 300)
    repeats = np.array([plain, ~plain], dtype=int)
    found = evidence.controls_differ(test, values.ravel(), np.ones(2100), repeats, quantal=False)
    expected = stats.ttest_ind(values[:, :3], values[:, 3:], axis=1).pvalue < 0.05
    assert found.tolist() == expected.tolist()
