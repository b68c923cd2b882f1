"""Each row of a table of outbreaks has an answer of its own."""

from pathlib import Path

import polars as pl
import pytest

from assaystat import InputError
from assaystat.outbreak import predict, train

EXAMPLE = Path(__file__).parents[3] / "examples/outbreaks_simulated.csv"
VALUES = ["incubation_hours", "diarrhea", "fever", "vomiting", "abdominal_pain"]
TOXIN, SLOW = (3, 60, 10, 90, 50), (70, 95, 70, 9, 80)


def table(*rows):
    return pl.DataFrame(rows, VALUES, orient="row")


def saved(frame, folder):
    frame.write_csv(folder / "outbreaks.csv")
    return folder / "outbreaks.csv"


@pytest.mark.parametrize("pairs", [2, 1500])
def test_equal_rows_keep_their_places(pairs, tmp_path):
    summary = predict(saved(table(*[TOXIN, SLOW] * pairs), tmp_path))["summary"]
    assert summary["outbreak"].to_list() == [f"row {at + 2}" for at in range(2 * pairs)]
    assert summary["agent"].to_list() == ["Staphylococcus aureus", "Campylobacter"] * pairs


def test_a_shared_name_is_told_apart_within_its_group(tmp_path):
    more = pl.DataFrame({"outbreak": ["school"] * 3, "year": [2024, 2024, 2025]})
    summary = predict(saved(table(TOXIN, SLOW, SLOW).hstack(more), tmp_path), by="year")["summary"]
    assert summary["outbreak"].to_list() == ["school (row 2)", "school (row 3)", "school"]


def test_training_keeps_equal_rows_apart(tmp_path):
    some = pl.read_csv(EXAMPLE).select("agent", *VALUES).gather_every(12)
    twice = pl.concat([some, some])
    names = train(saved(twice, tmp_path))["predictions"]["outbreak"].unique(maintain_order=True)
    assert names.to_list() == [f"row {at + 2}" for at in range(len(twice))]


def test_small_shares_among_percentages_are_percentages(tmp_path):
    report = predict(saved(table(TOXIN, (12, 1, 0, 0, 1), SLOW), tmp_path))
    written = predict(incubation="12h", diarrhea="1%", fever="0", vomiting="0", abdominal_pain="1%")
    assert report["summary"][1, "pursue"] == "; ".join(written["pursue"]["agent"])
    assert any("No share is above 1 in" in n.text and "row 3" in n.text for n in report.notes)


def test_the_other_rows_say_whether_shares_could_be_counts():
    mild = (36, 40, 20, 30, 35)
    assert len(predict(table(TOXIN, SLOW, mild).with_columns(patients=45))["summary"]) == 3
    with pytest.raises(InputError, match="could be a number of patients"):
        predict(table(mild, mild, SLOW).with_columns(patients=45))
