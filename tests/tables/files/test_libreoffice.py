"""Workbooks as LibreOffice saves them, made from flat OpenDocument files when the tests run."""

import os
import shutil
import subprocess
from math import log2

import pytest

from assaystat.core.errors import InputError
from assaystat.tables import limits
from assaystat.tables.files.source import open_table
from assaystat.tables.spelling import tidy
from assaystat.tables.values.durations import parse_hours

NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix in ("office", "table", "text", "style", "number")
    for name in ["datastyle" if prefix == "number" else prefix]
)
STYLES = """
<number:percentage-style style:name="P"><number:number number:decimal-places="0"
 number:min-integer-digits="1"/><number:text>%</number:text></number:percentage-style>
<number:time-style style:name="T" number:truncate-on-overflow="false"><number:hours/>
 <number:text>:</number:text><number:minutes number:style="long"/></number:time-style>
<style:style style:name="percent" style:family="table-cell" style:data-style-name="P"/>
<style:style style:name="length" style:family="table-cell" style:data-style-name="T"/>
"""
COVERED = "<table:covered-table-cell/>"
PIVOT = """
<table:data-pilot-tables><table:data-pilot-table table:name="Counts"
 table:target-range-address="Pivot.A1:Pivot.E5" table:show-filter-button="false">
<table:source-cell-range table:cell-range-address="Isolates.A1:Isolates.C11"/>
<table:data-pilot-field table:source-field-name="year" table:orientation="row"/>
<table:data-pilot-field table:source-field-name="mic" table:orientation="column"/>
<table:data-pilot-field table:source-field-name="id" table:orientation="data"
 table:function="count"/>
</table:data-pilot-table></table:data-pilot-tables>
"""
ISOLATES = {(2020, 0.5): 3, (2020, 1): 1, (2020, 2): 1, (2021, 0.5): 1, (2021, 2): 4}


def cell(value, more=""):
    if str(value).startswith("<"):
        return value
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    text = f"<text:p>{value}</text:p>"
    return f"<table:table-cell office:value-type={kind} {more}>{text}</table:table-cell>"


def percent(value):
    attributes = f'office:value-type="percentage" office:value="{value}"'
    return f'<table:table-cell table:style-name="percent" {attributes}/>'


def length(hours, minutes):
    attributes = f'office:value-type="time" office:time-value="PT{hours}H{minutes}M00S"'
    return f'<table:table-cell table:style-name="length" {attributes}/>'


def sheet(name, *rows, below=""):
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return f'<table:table table:name="{name}">{body}{below}</table:table>'


def merged(value, rows):
    return cell(value, f'table:number-rows-spanned="{rows}" table:number-columns-spanned="1"')


EMPTY = "<table:table-cell/>"
FAR_CELL = (
    f'<table:table-row table:number-rows-repeated="9999">{EMPTY}</table:table-row>'
    f'<table:table-row><table:table-cell table:number-columns-repeated="90"/>{cell("x")}'
    "</table:table-row>"
)
TABLE = ["year", "mic"], [2020, 1], [2021, 2]
ONE_A_ROW = [key for key, count in ISOLATES.items() for _ in range(count)]
BOOKS = {
    "merged": sheet(
        "Data",
        ["mic", "year"],
        *([1, merged(2020, 3)], [2, COVERED], [4, COVERED]),
        *([1, EMPTY], [8, merged(2021, 2)], [4, COVERED]),
    ),
    "percent": sheet("Notes", [percent(0.5)])
    + sheet(
        "Data",
        [EMPTY],
        [EMPTY, "dose", "dead", "weight"],
        *[[EMPTY, percent(0), percent(0), 0.5]] * 2,
        [EMPTY, percent(0.0625), percent(0.07), 0.25],
        [EMPTY, percent(0.309), percent(1), 0.125],
    ),
    "lengths": sheet(
        "Data",
        ["ill", "incubation"],
        *(["Y", length(*time)] for time in [(5, 30), (24, 0), (26, 15), (726, 0)]),
    ),
    "stray": sheet("Notes", ["Read me"], below=FAR_CELL) + sheet("Data", *TABLE),
    "stray_by_a_table": sheet("Old", *TABLE, below=FAR_CELL) + sheet("Data", *TABLE),
    "pivot": sheet(
        "Isolates", ["year", "mic", "id"], *([*row, f"s{at}"] for at, row in enumerate(ONE_A_ROW))
    )
    + sheet("Pivot", [EMPTY])
    + PIVOT,
}


# A plain conversion gives one format at a time, and does not work out a pivot table.
MACRO = """<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
 script:language="StarBasic">
Sub Save(folder, names)
  Dim hidden(0) As New com.sun.star.beans.PropertyValue
  Dim kind(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden" : hidden(0).Value = True : kind(0).Name = "FilterName"
  For Each stem In Split(names, " ")
    path = folder + "/" + stem
    book = StarDesktop.loadComponentFromURL(path + ".fods", "_blank", 0, hidden())
    If stem = "pivot" Then book.Sheets.getByName("Pivot").DataPilotTables.getByIndex(0).refresh()
    kind(0).Value = "calc8" : book.storeToURL(path + ".ods", kind())
    kind(0).Value = "Calc MS Excel 2007 XML" : book.storeToURL(path + ".xlsx", kind())
    kind(0).Value = "MS Excel 97" : book.storeToURL(path + ".xls", kind())
    book.close(True)
  Next
End Sub
</script:module>"""
LIBRARY = """<library:library xmlns:library="http://openoffice.org/2000/library"
 library:name="Standard"><library:element library:name="Module1"/></library:library>"""
LIBRARIES = """<library:libraries xmlns:library="http://openoffice.org/2000/library">
<library:library library:name="Standard" library:link="false"/></library:libraries>"""
# Without this, the first start replaces the macro with an empty one.
SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/Office"><prop oor:name="ooSetupInstCompleted">
<value>true</value></prop></item></oor:items>"""
PROFILE = {
    "basic/Standard/Module1.xba": MACRO,
    "basic/Standard/script.xlb": LIBRARY,
    "basic/script.xlc": LIBRARIES,
    "registrymodifications.xcu": SETTINGS,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Every book in each format, from one call of LibreOffice."""
    if not shutil.which("soffice"):
        stop = pytest.fail if os.environ.get("ASSAYSTAT_REQUIRE_LIBREOFFICE") else pytest.skip
        stop("the tests of saved workbooks need LibreOffice's soffice on the PATH")
    folder = tmp_path_factory.mktemp("libreoffice")
    (folder / "user/basic/Standard").mkdir(parents=True)
    for name, text in PROFILE.items():
        (folder / "user" / name).write_text(text)
    for name, body in BOOKS.items():
        (folder / f"{name}.fods").write_text(
            f'<?xml version="1.0"?><office:document {NAMESPACES} office:version="1.3" '
            'office:mimetype="application/vnd.oasis.opendocument.spreadsheet">'
            f"<office:automatic-styles>{STYLES}</office:automatic-styles><office:body>"
            f"<office:spreadsheet>{body}</office:spreadsheet></office:body></office:document>"
        )
    macro = f'macro:///Standard.Module1.Save("{folder.as_uri()}","{" ".join(BOOKS)}")'
    profile = f"-env:UserInstallation={folder.as_uri()}"
    subprocess.run(["soffice", profile, "--headless", macro], check=True, timeout=60)
    return folder


@pytest.fixture(params=["xlsx", "ods"])
def saved(request, folder):
    return lambda name: folder / f"{name}.{request.param}"


def column(path, name, sheet=None):
    return [tidy(cell) for cell in open_table(path, sheet).collect([name])[name]]


def test_a_merged_cell_belongs_to_each_of_its_rows(saved):
    assert column(saved("merged"), "year") == ["2020", "2020", "2020", "", "2021", "2021"]


@pytest.mark.parametrize("saved", ["xlsx", "ods", "xls"], indirect=True)
def test_percentages_keep_their_sign_and_all_their_digits(saved):
    assert column(saved("percent"), "dose") == ["0%", "0%", "6.25%", "30.9%"]
    assert column(saved("percent"), "dead") == ["0%", "0%", "7%", "100%"]
    assert column(saved("percent"), "weight") == ["0.5", "0.5", "0.25", "0.125"]


def test_lengths_of_time(saved):
    assert list(map(parse_hours, column(saved("lengths"), "incubation"))) == [5.5, 24, 26.25, 726]


def test_a_far_cell_refuses_only_its_own_sheet(saved, monkeypatch):
    monkeypatch.setattr(limits, "SHEET_CELLS", 100_000)
    assert column(saved("stray"), "mic") == ["1", "2"]
    assert column(saved("stray_by_a_table"), "mic", "Data") == ["1", "2"]
    with pytest.raises(InputError, match="several sheets"):
        open_table(saved("stray_by_a_table"))
    with pytest.raises(InputError, match="more than 100,000 cells"):
        open_table(saved("stray_by_a_table"), "Old")


def test_a_pivot_table_gives_the_counts_of_its_source(saved, read):
    expected = {(year, log2(mic) - 1, log2(mic)): count for (year, mic), count in ISOLATES.items()}
    assert read(saved("pivot"), sheet="Isolates")[0] == expected
    assert read(saved("pivot"), sheet="Pivot")[0] == expected
