import itertools

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import chi2, t

from assaystat.models.dose.assays import Assays, Effect, Spread, Target
from assaystat.models.dose.threshold.likelihood import HingeLikelihood, linear, with_floor
from assaystat.models.dose.threshold.limits import allowance
from assaystat.models.dose.threshold.nec import fit as nec
from assaystat.models.dose.threshold.nec.effects import pinned

DOSES = np.array([0, 1, 2, 4, 8, 16]) / 16
KNOWN = Spread.known(1)
FALL = allowance(KNOWN)[0]
FAMILIES = ["binomial", "poisson", "gaussian"]


def one(response, total=10, dose=DOSES, family="binomial"):
    shape = (1, len(dose))
    return Assays(
        np.array([dose]), np.full(shape, float(total)), np.array([response], float), family
    )


def curve(dose, threshold, control, slope, floor=0.0):
    return floor + (control - floor) * np.exp(-slope * np.maximum(dose - threshold, 0))


def simulate(family, size, seed=0):
    """Tests with a threshold of 0.2 and a slope of 5, their spread, and their true means."""
    random, dose = np.random.default_rng(seed), np.tile(DOSES, (size, 1))
    total, variance = np.full(dose.shape, 30.0), 1.0
    if family == "binomial":
        mean = curve(dose, 0.2, 0.9, 5)
        response = random.binomial(30, mean)
    elif family == "poisson":
        mean = curve(dose, 0.2, 8, 5, 1.6)
        response = random.poisson(total * mean)
    else:
        mean, variance = curve(dose, 0.2, 1, 5, 0.2), 0.04
        response = random.normal(total * mean, np.sqrt(total * variance))
    spread = Spread(np.full(size, variance), np.full(size, np.inf))
    return Assays(dose, total, 1.0 * response, family), spread, mean


def covered(limits, truth):
    return np.mean((limits.lower <= truth) & (truth <= limits.upper))


@pytest.mark.parametrize("family", FAMILIES)
def test_exact_data_give_back_their_curve(family):
    floor = 0 if family == "binomial" else 0.2
    fit = nec.fit(one(1000 * curve(DOSES, 0.2, 0.9, 5, floor), 1000, family=family))
    expected = {"control": 0.9, "slope": 5} | ({"floor": floor} if floor else {})
    assert {name: v[0] for name, v in fit.coefficients.items()} == pytest.approx(expected, rel=1e-3)
    assert fit.parameters == len(expected) + 1
    assert fit.flat[0] == fit.flat[1] == pytest.approx(0.2, rel=1e-3)
    effects = fit.effects([Effect(0.5), Effect(0.5, absolute=True)], KNOWN)
    at_effects = curve(np.ravel([e.estimate for e in effects]), 0.2, 0.9, 5, floor)
    assert at_effects == pytest.approx([0.45, 0.5], rel=1e-3)


def test_control_survival_stops_exactly_at_one():
    assert nec.fit(one([20, 20, 20, 19, 18, 16], 20)).coefficients["control"] == 1


def test_no_partial_kills_give_a_bracket():
    fit = nec.fit(one([10, 10, 10, 0, 0, 0]))
    assert np.ravel(fit.flat) * 16 == pytest.approx([2, 4], rel=1e-3)
    assert fit.coefficients["slope"] == np.inf
    assert np.isnan(fit.threshold(KNOWN, "delta").lower)


def test_an_effect_at_the_top_dose_alone_gives_a_bracket_and_no_slope():
    fit = nec.fit(one([10, 10, 10, 10, 10, 4]))
    assert np.ravel(fit.flat) * 16 == pytest.approx([8, 16], rel=1e-3)
    assert np.isnan(fit.coefficients["slope"])


@pytest.mark.parametrize("alive", [[10] * 6, [7, 8, 8, 9, 9, 10], [0] * 6])
def test_no_effect_gives_no_number(alive):
    fit = nec.fit(one(alive))
    assert fit.threshold(KNOWN).estimate == fit.threshold(KNOWN).upper == np.inf
    assert not np.isfinite(fit.effects([Effect(0.1)], KNOWN)[0].estimate)


def test_without_a_control_a_low_threshold_is_a_range():
    fit = nec.fit(one(1000 * curve(DOSES[2:], 0.2, 1, 2)[1:], 1000, DOSES[3:]))
    assert np.ravel(fit.flat) == pytest.approx([0.2, 0.25], abs=0.002)
    assert np.isnan(fit.coefficients["control"])


def test_an_effect_below_the_floor_is_never_reached():
    fit = nec.fit(one(1e4 * curve(DOSES, 0.2, 1, 9, 0.7), 1e4, family="poisson"))
    (half,) = fit.effects([Effect(0.5)], KNOWN)
    assert half.lower == half.estimate == np.inf


@pytest.mark.parametrize("family", FAMILIES)
def test_no_threshold_beats_the_maximum_or_lies_outside_the_hull(family):
    random, size = np.random.default_rng(1), 60
    dose = np.sort(np.exp(-8 * random.random((size, 6))), axis=1)
    dose[::2, 0] = 0
    dose /= dose[:, -1:]
    mean = np.where(random.random((size, 1)) < 0.3, random.random(dose.shape), np.exp(-4 * dose))
    assays = Assays(dose, np.full(dose.shape, 20.0), 1.0 * random.binomial(20, mean), family)
    fit = nec.fit(assays)
    grid = (dose[:, :-1, None] + np.diff(dose)[..., None] * np.arange(12) / 12).reshape(size, -1)
    shortfall, limits = fit.loglik[:, None] - fit.profile(grid), fit.threshold(Spread.known(size))
    assert shortfall.min() > -1e-4
    assert assays.loglik(fit.predict(dose)).sum(axis=1) == pytest.approx(fit.loglik, abs=0.002)
    inside = (grid >= limits.lower[:, None]) & (grid <= limits.upper[:, None])
    assert inside[shortfall < 0.99 * FALL].all()


@pytest.mark.parametrize("family", FAMILIES)
def test_batching_and_padding_change_nothing(family):
    assays, spread, _ = simulate(family, 5)
    columns = zip((assays.dose, assays.total, assays.response), (1, 0, 0), strict=True)
    padded = Assays(*(np.pad(v, ((0, 0), (0, 2)), constant_values=c) for v, c in columns), family)
    together, alone = nec.fit(padded).threshold(spread), nec.fit(assays[3:4]).threshold(spread[3:4])
    for name in ("estimate", "lower", "upper"):
        assert getattr(together, name)[3] == pytest.approx(getattr(alone, name)[0], rel=1e-6)


@pytest.mark.parametrize("effect", [Effect(0.1), Effect(0.5, absolute=True)])
@pytest.mark.parametrize("family", ["binomial", "gaussian"])
def test_effect_limits_are_where_an_independent_profile_falls_by_the_allowance(family, effect):
    assays, spread, _ = simulate(family, 1)
    fit = nec.fit(assays)
    (limits,) = fit.effects([effect], spread)

    def shortfall(values, dose):
        control, threshold, floor = values[0], values[1] * dose, values[2] * (family != "binomial")
        level = (1 - effect.share) * (1 if effect.absolute else control)
        slope = np.log((control - floor) / (level - floor)) / (dose - threshold)
        loglik = assays.loglik(curve(DOSES, threshold, control, slope, floor)).sum()
        return (fit.loglik[0] - loglik) / spread.dispersion[0]

    bounds = [(0.6, 1 if family == "binomial" else 2), (0, 0.999), (0, 0.45)]
    for dose in (limits.lower[0], limits.upper[0]):
        starts = ([0.9, share, 0.1] for share in (0.2, 0.5, 0.8, 0.95))
        fits = [minimize(shortfall, x, (dose,), "Nelder-Mead", bounds=bounds) for x in starts]
        assert min(one.fun for one in fits) == pytest.approx(FALL, abs=0.02)


@pytest.mark.parametrize("family", FAMILIES)
def test_in_a_large_test_delta_limits_and_the_band_agree_with_the_profile(family):
    floor = 0 if family == "binomial" else 0.2
    fit = nec.fit(one(1e6 * curve(DOSES, 0.2, 0.9, 5, floor), 1e6, family=family))
    effects = [Effect(0.2), Effect(0.5, absolute=True)]
    profile, delta = (
        [fit.threshold(KNOWN, kind), *fit.effects(effects, KNOWN, kind)]
        for kind in ("profile", "delta")
    )
    widening = np.sqrt(2 * FALL) / 1.959964
    for wide, narrow in zip(profile, delta, strict=True):
        ratio = (wide.upper - wide.lower) / (narrow.upper - narrow.lower)
        assert ratio == pytest.approx(widening, rel=0.01)
    lower, upper = fit.band(np.array([[profile[2].lower[0], profile[2].upper[0]]]), KNOWN)
    assert [lower[0, 0], upper[0, 1]] == pytest.approx([0.5, 0.5], abs=0.03 * (upper - lower).max())


def test_the_allowance_is_that_of_a_mixture_of_chi_squareds_widened_by_the_spread():
    assert chi2.cdf(2 * FALL, [1, 2]).mean() == pytest.approx(0.95)
    widened = allowance(Spread(np.array([3.0]), np.array([8.0])))
    assert widened == pytest.approx(3 * FALL * (t.ppf(0.975, 8) / 1.959964) ** 2)


def test_coverage_over_the_published_designs():
    random, size = np.random.default_rng(2), 300
    designs = [(DOSES, [30] * 6), (np.r_[0, np.geomspace(0.0394, 1, 15)], [30] + [10] * 15)]
    cells = []
    for (dose, total), slope, control in itertools.product(designs, [3, 5, 10], [0.95, 0.9, 0.85]):
        alive = random.binomial(total, curve(dose, 0.2, control, slope), (2 * size, len(dose)))
        alive = 1.0 * alive[alive[:, 0] >= 24][:size]
        fit = nec.fit(Assays(np.tile(dose, (size, 1)), np.tile(total, (size, 1)) * 1.0, alive))
        spread = Spread.known(size)
        limits = [fit.threshold(spread), *fit.effects([Effect(0.1), Effect(0.5)], spread)]
        cells.append(list(map(covered, limits, 0.2 - np.log([1, 0.9, 0.5]) / slope, strict=True)))
    assert np.min(cells) >= 0.9
    assert np.mean(cells, axis=0) == pytest.approx(0.955, abs=0.025)


@pytest.mark.parametrize("family", FAMILIES)
def test_coverage_of_the_threshold_and_the_band(family):
    assays, spread, mean = simulate(family, 100)
    fit = nec.fit(assays)
    lower, upper = fit.band(assays.dose, spread)
    assert covered(fit.threshold(spread), 0.2) >= 0.92
    assert 0.94 <= np.mean((lower <= mean) & (mean <= upper)) <= 0.995


DESIGN = np.array([[np.ones(6), -np.maximum(DOSES - 0.2, 0)]])


def objective_of(likelihood, predictor):
    return lambda at: likelihood.derivatives(predictor, at, np.zeros(len(at), dtype=int))


@pytest.mark.parametrize("logit", [False, True])
def test_derivatives_of_survival(check_derivatives, logit):
    likelihood = HingeLikelihood(one([9, 10, 8, 6, 3, 0]), logit)
    check_derivatives(objective_of(likelihood, linear(DESIGN)), np.array([-0.2, 3.0]))


@pytest.mark.parametrize("effect", [None, Effect(0.2), Effect(0.5, absolute=True)])
@pytest.mark.parametrize("family", FAMILIES)
def test_derivatives_of_nonlinear_curves(check_derivatives, family, effect):
    """Gauss-Newton's information is exact where the curve meets the data."""
    survival = family == "binomial"
    at = np.array([-0.2, 0.6, 0.3][: 3 - survival])
    predictor = linear(DESIGN) if survival else with_floor(DESIGN, np.ones(1))
    if effect:
        target, places = Target.of([effect], 1)[0], np.array([[0.4], [0.125], [0.125], [2.0]])
        predictor = pinned(HingeLikelihood(one([1] * 6, family=family)), target, *places)
    rows = np.zeros(len(at), dtype=int)
    value, jacobian = predictor(at[None], rows[:1])
    up, down = (predictor(at + step * np.eye(len(at)), rows)[0] for step in (1e-6, -1e-6))
    assert jacobian[0] == pytest.approx((up - down) / 2e-6, abs=1e-6)
    exact = one(10 * (np.exp(value[0]) if survival else value[0]), family=family)
    check_derivatives(objective_of(HingeLikelihood(exact), predictor), at)
