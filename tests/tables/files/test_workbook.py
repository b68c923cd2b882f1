import datetime
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from assaystat.core.errors import InputError
from assaystat.outbreak import investigate
from assaystat.tables import limits
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.measured import read_values
from assaystat.tables.rows.tally import tally
from assaystat.tables.rows.variables import Variable

CASES = Path(__file__).parents[2] / "cases" / "reading"
TABLE = [["Year", "MIC"], [2020, 0.5], [2020, ">8"]]
EXPECTED = {(2020, -2, -1): 1, (2020, 3, float("inf")): 1}


@pytest.fixture
def workbook(tmp_path):
    def workbook(merge=None, **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            if merge:
                sheet.merge_cells(merge)
        book.save(tmp_path / "book.xls")
        return tmp_path / "book.xls"

    return workbook


def test_the_only_table_is_taken(read, workbook):
    assert (
        read(workbook(Notes=[["Read me"], ["Pigs"]], Data=[["Title"], [], *TABLE]))[0] == EXPECTED
    )


def test_several_sheets(read, workbook):
    path = workbook(Pigs=TABLE, Cattle=TABLE[:2])
    assert read(path, sheet="pigs ")[0] == EXPECTED
    for sheet in (None, "Sheep"):
        with pytest.raises(InputError, match=r'"Pigs", "Cattle"') as error:
            read(path, sheet=sheet)
        assert error.value.option == "sheet"


def test_a_merged_year_belongs_to_each_of_its_rows(read, workbook):
    assert read(workbook(merge="A2:A3", Data=TABLE))[0] == EXPECTED


def test_text_after_many_numbers_survives(read, workbook):
    assert read(workbook(Data=[*TABLE[:2], *[[2020, 0.5]] * 1500, TABLE[2]]))[0].total() == 1502


def test_a_date_cell_is_named(read, workbook):
    with pytest.raises(InputError, match=r'row 5, column "MIC": "2024-08-04.*Excel'):
        read(workbook(Data=[[], *TABLE, [2020, datetime.date(2024, 8, 4)]]))


def test_open_document(read, tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in TABLE
    )
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    assert read(tmp_path / "book.ods")[0] == EXPECTED


def test_damaged_and_oversized(read, workbook, write, monkeypatch):
    path = workbook(Data=TABLE)
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read(write(path.read_bytes()[:500]))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="when unpacked"):
        read(path)


@pytest.mark.parametrize("stray", [None, "note"])
def test_a_far_cell_is_refused_before_loading_unless_merely_formatted(stray, tmp_path, monkeypatch):
    path = tmp_path / "far.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["mic", 1, 2])
        sheet.write("BX1000000", stray, book.add_format({"bold": True}))
    if stray is None:
        assert tally(open_table(path), ["mic"]).count.sum() == 2
    else:
        monkeypatch.delattr("python_calamine.CalamineWorkbook.get_sheet_by_name")
        with pytest.raises(InputError, match="more than 40,000,000 cells"):
            open_table(path)


@pytest.mark.parametrize(
    ("number_format", "shown"),
    [("0%", "30.9%"), ("0.0 %;[Red]-0.0 %", "30.9%"), ('0.0"%"', "0.309"), (r"0\%", "0.309")],
)
def test_only_a_format_that_scales_makes_a_percentage(number_format, shown, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": number_format})
        sheet.write_column("B3", ["dose", 0.309, "none"], style)
    doses = open_table(tmp_path / "book.xlsx").collect(["dose"])["dose"]
    assert doses.to_list() == [shown, "none"]


def test_formats_are_not_read_where_there_is_no_percentage(read, workbook, monkeypatch):
    path = workbook(Data=TABLE)
    monkeypatch.delattr("openpyxl.load_workbook")
    assert read(path)[0] == EXPECTED


@pytest.mark.parametrize(
    ("case", "column", "start"),
    [
        ("dose_as_percent_cells", "Conc (%)", ["0%", "6.25%", "12.5%"]),
        ("mortality_as_percent_cells", "Mortality (%)", ["0%", "5%", "10%"]),
        ("duration_cells", "incubation", ["20:00:00", "21:00:00", "22:00:00"]),
    ],
)
def test_cells_as_the_sheet_shows_them(case, column, start):
    assert open_table(CASES / f"{case}.xlsx").collect([column], 3)[column].to_list() == start


def test_cells_of_hours_and_minutes_are_incubation_times(write):
    path = CASES / "duration_cells.xlsx"
    header, *rows = openpyxl.load_workbook(path).active.values
    hour = datetime.timedelta(hours=1)
    typed = [(ill, f"{time / hour}h" if time else "", food) for ill, time, food in rows]
    plain = write("\n".join(map(",".join, [header, *typed])))
    assert investigate(path)["summary"].equals(investigate(plain)["summary"])


def test_percentages_are_still_numbers_to_a_regression(rows_of):
    rows = rows_of(["5%", "30.9%", "100%"])
    assert Variable.read(rows, "value").values.tolist() == [5, 30.9, 100]
    assert read_values(rows, "value", None, log=False).low.tolist() == [5, 30.9, 100]
    with pytest.raises(InputError, match='"30%" is not a number'):
        read_values(rows_of(["0.2", "30%"]), "value", None, log=False)
