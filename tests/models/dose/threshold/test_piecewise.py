import itertools

import numpy as np
import pytest
from scipy.special import expit

from assaystat.core.errors import InputError
from assaystat.models.dose.assays import Assays, Spread
from assaystat.models.dose.threshold.likelihood import HingeLikelihood
from assaystat.models.dose.threshold.piecewise import fit as piecewise
from assaystat.models.dose.threshold.piecewise.firth import penalised

DOSES = np.array([0, 1, 2, 4, 8, 16]) / 16
ALIVE = [28, 27, 28, 21, 6, 1]


def one(alive, total=30, dose=DOSES):
    return Assays(np.array([dose]), np.full((1, len(dose)), float(total)), np.array([alive], float))


# coef(brglm(cbind(y, 30 - y) ~ pmax(x - 0.2, 0), family = binomial)) in R, and likewise for others
@pytest.mark.parametrize(
    ("alive", "places", "expected"),
    [
        (ALIVE, [0.2], [1.909015636, -9.606337024]),
        ([30, 30, 30, 12, 0, 0], [0.2], [5.198497028, -111.810782309]),
        (ALIVE, [0.1, 0.4], [2.534352057, -11.615023786, 8.172242867]),
    ],
)
def test_firth_matches_brglm_at_fixed_breakpoints(alive, places, expected):
    start = np.zeros((1, len(expected)))
    weights = piecewise.reduce_bias(
        HingeLikelihood(one(alive), logit=True), np.array([places]), start
    )
    assert [weights[0, 0], *-weights[0, 1:]] == pytest.approx(expected, rel=1e-5)


def test_the_plain_line_matches_brglm():
    fit = piecewise.fit(one(ALIVE), breakpoints=0)  # brglm(cbind(y, 30 - y) ~ x, family = binomial)
    assert fit.predict(DOSES[None])[0] == pytest.approx(
        expit(2.75052608 - 7.468595431 * DOSES), 1e-4
    )
    assert (fit.parameters, fit.thresholds(Spread.known(1))) == (2, [])


def test_penalised_derivatives(check_derivatives):
    design = np.array([[np.ones(6), DOSES, np.maximum(DOSES - 0.2, 0)]])
    objective = penalised(HingeLikelihood(one(ALIVE), logit=True), design)
    check_derivatives(lambda at: objective(at, np.zeros(len(at), int)), np.array([2.0, -1, -4]))


def test_firth_keeps_the_breakpoint_and_makes_a_separated_slope_finite():
    assays = one([28, 27, 28, 12, 0, 0])
    reduced, plain = piecewise.fit(assays), piecewise.fit(assays, firth=False)
    assert reduced.flat == plain.flat
    assert plain.coefficients["slope"] == np.inf
    assert 0 < reduced.coefficients["slope"] < 1000
    assert reduced.loglik == pytest.approx(assays.loglik(reduced.predict(assays.dose)).sum())
    assert reduced.loglik < plain.loglik


@pytest.mark.parametrize("breakpoints", [1, 2])
def test_no_effect_gives_no_breakpoint(breakpoints):
    fit = piecewise.fit(one([27] * 6), breakpoints)
    first = fit.thresholds(Spread.known(1))[0]
    assert first.estimate == first.upper == np.inf
    assert np.ptp(fit.predict(DOSES[None])) < 1e-6


@pytest.mark.parametrize("count", [1, 2, 3])
def test_exact_data_give_back_their_breakpoints(count):
    dose = np.linspace(0, 1, 11)
    places, changes = np.array([[0.15, 0.44, 0.76], [8, -6, 7]])[:, :count]
    survival = expit(2 - changes @ np.maximum(dose - places[:, None], 0))
    fit = piecewise.fit(one(2000 * survival, 2000, dose), count, firth=False)
    limits = fit.thresholds(Spread.known(1))
    assert np.ravel([limit.estimate for limit in limits]) == pytest.approx(places, abs=1e-3)
    assert all(0 < limit.lower < limit.estimate < limit.upper < 1 for limit in limits)
    assert np.ravel(list(fit.coefficients.values()))[1:] == pytest.approx(changes.cumsum(), 1e-2)
    assert fit.parameters == 1 + 2 * count


def test_no_pair_of_breakpoints_beats_the_search():
    random, dose = np.random.default_rng(0), np.linspace(0, 1, 8)
    pairs = np.array(list(itertools.combinations(np.linspace(0, 0.85, 30), 2)))
    design = np.insert(np.maximum(dose - pairs[..., None], 0), 0, 1, axis=1)
    for _ in range(3):
        assays = one(
            random.binomial(40, expit(1.5 - 3 * dose + random.normal(0, 0.5, 8))), 40, dose
        )
        weights = np.zeros((len(pairs), 1, 3))
        for _ in range(15):  # iteratively reweighted least squares
            mean = expit(weights @ design)
            inverse = np.linalg.pinv(40 * design * mean * (1 - mean) @ design.mT)
            weights += (assays.response - 40 * mean) @ design.mT @ inverse
        on_grid = assays.loglik(mean[:, 0]).sum(axis=1)[weights[:, 0, 1] <= 0].max()
        assert on_grid - 1e-4 < piecewise.fit(assays, 2, firth=False).loglik < on_grid + 0.5


def test_the_interval_covers_the_breakpoint_of_a_steep_curve():
    size, dose = 1000, np.tile(DOSES, (1000, 1))
    alive = np.random.default_rng(1).binomial(30, expit(2.2 - 20 * np.maximum(dose - 0.2, 0)))
    fit = piecewise.fit(Assays(dose, np.full(dose.shape, 30.0), 1.0 * alive))
    (limits,) = fit.thresholds(Spread.known(size))
    assert 0.93 <= np.mean((limits.lower <= 0.2) & (limits.upper >= 0.2)) <= 0.98


def test_too_many_doses_for_three_breakpoints_are_refused():
    with pytest.raises(InputError, match=r"40 doses.*breakpoints="):
        piecewise.fit(one([20] * 40, dose=np.linspace(0, 1, 40)), 3)
