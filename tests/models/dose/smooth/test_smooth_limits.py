"""Profile limits against a profile found by brute force, and their coverage by simulation."""

import itertools

import numpy as np
import pytest

from assaystat.models.dose.assays import Assays, Effect, Spread, Target
from assaystat.models.dose.smooth import fit as smooth
from assaystat.models.dose.smooth.curves import SHAPES, SmoothCurves
from assaystat.models.dose.smooth.likelihood import SmoothLikelihood
from assaystat.models.dose.smooth.limits import Region, _Outward
from assaystat.models.dose.smooth.parameters import curves_at

DROP = 1.959964**2 / 2
FALL = {
    "log-logistic": (lambda z: 1 / (1 + np.exp(z)), lambda s: np.log(1 / s - 1)),
    "weibull": (lambda z: np.exp(-np.exp(z)), lambda s: np.log(-np.log(s))),
}


def brute_profile(test, curve, effect, dose):
    """The highest log-likelihood of the curves with `effect` at `dose`, by ever finer grids."""
    fall, inverse = FALL[curve]
    x, kept = test.dose[0], 1 - effect.share

    def loglik(log_slope, other):
        """`other` runs from 0, where the top or the floor is on its bound, to 1."""
        floor = 0
        if test.family == "binomial":
            top = 1 - other**2 * (1 - kept * effect.absolute)
            level = inverse(kept / top if effect.absolute else kept)
        else:
            lowest = -1 if (test.response < 0).any() else 0
            level = inverse((kept - lowest) / (1 - lowest)) + (other / (1 - other)) ** 2
            floor = (kept - fall(level)) / (1 - fall(level))
        remaining = np.where(x > 0, fall(level + np.exp(log_slope) * np.log(x / dose)), 1)
        shape = floor + (1 - floor) * remaining
        if test.family != "binomial":  # the top has a closed form
            weight = shape if test.family == "gaussian" else 1
            top = (weight * test.response).sum(-1) / (weight * test.total * shape).sum(-1)
            top = np.maximum(top, 0)[..., None]
        return np.nan_to_num(test.loglik(top * shape).sum(axis=-1), nan=-np.inf)

    log_slopes, others = np.linspace(-6, 11, 69), np.linspace(0, 0.99, 30)
    for _ in range(4):
        with np.errstate(all="ignore"):
            grid = loglik(log_slopes[:, None, None], np.clip(others, 0, 0.9999)[:, None])
        row, column = np.unravel_index(grid.argmax(), grid.shape)
        zoom = np.linspace(-3, 3, 25)
        log_slopes = log_slopes[row] + zoom * (log_slopes[1] - log_slopes[0])
        others = others[column] + zoom * (others[1] - others[0])
    return grid.max()


def awkward_tests(family, control, count, seed):
    """Flat, steep, noisy and out-of-range responses, and the spread that they have."""
    rng = np.random.default_rng(seed)
    dose = np.tile([0 if control else 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1], (count, 1))
    slope, middle = np.exp(rng.uniform([-1, -3.5], [2.5, 0.7], (count, 2))).T[:, :, None]
    remaining = 1 / (1 + (dose / middle) ** slope)
    floor = rng.uniform(-0.3, 0.6, (count, 1)).clip(0)
    total, mean = np.full(dose.shape, 5.0), floor + (1 - floor) * remaining
    if family == "binomial":
        total = np.repeat(rng.choice([5.0, 10, 30, 200], (count, 1)), 6, axis=1)
        mean = rng.uniform(0.6, 1.2, (count, 1)).clip(max=1) * remaining
        response = rng.binomial(total.astype(int), mean)
    elif family == "poisson":
        response = rng.poisson(15 * total * mean)
    else:
        response = rng.normal(total * mean, 0.1 * np.sqrt(total))
    dispersion = np.full(count, 0.01 if family == "gaussian" else 1.0)
    return Assays(dose, total, 1.0 * response, family), Spread(dispersion, np.full(count, np.inf))


@pytest.mark.parametrize("curve", FALL)
@pytest.mark.parametrize(
    ("family", "control", "effect"),
    [
        ("binomial", True, Effect(0.1)),
        ("binomial", True, Effect(0.3, absolute=True)),
        ("binomial", False, Effect(0.5)),
        ("poisson", True, Effect(0.5)),
        ("gaussian", True, Effect(0.1)),
    ],
)
def test_limits_are_where_a_brute_force_profile_falls_to_the_cut(curve, family, control, effect):
    assays, spread = awkward_tests(family, control, 15, seed=4)
    fit = smooth.fit(assays, curve)
    [found] = fit.effects([effect], spread)
    cuts = fit.loglik - DROP * spread.dispersion
    inner, outer = [], []
    for index, cut in enumerate(cuts):
        test, scale = assays[index : index + 1], spread.dispersion[index]
        for side, limit in ((-1, found.lower[index]), (1, found.upper[index])):
            outside = []
            if 0 < limit < np.inf:
                outside = limit * np.exp(side * np.array([0.003, 0.2, 2]))
                height = brute_profile(test, curve, effect, limit * np.exp(-side * 0.002))
                inner.append((height - cut) / scale)
            elif (limit == 0) == (side > 0):  # the interval holds no dose at all
                outside = [0.03, 0.2, 0.9]
            outer += [(brute_profile(test, curve, effect, dose) - cut) / scale for dose in outside]
    assert max(outer) < 0.005
    assert len(inner) >= 15
    assert np.quantile(inner, 0.1) > -0.01  # a grid falls short on the narrowest ridges
    assert min(inner) > -0.4


@pytest.mark.parametrize("curve", FALL)
@pytest.mark.parametrize("family", ["binomial", "poisson", "gaussian"])
@pytest.mark.parametrize("absolute", [False, True])
def test_every_finite_limit_is_reached_by_a_curve_that_the_data_allow(
    curve, family, absolute, monkeypatch
):
    class Witnessed(_Outward):
        def extremes(self):
            start, found = self.limits.copy(), super().extremes()
            reached = curves_at(self.parameters, self.points, self.everyone)
            both = SmoothCurves.join(self.origins, reached)
            witnesses.append(both[1 * (self.limits != start), self.everyone])
            return found

    witnesses = []
    monkeypatch.setattr("assaystat.models.dose.smooth.limits._Outward", Witnessed)
    assays, spread = awkward_tests(family, True, 40, seed=5)
    fit = smooth.fit(assays, curve)
    likelihood = SmoothLikelihood(assays, SHAPES[curve])
    region = Region(likelihood, fit.candidates, spread.dispersion, np.full(40, DROP))
    target = Target(np.full((1, 40), 0.7), absolute)
    with np.errstate(all="ignore"):
        limits = region.effect_limits(target)
        curves = witnesses[0][np.arange(80).reshape(2, 40)]
        crossing = curves.crossing(SHAPES[curve], target)
    assert ((likelihood.of(curves) - fit.loglik) / spread.dispersion > -DROP - 0.01).all()
    # Where the floor all but touches the target, rounding hides the crossing.
    clear = np.isfinite(limits[:, 0]) & (target.response(curves.top) - curves.floor > 1e-9)
    clear &= curves.top - target.response(curves.top) > 1e-9
    np.testing.assert_allclose(crossing[clear], limits[:, 0][clear], atol=1e-4)


def test_the_band_is_the_range_of_the_curves_that_the_data_allow():
    test = Assays(
        np.array([[0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]]),
        np.full((1, 6), 20.0),
        np.array([[16.0, 15, 13, 8, 3, 1]]),
    )
    top, slope, middle = np.meshgrid(
        np.linspace(0.6, 0.96, 70), np.geomspace(0.9, 5, 70), np.geomspace(0.12, 0.5, 70)
    )
    means = top.reshape(-1, 1) / (1 + (test.dose / middle.reshape(-1, 1)) ** slope.reshape(-1, 1))
    loglik = test.loglik(means).sum(axis=1)
    allowed = means[loglik > loglik.max() - DROP]
    lower, upper = smooth.fit(test, "log-logistic").band(test.dose, Spread.known(1))
    np.testing.assert_allclose(lower[0], allowed.min(axis=0), atol=0.007)
    np.testing.assert_allclose(upper[0], allowed.max(axis=0), atol=0.007)


def test_intervals_cover_the_truth_over_the_papers_designs():
    rng, count, coverage = np.random.default_rng(6), 1000, []
    categorical = np.array([0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1]), np.full(6, 30)
    continuous = np.r_[0, np.geomspace(0.0394, 1, 15)], np.r_[30, np.full(15, 10)]
    cells = itertools.product([categorical, continuous], [3, 5, 10], [0.95, 0.9, 0.85])
    for (dose, total), slope, top in cells:
        ec50 = 0.2 + np.log(2) / slope
        alive = rng.binomial(total, top / (1 + (dose / ec50) ** slope), (2 * count, len(dose)))
        alive = alive[alive[:, 0] >= 24][:count]
        assays = Assays(np.tile(dose, (count, 1)), np.tile(1.0 * total, (count, 1)), 1.0 * alive)
        fit = smooth.fit(assays, "log-logistic")
        found = fit.effects([Effect(0.1), Effect(0.5)], Spread.known(count))
        truths = ec50 / 9 ** (1 / slope), ec50
        coverage.append(
            [((f.lower <= x) & (x <= f.upper)).mean() for f, x in zip(found, truths, strict=True)]
        )
    assert np.min(coverage) >= 0.9
    assert ((np.mean(coverage, axis=0) > 0.93) & (np.mean(coverage, axis=0) < 0.98)).all()
