import numpy as np
import pytest
from statsmodels.tools import eval_measures

from assaystat.numerics import criteria


def test_criteria_match_statsmodels():
    assert criteria.aic(-20.5, 3) == eval_measures.aic(-20.5, 12, 3)
    assert criteria.aicc(-20.5, 3, 12) == pytest.approx(eval_measures.aicc(-20.5, 12, 3))
    assert criteria.bic(-20.5, 3, 12) == pytest.approx(eval_measures.bic(-20.5, 12, 3))
    assert np.isnan(criteria.aicc(-20.5, 3, 4))


def test_weights_of_equally_large_models_follow_their_likelihoods():
    likelihoods = np.array([0.006, 0.003, 0.001])
    weights = criteria.akaike_weights(criteria.aic(np.log(likelihoods), 3))
    assert weights == pytest.approx([0.6, 0.3, 0.1])


def test_a_model_without_a_criterion_gets_no_weight():
    weights = criteria.akaike_weights(np.array([[5000, np.nan], [np.nan, np.inf]]))
    assert weights.tolist() == [[1, 0], [0, 0]]
