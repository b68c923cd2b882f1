import numpy as np
import pytest
from scipy import optimize, stats

from assaystat.models.ssd import mixture, species
from assaystat.models.ssd.fit import FAMILIES, SensitivityFit


def exact(logs):
    return np.array([np.atleast_2d(logs)] * 2)


def censored(seed=0, size=14):
    edges = exact(np.sort(np.random.default_rng(seed).normal(1, 1.5, size)))
    edges[0, 0, 0], edges[1, 0, -3:] = -np.inf, np.inf
    edges[1, 0, 5] += 0.7
    return edges


@pytest.mark.parametrize("size", [6, 15, 60])
def test_the_log_normal_has_the_noncentral_t_interval(size):
    logs = np.random.default_rng(size).normal(2, 1.3, size)
    factors = stats.nct.ppf([0.975, 0.025], size - 1, stats.norm.ppf(0.95) * size**0.5)
    expected = logs.mean() - factors * logs.std(ddof=1) / size**0.5
    found = np.log(SensitivityFit(exact(logs), ["log-normal"]).hazardous(0.05)[1:, 0, 0])
    assert found == pytest.approx(expected, abs=0.012 * np.ptp(expected))


@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("gamma", stats.gamma),
        ("log-gumbel", stats.invweibull),
        ("log-logistic", stats.fisk),
        ("log-normal", stats.lognorm),
        ("weibull", stats.weibull_min),
    ],
)
def test_bounds_give_scipys_censored_fit(name, peer):
    edges = censored()
    low, high = np.exp(edges[:, 0])
    data = stats.CensoredData(interval=np.column_stack([np.where(low, low, -np.inf), high]))
    fitted = peer(*peer.fit(data, 1, floc=0, scale=3))
    terms = np.where(
        low == high, fitted.pdf(high.clip(max=1e6)), fitted.cdf(high) - fitted.cdf(low)
    )
    fit = SensitivityFit(edges, [name])
    assert fit.loglik[0, 0] == pytest.approx(np.log(terms).sum(), abs=1e-5)
    assert fit.hazardous(0.05)[0, 0, 0] == pytest.approx(fitted.ppf(0.05), rel=2e-3)


def test_the_mixtures_derivatives_match_finite_differences():
    edges, point = censored(), np.array([-0.3, 1.5, 0.1, -0.2, 0.4])
    points = point + 1e-6 * np.vstack([np.zeros(5), np.eye(5)])
    loglik, gradient, information = mixture._derivatives(points, edges, np.zeros(6, dtype=int))
    assert gradient[0] == pytest.approx((loglik[1:] - loglik[0]) / 1e-6, abs=1e-4)
    assert information[0] == pytest.approx((gradient[0] - gradient[1:]) / 1e-6, abs=1e-3)
    terms = FAMILIES["log-normal-mixture"].log_terms(point[None, None], edges)
    assert terms.sum() == pytest.approx(loglik[0])


@pytest.mark.parametrize("seed", range(3))
def test_no_other_search_finds_a_better_mixture(seed):
    logs = np.random.default_rng(seed).gumbel(size=20)

    def loss(p):
        first = stats.norm.pdf(logs[:, None], p[0], np.exp(p[2] + p[3]))
        second = stats.norm.pdf(logs[:, None], p[1], np.exp(p[2] - p[3]))
        return -np.log(p[4] * first + (1 - p[4]) * second + 1e-300).sum(axis=0)

    ratio, span = np.log(mixture.SEARCHED_RATIO) / 2, (logs.min(), logs.max())
    bounds = [span, span, (-3, 1), (-ratio, ratio), (0.15, 0.85)]
    other = optimize.differential_evolution(
        loss, bounds, rng=0, tol=1e-5, vectorized=True, updating="deferred", polish=False
    )
    assert FAMILIES["log-normal-mixture"].fit(exact(logs)).loglik[0] >= -other.fun - 1e-6


def test_neither_the_unit_nor_the_batch_matters():
    edges = censored()
    alone = SensitivityFit(edges)
    batch = SensitivityFit(np.hstack([censored(1), edges + np.log(1e6)]))
    assert batch.weights[:, 1] == pytest.approx(alone.weights[:, 0], abs=1e-6)
    assert batch.hazardous(0.05)[..., 1] / 1e6 == pytest.approx(alone.hazardous(0.05)[..., 0], 1e-3)


def test_the_share_affected_inverts_the_hazardous_concentration():
    fit = SensitivityFit(censored())
    estimate, lower, upper = fit.hazardous(0.1)[:, 0, 0]
    found = fit.affected(estimate)[0], fit.affected(lower)[2], fit.affected(upper)[1]
    assert [each[0, 0] for each in found] == pytest.approx([0.1] * 3, abs=1e-3)


def test_the_interval_covers_with_eight_species():
    logs = stats.gumbel_l.rvs(size=(100, 8), random_state=0)
    _, lower, upper = np.log(SensitivityFit(exact(logs)).hazardous(0.05)[:, 0])
    truth = stats.gumbel_l.ppf(0.05)
    assert ((lower < truth) & (truth < upper)).mean() >= 0.88


def test_awkward_samples_get_ordered_finite_limits():
    rng = np.random.default_rng(0)
    for _ in range(25):
        spread = rng.choice([0.02, 0.3, 2, 5])
        logs = rng.standard_t(3, rng.choice([6, 7, 9, 25])).clip(-4, 4).round(rng.integers(3))
        edges = exact(logs * spread)
        edges[1, 0, logs > np.quantile(logs, rng.choice([0.5, 1]))] = np.inf
        if species.shows_spread(edges[:, 0]):
            estimate, lower, upper = SensitivityFit(edges).hazardous(0.05)[:, 0, 0]
            assert 0 <= lower < estimate < upper < np.inf
