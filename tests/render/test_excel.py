from io import BytesIO

import pytest
from openpyxl import load_workbook

from assaystat.core.errors import InputError
from assaystat.core.result import Result, Share, Table
from assaystat.render import excel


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
