import numpy as np
import pytest
from scipy import stats

from assaystat.numerics.inference import Clusters, Estimate
from assaystat.numerics.score_test import score_test


def test_flat_directions_are_infinite_or_unknown_and_leave_the_rest_alone():
    estimate = Estimate.at(np.array([1.0, -25.0, 0.0]), np.diag([4.0, 1e-10, 0.0]))
    intervals = estimate.combine(np.eye(3))
    assert intervals.relation == ["=", "-inf", "not estimable"]
    assert intervals.se[0] == pytest.approx(0.5)
    assert np.isnan(intervals.lower[1:]).all()


def test_cluster_errors_equal_the_jackknife_of_least_squares():
    random = np.random.default_rng(0)
    cluster = np.repeat(np.arange(6), [3, 5, 8, 13, 21, 34])
    x = np.column_stack([np.ones(len(cluster)), random.normal(size=len(cluster))])
    y = random.normal(size=len(cluster)) + random.normal(size=6)[cluster]
    fit = np.linalg.lstsq(x, y)[0]
    own = [cluster == at for at in range(6)]
    clusters = Clusters(
        np.array([x[rows].T @ (y - x @ fit)[rows] for rows in own]),
        np.arange(6),
        np.array([x[rows].T @ x[rows] for rows in own]),
    )
    shifts = np.array([np.linalg.lstsq(x[~rows], y[~rows])[0] - fit for rows in own])
    estimate = Estimate.at(fit, x.T @ x, clusters)
    assert estimate.covariance == pytest.approx(shifts.T @ shifts * 5 / 6)
    assert 1 < estimate.jackknife.df(np.eye(2))[0] < 5  # the largest clusters carry the weight


def test_a_repeated_direction_costs_the_score_test_nothing():
    information = np.array([[2.0, 1, 1], [1, 2.5, 2.5], [1, 2.5, 2.5]])
    test = score_test(np.array([0.0, 3, 3]), information, nuisance=1)
    assert (test.statistic, test.df) == (pytest.approx(9 / (2.5 - 1 / 2)), 1)


def test_the_score_test_on_equal_clusters_is_students_t():
    scores = np.array([0.3, 1.9, -0.4, 2.2, 1.1, 0.8])
    clusters = Clusters(scores[:, None], np.arange(6), np.ones((6, 1, 1)))
    test = score_test(scores.sum(keepdims=True), np.array([[6.0]]), 0, clusters)
    assert test.p_value == pytest.approx(stats.ttest_1samp(scores, 0).pvalue)


def test_a_jackknife_by_blocks_is_the_dense_one():
    random = np.random.default_rng(0)
    level, cluster = random.integers(4, size=300), random.integers(6, size=300)
    design = np.hstack([np.eye(4)[level].repeat(2, axis=1), np.ones((300, 3))])
    design *= random.normal(size=design.shape)
    design[:, 1] = 0  # a parameter with no information
    design[cluster > 0, 2] = 0  # and one that rests on one cluster
    own = np.array([design[cluster == at].T @ design[cluster == at] for at in range(6)])
    gradients = np.eye(6)[cluster].T @ (design * random.normal(size=(300, 1)))
    dense, by_blocks = (
        Estimate.at(np.ones(11), own.sum(axis=0), Clusters(gradients, np.arange(6), own, blocks))
        for blocks in ((0, 0), (4, 2))
    )
    np.testing.assert_allclose(by_blocks.covariance, dense.covariance, atol=1e-10)
    lower = by_blocks.combine(np.eye(11)).lower
    np.testing.assert_allclose(lower, dense.combine(np.eye(11)).lower)
    assert np.flatnonzero(np.isnan(lower)).tolist() == [1, 2]
