import polars as pl
import pytest

from assaystat.tables.files.source import open_table
from assaystat.tables.rows.groupings import OTHERS, grouping_columns, read_groupings
from assaystat.tables.rows.tally import tally


def groupings(header, cells):
    source = open_table(pl.DataFrame({"mic": "1", header: cells}))
    columns = grouping_columns(source, ["mic"])
    return list(read_groupings(tally(source, ["mic", *columns]), columns))


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("serovar", ["Typhi", "Enteritidis"]),
        ("Serotype", ["O157:H7", "O26:H11"]),
        ("lab", [1, 2, 4, 8]),
        ("region", ["N", "S"]),
        ("country", ["NOR", "COL", "SWE"]),
        ("travel", ["yes", "no"]),
        ("Herkunft", ["Schwein", "Rind"]),
    ],
)
def test_origins_are_groups(header, labels):
    (found,) = groupings(header, labels * 30)
    assert sorted(found.labels) == sorted(map(str, labels))


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("x", ["S", "I", "R"]),
        ("x", ["Resistant", "Susceptible"]),
        ("x", ["<=0.25", "1", ">4"]),
        ("x", [-2, 0, 3]),
        ("x", ["yes", "no"]),
        ("x", ["+", "-"]),
        ("x", ["blaTEM-1 sul2", "tet(A)", "not sequenced"]),
        ("x", ["S83L", "D87N", "none found"]),
        ("x", ["AMP-TET", "CIP", "pansusceptible"]),
        ("organism", ["MRSA", "MSSA"]),
        ("lab interpretation", ["a", "b"]),
        ("CIP", ["low", "high"]),
        ("source", ["pig"]),
        ("month", ["May", "June"]),
    ],
)
def test_outcomes_and_times_are_not(header, labels):
    assert not groupings(header, labels * 30)


def test_names_of_isolates_are_not():
    assert not groupings("x", [f"A-{at}" for at in range(100)])


def test_a_sorted_table_is_read_past_its_first_rows():
    assert groupings("x", ["pig"] * 900 + ["cow"] * 1000)[0].labels == ["cow", "pig"]


def test_rare_levels_are_pooled():
    (found,) = groupings("serovar", ["Derby"] * 100 + [f"type {at}" for at in range(20)] * 2)
    assert (found.labels[0], found.labels[-1], len(found.labels)) == ("Derby", OTHERS, 13)
    assert found.levels == 21
    assert (found.codes == 12).sum() == 9
