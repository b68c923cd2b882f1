import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assaystat.numerics import sums


@given(st.lists(st.floats(0.01, 100), min_size=20, max_size=200), st.integers(1, 19))
def test_sums_of_chunks_give_the_figures_of_the_whole(values, cut):
    values = np.array(values)
    mean = sums.mean(sums.moments(values[:cut]) + sums.moments(values[cut:]))
    assert mean == pytest.approx((values.mean(), values.std(ddof=1) / len(values) ** 0.5), abs=1e-5)
    median = sums.quantile(sums.histogram(values[:cut]) + sums.histogram(values[cut:]), 0.5).value
    assert median == pytest.approx(np.quantile(values, 0.5, method="inverted_cdf"), rel=0.004)
