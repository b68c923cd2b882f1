import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from assaystat.numerics.tails import chi_squared_tail, critical_value, holm_adjusted, two_sided


@given(st.floats(0, 3000), st.integers(1, 1500))
def test_chi_squared_tail_matches_scipy(statistic, df):
    assert chi_squared_tail(statistic, df) == pytest.approx(stats.chi2.sf(statistic, df), rel=1e-8)


@pytest.mark.parametrize(("df", "tabled"), [(None, 1.95996), (4, 2.77645), (30, 2.04227)])
def test_critical_values_match_the_tables(df, tabled):
    assert critical_value(df) == pytest.approx(tabled, abs=1e-5)
    assert two_sided(np.array([-tabled, tabled]), df) == pytest.approx(0.05, abs=1e-5)


@pytest.mark.parametrize("df", [1, 2, 5])
def test_an_infinite_statistic_has_no_tail(df):
    assert chi_squared_tail(np.inf, df) == stats.chi2.sf(np.inf, df) == 0


def test_holm_steps_down_and_counts_an_unknown_p_value():
    found = holm_adjusted(np.array([0.04, np.nan, 0.01, 0.03, 0.9]))
    assert found == pytest.approx([0.12, np.nan, 0.05, 0.12, 1], nan_ok=True)
