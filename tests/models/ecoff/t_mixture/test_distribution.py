import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from assaystat.core.errors import InputError
from assaystat.models.ecoff.t_mixture.distribution import TMixture

MIXTURE = TMixture([1, 6, 3], [30, 24, 12], [1, 2, 3], [50, 8, 3])
COMPONENT = st.tuples(
    st.floats(0.01, 1), st.floats(-50, 50), st.floats(0.1, 9), st.floats(0.2, 1e6)
)


def test_density_and_cdf_are_weighted_sums():
    x = np.array([5, 20, 29.5])
    each = stats.t([3, 8, 50], [12, 24, 30], [3, 2, 1])
    np.testing.assert_allclose(MIXTURE.density(x), each.pdf(x[:, None]) @ [0.3, 0.6, 0.1])
    np.testing.assert_allclose(MIXTURE.cdf(x), each.cdf(x[:, None]) @ [0.3, 0.6, 0.1])


@given(st.lists(COMPONENT, min_size=1, max_size=5), st.floats(1e-6, 1 - 1e-6))
def test_quantile_inverts_the_cdf_and_mirrors(components, p):
    mixture = TMixture(*np.transpose(components))
    x = mixture.quantile(p)
    assert mixture.cdf(x) == pytest.approx(p, rel=1e-8)
    assert mixture.mirrored().cdf(-x) == pytest.approx(1 - p, rel=1e-8)


def test_the_ends_are_infinite():
    assert MIXTURE.quantile([0, 1]).tolist() == [-np.inf, np.inf]
    assert MIXTURE.density([-np.inf, np.inf]).tolist() == [0, 0]


def test_samples_follow_the_cdf_and_repeat():
    assert stats.kstest(MIXTURE.sample(20_000), MIXTURE.cdf).pvalue > 0.01
    assert MIXTURE.sample(5, seed=1).tolist() == MIXTURE.sample(5, seed=1).tolist()
    assert MIXTURE.sample(5, seed=1).tolist() != MIXTURE.sample(5, seed=2).tolist()


@pytest.mark.parametrize(
    ("weight", "weights"),
    [(0.1, [1]), (0.2, [6 / 7, 1 / 7]), (0.7, [6 / 7, 1 / 7]), (1, [0.3, 0.6, 0.1])],
)
def test_wild_type_takes_components_from_the_top(weight, weights):
    wild = MIXTURE.wild_type(weight)
    np.testing.assert_allclose(wild.weights, weights)
    assert wild.locations.tolist() == [12, 24, 30][-len(weights) :]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TMixture([1, 1], [0], [1], [5]), "for each component"),
        (lambda: TMixture([1], [np.nan], [1], [5]), "finite"),
        (lambda: TMixture([-1, 2], [0, 1], [1, 1], [5, 5]), "0 or more"),
        (lambda: TMixture([1], [0], [0], [5]), "above 0"),
        (lambda: MIXTURE.quantile(99), "from 0 to 1"),
        (lambda: MIXTURE.wild_type(20), "at most 1"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
