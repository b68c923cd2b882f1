import numpy as np
import pytest

from assaystat.models.outbreak.experience import agent_profiles, incubation_range


def test_profiles_hold_the_sample_sd_with_the_commonest_agent_first():
    fever = np.array([70.0, 10, 20, 30])
    common, single = agent_profiles({"fever": fever}, ["a", "b"], np.array([0, 1, 1, 1]))
    assert (common.agent, common.count, single.sd) == ("b", 3, {})
    assert (common.mean["fever"], common.sd["fever"]) == pytest.approx((20, 10))


def test_one_long_time_does_not_pass_the_published_range():
    assert incubation_range(np.array([10.0] * 9 + [40])) == (8, 50)
    assert incubation_range(np.array([10.0] * 9 + [400])) == (8, 120)
    assert incubation_range(np.array([10.0] * 5 + [400] * 5)) == (8, 400)
