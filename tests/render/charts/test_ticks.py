import pytest
from hypothesis import given
from hypothesis import strategies as st

from assaystat.core.result import Axis
from assaystat.render.charts.ticks import choose_ticks


def labels(axis, limits, room=400):
    return list(choose_ticks(axis, limits, room, across=True).labels.values())


def test_years_are_whole():
    assert labels(Axis(), (2017.9, 2020.1)) == ["2018", "2019", "2020"]


def test_log_and_percent_axes_have_plain_numbers():
    assert labels(Axis(scale="log"), (8e-4, 200)) == ["0.001", "0.01", "0.1", "1", "10", "100"]
    assert labels(Axis(scale="log"), (1, 20)) == ["1", "2", "5", "10", "20"]
    assert labels(Axis(scale="percent"), (0, 0.3), 170) == ["0%", "10%", "20%", "30%"]


def test_crowded_numbers_are_thinned_evenly():
    axis = Axis(ticks={year: str(year) for year in range(1990, 2020)})
    assert labels(axis, (1989, 2020)) == [str(year) for year in range(1990, 2020, 2)]


def test_crowded_names_turn_upright_so_that_none_is_lost():
    axis = Axis(ticks={index: f"Region {index}" for index in range(20)})
    ticks = choose_ticks(axis, (-1, 20), 400, across=True)
    assert ticks.upright
    assert ticks.labels == axis.ticks


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6), st.integers(30, 600))
def test_any_range_gets_ticks_that_say_where_they_are(low, length, room):
    ticks = choose_ticks(Axis(), (low, low + length), room, across=False).labels
    assert ticks
    assert list(map(float, ticks.values())) == pytest.approx(list(ticks), rel=5e-3, abs=1e-9)
