import json
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import bartlett

from assaystat.models.dose.assays import Assays, Spread
from assaystat.models.dose.noec.procedure import find, non_monotone

DOSES = np.array([0, 1, 2, 4, 8, 16]) / 16


def quantal(alive, total, test="auto"):
    """`alive` has a count, or a row of replicates, for each dose."""
    alive = np.array(alive, dtype=float).reshape(len(alive), -1)
    dose = DOSES[: len(alive)].repeat(alive.shape[1])
    return find(dose, alive.ravel(), np.full(alive.size, float(total)), test)


def measured(values, test="auto"):
    values = np.array(values, dtype=float)
    return find(DOSES[: len(values)].repeat(values.shape[1]), values.ravel(), None, test)


def flagged(response, total, family="binomial"):
    response = np.atleast_2d(response).astype(float)
    dose = np.broadcast_to(DOSES, response.shape)
    assays = Assays(dose, np.full(response.shape, float(total)), response, family)
    return non_monotone(assays, Spread.known(len(response)))


def test_epa_worked_examples(validation):
    """Against 8 of 9 alive, fisher.test gives p = 0.04 for 4 of 10 and 0.09 for 5."""
    examples = json.loads((validation / "expected/dose_drc.json").read_text())

    def check(name, arrange):
        dose, *rest = np.loadtxt(validation / "data/dose" / name, delimiter=",", skiprows=1).T
        found, printed = (
            find(dose / dose[-1], *arrange(*rest)),
            examples["epa_worked_examples"][name],
        )
        assert found.test == printed["test"].lower()
        assert [found.noec * dose[-1], found.loec * dose[-1], found.msd] == pytest.approx(
            [printed["noec"], printed["loec"], printed.get("msd", 8 / 9 - 0.4)], abs=5e-4
        )

    check("epa_fathead_c1.csv", lambda weight: (weight, None))
    check("epa_ceriodaphnia_g2.csv", lambda dead, exposed: (exposed - dead, exposed, "pairwise"))


@pytest.mark.parametrize(
    ("alive", "noec", "loec"),
    [
        ([10, 10, 10, 10, 10, 10], 16, np.inf),
        ([10, 0, 0, 0, 0, 0], 0, 1),
        ([10, 10, 10, 0, 0, 0], 2, 4),
        ([10, 10, 2, 10, 9, 0], 8, 16),
    ],
)
def test_awkward_tests(alive, noec, loec):
    found = quantal(alive, 10)
    assert (16 * found.noec, 16 * found.loec) == (noec, loec)


def test_quantal_p_values_match_r():
    """From fisher.test and prop.trend.test."""
    alive = [38, 37, 33, 28]
    fisher, trend = (quantal(alive, 40, test) for test in ("fisher", "cochran-armitage"))
    assert fisher.p_value == pytest.approx([0.5, 0.15430427 / 2, 0.00967199755 / 3])
    assert trend.p_value == pytest.approx([0.322083611, 0.0312037093, 0.000380640639])
    assert fisher.effect == pytest.approx(np.array([1, 5, 10]) / 38)


def test_seven_fish_match_prop_trend_test():
    found = quantal([7, 7, 6, 4, 3], 7)
    assert found.p_value[1:] == pytest.approx([0.1047412, 0.00786265, 0.000871023], rel=1e-5)


@pytest.mark.parametrize("survival", [0.95, 0.85, 0.6])
def test_false_effects_with_seven_animals_a_dose(survival):
    samples = np.random.default_rng(4).binomial(7, survival, (1500, 6))
    assert 0.02 < np.mean([quantal(each, 7).loec < np.inf for each in samples]) < 0.065


def test_a_halving_is_no_noec_once_harm_is_found():
    alive = [[10, 9], [9, 8], [0, 8], [1, 0], [0, 0]]
    asked, chosen = quantal(alive, 10, "cochran-armitage"), quantal(alive, 10)
    assert (16 * asked.noec, 16 * chosen.noec) == (2, 1)
    assert chosen.adjustments == ("step-down", "rao-scott", "half")


@pytest.mark.parametrize("test", ["dunnett", "welch", "steel"])
def test_the_least_significant_fall_is_just_significant(test):
    values = np.random.default_rng(5).normal(10, 1, (3, 6))
    fall = measured(values, test).msd - (values[0].mean() - values[2].mean())
    for extra, significant in ((-0.001, False), (0.001, True)):
        moved = values - np.array([[0], [0], [fall + extra]])
        assert measured(moved, test).significant[-1] == significant


def test_unbalanced_dunnett_matches_multcomp():
    values = [10.1, 9.4, 11.2, 10.6, 9.9, 10.4, 10, 9.1, 10.3, 9.2, 8.7, 9.9, 9, 8.1, 8.8]
    found = find(DOSES[:4].repeat([6, 3, 4, 2]), np.array(values), None, "dunnett")
    assert found.p_value == pytest.approx([0.3137297, 0.0216749, 0.0039258], abs=5e-6)


def test_choice_for_quantal_data():
    for alive, test, reason in [
        ([[20, 19], [19, 18], [12, 14], [3, 2]], "cochran-armitage", "falling survival"),
        ([[20, 19], [8, 9], [19, 18], [3, 2]], "fisher", "not monotone"),
    ]:
        found = quantal(alive, 20)
        assert (found.test, found.reason) == (test, reason)


def test_choice_for_measurements():
    noise, falling = np.array([-1, -0.3, 0.3, 1]), np.array([[10], [9.5], [7], [3]])
    uneven = noise * np.array([[1], [1], [1], [0.001]])
    skewed = np.array([0, 0.1, 0.2, 0.3, 0.4, 5])
    for values, test, reason in [
        (falling + noise, "williams", "monotone"),
        (falling[[1, 0, 2, 3]] + noise, "dunnett", "normal"),
        (falling + uneven, "steel", "unequal variances"),
        (falling + uneven[:, 1:], "welch", "unequal variances"),
        (falling**2 + skewed, "steel", "not normal"),
    ]:
        found = measured(values)
        assert (found.test, found.reason, found.significant[-1]) == (test, reason, True)


def test_none_where_no_test_is_possible():
    assert find(DOSES[1:], np.arange(5.0), np.full(5, 9.0)) is None
    assert measured([[3], [2], [1]]) is None
    assert measured([[0.3] * 3, [0.1] * 3]) is None
    assert measured([[7, 8, 9], [1, 2, 3]], "steel") is None
    assert measured([[7, 8, 9], [1, 2, 3]], "fisher") is None


@pytest.mark.parametrize("test", ["auto", "dunnett", "williams", "steel"])
def test_false_alarms_for_measurements(test):
    samples = np.random.default_rng(1).normal(10, 1, (400, 5, 5))
    assert 0.02 < np.mean([measured(each, test).significant.any() for each in samples]) < 0.08


@pytest.mark.parametrize(
    ("test", "overdispersed"),
    [("fisher", False), ("cochran-armitage", False), ("cochran-armitage", True), ("auto", True)],
)
def test_false_alarms_for_survival(test, overdispersed):
    rng, shape = np.random.default_rng(2), (1000, 5, 4)
    samples = rng.binomial(20, rng.beta(4, 1, shape) if overdispersed else 0.8, shape)
    assert 0.01 < np.mean([quantal(each, 20, test).loec < np.inf for each in samples]) < 0.075


def test_hormesis_is_flagged():
    assert flagged([[40, 47, 48, 38, 16, 2], [47, 46, 48, 38, 16, 2]], 50).tolist() == [True, False]


@pytest.mark.parametrize("truth", [[0.9] * 6, [0.5] * 6, [0.9, 0.9, 0.9, 0.7, 0.3, 0.05]])
def test_monotone_truth_is_seldom_flagged(truth):
    rng, shape, mean = np.random.default_rng(3), (5000, 6), 30 * np.array(truth)
    assert flagged(rng.binomial(30, truth, shape), 30).mean() < 0.06
    assert flagged(rng.poisson(mean, shape), 3, "poisson").mean() < 0.06
    assert flagged(rng.normal(mean, 2, shape), 4, "gaussian").mean() < 0.06


def test_survival_data_do_not_import_scipy_stats():
    code = (
        "import sys, numpy as np; from assaystat.models.dose.noec.procedure import find;"
        "find(np.array([0., 0, 1, 1]), np.array([9., 8, 3, 2]), np.full(4, 10.));"
        "assert 'scipy.stats' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("scatter", [4.5, 5, 5.5, 6.5])
def test_variances_are_unequal_where_scipys_bartlett_test_says_so(scatter):
    deviates = np.array([-1.03, -0.31, 0.33, 1.01])
    groups = [50 + deviates, 45 + 1.013 * deviates, 30 + scatter * deviates]
    found = find(np.repeat([0.0, 1, 2], 4), np.concatenate(groups), None)
    assert (found.reason == "unequal variances") == (bartlett(*groups).pvalue < 0.01)
