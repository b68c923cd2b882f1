import numpy as np
from statsmodels.stats.proportion import proportion_confint

from assaystat.models.outbreak.agreement import Agreement, rough_limits


def test_rough_limits_are_agresti_and_coulls_at_two_standard_errors():
    true, n = np.array([0, 3, 40]), np.array([10, 12, 40])
    expected = proportion_confint(true, n, alpha=0.0455003, method="agresti_coull")
    np.testing.assert_allclose(rough_limits(true / n, n), expected, atol=1e-6)


def test_agreement_counted_by_hand():
    chances = np.array([[0.8, 0.15, 0.05], [0.5, 0.3, 0.2], [0.1, 0.05, 0.85], [0.2, 0.45, 0.35]])
    agreement = Agreement(chances, np.array([0, 1, 1, 1]))
    assert agreement.row() == (4, 0.5, 0.75, 1, 2, 0.5)
    assert agreement.confusion.tolist() == [[1, 0, 0], [1, 1, 1], [0, 0, 0]]
