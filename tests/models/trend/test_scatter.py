"""The closed forms against sums over a grid of the intercept and the slope."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from assaystat.models.trend.scatter import UNUSUAL_CHANCE, UNUSUAL_VARIANCE, ScatteredSeries
from assaystat.models.trend.scatter_prior import SDS, SHARE, USUAL_PRIORS

TIME = np.array([0.0, 1, 2, 4, 5])
VALUES = np.array([-0.4, -0.6, 0.5, 2.4, 0.7])
VARIANCES = np.array([0.05, 0.2, 0.1, 0.08, 0.3])
SERIES = ScatteredSeries(2010 + TIME, VALUES, VARIANCES, USUAL_PRIORS[SHARE])
# Cells that widen away from zero, which is an edge, reach the tails with few points.
EDGES = np.sinh(np.linspace(-3.5, 3.5, 141))
GRID, WIDTHS = (EDGES[1:] + EDGES[:-1]) / 2, np.diff(EDGES)


def joint(shape, without=None):
    """The unnormalised posterior [sd, intercept, slope], and the shape as it was standardised."""
    shape = (shape - shape.mean()) / shape.std()
    course = GRID[:, None] + GRID * shape[:, None, None]
    usual = VARIANCES[:, None] + SDS**2
    densities = [
        chance * stats.norm.pdf(VALUES[:, None, None, None], course[:, None], sd[..., None, None])
        for chance, sd in (
            (1 - UNUSUAL_CHANCE, np.sqrt(usual)),
            (UNUSUAL_CHANCE, np.sqrt(usual + UNUSUAL_VARIANCE)),
        )
    ]
    periods = [period for period in range(5) if period != without]
    likelihood = sum(
        np.prod([densities[flag][at] for flag, at in zip(flags, periods, strict=True)], axis=0)
        for flags in product((0, 1), repeat=len(periods))
        if sum(flags) <= 2
    )
    return likelihood * SERIES.prior[:, None, None] * np.outer(WIDTHS, WIDTHS), shape


@pytest.fixture(scope="module")
def line():
    return joint(TIME)


def test_the_slopes_p_value_and_limits(line):
    slope = line[0].sum(axis=(0, 1)) / line[0].sum()
    assert SERIES.line.slope.two_sided() == pytest.approx(2 * slope[GRID < 0].sum(), rel=0.01)
    limits = np.interp([0.5, 0.025, 0.975], slope.cumsum(), EDGES[1:]) / TIME.std()
    assert SERIES.line.slope.limits(0.05) == pytest.approx(limits, abs=0.003)


def test_the_likelihood_of_the_scatter(line):
    likelihood = line[0].sum(axis=(1, 2)) / SERIES.prior
    assert SERIES.line.sd_likelihood == pytest.approx(likelihood / likelihood.sum(), rel=0.01)


def test_the_bayes_factor_of_a_step(line):
    steps = [joint(1.0 * (np.arange(5) >= start))[0].sum() for start in (2, 3)]
    step, log_factor = SERIES.likeliest_step()
    assert step.argmax() == 2 + np.argmax(steps)
    assert log_factor == pytest.approx(np.log(np.mean(steps) / line[0].sum()), abs=0.01)


def test_a_new_period(line):
    posterior, later = line[0] / line[0].sum(), (6 - TIME.mean()) / TIME.std()
    gap, usual = 0.5 - GRID[:, None] - GRID * later, (0.1 + SDS**2)[:, None, None]
    below = (1 - UNUSUAL_CHANCE) * stats.norm.cdf(gap / np.sqrt(usual))
    below += UNUSUAL_CHANCE * stats.norm.cdf(gap / np.sqrt(usual + UNUSUAL_VARIANCE[:, None, None]))
    ours = SERIES.line.new_period(6, 0.1).below(0.5)
    assert ours == pytest.approx((posterior * below).sum(), rel=0.01)


def test_what_the_other_periods_predict_for_one():
    posterior, shape = joint(TIME, without=3)
    gap = VALUES[3] - GRID[:, None] - GRID * shape[3]
    above = stats.norm.sf(gap / np.sqrt(VARIANCES[3] + SDS**2)[:, None, None])
    expected = 2 * (posterior * above).sum() / posterior.sum()
    assert SERIES.line.from_the_others().two_sided(VALUES)[3] == pytest.approx(expected, rel=0.01)
