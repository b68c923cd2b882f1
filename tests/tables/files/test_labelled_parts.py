"""Tables in parts, whose years stand in sheets' names, above blocks or with a remark."""

from collections import Counter

import openpyxl
import pytest

import assaystat
from assaystat.core.errors import InputError
from assaystat.tables.files.source import open_table
from assaystat.web.preview import preview
from assaystat.web.suggestions import finding

COUNTS = {2021: [(0.5, 30), (1, 52), (2, 11)], 2022: [(0.5, 21), (1, 47), (2, 18)]}
EXPECTED = Counter(
    {(year, at - 2, at - 1): n for year, own in COUNTS.items() for at, (_, n) in enumerate(own)}
)
HEADER = ("MIC", "Number")


@pytest.fixture
def workbook(tmp_path):
    def workbook(sheets):
        book = openpyxl.Workbook(write_only=True)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "lab.xlsx")
        return tmp_path / "lab.xlsx"

    return workbook


@pytest.mark.parametrize("heading", ["{}", "Year {}"])
def test_a_year_above_each_repeat_of_the_header(read, workbook, heading):
    rows = [["Ciprofloxacin, E. coli"]]
    for year, own in COUNTS.items():
        rows += [[], [heading.format(year)], HEADER, *own, ["Subtotal", sum(n for _, n in own)]]
    assert read(workbook({"data": rows}))[0] == EXPECTED


def test_a_year_above_each_block_under_one_header(read, write):
    lines = [*[str(year), *(f"{mic},{n}" for mic, n in own)] for year, own in COUNTS.items()]
    assert read(write("\n".join(["MIC,Number", *lines])))[0] == EXPECTED


def test_blocks_of_drugs_are_not_pooled(read, workbook):
    rows = [["Gentamicin"], HEADER, *COUNTS[2021], ["Amikacin"], HEADER, *COUNTS[2022]]
    with pytest.raises(InputError, match="several drugs"):
        read(workbook({"data": rows}))
    assert read(workbook({"data": rows}), drug="AMK")[0].total() == 86


@pytest.mark.parametrize(
    "rows",
    [
        [("Year", "MIC"), [2020], (2021, 1), (2021, 2), [2022], (2023, 1)],
        [["Report"], HEADER, *COUNTS[2021], ["Report"], HEADER, *COUNTS[2022]],
    ],
)
def test_years_without_results_and_repeated_titles_are_no_headings(workbook, rows):
    assert len(open_table(workbook({"data": rows})).columns) == 2


def test_a_single_column_of_years_has_no_headings(write):
    assert open_table(write("Year\n2020\n2021\n2022")).columns == ["Year"]


def test_a_sheet_for_each_year_is_offered_and_joined(read, workbook):
    swapped = [("number", "mic"), *(row[::-1] for row in COUNTS[2022])]
    total = [HEADER, (0.5, 51), (1, 99), (2, 29)]
    path = workbook({"2021": [["Title"], HEADER, *COUNTS[2021]], "2022": swapped, "Total": total})
    with pytest.raises(InputError, match=r"sheet.*all.* reads them as one"):
        open_table(path)
    assert read(path, sheet="all")[0] == EXPECTED
    assert 'summaries of the other sheets: "Total"' in " ".join(open_table(path, "all").remarks)
    assert preview("ecoff", {"data": path}, {}).sheets == ["2021", "2022", "Total", "all"]
    assert preview("ecoff", {"data": path}, {"sheet": ["all"]}).counted == "179 isolates"
    assert finding("trend", path) == "Needs your choice of “Sheet”"
    assert finding("outbreak investigate", path) is None


def test_joined_sheets_may_differ_in_a_few_columns_and_keep_their_row_numbers(read, workbook):
    early, late = [("Ward", 0.5, 1, 2), ("A", 3, 5, 1)], [("Ward", 0.5, 1, 2, 4), ("A", 2, 6, 2, 7)]
    path = workbook({"2021": early, "2022": late})
    assert read(path, sheet="all")[0][2022, 1, 2] == 7
    assert 'left blank where missing: "4"' in " ".join(open_table(path, "all").remarks)
    path = workbook({"2021": early, "2022": [*late[:1], ("A", 2, 6, 2.5, 7)]})
    with pytest.raises(
        InputError, match=r'row 2 of sheet "2022", column "2": "2.5" is not a count'
    ):
        read(path, sheet="all")


def test_a_sheet_of_other_columns_is_not_joined(workbook):
    path = workbook({"2021": [HEADER, *COUNTS[2021]], "Key": [("Code", "Name"), ("A", "ICU")]})
    with pytest.raises(InputError, match='"Key" has other columns'):
        open_table(path, "all")


@pytest.mark.parametrize("year", ["2022 (Jan-Sep)", "2022 YTD"])
def test_a_year_that_is_not_over(read, write, year):
    down = f"Year,0.5,1,2\n2021,30,52,11\n{year},21,47,18"
    across = f"MIC,2021,{year}\n0.5,30,21\n1,52,47\n2,11,18"
    assert read(write(down))[0] == read(write(across))[0] == EXPECTED


def test_the_answer_says_where_counts_under_dilutions_stood(write):
    notes = assaystat.ecoff(write("Year,0.5,1,2\n2021,30,52,11\n2022,21,47,18")).notes
    wanted = 'MIC in the headers "0.5" to "2" and count in the cells below those headers.'
    assert any(note.text.endswith(wanted) for note in notes)


def test_german_headers(read, write):
    header = "Geburtsdatum;Entnahmedatum;MHK Gentamicin (mg/l)"
    path = write(f"{header}\n13.01.1950;14.02.2021;0,5\n15.03.1961;16.04.2022;1")
    assert read(path)[0] == {(2021, -2, -1): 1, (2022, -1, 0): 1}


def test_dates_under_an_unknown_header_are_offered(write):
    path = write("DOB,Taken,MIC\n1950-01-13,2021-02-14,0.5\n1961-03-15,2022-04-16,1")
    with pytest.raises(InputError, match=r"name one with time=.Taken.\. "):
        assaystat.trend(path)


def test_only_a_plain_summary_sheet_is_left_out(workbook):
    rows = [HEADER, *COUNTS[2021]]
    path = workbook({"MN": rows, "SD": rows, "All years": rows, "Summary 2020-22": rows})
    assert open_table(path, "all").sample("sheet") == ["mn"] * 3 + ["sd"] * 3
    with pytest.raises(InputError, match=r'"All Saints" .* may repeat'):
        open_table(workbook({"General": rows, "All Saints": rows}), "all")


def test_summaries_in_the_same_row_of_two_sheets_are_both_named(workbook):
    rows = [HEADER, *COUNTS[2021], ("Mean", 31)]
    remarks = " ".join(open_table(workbook({"A": rows, "B": rows}), "all").remarks)
    assert 'row 5 of sheet "A" (mean) and 5 of sheet "B" (mean)' in remarks


@pytest.mark.parametrize("repeat_header", [False, True])
def test_headings_are_read_in_a_long_text_as_in_a_short_one(read, write, repeat_header):
    lines = [] if repeat_header else ["MIC,Number"]
    for year, own in COUNTS.items():
        lines += [f"Data {year}", "MIC,Number"] if repeat_header else [str(year)]
        lines += [f"{mic:<400},{n}" for mic, n in own] * 100
    text = "\n".join(lines)
    long, short = read(write(text))[0], read(write(text.replace("  ", "")))[0]
    assert long == short
    assert (long[2021, -1, 0], long[2022, -1, 0]) == (5200, 4700)
