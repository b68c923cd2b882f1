import numpy as np
import pytest
from scipy.stats import shapiro

from assaystat.models.dose.noec.normality import shapiro_wilk


@pytest.mark.parametrize("n", [3, 4, 5, 6, 11, 12, 28, 300, 5000])
def test_the_p_value_is_scipys(n):
    random = np.random.default_rng(n)
    for values in (random.normal(size=n), random.exponential(size=n), np.arange(n) // 2 * 1.0):
        expected = shapiro(values).pvalue
        assert shapiro_wilk(np.sort(values)) == pytest.approx(expected, rel=1e-3, abs=1e-7)
