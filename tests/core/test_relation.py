from math import inf, nan

from assaystat.core.relation import qualified, relations_of, relations_within


def test_only_a_finite_estimate_is_an_equality():
    assert relations_of([0, inf, -inf, nan]).tolist() == ["=", "+inf", "-inf", "not estimable"]


def test_an_estimate_outside_the_tested_range_is_a_bound():
    found = relations_within([-inf, 0.5, 1, 8, 9, inf, nan], 1, 8, below="<=")
    assert found.tolist() == ["<=", "<=", "=", "=", ">", ">", "not estimable"]


def test_a_relation_is_written_into_its_estimate():
    written = [qualified(each, "4", "2", "8") for each in ("=", ">", "between", "+inf")]
    assert written == ["4", "> 4", "2 to 8", "+infinity"]
