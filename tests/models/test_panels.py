import numpy as np
import pytest

from assaystat.models import panels

INF = np.inf


def test_recovers_the_mix_of_panels_in_one_period():
    # MICs <=0, 1, 2, 3 in shares 0.1, 0.2, 0.3, 0.4; 700 tests from 0 upward and 300 from 2.
    low, high = np.array([[-INF, 0], [-INF, 2], [0, 1], [1, 2], [2, 3]]).T
    counts = np.array([[70.0, 180, 140, 210, 400]])
    lowest = panels.lowest_tested(low, high, counts)
    assert lowest.shares[0] == pytest.approx([0.7, 0.3])
    assert panels.highest_tested(-high, -low, counts).values.tolist() == [0, -2]

    no_limit = panels.highest_tested(low, high, counts)
    reports = panels.possible_reports(lowest, no_limit, np.array([-INF, 0, 1, 2]), np.arange(4.0))
    assert reports.high.tolist() == [0, 1, 2, 2, 3]
    assert reports.chance[0] == pytest.approx([0.7, 0.7, 0.3, 0.7, 1])


def test_a_period_without_signs_is_a_change_only_if_its_results_say_so():
    low, high = np.array([[-INF, 1], [0, 1], [1, 2]]).T
    counts = np.array([[5.0, 0, 5], [0, 0, 9], [5, 0, 5], [0, 4, 5]])
    lowest = panels.lowest_tested(low, high, counts)
    assert lowest.eras == [panels.Era(0, 2, 1, True), panels.Era(3, 3, 0, False)]
    assert lowest.shares[:, 0].tolist() == [1, 1, 1, 0]


@pytest.mark.parametrize(("signs", "limits"), [(2, [0]), (30, [0, 2, 0])])
def test_a_few_results_are_not_another_panel(signs, limits):
    low, high = np.array([[-INF, 0], [-INF, 2], [0, 1], [2, 3]]).T
    counts = np.array([[20.0, 1, 20, 60], [0, signs, 0, 60], [20, 0, 20, 60]])
    lowest = panels.lowest_tested(low, high, counts)
    assert [era.limit for era in lowest.eras] == limits
    assert not lowest.mixed.any()


def test_two_panels_in_one_period_are_told():
    low, high = np.array([[-INF, 0], [-INF, 2], [0, 1], [2, 3]]).T
    counts = np.array([[20.0, 15, 20, 60], [20, 0, 20, 60]])
    assert panels.lowest_tested(low, high, counts).mixed.tolist() == [True, False]
