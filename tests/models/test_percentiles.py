import numpy as np

from assaystat.core.counts import Counts
from assaystat.models.percentiles import percentile_intervals


def test_a_percentile_is_the_first_interval_that_reaches_it():
    edges = np.array([-np.inf, 0, 1, 2, np.inf])
    results = Counts(edges[:-1], edges[1:], np.array([20.0, 30, 39, 11]))
    low, high = percentile_intervals(results, (0.1, 0.5, 0.51, 0.9))
    assert low.tolist() == [-np.inf, 0, 1, 2]
    assert high.tolist() == [0, 1, 2, np.inf]
