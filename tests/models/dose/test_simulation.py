import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import expit

from assaystat.core.errors import InputError
from assaystat.models.dose.methods import DoseSettings
from assaystat.models.dose.series import Series
from assaystat.models.dose.simulation import Bioassay, TrueCurve, residual_sd, weight_against_rival
from assaystat.models.dose.study import DoseStudy

DOSE = np.repeat([0, 1, 2, 4, 8, 16], 2) / 16
ALIVE = np.array([19, 18, 18, 19, 18, 17, 15, 16, 8, 9, 2, 1.0])


def study(**settings):
    series = Series.of(np.zeros(12, dtype=int), DOSE, ALIVE, np.full(12, 20.0), "binomial")
    return DoseStudy(series, DoseSettings((), **settings))


def deviance(survival, *starts):
    def objective(parameters):
        return -2 * stats.binom.logpmf(ALIVE, 20, survival(*parameters).clip(1e-9, 1 - 1e-9)).sum()

    return min(optimize.minimize(objective, each, method="Nelder-Mead").fun for each in starts)


def past(threshold):
    return np.maximum(DOSE - threshold, 0)


def test_the_nec_is_weighed_against_the_log_logistic_by_aic():
    nec = deviance(lambda c, b, t: c * np.exp(-b * past(t)), [0.9, 2, 0.1], [0.9, 2, 0.2])
    smooth = deviance(lambda c, b, e: c / (1 + (DOSE / e) ** b), [0.9, 2, 0.5])
    expected = expit((smooth - nec) / 2)  # each has three parameters
    assert abs(expected - 0.5) > 0.01
    assert weight_against_rival(study(), "nec") == pytest.approx([expected], abs=1e-3)


def test_the_piecewise_logit_is_weighed_against_a_line_by_aicc():
    starts = ([2, 5, threshold] for threshold in (0.03, 0.1, 0.2))
    bent = deviance(lambda a, b, t: expit(a - b * past(t)), *starts) + 2 * 3 + 2 * 3 * 4 / 8
    line = deviance(lambda a, b: expit(a - b * DOSE), [2, 5]) + 2 * 2 + 2 * 2 * 3 / 9
    weight = weight_against_rival(study(firth=False), "piecewise")
    assert weight == pytest.approx([expit((line - bent) / 2)], abs=1e-3)


def test_the_residual_sd_allows_for_four_parameters():
    residuals = np.array([3, -1, 2, -2, 1, -3, 2, -2])  # whose squares sum to 36
    loglik = stats.norm.logpdf(residuals, scale=(36 / 8) ** 0.5).sum()
    assert residual_sd(loglik, 8) == pytest.approx(3)


@pytest.mark.parametrize("shape", ["nec", "log-logistic"])
def test_an_effect_is_a_share_of_the_control_unless_the_floor_is_in_the_way(shape):
    truth = TrueCurve(shape, 2, 3, control=30, floor=12)
    assert truth.mean(np.array([truth.effect(10), truth.effect(50)])) == pytest.approx([27, 15])
    assert np.isnan(truth.effect(70))


def test_controls_that_nearly_always_fail_are_refused():
    bioassay = Bioassay("", (0, 0, 1, 2, 4), "binomial", 0, 10, 0.8)
    with pytest.raises(InputError, match="control survival"):
        bioassay.draw(TrueCurve("nec", 1, 1, control=0.2), np.random.default_rng(0), 10)
