import numpy as np
import polars as pl
import pytest

from assaystat.core.errors import InputError
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.tally import tally


def test_spellings_of_a_label_are_one_level(rows_of):
    labels, codes = rows_of(["Ward 10", "Ward 2", "ward  10 ", "NA", None, "-"]).text("value")
    assert labels == ["-", "Ward 2", "Ward 10"]
    assert codes.tolist() == [2, 1, 2, -1, -1, 0]


def test_numbers_and_bands_sort_by_value(rows_of):
    assert rows_of(["10", "9.0", "0.5", "9"]).text("value")[0] == ["0.5", "9", "10"]
    bands = ["<=18", "19-40", "41-60", ">60"]
    assert rows_of(bands[::-1]).text("value")[0] == bands


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (
            ["1.5", " 2 ", "NA", "-", "\N{MINUS SIGN}3", "1.234"],
            [1.5, 2, np.nan, np.nan, -3, 1.234],
        ),
        (["1,5", "1,234", "1.234", "1.234,5"], [1.5, 1.234, 1234, 1234.5]),
        (["1.5", "1,234", "1,234,567"], [1.5, 1234, 1234567]),
        ([1, None], [1, np.nan]),
    ],
)
def test_numbers(cells, numbers, rows_of):
    assert rows_of(cells).is_numeric("value")
    np.testing.assert_array_equal(rows_of(cells).numbers("value"), numbers)


@pytest.mark.parametrize(("cell", "problem"), [("old", "not a number"), ("1,234", "thousands")])
def test_what_is_not_plainly_a_number(cell, problem, rows_of):
    rows = rows_of(["1", cell])
    assert not rows.is_numeric("value")
    with pytest.raises(InputError, match=f'frame, row 2, column "value": "{cell}" .*{problem}'):
        rows.numbers("value")
    assert rows.take(np.array([0])).numbers("value").tolist() == [1]


def test_groups(rows_of):
    rows = rows_of(["b", None, "a", "B"])
    groups = [(key, part.row_number.tolist()) for key, part in rows.groups(["value"])]
    assert groups == [(("a",), [3]), (("b",), [1, 4]), (("(missing)",), [2])]
    assert len(rows.groups(["value", "row"])) == 4
    assert rows.groups([]) == [((), rows)]


def test_the_first_reason_wins(rows_of):
    reasons = {"odd": np.array([1, 0, 0], bool), "late": np.array([1, 1, 0], bool)}
    usable, note = rows_of(["a", "b", "c"]).account(reasons)
    assert usable.tolist() == [False, False, True]
    assert note.text == "Read 3 rows, used 1, left out: 1 odd; 1 late."


def test_a_stray_full_stop_or_padding_makes_no_new_level():
    agents = ["Norovirus", "norovirus.", "Norovirus\0\0", "Vibrio spp.", "Vibrio spp", "n.a."]
    source = open_table(pl.DataFrame({"row": range(6), "agent": agents}))
    labels, codes = tally(source, ["row", "agent"]).text("agent")
    assert (labels, codes.tolist()) == (["Norovirus", "Vibrio spp."], [0, 0, 0, 1, 1, -1])
    assert tally(source, ["agent"], where=["agent=Vibrio spp"]).count.sum() == 2


@pytest.mark.parametrize("values", [["1", "1e308"], [1.0, -1e308]])
def test_a_vast_filler_is_not_taken_for_a_number(values, rows_of):
    with pytest.raises(InputError, match='row 2, column "value"'):
        rows_of(values).numbers("value")
