import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import norm

from assaystat.models.outbreak.agent_model import STANDARD
from assaystat.models.outbreak.comparison import ProfileComparison
from assaystat.models.outbreak.published import PUBLISHED


def compared(values):
    return ProfileComparison.of(
        PUBLISHED, dict(zip(STANDARD, np.transpose(values), strict=True)), len(values)
    )


def simulated(size, shape="normal"):
    """Outbreaks with the means, sd and frequencies of the paper's Table 1."""
    random = np.random.default_rng(1)
    counts = np.array([each.count for each in PUBLISHED.profiles])
    agents = random.choice(len(counts), size, p=counts / counts.sum())
    mean = np.array([[each.mean[n] for n in STANDARD] for each in PUBLISHED.profiles])[agents]
    sd = np.array([[each.sd.get(n, 1e-3) for n in STANDARD] for each in PUBLISHED.profiles])[agents]
    if shape == "normal":
        return agents, random.normal(mean, sd).clip(0, [np.inf, 100, 100, 100, 100])
    # Log-normal times and beta shares, with the same moments.
    variance = np.log1p((sd[:, 0] / mean[:, 0]) ** 2)
    hours = random.lognormal(np.log(mean[:, 0]) - variance / 2, np.sqrt(variance))
    share = mean[:, 1:] / 100
    weight = share * (1 - share) / (sd[:, 1:] / 100) ** 2 - 1
    return agents, np.c_[hours, 100 * random.beta(share * weight, (1 - share) * weight)]


@pytest.mark.parametrize("shape", ["normal", "skewed"])
def test_few_ordinary_outbreaks_are_withheld_and_most_fit_their_agent(shape):
    agents, values = simulated(100_000, shape)
    comparison = compared(values)
    own = comparison.compatible[np.arange(len(agents)), agents].mean()
    assert 0 < comparison.withheld.mean() <= 0.02
    assert own > 0.9


def test_the_average_over_a_symptom_matches_a_direct_integral():
    values = np.array([27, 90, np.nan, 30, 70])
    comparison = compared([values])
    fever = np.linspace(-100, 200, 3001)
    density = 0
    for profile, mean, sd in zip(PUBLISHED.profiles, comparison.mean, comparison.sd, strict=True):
        recorded = np.nanprod(norm.pdf(values, mean, sd))
        density += profile.count * recorded * norm.pdf(fever, mean[2], sd[2])
    filled = np.where(np.isnan(values), fever.clip(0, 100)[:, None], values)
    chances = softmax(PUBLISHED.coefficients[0] + filled @ PUBLISHED.coefficients[1:], axis=1)
    np.testing.assert_allclose(
        comparison.probability[0], density @ chances / density.sum(), atol=1e-3
    )


def test_averaging_is_calibrated_and_beats_taking_zero():
    agents, values = simulated(1000)
    classes = np.where(agents < 5, agents + 1, 0)
    values[:, 2] = np.nan
    comparison = compared(values)
    ranked = ~comparison.withheld
    right = (comparison.ranked.order[:, 0] == classes)[ranked].mean()
    as_zero = (
        PUBLISHED.coefficients[0] + np.nan_to_num(values) @ PUBLISHED.coefficients[1:]
    ).argmax(1)
    np.testing.assert_allclose(comparison.probability[ranked].sum(axis=1), 1)
    assert comparison.probability[ranked].max(axis=1).mean() == pytest.approx(right, abs=0.05)
    assert right > (as_zero == classes)[ranked].mean() + 0.1


def test_the_fit_has_a_degree_of_freedom_for_each_recorded_value():
    # Campylobacter's incubation and fever, 1 and 1.5 sd out. Two df give a tail of exp(-x / 2).
    values = np.array([[62.3 + 13.5, np.nan, 63.2 - 1.5 * 20.6, np.nan, np.nan]])
    assert compared(values).fit[0, 0] == pytest.approx(np.exp(-(1 + 1.5**2) / 2))
