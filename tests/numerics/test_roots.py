import numpy as np
import pytest

from assaystat.numerics.roots import bisect, crossing, outward_crossing, overshoot, range_above


def test_bisection_runs_either_way():
    found = bisect(lambda x: (x**2 < 2) == [True, False], np.array([0, 2]), np.array([2, 0]), 40)
    assert found == pytest.approx([2**0.5] * 2)


@pytest.mark.parametrize(("way", "expected"), [(1, 17.53934), (-1, 5.010766)])
def test_profile_limits_of_a_poisson_mean(way, expected):
    """The roots of 10 log(mean / 10) - mean + 10 = -1.920729."""

    def evaluate(rows, log_mean):
        return overshoot(10 * log_mean - np.exp(log_mean), 10 * np.log(10) - 10, 1.920729)

    root = outward_crossing(evaluate, np.log([10.0]), way * 0.1, way * 9, close=1e-6)
    assert np.exp(root) == pytest.approx([expected], rel=1e-5)


def test_a_limit_past_the_far_end_is_infinite_and_one_before_the_start_is_the_start():
    limits = np.array([7.9, 8.1, -1])
    root = outward_crossing(lambda rows, at: at - limits[rows], np.zeros(3), 1, 8)
    assert root == pytest.approx([7.9, np.inf, 0])


def test_the_outermost_of_several_crossings_is_found():
    ends = np.array([[-1.0, 8.0]])
    root = crossing(lambda rows, at: np.sin(at), ends, np.sin(ends), probes=14)
    assert root == pytest.approx([2 * np.pi], abs=1e-3)


def test_the_range_above_a_level_is_found_however_narrow():
    centre, width = np.array([0.3, 0.71, 0.98, 0.5]), np.array([0.1, 1e-3, 0.1, 0.1])
    level = np.array([-1, -1, -1, 2.0])

    def loglik(rows, at):
        return -(((at - centre[rows]) / width[rows]) ** 2)

    low, high, peak = range_above(loglik, level, np.zeros(4), np.ones(4))
    assert ((low - centre) / width)[:3] == pytest.approx(-1, abs=0.03)
    assert ((high - centre) / width)[:3] == pytest.approx([1, 1, 0.2], abs=0.03)
    assert low[3] == high[3]
    assert peak == pytest.approx(0, abs=0.05)
