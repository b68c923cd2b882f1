import numpy as np
import pytest
import statsmodels.api as sm

from assaystat.models.outbreak import stepwise
from assaystat.models.outbreak.chord import approach
from assaystat.models.outbreak.selection import TermSubsets


def path_of(subsets):
    return subsets.select(np.full(len(subsets.classes), -1))[0]


def sample(seed, rows, terms):
    random = np.random.default_rng(seed)
    classes = np.arange(rows) % 3
    values = random.normal(size=(terms, rows, 1))
    values[:2, :, 0] += np.eye(3)[:2, classes]
    return values, classes


def peer(values, classes, chosen):
    features = np.column_stack([np.ones(len(classes)), *values[sorted(chosen)]])
    return sm.MNLogit(classes, features).fit(disp=0)


def every_move_fitted(values, classes):
    chosen = frozenset()
    while True:
        near = [chosen, *(chosen ^ {term} for term in range(len(values)))]
        if (best := min(near, key=lambda terms: peer(values, classes, terms).aic)) == chosen:
            return chosen
        chosen = best


def test_a_term_that_others_make_redundant_is_dropped():
    random = np.random.default_rng(0)
    a, b, noise = random.normal(size=(3, 600, 1))
    classes = 1 * (random.logistic(size=600) < (a + b)[:, 0])
    path = path_of(TermSubsets([a + b + 0.6 * noise, a, b], classes))
    assert (path[1], path[-2], path[-1]) == ({0}, {0, 1, 2}, {1, 2})


@pytest.mark.parametrize("seed", range(3))
def test_each_fold_is_predicted_as_by_statsmodels_from_the_other_rows(seed):
    values, classes = sample(seed, 90, 8)
    subsets, fold_of = TermSubsets(list(values), classes), np.arange(90) % 4
    assert subsets.select(fold_of)[0][-1] == every_move_fitted(values, classes)
    found = subsets.validate(fold_of, subsets.select(fold_of)[1])
    for fold, chosen in enumerate(found.terms):
        out = fold_of == fold
        assert chosen == every_move_fitted(values[:, ~out], classes[~out])
        features = np.column_stack([np.ones(out.sum()), *values[sorted(chosen)][:, out]])
        expected = peer(values[:, ~out], classes[~out], chosen).predict(features)
        assert found.probability[out] == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("strength", [0.5, 2.5])
def test_selection_within_folds_matches_selection_from_scratch(strength):
    random = np.random.default_rng(3)
    classes = np.arange(30) % 3
    values = random.normal(size=(4, 30, 1))
    values[:2, :, 0] += strength * np.eye(3)[:2, classes]
    found = TermSubsets(list(values), classes).select(np.arange(30))[1]
    expected = [
        path_of(TermSubsets(list(np.delete(values, row, 1)), np.delete(classes, row)))[-1]
        for row in range(30)
    ]
    assert found == expected
    assert len(set(found)) > 1


def test_the_fits_at_a_step_do_not_grow_with_the_terms(monkeypatch):
    fits = []
    monkeypatch.setattr(stepwise, "approach", lambda *to: fits.extend(to[1]) or approach(*to))
    values, classes = sample(0, 300, 30)
    path = path_of(TermSubsets(list(values), classes))
    assert len(path) < len(fits) <= 4 * len(path)


@pytest.mark.parametrize("wild", [1e3, 1e5, 1e7])
def test_one_wild_value_does_not_hide_a_term(wild):
    values, classes = sample(0, 300, 4)
    # In the direction that its class has anyway, so that the row costs the term nothing.
    values[0, 0] = wild
    expected = every_move_fitted(values[:, 1:], classes[1:])
    assert 0 in expected
    assert path_of(TermSubsets(list(values), classes))[-1] == expected
