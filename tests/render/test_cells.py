import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assaystat.core.result import Share, Table
from assaystat.core.wording import plain_number
from assaystat.render.cells import readable_cells, styled_columns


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


def test_round_numbers_among_computed_ones_have_no_padding():
    assert cells(x=[1 / 3, 10.0, 10.000000000001, 9.9996, 1e6 + 1 / 3])["x"] == [
        "0.333",
        "10",
        "10",
        "10",
        "1000000.33",
    ]


def test_limits_that_differ_read_differently():
    shown = cells(odds_ratio=[1.01012345], lower=[1.00812345], upper=[1.01212345])
    assert shown == {"odds_ratio": ["1.010"], "lower": ["1.008"], "upper": ["1.012"]}


def test_a_relation_joins_a_ratio_too():
    shown = cells(risk_ratio=[None, 2.0], odds_ratio=[None, 3.0], relation=["+inf", "="])
    assert shown == {"risk_ratio": ["+infinity", "2"], "odds_ratio": ["", "3"]}


def test_headings_are_words_and_only_declared_shares_are_percentages():
    columns = {"part": [1e-9, 0.25, 0.99999, 1.0], "EC50_lower": [0.25] * 4, "Lab_ID": ["a"] * 4}
    table = Table("t", "", lambda: columns, headings={"part": Share("Resistant")})
    part, limit, own = styled_columns(table, 9)
    assert (part.name, part.cells) == ("Resistant", ["<0.1%", "25.0%", ">99.9%", "100.0%"])
    assert (limit.name, limit.cells[0], own.name) == ("EC50, lower limit", "0.25", "Lab_ID")
