import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

import assaystat
from assaystat.models.dose.series import Series


def test_one_long_test_does_not_pad_the_short_ones():
    test = np.repeat([0, 1, 2], [6, 200, 5])
    ones = np.ones(len(test))
    batches = Series.of(test, ones.cumsum(), ones, ones, "binomial").batches()
    shapes = [(tests.tolist(), part.assays.dose.shape) for tests, part in batches]
    assert shapes == [([0, 2], (2, 6)), ([1], (1, 200))]


def test_tests_of_unlike_lengths_keep_their_order_and_their_results():
    random = np.random.default_rng(0)
    tests = []
    for name, doses in zip("abc", (6, 30, 7), strict=True):
        dose = np.linspace(0, 80, doses).repeat(3)
        alive = random.binomial(10, 0.95 / (1 + (dose / 25) ** 3))
        tests.append(pl.DataFrame({"test": name, "dose": dose, "total": 10, "alive": alive}))
    options = {"by": "test", "model": "log-logistic"}
    together = assaystat.dose(pl.concat(tests), **options)
    apart = [assaystat.dose(each, **options) for each in tests]
    counted, ranged, *each_test = together.answer.splitlines()
    assert counted == "3 tests were analysed."
    assert ranged.startswith("The LC50 runs from")
    assert "\n".join(each_test) == "\n".join(each.answer for each in apart)
    for name in together:
        expected = pl.concat([each[name] for each in apart], how="vertical_relaxed")
        assert_frame_equal(together[name], expected, rel_tol=1e-4)
