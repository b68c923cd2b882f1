import polars as pl
import pytest

from assaystat.core.errors import InputError
from assaystat.tables.columns.roles import COUNT, HIGHEST, LOWEST, MIC, TIME, find_column
from assaystat.tables.files.source import open_table


def find(role, headers, values=(3, 1, 3), **options):
    source = open_table(pl.DataFrame(dict.fromkeys(headers, values)))
    return find_column(source, role, None, **options)


@pytest.mark.parametrize(
    ("role", "headers", "expected"),
    [
        (TIME, ["Testing Standard Year", "Data Year", "Report date"], "Data Year"),
        (TIME, ["DATE_BIRTH", "SPEC_DATE"], "SPEC_DATE"),
        (TIME, ["RECEIVEYEAR"], "RECEIVEYEAR"),
        (TIME, ["Testing Standard Year", "Age (years)", "birthyear"], None),
        (MIC, ["Ceftiofur_Result", "Ceftiofur_MIC", "MIC_SIGN", "MIC 90"], "Ceftiofur_MIC"),
        (COUNT, ["No. of isolates", "County"], "No. of isolates"),
        (COUNT, ["n"], "n"),
        (COUNT, ["Colony count", "Isolate number", "No"], None),
        (LOWEST, ["lowest_tested", "Minimum"], "lowest_tested"),
        (HIGHEST, ["Maximum"], None),
    ],
)
def test_plain_headers(role, headers, expected):
    assert find(role, headers, required=False) == expected


@pytest.mark.parametrize("values", [range(1, 9), ["A1", "B2"]])
def test_serial_numbers_and_names_are_not_counts(values):
    assert find(COUNT, ["N"], values, required=False) is None


@pytest.mark.parametrize(
    ("headers", "message"),
    [(["Start year", "End year"], '"Start year", "End year".*time='), (["a"], 'time=.*"a"')],
)
def test_asks_for_the_option(headers, message):
    with pytest.raises(InputError, match=message):
        find(TIME, headers)
