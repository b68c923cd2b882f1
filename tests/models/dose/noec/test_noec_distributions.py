import numpy as np
import pytest
from scipy.special import stdtr

from assaystat.models.dose.noec.distributions import critical, dunnett, williams


@pytest.mark.parametrize("df", [1, 2, 7, 1000])
@pytest.mark.parametrize("shared", [0.1, 0.5, 0.95])
def test_one_comparison_is_a_t_test(df, shared):
    shares = np.array([shared])
    for tail in (dunnett(shares, df), williams(shares, df)[0]):
        for statistic in (-1, 0.5, 2, 4):
            assert tail(statistic) == pytest.approx(stdtr(df, -statistic), rel=1e-3)


def test_critical_values_cut_off_five_percent_of_simulated_statistics():
    rng, draws, sizes = np.random.default_rng(1), 400_000, np.array([8, 4, 4, 4, 4])
    means = rng.normal(size=(draws, 5)) / np.sqrt(sizes)
    error = np.sqrt(rng.chisquare(10, draws) / 10 * (1 / 8 + 1 / 4))
    falls = (means[:, :1] - means[:, 1:]) / error[:, None]
    running = falls[:, ::-1].cumsum(axis=1) / np.arange(1, 5)
    shared = np.full(4, 4 / 12)
    for statistics, tail in [(falls, dunnett(shared, 10)), (running, williams(shared, 10)[-1])]:
        assert np.mean(statistics.max(axis=1) > critical(tail)) == pytest.approx(0.05, abs=0.001)
