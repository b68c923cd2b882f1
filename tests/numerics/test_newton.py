import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assaystat.numerics.newton import maximise, unbordered


def binomial(successes, trials):
    def objective(at, members):
        p = 1 / (1 + np.exp(-at[:, 0]))
        loglik = successes[members] * at[:, 0] - trials * np.logaddexp(0, at[:, 0])
        gradient, information = np.zeros_like(at), np.zeros((*at.shape, at.shape[1]))
        gradient[:, 0], information[:, 0, 0] = successes[members] - trials * p, trials * p * (1 - p)
        return loglik, gradient, information

    return objective


@given(st.lists(st.integers(1, 99), min_size=1, max_size=8), st.floats(-20, 20))
def test_each_member_reaches_its_own_maximum_from_any_start(successes, start):
    successes = np.array(successes, dtype=float)
    optimum = maximise(binomial(successes, 100), np.full((len(successes), 1), start))
    assert optimum.converged.all()
    assert optimum.parameters[:, 0] == pytest.approx(
        np.log(successes / (100 - successes)), abs=1e-4
    )


def test_an_ignored_parameter_stays_at_its_start():
    optimum = maximise(binomial(np.array([30.0]), 100), np.array([[0.0, 7.0]]))
    assert optimum.parameters[0, 1] == 7


def test_a_maximum_at_infinity_is_followed_until_flat():
    optimum = maximise(binomial(np.array([0.0]), 100), np.zeros((1, 1)))
    assert optimum.loglik[0] == pytest.approx(0, abs=1e-8)


def test_climbs_out_of_a_region_that_is_not_concave():
    def two_hills(at, _):
        x = at[:, 0]
        return -((x**2 - 1) ** 2), (-4 * x * (x**2 - 1))[:, None], (12 * x**2 - 4)[:, None, None]

    optimum = maximise(two_hills, np.array([[0.01], [-0.3]]))
    assert optimum.parameters[:, 0] == pytest.approx([1, -1], abs=1e-4)


def test_a_bound_is_met_exactly():
    objective = binomial(np.array([90.0, 50.0]), 100)
    optimum = maximise(objective, np.full((2, 1), -5.0), bounds=(-1.0, 1.0))
    assert optimum.parameters[:, 0].tolist() == [1, pytest.approx(0, abs=1e-5)]


def test_a_companion_that_is_not_concave_leaves_the_steps_alone():
    def cosine(at, members):
        return np.cos(at[:, 0]), -np.sin(at), np.cos(at)[..., None]

    # At 1.6 the damping outweighs the wrong curvature, and at 3 it does not.
    alone = maximise(cosine, np.array([[1.6]]), iterations=6)
    together = maximise(cosine, np.array([[1.6], [3.0]]), iterations=6)
    assert alone.parameters[0] == together.parameters[0] != 1.6


def test_eliminating_blocks_takes_the_steps_of_the_whole_matrix():
    random = np.random.default_rng(0)
    bordered = np.zeros((8, 4))  # three blocks of two, and a border of two
    bordered[:6, :2], bordered[6:, 2:] = np.tile([[3, 1], [1, 2]], (3, 1)), 20 * np.eye(2)
    bordered[:6, 2:] = random.normal(size=(6, 2))
    square, peak = unbordered(bordered, 2), random.normal(size=8)
    assert (square == square.T).all()
    assert square[2:4, :6].tolist() == [[0, 0, 3, 1, 0, 0], [0, 0, 1, 2, 0, 0]]

    def climbed(information, block, iterations):
        def objective(at, _):
            gradient = (peak - at) @ square
            return np.vecdot(gradient, at - peak) / 2, gradient, information[None].copy()

        return maximise(objective, np.zeros((1, 8)), iterations=iterations, block=block).parameters

    assert climbed(bordered, 2, 1) == pytest.approx(climbed(square, 0, 1))
    assert climbed(bordered, 2, 50)[0] == pytest.approx(peak, abs=1e-4)
