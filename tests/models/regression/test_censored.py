import numpy as np
import pytest
from scipy import integrate, stats

from assaystat.models import distributions
from assaystat.models.regression.censored import Censored
from assaystat.models.regression.random_intercept import RandomIntercept
from assaystat.models.shared_range import common_limit

INF = np.inf
EDGES = np.array([[-INF, 0], [0, 1], [-1, 0], [1, INF], [0.3, 0.3], [-0.5, 1.5]]).T
DESIGN = np.column_stack([np.ones(6), np.linspace(-1, 1, 6)])
COUNTS = np.array([2.0, 1, 3, 1, 2, 1])
ERRORS = [
    (distributions.NORMAL, stats.norm),
    (distributions.LOGISTIC, stats.logistic),
    (distributions.SMALLEST_EXTREME, stats.gumbel_l),
    (distributions.student_t(4), stats.t(4)),
]


@pytest.mark.parametrize(("ours", "theirs"), ERRORS)
def test_likelihood_and_derivatives(ours, theirs, check_derivatives):
    model, at = Censored(DESIGN, EDGES, COUNTS, ours), np.array([0.2, 0.4, -0.3])
    low, high = (EDGES - DESIGN @ at[:2]) / np.exp(at[2])
    chance = np.where(
        low == high, theirs.pdf(low) / np.exp(at[2]), theirs.cdf(high) - theirs.cdf(low)
    )
    assert model.derivatives(at[None])[0] == pytest.approx(COUNTS @ np.log(chance))
    assert ours.quantile(np.array([0.1, 0.7])) == pytest.approx(theirs.ppf([0.1, 0.7]))
    check_derivatives(model.derivatives, at)


def test_a_result_far_in_the_tail_keeps_its_likelihood():
    model = Censored(np.ones((1, 1)), np.array([[45.0], [46]]), np.ones(1), distributions.NORMAL)
    assert model.derivatives(np.zeros((1, 2)))[0] == pytest.approx(stats.norm.logsf(45), abs=1e-3)


def test_the_random_intercept_matches_brute_force(check_derivatives):
    cluster = np.array([0, 0, 1, 2, 2, 2])
    fixed = Censored(DESIGN, EDGES, COUNTS, distributions.NORMAL)
    model, at = RandomIntercept(fixed, cluster), np.array([0.2, 0.4, 0.9, -0.3])

    def joint(shift, rows):
        low, high = (EDGES[:, rows] - DESIGN[rows] @ at[:2] - shift) / np.exp(at[3])
        within = stats.norm.cdf(high) - stats.norm.cdf(low)
        chance = np.where(low == high, stats.norm.pdf(low) / np.exp(at[3]), within)
        return np.prod(chance ** COUNTS[rows]) * stats.norm.pdf(shift, 0, at[2])

    brute = [integrate.quad(joint, -8, 8, (cluster == each,), epsabs=0)[0] for each in range(3)]
    assert model.derivatives(at[None])[0][0] == pytest.approx(np.log(brute).sum(), abs=1e-6)

    def batched(points):
        return [
            np.concatenate(each)
            for each in zip(*map(model.derivatives, points[:, None]), strict=True)
        ]

    check_derivatives(batched, at, tolerance=1e-4)


def test_one_stray_does_not_set_the_common_range():
    low, high = np.array([[-INF, 7], [-INF, 2], [-INF, 0], [0, 1], [2, 3]]).T
    assert common_limit(low, high, np.array([1.0, 40, 10, 30, 20])) == 2
    assert common_limit(low, high, np.array([1.0, 0, 10, 30, 20])) == -INF
