import numpy as np
import pytest
from scipy.stats import median_abs_deviation

from assaystat.models.outbreak.case_times import CaseIntervals, CaseTimes


def test_counts_stand_for_repeats():
    times, each = (
        CaseTimes(np.array([2, np.nan, 5, 9]), np.array([3.0, 7, 1, 2])),
        [2, 2, 2, 5, 9, 9],
    )
    assert times.number == 6
    found = times.mean, times.sd, times.quantile(0.5)
    assert found == pytest.approx((np.mean(each), np.std(each), np.median(each)))


@pytest.mark.parametrize(
    ("sds", "flagged"), [(3.45, False), (3.55, True), (-3.45, False), (-3.55, True)]
)
def test_an_outlier_is_over_three_and_a_half_robust_sds_away(sds, flagged):
    logs = np.repeat([-1.0, 0, 1], 10)
    far = sds * median_abs_deviation(logs, scale="normal")
    hours = 24 * np.exp(np.append(logs, far))
    times = CaseIntervals(hours, hours, np.ones(31))
    assert times.outliers().tolist() == [False] * 30 + [flagged]
