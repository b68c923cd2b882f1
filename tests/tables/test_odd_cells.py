"""Cells and columns that are easily misread."""

import polars as pl
import pytest

from assaystat import InputError
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.doses import read_doses
from assaystat.tables.rows.tally import tally
from assaystat.tables.surveillance.export import read_export
from assaystat.tables.values.calendar import Calendar


@pytest.mark.parametrize(
    ("labels", "doses"),
    [
        (["Control", "0.5 mg/L", "1,000 mg/L"], [0, 0.5, 1000]),
        (["Control", "0,5 mg/L", "1,250 mg/L"], [0, 0.5, 1.25]),
    ],
)
def test_the_column_shows_what_the_comma_in_a_dose_means(labels, doses, rows_of):
    assert read_doses(rows_of(labels), "value")[0].tolist() == doses


@pytest.mark.parametrize("label", ["1,000 mg/L", "1e999 mg/L"])
def test_a_dose_that_is_not_plainly_one_number_is_refused(label, rows_of):
    with pytest.raises(InputError, match=r"row 2.*not plainly one number"):
        read_doses(rows_of(["10 mg/L", label]), "value")


def test_a_serial_with_a_stray_point_is_its_day():
    calendar = Calendar(day_first=True, year=2024)
    assert calendar.day("45458.") == calendar.day("15/06/2024")


def test_a_column_in_another_unit_leaves_the_other_drugs():
    mics = ["<=0.5", "1", "2", "4"]
    frame = pl.DataFrame({"Ampicillin MIC": mics, "Colistin MIC (µM)": mics})
    export = read_export(open_table(frame))
    assert [each.drug for each in export.results] == ["Ampicillin"]
    assert any('"Colistin MIC (µM)" are not in mg/L' in note.text for note in export.notes)
    with pytest.raises(InputError, match="is not in mg/L"):
        read_export(open_table(frame.drop("Ampicillin MIC")))


def test_rows_passed_over_in_a_large_file_keep_their_numbers(write):
    path = write("year,mic\n" + "2020,1\n" * 40_000 + "\n,\nTotal,9\nyear,mic\n2021,x\n2021,2\n")
    rows = tally(open_table(path), ["mic"])
    assert sorted(zip(rows.row_number, rows.count, strict=True)) == [
        (2, 40_000),
        (40_006, 1),
        (40_007, 1),
    ]


def test_a_vast_width_is_refused_before_the_header_is_sought(write, monkeypatch):
    monkeypatch.delattr("assaystat.tables.files.text_file._separator")
    with pytest.raises(InputError, match="more than 5,000 columns"):
        open_table(write(("1," * 6_000 + "1\n") * 3))
