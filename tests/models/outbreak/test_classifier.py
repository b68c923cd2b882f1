import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog, minimize
from scipy.special import log_softmax, softmax

from assaystat.models.outbreak.classifier import PRIOR_SD, Classifier


def sample(seed, size, spread):
    random = np.random.default_rng(seed)
    classes = np.arange(size) % 3
    values = random.normal(size=(size, 2)) + spread * np.eye(3)[classes, :2]
    return Classifier(sm.add_constant((values - values.mean(0)) / values.std(0)), classes)


def separable(features, classes):
    """Whether some direction harms no row and helps one, by linear programming."""
    each = np.eye(3)[:, 1:]
    margins = np.vstack(
        [np.kron(x, each[own] - each) for x, own in zip(features, classes, strict=True)]
    )
    return linprog(-margins.sum(0), -margins, np.zeros(len(margins)), bounds=(-1, 1)).fun < -1e-6


@pytest.mark.parametrize("penalised", [False, True])
def test_derivatives(check_derivatives, penalised):
    data, random = sample(0, 30, 1), np.random.default_rng(0)
    model, weights = Classifier(data.features, data.classes, penalised), random.random(30)
    check_derivatives(
        lambda at: model.derivatives(at, np.tile(weights, (len(at), 1))), random.normal(size=6)
    )


def test_separation_agrees_with_linear_programming():
    models = [sample(seed, 24, 2.5) for seed in range(60)]
    expected = [separable(model.features, model.classes) for model in models]
    assert 10 < sum(expected) < 50
    assert [model.separated for model in models] == expected


def test_the_penalised_fit_matches_a_symmetric_ridge():
    model = sample(1, 24, 8)

    def loss(flat):
        coefficients = flat.reshape(3, 3)
        loglik = log_softmax(model.features @ coefficients, 1)[np.arange(24), model.classes].sum()
        return (coefficients[1:] ** 2).sum() / (2 * PRIOR_SD**2) - loglik

    expected = minimize(loss, np.zeros(9), tol=1e-9).x.reshape(3, 3)
    fitted = model.usable
    assert fitted.penalised
    found = fitted.coefficients(fitted.optimum.parameters)
    assert found == pytest.approx(expected - expected[:, :1], abs=1e-3)


@pytest.mark.parametrize("folds", [24, 5])
def test_held_out_rows_are_predicted_as_by_a_fresh_fit(folds):
    fold_of, kinds = np.arange(24) % folds, set()
    for seed in range(4):
        model = sample(seed, 24, 2.5)
        found, separated = model.held_out(fold_of, np.arange(folds))
        for fold in range(folds):
            out = fold_of == fold
            fresh = Classifier(model.features[~out], model.classes[~out]).usable
            logits = model.features[out] @ fresh.coefficients(fresh.optimum.parameters)
            assert separated[fold] == fresh.penalised
            assert found[out] == pytest.approx(softmax(logits, 1), abs=1e-3)
            kinds.add((model.separated, fresh.penalised))
    assert len(kinds) == 3


def test_the_only_member_of_a_class_cannot_predict_itself():
    data = sample(0, 30, 1)
    classes = np.append(0, data.classes[1:] + 1)
    found, _ = Classifier(data.features, classes).held_out(np.arange(30), np.arange(30))
    assert found[0, 0] < 1e-6
    assert found.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("penalised", [False, True])
def test_the_score_is_that_of_the_full_derivatives(penalised):
    data, random = sample(0, 30, 1), np.random.default_rng(0)
    model, kept = Classifier(data.features, data.classes, penalised), random.random((4, 30))
    at = random.normal(size=(4, 6))
    for found, expected in zip(model.score(kept, at), model.derivatives(at, kept), strict=False):
        assert found == pytest.approx(expected)
