"""The options that say how a file is read, for the main table and for a second one."""

from math import inf

import openpyxl
import pytest

import assaystat
from assaystat.analyses.simulate.threshold.plans import fit_pilot
from assaystat.core.errors import InputError
from assaystat.core.options import as_flag, spelled_by
from assaystat.tables.files.source import open_table

SIGNED = "year,mic\n" + "2020,≤0.25\n2020,0.5\n2021,≥16\n" * 2


def two_sheets(path, rows):
    book = openpyxl.Workbook()
    book.active.append(["tested by", "on"])
    book.active.append(["lab 1", "Monday"])
    sheet = book.create_sheet("Second")
    for row in rows:
        sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["mac-roman", "cp437"])
def test_garbled_signs_name_the_option_that_cures_them(encoding, read, write):
    path = write(SIGNED.encode(encoding))
    with pytest.raises(InputError, match=r"garbled.*encoding="):
        read(path)
    source = open_table(path, encoding=encoding)
    counts = read(source.cells.as_query(source.collect(source.columns)))[0]
    assert counts == {(2020, -inf, -2): 2, (2020, -2, -1): 2, (2021, 3, inf): 2}


def test_a_plain_mistake_is_not_put_down_to_the_encoding(read, write):
    with pytest.raises(InputError, match="abc") as error:
        read(write(SIGNED + "2021,≤abc µg\n"))
    assert "encoding" not in str(error.value)


@pytest.mark.parametrize("encoding", ["klingon", "base64", "utf-16", "idna"])
def test_an_encoding_that_cannot_apply_is_refused(encoding, write):
    with pytest.raises(InputError, match="Common encodings") as error:
        assaystat.trend(write(SIGNED), encoding=encoding)
    assert error.value.option == "encoding"


def test_the_cutoffs_have_a_sheet_of_their_own(tmp_path, write):
    cutoffs = two_sheets(tmp_path / "cutoffs.xlsx", [["drug", "value"], ["CIP", 0.5]])
    data = write("year,CIP\n" + "2020,0.25\n2020,0.5\n2021,0.25\n2021,0.5\n2021,4\n" * 20)
    with pytest.raises(InputError, match="Choose with cutoffs_sheet=") as error:
        assaystat.screen(data, cutoffs=cutoffs)
    assert error.value.option == "cutoffs_sheet"
    chosen = assaystat.screen(data, cutoffs=cutoffs, cutoffs_sheet="second")
    plain = assaystat.screen(data, cutoffs=write("drug,value\nCIP,0.5\n", "cutoffs.csv"))
    assert chosen["summary"].equals(plain["summary"])


def test_the_pilot_has_a_sheet_of_its_own(tmp_path):
    doses = [[0, 20, 0], [1, 20, 1], [2, 20, 6], [4, 20, 14], [8, 20, 19]]
    pilot = two_sheets(tmp_path / "pilot.xlsx", [["dose", "total", "dead"], *doses])
    with spelled_by(as_flag), pytest.raises(InputError, match="--pilot-option sheet=") as error:
        fit_pilot(pilot, [], ["log-logistic"])
    assert error.value.option == "pilot_option"
    assert fit_pilot(pilot, ["sheet=Second"], ["log-logistic"]).highest == 8
