from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from assaystat.core.counts import Counts
from assaystat.core.scale import MICS, ZONES
from assaystat.models.ecoff.estimator import CutoffEstimator, EcoffSettings, make_companions
from assaystat.models.ecoff.study import EcoffStudy
from assaystat.models.shared_range import censored_to


def wells(values):
    return Counts(np.ceil(values) - 1, np.ceil(values), np.ones(len(values)))


def test_laboratories_get_a_t_interval():
    lab = np.arange(900) % 3
    results = wells(np.random.default_rng(0).normal(0.4 * lab, 0.9))
    points = [EcoffStudy(results[lab == code]).cutoff.point for code in range(3)]
    cutoff = EcoffStudy(results, labs=["a", "b", "c"], lab_of=lab).cutoff
    expected = stats.ttest_1samp(points, 0).confidence_interval()
    assert (cutoff.lower, cutoff.upper) == approx(expected)


def test_two_components_have_seven_parameters():
    results = wells(np.random.default_rng(0).normal(6 * (np.arange(400) % 2), 1))
    estimator = CutoffEstimator(results, EcoffSettings(components=2))
    deviance = -2 * estimator.mixture.loglik
    expected = {"aic": deviance + 14, "bic": deviance + 7 * np.log(400)}
    assert estimator.criteria(estimator.mixture) == approx(expected)


def test_the_interval_spans_95_percent_of_fresh_samples():
    random, edges = np.random.default_rng(0), np.arange(-5.0, 6)
    shares = np.diff(stats.norm.cdf(edges, 0.3, 0.9))

    def estimator(count, draws=0):
        return CutoffEstimator(
            Counts(edges[:-1], edges[1:], 1.0 * count), EcoffSettings(draws=draws)
        )

    cutoff = estimator(np.round(5_000 * shares), 2_000).with_interval("iterative")
    fresh = [
        estimator(count).normal.quantile(0.99) for count in random.multinomial(5_000, shares, 300)
    ]
    assert cutoff.upper - cutoff.lower == approx(2 * 1.96 * np.std(fresh), rel=0.08)


@pytest.mark.parametrize(("scale", "centre", "sd"), [(MICS, 0, 0.9), (ZONES, -28, 2.5)])
def test_a_cutoff_does_not_depend_on_its_companions(scale, centre, sd):
    random = np.random.default_rng(1)

    def sample(size, apart, lowest, highest):
        shifted = random.normal(size=size) + apart * (random.random(size) < 0.3)
        results = replace(wells(centre + sd * shifted), scale=scale)
        return censored_to(results, np.round(centre + sd * lowest), np.round(centre + sd * highest))

    shapes = [(400, 8, -9, 20), (60, 0, -9, 20), (10, 0, -9, 20), (900, 8, -1, 8), (300, 0, 5, 9)]
    samples = [sample(*shape) for shape in shapes]
    alone, together = ([CutoffEstimator(each) for each in samples] for _ in range(2))
    make_companions(together)
    for method, within in (("auto", 1e-9), ("iterative", 1e-6), ("t-mixture", 1e-4)):
        expected, found = ([each.cutoff(method) for each in side] for side in (alone, together))
        assert [end.reason for end in found] == [end.reason for end in expected]
        assert [end.reason is None for end in found] == [True, True, False, True, False]
        points = [end.point for end in expected]
        assert [end.point for end in found] == approx(points, abs=within, nan_ok=True)
