import gzip
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assaystat.core.errors import InputError
from assaystat.tables import limits
from assaystat.tables.files import text_file
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.tally import tally

HEADER, BODY = "year,mic,count\n", "2020,<=0.25,2\n2020,0.5,1\n2021,>8,3\n" * 2
CLEAN = HEADER + BODY
EXPECTED = {(2020, -inf, -2): 4, (2020, -2, -1): 2, (2021, 3, inf): 6}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": EUROPEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "byte order mark": ("sep=;\n" + EUROPEAN).encode("utf-8-sig"),
    "utf-16": CLEAN.replace("<=", "≤").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "windows": CLEAN.replace("year,mic", "année,MIC µg/mL").replace("\n", "\r\n").encode("cp1252"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "doubled returns": ("Title\n\n" + CLEAN).replace("\n", "\r\r\n"),
    "gzip": gzip.compress(CLEAN.encode()),
    "padding": CLEAN.replace(",", " , ").upper(),
    "calls": CLEAN.replace("0.5,", "0.5; S,"),
    "titles": "Salmonella, swine, Iowa\n\nExported: 2024-01-05\n\n" + CLEAN,
    "two header rows": "Sample,Result,\n" + CLEAN,
    "units": HEADER + ",mg/L,\n" + BODY,
    "blank rows": HEADER + "\n" + BODY + ",,\n\n",
    "footnotes": CLEAN + "Total,,12\n\n* Preliminary, see text\nSource: the lab\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
}


@pytest.fixture(params=["small", "large"])
def either_reader(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(text_file, "SMALL_BYTES", 0)


@pytest.mark.usefixtures("either_reader")
@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(form, read, write):
    assert read(write(SAVED[form], "data [1].txt"))[0] == EXPECTED


@pytest.mark.usefixtures("either_reader")
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows of data"),
        ("Title\n\n" + CLEAN + "\n2021,abc,1\n", 'row 11, column "mic": "abc"'),
        (HEADER + BODY * 50 + "2021,0,5,1\n", "row 302 has more cells than the header"),
        (HEADER + BODY * 50 + '2021,"4,1\n' + BODY, "quotation mark"),
        (bytes(range(256)) * 4, "not a text table"),
        (gzip.compress(CLEAN.encode())[:-12], "Cannot read"),
    ],
    ids=range(7),
)
def test_messages(content, message, read, write):
    with pytest.raises(InputError, match=message):
        read(write(content))


def test_one_column_with_decimal_commas(read, write):
    assert read(write("MIC\n0,5\n<=0,25\n0,5\n"))[0] == {(0, -2, -1): 2, (0, -inf, -2): 1}


def test_a_call_in_every_cell_is_not_a_column(read, write):
    assert read(write("year,mic\n" + "2020,4; S\n" * 20))[0] == {(2020, 1, 2): 20}


@given(st.text("aZ1µ≤éßя菌😀+~{", min_size=1, max_size=6), st.sampled_from([5, 70_000]))
def test_any_label_in_utf8_is_read_as_written(tmp_path_factory, label, before):
    path = tmp_path_factory.mktemp("utf8") / "table.csv"
    path.write_text("ward,mic\n" + "A,1\n" * before + f"B{label},2\n", "utf-8")
    assert tally(open_table(path), ["ward"]).text("ward")[0] == ["A", f"B{label}"]


def test_a_code_page_shows_late_in_a_large_file(write):
    text = "ward,mic\n" + "A,1\n" * 200_000 + "Réanimation,2\n"
    rows = tally(open_table(write(text.encode("cp1252"))), ["ward"])
    assert rows.text("ward")[0] == ["A", "Réanimation"]
    assert rows.count.tolist() == [200_000, 1]


@pytest.mark.usefixtures("either_reader")
@pytest.mark.parametrize("limit", ["ROWS", "COLUMNS", "UNPACKED_BYTES"])
def test_limits(limit, read, write, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="more than 2 "):
        read(write(SAVED["gzip"]))
