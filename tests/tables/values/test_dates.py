from math import nan

import numpy as np
import pytest

from assaystat.tables.values.dates import period_label, settle_order


@pytest.mark.parametrize(
    ("month_first", "day_first", "given", "order", "in_doubt"),
    [
        ([1, nan], [7, 1], None, True, [False, False]),  # 01/07 beside 25/01
        ([1, 1], [7, nan], None, False, [False, False]),  # 01/07 beside 01/25
        ([1, 3], [7, 3], None, False, [True, False]),  # 01/07 beside 03/03
        ([1, nan, 1], [7, 1, nan], None, False, [True, False, False]),  # one of each
        ([1, nan], [7, 1], False, False, [False, False]),
        ([1, 3], [7, 3], True, True, [False, False]),
    ],
)
def test_the_order_under_which_more_dates_exist(month_first, day_first, given, order, in_doubt):
    found, doubts = settle_order(np.array([month_first, day_first], float), given)
    assert (found, doubts.tolist()) == (order, in_doubt)


def test_period_labels():
    months = [period_label(2022 + month / 12, "month") for month in range(12)]
    assert months == [f"2022-{month:02}" for month in range(1, 13)]
    assert period_label(2022.75, "quarter") == "2022-Q4"
    assert period_label(2022.0, "year") == "2022"
