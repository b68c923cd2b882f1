import numpy as np
import pytest

from assaystat.core.counts import Counts
from assaystat.models.implied_breakpoint import implied_breakpoint


@pytest.mark.parametrize(
    ("dilutions", "calls", "counts", "expected"),
    [
        ([0, 1, 2, 3], "SSIR", [9, 9, 9, 9], (1, 2)),
        ([0, 1, 2], "SR?", [9, 9, 9], (0, 0)),
        ([0, 3], "SR", [9, 9], (np.nan, np.nan)),  # anywhere in the gap
        ([0, 2, 3], "SIR", [9, 9, 9], (np.nan, 2)),
        ([0, 1], "SS", [9, 9], (np.nan, np.nan)),
        ([0, 0, 1], "SRR", [90, 1, 50], (0, 0)),  # one overruled
        ([0, 1, 1, 2], "SSRR", [90, 20, 30, 50], (np.nan, np.nan)),  # revised
    ],
)
def test_an_edge_is_given_only_where_the_calls_fix_it(dilutions, calls, counts, expected):
    high = np.array(dilutions, float)
    results = Counts(high - 1, high, np.array(counts, float))
    found = implied_breakpoint(results, np.array(["SIR?".index(call) for call in calls]))
    np.testing.assert_equal((found.susceptible, found.resistant), expected)
