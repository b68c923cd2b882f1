import csv
import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from assaystat.models.dose.assays import Assays, Concentrations, Effect
from assaystat.models.dose.bayes import fit as bayes
from assaystat.models.dose.bayes.priors import PUBLICATION, Prior, Priors

DOSES = np.array([0, 1, 2, 4, 8, 16]) / 16
TYPICAL = [28, 27, 28, 21, 6, 1]
LEVELS = [0.5, 0.025, 0.975]
CURVES = ["nec", "log-logistic"]
FLAT = Prior("uniform", 0, 1)


def one(alive, total, dose=DOSES):
    return Assays(np.array([dose]), np.full((1, len(dose)), float(total)), np.array([alive], float))


def padded(tests):
    """From (dose, total, alive) of each test."""
    width = max(len(test[0]) for test in tests)
    return Assays(
        *(
            np.array([[*test[part], *[fill] * (width - len(test[0]))] for test in tests], float)
            for part, fill in enumerate([1, 0, 0])
        )
    )


def effects_of(posterior, effects):
    return [Concentrations(*rows) for rows in posterior.summary(effects)[2:]]


def limits(found):
    return np.column_stack([found.estimate, found.lower, found.upper])


def relative(curve, dose, location, slope):
    if curve == "nec":
        return np.exp(-slope * np.maximum(dose - location, 0))
    return special.expit(-slope * np.log(np.maximum(dose, 1e-300) / np.maximum(location, 1e-200)))


def cells(prior, edges):
    """The middle and the exact prior mass of each cell, by SciPy's distributions."""
    a, b = prior.a, prior.b
    distribution = {
        "uniform": lambda: stats.uniform(a, b - a),
        "log-uniform": lambda: stats.loguniform(a, b),
        "gamma": lambda: stats.gamma(a, scale=1 / b),
        "beta": lambda: stats.beta(a, b),
    }[prior.kind]()
    return edges, np.maximum(np.diff(distribution.cdf(edges)), -np.diff(distribution.sf(edges)))


def from_zero(least, most, size):
    return np.append(0, np.geomspace(least, most, size))


class BruteForce:
    """The posterior on a plain grid, from (edges, prior masses) of location, slope and control."""

    def __init__(self, assays, curve, *axes):
        self.edges = [edges for edges, _ in axes]
        self.grid = np.ix_(*((edges[1:] + edges[:-1]) / 2 for edges in self.edges))
        location, slope, control = self.grid
        rows = list(zip(assays.dose[0], assays.total[0], assays.response[0], strict=True))
        survival = [control * relative(curve, dose, location, slope) for dose, _, _ in rows]

        def loglik(survival):
            return sum(
                alive * np.log(p + 1e-300) + (total - alive) * np.log(1 - p)
                for (_, total, alive), p in zip(rows, survival, strict=True)
            )

        everywhere = loglik(survival)
        priors = np.ix_(*(masses for _, masses in axes))
        self.mass = np.exp(everywhere - everywhere.max()) * priors[0] * priors[1] * priors[2]
        self.mass /= self.mass.sum()
        self.loglik = loglik([(self.mass * p).sum() for p in survival])
        self.dic = 2 * self.loglik - 4 * (self.mass * everywhere).sum()

    def marginal(self, axis):
        mass = self.mass.sum(axis=tuple({0, 1, 2} - {axis}))
        return np.interp(LEVELS, np.append(0, mass.cumsum()), self.edges[axis])

    def quantiles(self, values):
        kept = self.mass > 1e-9
        values = np.broadcast_to(values, kept.shape)[kept]
        return np.quantile(values, LEVELS, weights=self.mass[kept], method="inverted_cdf")

    def check(self, posterior):
        expected = self.marginal(0)
        assert_within(limits(posterior.location)[0], expected, 0.005)
        assert posterior.dic[0] == pytest.approx(self.dic, abs=0.1)
        assert posterior.loglik[0] == pytest.approx(self.loglik, abs=0.03)
        for axis, name in [(1, "slope"), (2, "control")]:
            median, lower, upper = self.marginal(axis)
            found = posterior.summary([])[bayes.COEFFICIENTS.index(name), 0, 0]
            assert found == pytest.approx(median, abs=0.01 * (upper - lower))


def assert_within(found, expected, share):
    """To a share of the interval's width."""
    np.testing.assert_allclose(found, expected, rtol=0, atol=share * (expected[2] - expected[1]))


def default_axes(assays, curve):
    doses = assays.dose[0][assays.dose[0] > 0]
    control = cells(FLAT, np.sin(np.linspace(0, np.pi / 2, 61)) ** 2)
    if curve == "nec":
        even = np.linspace(0, len(doses), 50 * len(doses) + 1)
        location = np.interp(even, range(len(doses) + 1), [0, *doses]), np.diff(even)
        return location, (np.geomspace(0.1, 100, 71), np.ones(70)), control
    location = np.geomspace(doses[0] / 100, 100, 801), np.ones(800)
    return location, (np.geomspace(0.2, 50, 51), np.ones(50)), control


def test_matches_the_reference_quadrature(examples, reference):
    with (reference / "survival_tests.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["method"] == "quad_uniform"]
    data = np.genfromtxt(examples / "survival_tests.csv", delimiter=",", names=True)
    tests = []
    for row in rows:
        own = data[data["dataset"] == int(row["dataset"])]
        dose, place = np.unique(own["conc"], return_inverse=True)
        tests.append((dose, np.bincount(place, own["n"]), np.bincount(place, own["alive"])))
    posterior = bayes.fit(padded(tests), "nec", Priors(FLAT, Prior("uniform", 0, 20), FLAT))
    expected = [[float(row[name]) for name in ("loc", "lo", "hi")] for row in rows]
    assert len(rows) == 108
    np.testing.assert_allclose(limits(posterior.location), expected, rtol=0, atol=0.002)


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize(
    "assays",
    [
        one(TYPICAL, 30),
        one([1, 1, 1, 0, 0], 1, DOSES[[0, 2, 3, 4, 5]]),
        one([10] * 6, 10),
        one([10, 0, 0, 0, 0, 0], 10),
        one([0] * 6, 10),
        one([10, 10, 10, 0, 0, 0], 10),
        one([14, 12, 7, 3, 1], 20, DOSES[1:]),
    ],
    ids=["typical", "five", "no effect", "all dead", "control too", "no partial", "no control"],
)
def test_default_priors_match_brute_force(assays, curve):
    posterior, brute = (
        bayes.fit(assays, curve),
        BruteForce(assays, curve, *default_axes(assays, curve)),
    )
    brute.check(posterior)
    # The width is no yardstick for a lower limit when the interval spans decades.
    np.testing.assert_allclose(limits(posterior.location)[0], brute.marginal(0), rtol=0.02)


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize(
    "priors",
    [
        Priors(Prior("uniform", 0.7, 0.9), Prior("uniform", 1, 4), Prior("uniform", 0.2, 0.6)),
        Priors(*(Prior("log-uniform", *ends) for ends in [(0.5, 1), (1, 30), (0.01, 2)])),
        Priors(Prior("gamma", 40, 50), Prior("gamma", 3, 1), Prior("gamma", 30, 100)),
        Priors(Prior("beta", 18, 2), Prior("beta", 2, 2), Prior("beta", 0.5, 0.5)),
        Priors(Prior("beta", 0.5, 0.5), Prior("gamma", 0.001, 0.001), Prior("beta", 2, 5)),
    ],
    ids=["uniform", "log-uniform", "gamma", "beta", "vague"],
)
def test_each_kind_of_prior_matches_brute_force(priors, curve):
    def axis(prior, most, size):
        if prior.kind.endswith("uniform"):
            return cells(prior, np.geomspace(prior.a, prior.b, size))
        most = 1 if prior.kind == "beta" else most
        return cells(prior, most * np.sin(np.linspace(0, np.pi / 2, size)) ** 2)

    assays = one([20, 20, 19, 14, 4, 1], 20)
    axes = axis(priors.location, 1, 400), axis(priors.slope, 20, 70), axis(priors.control, 1, 70)
    BruteForce(assays, curve, *axes).check(bayes.fit(assays, curve, priors))


@pytest.mark.parametrize(
    ("alive", "in_spike"), [([30, 30, 30, 21, 6, 1], False), ([28, 26, 23, 17, 8, 1], True)]
)
def test_publication_spike_is_integrated(alive, in_spike):
    assays = one(alive, 30)
    brute = BruteForce(
        assays,
        "nec",
        cells(PUBLICATION.location, np.append(from_zero(1e-9, 0.01, 30), np.arange(6, 250) / 500)),
        cells(PUBLICATION.slope, np.linspace(0, 20, 81)),
        cells(FLAT, np.sin(np.linspace(0.8, np.pi / 2, 81)) ** 2),
    )
    posterior = bayes.fit(assays, "nec", PUBLICATION)
    assert (brute.mass[0].sum() > 0.5) == in_spike
    np.testing.assert_allclose(limits(posterior.location)[0], brute.marginal(0), atol=0.001)
    assert posterior.dic[0] == pytest.approx(brute.dic, abs=0.1)


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize("total", [2_000, 100_000, 10_000_000])
def test_large_counts_match_brute_force(curve, total):
    truth = np.array([0.2, 5, 0.9])
    assays = one(np.round(total * truth[2] * relative(curve, DOSES, *truth[:2])), total)
    reach = np.array([2, 90, 2]) / np.sqrt(total)
    location, slope, control = np.linspace(truth - reach, truth + reach, 101).T
    brute = BruteForce(
        assays,
        curve,
        cells(FLAT if curve == "nec" else Prior("log-uniform", 0.01, 1), location),
        cells(Prior("log-uniform", 0.1, 100), slope),
        cells(FLAT, control),
    )
    brute.check(bayes.fit(assays, curve))


def test_follows_the_ridge_that_one_partial_kill_leaves():
    # Half die at the top dose alone, so slope (1 - NEC) = log 2 and the NEC is in the last gap.
    # Its density is constant there, until the slope reaches its prior's limit of 100.
    posterior = bayes.fit(one([9e5] * 5 + [4.5e5], 1e6), "nec")
    expected = 0.5 + np.array(LEVELS) * (0.5 - np.log(2) / 100)
    np.testing.assert_allclose(limits(posterior.location)[0], expected, atol=0.001)
    np.testing.assert_allclose(limits(effects_of(posterior, [Effect(0.5)])[0]), 1, atol=0.003)


@pytest.mark.parametrize("curve", CURVES)
def test_effects_and_bands_match_brute_force(curve):
    assays = one([16, 15, 13, 8, 3, 1], 20)
    posterior, brute = (
        bayes.fit(assays, curve),
        BruteForce(
            assays, curve, *default_axes(assays, curve)[:2], cells(FLAT, np.linspace(0.45, 1, 151))
        ),
    )
    location, slope, control = brute.grid
    found = effects_of(posterior, [Effect(0.1), Effect(0.5), Effect(0.5, absolute=True)])
    for effect, left in zip(found, [0.9, 0.5, np.minimum(0.5 / control, 1)], strict=True):
        threshold = location - np.log(left) / slope
        dose = threshold if curve == "nec" else location * (1 / left - 1) ** (1 / slope)
        assert_within(limits(effect)[0], brute.quantiles(dose), 0.02)
    doses = np.array([0.1, 0.3, 0.8])
    for dose, band in zip(doses, np.transpose(posterior.curve(0, doses)), strict=True):
        assert_within(band, brute.quantiles(control * relative(curve, dose, location, slope)), 0.02)


@pytest.mark.parametrize("curve", CURVES)
def test_a_level_above_control_survival_is_reached_at_zero(curve):
    posterior = bayes.fit(one([20, 21, 19, 12, 4, 1], 100), curve)
    assert not limits(effects_of(posterior, [Effect(0.5, absolute=True)])[0]).any()


@pytest.mark.parametrize("curve", CURVES)
def test_density_has_the_reported_quantiles(curve):
    posterior = bayes.fit(one(TYPICAL, 30), curve)
    dose, density = posterior.location_density(0)
    below = np.append(0, np.cumsum(np.diff(dose) * (density[1:] + density[:-1]) / 2))
    np.testing.assert_allclose(
        np.interp(limits(posterior.location)[0], dose, below), LEVELS, atol=0.002
    )


@pytest.mark.parametrize("curve", CURVES)
def test_dispersion_divides_the_counts(curve):
    plain = bayes.fit(one(TYPICAL, 30), curve)
    wide = bayes.fit(one(4 * np.array(TYPICAL), 120), curve, dispersion=np.array([4.0]))
    np.testing.assert_allclose(limits(wide.location), limits(plain.location))
    np.testing.assert_allclose([wide.dic, wide.loglik], [plain.dic, 4 * plain.loglik])


@pytest.mark.parametrize("curve", CURVES)
def test_a_batch_gives_each_test_its_own_answer(validation, curve):
    cases = json.loads((validation / "expected" / "dose_hard_cases.json").read_text())
    tests = [(np.divide(c["conc"], max(c["conc"])), c["n"], c["alive"]) for c in cases]
    together = bayes.fit(padded(tests), curve)
    effects = limits(effects_of(together, [Effect(0.1)])[0])
    for index, test in enumerate(tests):
        alone = bayes.fit(padded([test]), curve)
        np.testing.assert_allclose(limits(together.location)[[index]], limits(alone.location), 1e-4)
        np.testing.assert_allclose(
            effects[[index]], limits(effects_of(alone, [Effect(0.1)])[0]), 5e-3
        )


@given(
    curve=st.sampled_from(CURVES),
    shares=st.lists(st.sampled_from([0, 0.01, 0.3, 0.5, 0.9, 1]), min_size=3, max_size=6),
    total=st.sampled_from([1, 5, 100, 10_000, 1_000_000]),
    priors=st.sampled_from([Priors(), PUBLICATION]),
)
def test_any_counts_give_ordered_limits_and_a_sane_dic(curve, shares, total, priors):
    assays = one(np.round(np.array(shares) * total), total, DOSES[-len(shares) :])
    posterior = bayes.fit(assays, curve, priors)
    for found in [posterior.location, *effects_of(posterior, [Effect(0.1)])]:
        assert 0 <= found.lower[0] <= found.estimate[0] <= found.upper[0]
    assert -0.02 < posterior.dic[0] / 2 + posterior.loglik[0] < 5


def test_memory_does_not_grow_with_the_batch():
    def peak(tests):
        assays = one(TYPICAL, 30)[np.zeros(tests, dtype=int)]
        tracemalloc.start()
        effects_of(bayes.fit(assays, "nec"), [Effect(0.1)])
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(128) < 1.2 * peak(32)


def test_refuses_other_families():
    counts = one(TYPICAL, 30)
    with pytest.raises(ValueError, match="poisson"):
        bayes.fit(Assays(counts.dose, counts.total, counts.response, "poisson"), "nec")


def test_a_large_companion_does_not_change_the_precision():
    small = one(TYPICAL, 30)
    both = Assays(small.dose[[0, 0]], small.total * [[1], [100]], small.response * [[1], [100]])
    assert bayes.fit(both, "nec").dic[0] == pytest.approx(bayes.fit(small, "nec").dic[0], 1e-12)
