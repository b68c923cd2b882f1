from dataclasses import replace

import numpy as np

from assaystat.models.dose.methods import DoseSettings
from assaystat.models.dose.potency import ComparedCurves, CurvePairs
from assaystat.models.dose.rising import ceilings
from assaystat.models.dose.series import Series
from assaystat.models.dose.study import DoseStudy

DOSES = np.array([0, 1, 2, 4, 8, 16, 32.0])
SETTINGS = DoseSettings(["log-logistic"], [50])


def series_of(doses, values, total, family):
    test, place = np.indices(values.shape).reshape(2, -1)
    return Series.of(test, doses[place], 1.0 * values.ravel(), np.full(len(test), total), family)


def test_the_ec50_of_a_modest_rise_allows_for_the_error_of_the_control():
    doses = DOSES.repeat(4)
    values = np.random.default_rng(3).normal(18 - 8 / (1 + (doses / 4) ** 3), 0.7, (300, 28))
    ceiling = ceilings(series_of(doses, values, 1.0, "gaussian"))
    turned = series_of(doses, ceiling[:, None] - values, 1.0, "gaussian")
    study = DoseStudy(replace(turned, ceiling=ceiling, weighted=False), SETTINGS)
    [found], truth = study.effects("log-logistic"), 4 * (5 / 3) ** (1 / 3) / 32
    assert 0.93 <= np.mean((found.lower <= truth) & (truth <= found.upper)) <= 0.99


def test_small_parallel_tests_are_seldom_called_different():
    chance = 0.95 / (1 + (DOSES / np.tile([8, 4], 1500)[:, None]) ** 2.5)
    alive = np.random.default_rng(3).binomial(10, chance)
    study, first = (
        DoseStudy(series_of(DOSES, alive, 10.0, "binomial"), SETTINGS),
        np.arange(0, 3000, 2),
    )
    sides = ComparedCurves(study, first), ComparedCurves(study, first + 1)
    assert 0.03 <= np.mean(CurvePairs(*sides, "log-logistic").parallelism().p_value < 0.05) <= 0.06
