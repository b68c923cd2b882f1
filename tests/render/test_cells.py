import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assaystat.core.wording import plain_number
from assaystat.render.cells import readable_cells


def cells(**columns):
    return readable_cells(pl.DataFrame(columns))


def test_years_dilutions_and_counts_are_left_as_they_are():
    assert cells(year=[2019.0, 2019.25], mic=[0.016, 2.0**-9], n=[1234567, None]) == {
        "year": ["2019", "2019.25"],
        "mic": ["0.016", "0.001953125"],
        "n": ["1234567", ""],
    }


def test_computed_numbers_are_rounded():
    shown = cells(x=[0.0590123456, 12345.678912, -1 / 3, 1 / 3e7, 0.0, None])
    assert shown["x"] == ["0.0590", "12345.68", "-0.333", "0.0000000333", "0", ""]


def test_p_values_never_read_as_zero_or_round_across_five_percent():
    assert cells(adjusted_p_value=[0.0, 0.0496])["adjusted_p_value"] == ["<0.0001", "0.0496"]


def test_the_relation_is_folded_into_the_estimate():
    shown = cells(
        relation=["=", ">", "<=", "between", "-inf", "not estimable"],
        estimate=[1 / 3, 16, 0.015625, None, None, None],
        lower=[None, None, None, 0.5, None, None],
        upper=[None, None, None, 1.0, None, None],
    )
    expected = ["0.333", "> 16", "<= 0.015625", "0.5 to 1", "-infinity", "not estimable"]
    assert shown["estimate"] == expected
    assert "relation" not in shown


def test_unknown_numbers_are_blank_even_in_a_ready_made_frame():
    assert cells(x=[float("nan"), float("inf"), 2.0])["x"] == ["", "", "2"]


@given(st.floats(-1e300, 1e300))
def test_any_number_reads_back_to_three_digits(value):
    assert float(plain_number(value).replace("\N{MULTIPLICATION SIGN}10^", "e")) == pytest.approx(
        value, rel=5e-3, abs=1e-300
    )
