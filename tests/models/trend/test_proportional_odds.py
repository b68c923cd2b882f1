import numpy as np

from assaystat.models.trend.proportional_odds import derivatives


def test_derivatives(check_derivatives):
    counts = np.array([[5.0, 0, 2, 1], [3, 4, 2, 0], [1, 2, 6, 3]])
    x = np.array([0, 0.5, 1])
    check_derivatives(
        lambda at: derivatives(np.tile(x, (len(at), 1)), np.tile(counts, (len(at), 1, 1)), at),
        np.array([-1, 0.2, 1.5, 0.7]),
    )
