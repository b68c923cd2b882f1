import numpy as np

from assaystat.core.counts import Counts
from assaystat.models.percentiles import percentile_intervals


def test_a_percentile_is_the_first_interval_that_reaches_it():
    edges = np.array([-np.inf, 0, 1, 2, np.inf])
    results = Counts(edges[:-1], edges[1:], np.array([20.0, 30, 39, 11]))
    low, high = percentile_intervals(results, (0.1, 0.5, 0.51, 0.9))
    assert low.tolist() == [-np.inf, 0, 1, 2]
    assert high.tolist() == [0, 1, 2, np.inf]


def test_the_interval_is_just_what_the_censored_values_could_give():
    random = np.random.default_rng(0)
    for _ in range(50):
        true = np.ceil(random.normal(0, 2, 40))
        lowest, highest = random.integers(-3, 1, 40), random.integers(1, 4, 40)
        low = np.where(true <= lowest, -np.inf, np.minimum(true - 1, highest))
        high = np.where(true > highest, np.inf, np.maximum(true, lowest))
        lower, upper = percentile_intervals(Counts(low, high, np.ones(40)), (0.5, 0.9))
        ranks = [19, 35]
        assert (lower < np.sort(true)[ranks]).all()
        assert (np.sort(true)[ranks] <= upper).all()
        assert upper.tolist() == np.sort(high)[ranks].tolist()
