import numpy as np
import polars as pl
import pytest

from assaystat import InputError
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.answers import Codes, read_answers
from assaystat.tables.rows.tally import tally


def read(cells, yes=(), no=(), missing=()):
    """A letter for each cell: yes, no, missing or an odd code."""
    source = open_table(pl.DataFrame({"id": range(len(cells)), "Egg": cells}))
    codes = Codes.declared(source, yes, no, missing)
    answers = read_answers(tally(source, ["id", "Egg"]), "Egg", codes, portions=True)
    letters = np.select([answers.odd, answers.values == 1, answers.values == 0], [*"?yn"], "-")
    return "".join(letters)


@pytest.mark.parametrize(
    "cells",
    [
        ["Y", "n", ""],
        [" Yes", "NO", "NA"],
        [1, 0, None],
        [1.0, 0.0, None],
        [True, False, None],
        ["1,0", "0.0", "don't know"],
    ],
)
def test_spellings(cells):
    assert read(cells) == "yn-"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([0, 1, 9], "ny?"),
        ([0, 1, 2], "ny?"),
        ([0, 1, 8, 9], "ny??"),
        ([0, 1, 2, 9], "ny??"),
        ([0, 1, 2, 3, 4, 9, -1], "nyyyy??"),
        ([0.0, 0.5, 2, 6, 12, 20, 80, 90], "nyyyyy??"),
        ([1, 2, 3], "y??"),
    ],
)
def test_portions_are_told_from_codes(cells, expected):
    assert read(cells)[: len(expected)] == expected


def test_declared_codes():
    assert read([1, 2, 9, 90], yes=["egg=90"], no=["2"], missing=["9"]) == "yn-y"
    assert read(["x", ""], no=["blank"]) == "yn"
    with pytest.raises(InputError, match="two meanings"):
        read([1], no=["2"], missing=["2"])
