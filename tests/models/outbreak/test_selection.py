import numpy as np
import pytest

from assaystat.models.outbreak.selection import TermSubsets, stepwise


def test_a_term_that_others_make_redundant_is_dropped():
    scores = {"": 9, "0": 5, "1": 7, "2": 8, "01": 4, "02": 4.5, "012": 3, "12": 2}

    def aic(chosen, members):
        return np.full(len(members), scores["".join(map(str, sorted(chosen)))])

    assert stepwise(aic, 3, 1) == [[set(), {0}, {0, 1}, {0, 1, 2}, {1, 2}]]


@pytest.mark.parametrize("strength", [0.5, 2.5])
def test_selection_within_folds_matches_selection_from_scratch(strength):
    random = np.random.default_rng(3)
    classes = np.arange(30) % 3
    values = random.normal(size=(4, 30, 1))
    values[:2, :, 0] += strength * np.eye(3)[:2, classes]
    found = TermSubsets(list(values), classes).select_within(np.arange(30))
    expected = [
        TermSubsets(list(np.delete(values, row, 1)), np.delete(classes, row)).select()[-1]
        for row in range(30)
    ]
    assert found == expected
    assert len(set(found)) > 1
