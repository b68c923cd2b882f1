import datetime
import zipfile

import openpyxl
import pytest
import xlsxwriter

from assaystat.core.errors import InputError
from assaystat.tables import limits
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.tally import tally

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
