import numpy as np
import pytest

from assaystat.models.dose.assays import Effect
from assaystat.models.dose.noec.limit import LimitTest


def false_bounds(samples, total, effect):
    dose = np.repeat([0.0, 1], samples.shape[1] // 2)
    found = np.array([LimitTest.of(dose, each, total).relation(effect) for each in samples])
    return max(np.mean(found == ">"), np.mean(found == "<"))


@pytest.mark.parametrize(("size", "control"), [(7, 1), (10, 0.9), (30, 0.9), (200, 0.8)])
@pytest.mark.parametrize("effect", [Effect(0.1), Effect(0.5), Effect(0.5, absolute=True)])
def test_a_bound_on_survival_is_seldom_false(size, control, effect):
    treated = (1 - effect.share) * (1 if effect.absolute else control)
    samples = np.random.default_rng(1).binomial(size, [control, treated], (1500, 2))
    assert false_bounds(samples, np.full(2, size), effect) < 0.06


def test_a_bound_on_a_response_is_false_one_time_in_twenty():
    means = np.repeat([10.0, 5], 4)
    samples = np.random.default_rng(2).normal(means, 0.2 * means, (2000, 8))
    assert 0.03 < false_bounds(samples, None, Effect(0.5)) < 0.06
