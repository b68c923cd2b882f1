from datetime import date, datetime
from io import BytesIO

import polars as pl
import pytest
from openpyxl import load_workbook
from python_calamine import CalamineWorkbook

from assaystat.core.errors import InputError
from assaystat.core.result import Result, Share, Table
from assaystat.render import excel


def read_quickly(content, name):
    book = CalamineWorkbook.from_filelike(BytesIO(content))
    return book.get_sheet_by_name(name, load_merged_cells=False).to_python()


def test_the_answer_leads_and_each_table_has_a_sheet(result):
    book = load_workbook(BytesIO(excel.to_excel(result)))
    assert book.sheetnames == ["notes", "estimates", "counts", "provenance"]
    assert list(book["notes"].values)[1] == ("answer", "It rose.")
    assert list(book["estimates"].values)[1:] == [("slope", "=", 1 / 3), ("empty", "-inf", None)]
    assert list(book["provenance"].values)[1:] == [("version", "1.2"), ("options.ecoff", "0.06")]


@pytest.mark.parametrize("text", ["=1+1", "{=1+1}", "http://example.org", "-3", "<r>&</r>"])
def test_text_stays_text(saying, text):
    book = load_workbook(BytesIO(excel.to_excel(saying(text))))
    for cell in (*book["words"]["A"], book["notes"]["B2"], book["provenance"]["B2"]):
        assert (cell.value, cell.data_type, cell.hyperlink) == (text, "s", None)


def test_two_readers_find_every_kind_of_value_in_its_cell():
    frame = pl.DataFrame(
        {
            "text": [" ≤1 µg & <b> ", None],
            "whole": [None, -(2**40)],
            "real": [1 / 3e9, float("nan")],
            "flag": [True, False],
            "day": [date(2019, 1, 2), None],
            "moment": [None, datetime(1969, 5, 6, 18)],
            "empty": [None, None],
            **{f"wide{at}": [at, 0.5] for at in map(float, range(30))},
        }
    )
    content = excel.to_excel(Result("", (), (Table("t", "", lambda: frame),)))
    expected = [list(row) for row in frame.fill_nan(None).rows()]
    quick = read_quickly(content, "t")
    assert quick[1:] == [["" if cell is None else cell for cell in row] for row in expected]
    expected[0][4] = datetime(2019, 1, 2)
    # Read in this way, a sheet ends where it says that it does.
    streamed = load_workbook(BytesIO(content), read_only=True)["t"].values
    assert list(map(list, streamed)) == [frame.columns, *expected]


@pytest.mark.parametrize("text", ["a\x07\r\nb", "_x0041_", "x" * 40_000], ids=len)
def test_text_is_read_back_as_far_as_a_cell_holds_it(saying, text):
    assert read_quickly(excel.to_excel(saying(text)), "words") == [[text[:32_767]]] * 2


def test_a_table_too_long_for_a_sheet_is_refused(result, monkeypatch):
    monkeypatch.setattr(excel, "MOST_ROWS", 1)
    with pytest.raises(InputError, match="too many for Excel"):
        excel.to_excel(result)


def test_readers_see_words_and_programs_find_names_and_values():
    columns = {"relation": [">"], "estimate": [16.0], "top_two": [1 / 3]}
    table = Table("t", "", lambda: columns, headings={"top_two": Share("In the top two")})
    sheet = load_workbook(BytesIO(excel.to_excel(Result("", (), (table,)))))["t"]
    assert list(sheet.values) == [tuple(columns), (">", 16, 1 / 3)]
    assert sheet.column_dimensions["A"].hidden
    shown = [sheet[cell].number_format for cell in ("C1", "C2", "B2")]
    assert shown == [';;;"In the top two"', "0.0%", '"> "0;"> -"0']
