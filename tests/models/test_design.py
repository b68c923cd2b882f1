import numpy as np
from pytest import approx

from assaystat.models.design import Coding, LinearDesign


def test_a_factor_has_an_indicator_of_each_level_but_its_reference():
    coding = Coding("ward", ["a", "b", "c"], reference=1)
    assert coding.names == ["ward=a", "ward=c"]
    assert coding.matrix(np.array([0.0, 1, 2])).tolist() == [[1, 0], [0, 0], [0, 1]]
    assert Coding("ward", ["a"]).matrix(np.zeros(3)).shape == (3, 0)


def test_numbers_are_standardised_by_their_counts():
    coding = Coding.standardised("x", np.array([0.0, 4]), np.array([3.0, 1]))
    assert (coding.centre, coding.spread) == approx((1, 3**0.5))


def test_coefficients_come_back_in_the_units_of_the_raw_columns():
    random = np.random.default_rng(0)
    year, age, ward = random.normal(2015, 4, 30), random.normal(50, 9, 30), np.arange(30.0) % 2
    codings = {
        "year": Coding.standardised("year", year, np.ones(30)),
        "age": Coding.standardised("age", age, np.ones(30)),
        "ward": Coding("ward", ["a", "b"]),
    }
    design = LinearDesign(codings, [("year",), ("age",), ("ward",), ("year", "age")])
    matrix = design.matrix({"year": year, "age": age, "ward": ward}, 30)
    fitted = np.linalg.lstsq(matrix, 5 + 2 * year - 3 * age + 7 * ward + 0.5 * year * age)[0]
    assert [term.name for term in design.terms][3:] == ["ward=b", "year:age"]
    assert design.width == 5
    assert design.in_users_units @ fitted == approx([5, 2, -3, 7, 0.5], rel=1e-5)
