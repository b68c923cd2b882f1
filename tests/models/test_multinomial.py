import numpy as np
import pytest
import statsmodels.api as sm

from assaystat.models import multinomial
from assaystat.models.multinomial import Multinomial
from assaystat.numerics.newton import maximise


@pytest.mark.parametrize("chunk", [2**20, 40])
def test_derivatives_under_censoring(check_derivatives, monkeypatch, chunk):
    monkeypatch.setattr(multinomial, "IN_MEMORY", chunk)
    random = np.random.default_rng(1)
    covers = np.vstack([np.eye(4), [1, 1, 0, 0], [0, 1, 1, 1]])
    model = Multinomial(random.normal(size=(7, 3)), covers, random.poisson(3, (7, 6)).astype(float))
    basis = random.normal(size=(12, 5))
    check_derivatives(
        lambda at: model.derivatives(np.tile(basis, (len(at), 1, 1)), at), random.normal(size=5) / 3
    )


def test_matches_statsmodels_without_censoring():
    random = np.random.default_rng(2)
    features = sm.add_constant(random.normal(size=(200, 2)))
    outcome = random.integers(0, 3, 200)
    basis = np.eye(9)[:, np.arange(9) % 3 != 0]
    model = Multinomial(features, np.eye(3), np.eye(3)[outcome])
    ours = maximise(lambda at, _: model.derivatives(basis[None], at), np.zeros((1, 6)))
    theirs = sm.MNLogit(outcome, features).fit(disp=False)
    assert ours.parameters[0] == pytest.approx(theirs.params.ravel(), abs=1e-5)
    assert ours.loglik[0] == pytest.approx(theirs.llf)
