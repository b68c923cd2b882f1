from io import BytesIO

from openpyxl import load_workbook

from assaystat.core.result import CellStyle, Note, Result, Table, TableStyle
from assaystat.render.excel import to_excel
from assaystat.render.html import to_html

STYLE = TableStyle(
    {
        "name": [CellStyle(link="<a>"), CellStyle(link="absent"), CellStyle()],
        "share": [
            CellStyle(decimals=1, before="◂", shaded=True, bar="double"),
            CellStyle(decimals=1, blank_zero=True),
            CellStyle(decimals=1),
        ],
    },
    {"share": "% of all"},
    dense=True,
)
COLUMNS = {"name": ["<a>", "b", "c"], "share": [100 / 3, 0, 0.02]}
RESULT = Result(
    "",
    (Note("answer", "It rose.", "<a>"),),
    (Table("shares", "Shares", lambda: COLUMNS, "A key.", style=lambda: STYLE),),
)


def test_a_page_shows_the_style_and_links_only_to_sections_that_it_has():
    page = to_html(RESULT)
    assert '<article id="group-1">' in page
    assert '<a href="#group-1">&lt;a&gt;</a></td><td class="number shaded double">◂33.3<' in page
    assert '<td>b</td><td class="number"></td>' in page
    assert '<td>c</td><td class="number">0.02</td>' in page
    assert ">% of all</th>" in page


def test_a_workbook_shows_the_style_and_keeps_the_numbers():
    sheet = load_workbook(BytesIO(to_excel(RESULT)))["shares"]
    assert [cell.value for cell in sheet["B"]][::2] == ["% of all", 0]
    cell = sheet["B2"]
    assert (round(cell.value, 9), cell.number_format) == (33.333333333, '"◂"0.0""')
    assert (cell.border.right.style, cell.fill.fill_type) == ("double", "solid")
    assert (sheet["B3"].number_format, sheet["B4"].number_format) == (";;", '""0.00""')
