import csv
import json

import numpy as np
import pytest

from assaystat.models.dose.assays import Assays, Spread
from assaystat.models.dose.classical.karber import graphical, spearman_karber

DOSES = np.array([0, 1, 2, 4, 8, 16]) / 16
KNOWN = Spread.known(1)

# The EPA program's LC50s for Hamilton's data at trims of 0, 5, 10 and 20%, then its limits at 10%,
# as quoted in the tests of the R package drcHelper.
HAMILTON = {
    "dr1c": ([41.73, 42.53, 42.79, 42.91], [39.51, 46.34]),
    "dr1d": ([31.36, 31.71, 31.71, 31.71], [31.08, 32.35]),
    "dr4b": ([19.70, 19.52, 19.36, 19.07], [16.22, 23.09]),
    "dr4c": ([36.14, 36.96, 37.49, 38.18], [30.69, 45.81]),
    "dr4d": ([29.55, 29.69, 29.79, 29.74], [23.87, 37.18]),
    "dr4e": ([36.11, 37.06, 38.05, 40.23], [30.29, 47.80]),
}


def assays(alive, total=10, dose=DOSES):
    alive = np.atleast_2d(alive).astype(float)
    return Assays(np.broadcast_to(dose, alive.shape), np.zeros_like(alive) + total, alive)


def figures(found, unit=1):
    return unit * np.array([found.estimate, found.lower, found.upper])[:, 0]


def test_epa_worked_examples(validation):
    examples = json.loads((validation / "expected/dose_drc.json").read_text())
    expected = examples["epa_worked_examples"]["epa_acute_table20.csv"]
    table = np.genfromtxt(validation / "data/dose/epa_acute_table20.csv", delimiter=",", names=True)

    def column(name):
        return assays(20 - table[name], 20, table["conc"] / 100)

    assert figures(graphical(column("graphical")), 100) == pytest.approx(
        [expected["graphical"]["lc50"], np.nan, np.nan], abs=5e-4, nan_ok=True
    )
    for name, rounding in [("spearman_karber", 0.05), ("trimmed", 0.005)]:
        found, trim = spearman_karber(column(name), KNOWN)
        printed = expected[name]
        assert figures(found, 100) == pytest.approx([printed["lc50"], *printed["ci"]], abs=rounding)
        assert trim[0] == pytest.approx(printed.get("trim", 0), abs=5e-5)


@pytest.mark.parametrize("name", HAMILTON)
def test_hamilton(validation, name):
    rows = csv.reader((validation / "data/dose/hamilton.csv").read_text().splitlines())
    dose, total, dead = np.array([row[1:] for row in rows if row[0] == name], dtype=float).T
    data = assays(total - dead, total, dose / dose[-1])
    found = [figures(spearman_karber(data, KNOWN, t)[0], dose[-1]) for t in (0, 0.05, 0.1, 0.2)]
    assert [each[0] for each in found] == pytest.approx(HAMILTON[name][0], abs=0.006)
    assert found[2][1:] == pytest.approx(HAMILTON[name][1], abs=0.006)


@pytest.mark.parametrize(
    ("alive", "lc50", "has_limits"),
    [
        ([10, 10, 10, 3, 0, 0], 2**1.8, True),
        ([10, 10, 10, 0, 0, 0], 2**1.5, False),
        ([10, 10, 10, 10, 8, 5], 16, False),
        ([10, 10, 10, 10, 9, 8], np.inf, False),
        ([10, 0, 0, 0, 0, 0], 0, False),
        ([0, 0, 0, 0, 0, 0], np.nan, False),
    ],
)
def test_awkward_tests(alive, lc50, has_limits):
    found = figures(spearman_karber(assays(alive), KNOWN)[0], 16)
    assert found[0] == pytest.approx(lc50, nan_ok=True)
    assert np.isnan(found[1:]).tolist() == [not has_limits] * 2


def test_too_small_a_trim_gives_no_estimate():
    assert np.isnan(spearman_karber(assays([10, 10, 9, 6, 4, 2]), KNOWN, 0.1)[0].estimate[0])


def test_graphical_takes_the_middle_of_a_plateau_at_a_half():
    assert 16 * graphical(assays([10, 10, 5, 5, 1, 0])).estimate[0] == pytest.approx(2**1.5)


def test_padding_changes_nothing():
    alive = [9, 10, 7, 4, 2, 1]
    padded = assays([*alive, 0], np.array([10] * 6 + [0]), np.append(DOSES, 1))
    plain = figures(spearman_karber(assays(alive), KNOWN)[0])
    assert figures(spearman_karber(padded, KNOWN)[0]) == pytest.approx(plain)


def test_overdispersion_widens_the_limits():
    spreads = KNOWN, Spread(np.array([4.0]), np.array([10.0]))
    plain, wide = (figures(spearman_karber(assays([10, 10, 8, 3, 1, 0]), s)[0]) for s in spreads)
    assert np.log(wide[2] / wide[0]) == pytest.approx(2.228 * np.log(plain[2] / plain[0]), rel=1e-3)


def test_limits_cover_the_truth():
    alive = np.random.default_rng(1).binomial(20, 1 / (1 + (DOSES / 0.25) ** 3), (4000, 6))
    found = spearman_karber(assays(alive, 20), Spread.known(4000))[0]
    assert 0.93 < np.mean((found.lower < 0.25) & (found.upper > 0.25)) < 0.98
