import numpy as np
from pytest import approx
from scipy.stats import binom

from assaystat.models.dose.methods import METHODS, DoseModel, DoseSettings
from assaystat.models.dose.series import Series
from assaystat.models.dose.study import DoseStudy

DOSE = np.repeat([0.0, 1, 2, 4, 8], 2)
SCATTERED = np.array([20.0, 14, 19, 13, 18, 10, 13, 4, 5, 1])


def study_of(response, models, total=20.0, family="binomial"):
    series = Series.of(np.zeros(10, int), DOSE, response, np.full(10, total), family)
    return DoseStudy(series, DoseSettings(models))


def test_the_table_has_every_model_that_can_be_asked_for():
    assert tuple(METHODS) == DoseModel.__value__.__args__


def test_dispersion_is_the_replicates_chi_squared_over_its_df():
    first, second = SCATTERED.reshape(5, 2).T
    share = (first + second) / 40
    chi_squared = ((first - second) ** 2 / (40 * share * (1 - share))).sum()
    spread = study_of(SCATTERED, ["log-logistic"]).spread
    assert [*spread.dispersion, *spread.df] == approx([chi_squared / 5, 5])


def test_overdispersion_flattens_the_weights():
    names = ["log-logistic", "weibull"]
    study = study_of(SCATTERED, names)
    means = [study.curve(name).predict(DOSE[None] / 8)[0] for name in names]
    first, second = binom.logpmf(SCATTERED, 20, means).sum(axis=1)
    weights = study.weights(names)[:, 0]
    assert np.log(weights[0] / weights[1]) * study.spread.dispersion[0] == approx(first - second)


def test_a_measurements_variance_counts_as_a_parameter():
    fitted = study_of(SCATTERED, ["log-logistic"], 1.0, "gaussian").fitted("log-logistic")
    assert fitted.aicc == approx(-2 * fitted.loglik + 2 * 5 + 2 * 5 * 6 / (10 - 5 - 1))


def test_dic_is_near_aic_in_a_large_test():
    study = study_of(np.repeat([180.0, 170, 140, 80, 20], 2), ["log-logistic-bayes"], 200.0)
    assert study.dic("log-logistic-bayes") == approx(study.fitted("log-logistic").aic, abs=0.5)


def test_a_test_without_replicates_leaves_its_companions_noise_alone():
    hormesis = np.array([10, 10.2, 14, 14.1, 16, 15.8, 9, 9.1, 7, 7.2])
    test, dose = np.repeat([0, 1], [10, 5]), np.append(DOSE, DOSE[::2])
    series = Series.of(test, dose, np.append(hormesis, [9, 9, 7, 4, 1]), np.ones(15), "gaussian")
    together = DoseStudy(series, DoseSettings(["log-logistic"]))
    for test in (0, 1):
        alone = together.part(np.array([test]))
        assert together.noise.dispersion[test] == approx(alone.noise.dispersion[0])
        assert together.non_monotone[test] == alone.non_monotone[0] == (test == 0)
