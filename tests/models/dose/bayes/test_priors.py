import math

import numpy as np
import pytest
from scipy import stats

from assaystat.models.dose.bayes.priors import EqualGaps, Prior, Priors
from assaystat.numerics.quadrature import PanelRule, integrate

DOSES = np.array([0.01, 0.1, 0.5, 1])
RULE = PanelRule(7, 0.025)


def quantiles(prior, levels):
    density = integrate(
        lambda at, _: prior.log_density(at)[None], prior.edges(DOSES), np.arange(1), RULE
    )
    return prior.value(density.quantiles(levels)[0])


@pytest.mark.parametrize(
    ("prior", "distribution"),
    [
        (Prior("uniform", 0.2, 3), stats.uniform(0.2, 2.8)),
        (Prior("log-uniform", 1e-4, 50), stats.loguniform(1e-4, 50)),
        (Prior("gamma", 3, 10), stats.gamma(3, scale=0.1)),
        (Prior("gamma", 5000, 2), stats.gamma(5000, scale=0.5)),
        (Prior("gamma", 0.001, 0.001), stats.gamma(0.001, scale=1000)),
        (Prior("beta", 0.3, 0.5), stats.beta(0.3, 0.5)),
        (Prior("beta", 90, 10), stats.beta(90, 10)),
    ],
)
def test_a_prior_integrates_to_its_distribution(prior, distribution):
    levels = np.array([0.55, 0.9, 0.995])
    np.testing.assert_allclose(distribution.cdf(quantiles(prior, levels)), levels, atol=0.001)


def test_each_gap_has_equal_mass():
    found = quantiles(EqualGaps(DOSES), np.array([1, 2, 4, 6, 7]) / 8)
    np.testing.assert_allclose(found, [0.005, 0.01, 0.1, 0.5, 0.75])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("normal", 0, 1), "one of uniform"),
        (("uniform", 2, 1), "lower limit below"),
        (("uniform", -1, 1), "0 or more"),
        (("log-uniform", 0, 1), "above 0"),
        (("gamma", 1, math.inf), "finite"),
        (("beta", math.nan, 1), "finite"),
        (("beta", 1, -2), "above 0"),
    ],
)
def test_bad_priors_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Prior(*arguments)


def test_control_survival_is_at_most_one():
    with pytest.raises(ValueError, match="reaches 95"):
        Priors(control=Prior("uniform", 80, 95))
