from dataclasses import replace

import numpy as np
from scipy import stats

from assaystat.core.counts import Counts
from assaystat.models.ecoff.estimator import CutoffEstimator, EcoffSettings
from benchmarks.ecoff_calibration import FOLDS, calibrate, species_folds
from benchmarks.eucast import Decision


def test_a_fold_is_predicted_without_its_own_decisions():
    random, edges = np.random.default_rng(0), np.arange(-6.0, 8)
    decisions = []
    for index, mean in enumerate(random.uniform(0, 1, 40)):
        count = 1.0 * random.multinomial(500, np.diff(stats.norm.cdf(edges, mean, 0.9)))
        results = Counts(edges[:-1], edges[1:], count)[count > 0]
        decisions.append(Decision(results, int(np.ceil(mean + 2)), f"species {index // 2}", False))
    folds = species_folds([each.species for each in decisions])
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(folds).tolist() == [4] * FOLDS

    moved = [
        replace(each, ecoff=each.ecoff + int(fold == 0))
        for each, fold in zip(decisions, folds, strict=True)
    ]
    before, after = calibrate(decisions, folds), calibrate(moved, folds)
    assert [old == new for old, new in zip(before, after, strict=True)] == [True] + [False] * FOLDS

    points = [
        CutoffEstimator(each.results, EcoffSettings(calibration=before[fold])).cutoff("auto").point
        for each, fold in zip(decisions, folds, strict=True)
    ]
    assert (np.ceil(points) == [each.ecoff for each in decisions]).mean() >= 0.8
