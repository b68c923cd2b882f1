"""The general fitter, against finite differences and SciPy's optimiser."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import approx_fprime, minimize

from assaystat.models.dose.assays import Assays, Effect, Spread, Target
from assaystat.models.dose.shaped.fit import fit
from assaystat.models.dose.smooth.curves import SHAPES

DOSE = np.array([0, 1, 2, 4, 8, 16]) / 16


def counts(tests):
    mean = 60 * (1 + 5 * DOSE) / (1 + 60 * DOSE**3)
    young = np.random.default_rng(1).poisson(5 * mean, (tests, 6)).astype(float)
    return Assays(np.tile(DOSE, (tests, 1)), np.full((tests, 6), 5.0), young, "poisson")


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_each_sigmoid_has_its_inverse_and_derivatives(shape):
    at = np.linspace(-3, 2, 7)
    assert shape.level_at(shape.fall(at)[0]) == approx(at, abs=1e-6)
    for function in (shape.fall, shape.level):
        slopes = (np.array(function(at + 1e-6)) - function(at - 1e-6)) / 2e-6
        assert slopes[:2] == approx(np.array(function(at)[1:]), abs=1e-6)


@pytest.mark.parametrize("rise", [None, "linear", "saturating"])
@pytest.mark.parametrize("target", [None, Target(np.array([0.8]), False)])
def test_derivatives_match_finite_differences(rise, target):
    model, test = fit(counts(1), rise=rise).model, np.array([0])

    def loglik(point):
        found = model.loglik(model.curves(point[None], test, target), test).derivatives()
        return [each[0] for each in found]

    point = np.array([-1.2, 2.5, 4.0, 0.6, 0.5][: 4 + bool(rise)])
    _, gradient, information = loglik(point)
    assert gradient == approx(approx_fprime(point, lambda p: loglik(p)[0], 1e-7), abs=1e-2)
    assert -information == approx(approx_fprime(point, lambda p: loglik(p)[1], 1e-7), abs=1e-2)


def test_profile_limits_are_where_an_independent_search_loses_the_allowed_likelihood():
    assays = counts(4)
    found = fit(assays, rise="linear")
    [half] = found.effects([Effect(0.5)], Spread.known(4))

    def loss(point, test, ec50):
        top, floor, boost, slope = point
        odds = (1 - floor + boost * ec50) / (0.5 - floor) - 1
        mean = top * (floor + (1 - floor + boost * DOSE) / (1 + odds * (DOSE / ec50) ** slope))
        return found.loglik[test] - assays[test].loglik(mean).sum()

    bounds = [(1, 200), (0, 0.49), (0, 100), (1, 30)]
    for test in range(4):
        at = (half.estimate[test], half.lower[test], half.upper[test])
        lost = [minimize(loss, [60, 0.02, 5, 3], (test, x), bounds=bounds).fun for x in at]
        assert lost == approx([0, 1.92, 1.92], abs=0.02)


def test_a_test_is_fitted_alike_alone_and_in_a_batch():
    def limits(assays):
        [found] = fit(assays, rise="saturating").effects([Effect(0.1)], Spread.known(len(assays)))
        return found.estimate[0], found.lower[0], found.upper[0]

    assert limits(counts(5)) == approx(limits(counts(5)[:1]), rel=1e-9)


def test_the_band_of_a_step_stays_between_its_floor_and_its_top():
    dose, means = np.array([[0, 0.01, 0.03, 0.1, 0.3, 1]]), np.array([[1, 1, 1, 0.6, 0.2, 0.2]])
    found = fit(Assays(dose, np.full((1, 6), 3.0), 3 * means, "gaussian"))
    spread = Spread(np.array([0.002]), np.array([12.0]))
    lower, upper = found.band(np.geomspace(0.01, 1, 200)[None], spread)
    assert 0.1 < lower.min() < 0.2
    assert 1 < upper.max() < 1.1
